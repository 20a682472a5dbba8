"""Reducing a split to a fixed set of sequences, for networks whose input is slow to compute."""

from dataclasses import replace
from zlib import crc32

import numpy as np

from idrscan.errors import InputError
from idrscan.train.data.augmentation import augment_example
from idrscan.train.data.examples import Example
from idrscan.train.data.splits import DataSplit
from idrscan.train.recipe import Recipe


def _create_example_generator(example: Example, seed: int) -> np.random.Generator:
    """Return a generator seeded by `seed` and the sequence of `example`.

    Its values do not depend on the other examples, so caches stay valid when those change.
    """
    return np.random.default_rng([seed, crc32(example.protein.sequence.encode())])


def draw_fixed_sample(split: DataSplit, recipe: Recipe) -> DataSplit:
    """Subsample and augment `split.training` once, instead of in every epoch.

    An example whose `repeat` is below 1 is kept with that probability.

    The validation examples are sampled in the same way, but not augmented. Without
    `training.fixed_sample`, `split` is returned unchanged.
    """
    if not recipe.training.fixed_sample:
        return split
    training = []
    for example in split.training:
        generator = _create_example_generator(example, recipe.split.seed)
        if generator.random() < example.repeat:
            augmented = augment_example(example, recipe.augmentation, generator)
            training.append(replace(augmented, repeat=max(example.repeat, 1.0)))
    validation = []
    for example in split.validation:
        generator = _create_example_generator(example, recipe.split.seed)
        if example.has_reference and generator.random() < example.repeat:
            validation.append(example)
    if not training or not validation:
        raise InputError(
            f"training.fixed_sample leaves {len(training)} training and {len(validation)} "
            "validation proteins; raise the repeat of the data sources"
        )
    return DataSplit(training, validation)
