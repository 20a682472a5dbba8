"""Expression tags, crops and fragments, which remove spurious signals from the training data.

Without tags and crops, those features occur only in PDB chains, and so correlate with order.
Fragments keep the labels that they have in their protein, so that shortness does not predict
disorder.
"""

from dataclasses import replace

import numpy as np

from idrscan.protein import Protein
from idrscan.train.data.examples import Example, Target
from idrscan.train.recipe import AugmentationConfig

N_TERMINAL_TAGS = (
    "MHHHHHH",
    "MAHHHHHH",
    "MGSSHHHHHHSQDP",
    "MRGSHHHHHHGS",
    "MGHHHHHHHHHHSSGHIEGRH",
    "MGSSHHHHHHSSGLVPRGSH",  # With a thrombin site.
    "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS",
    "MHHHHHHSSGVDLGTENLYFQS",  # With a TEV site.
    "MGSSHHHHHHSSGRENLYFQG",
    "MAHHHHHHSSGLEVLFQGP",  # With a 3C site.
    "MDYKDDDDK",  # FLAG.
    "MASWSHPQFEKGA",  # Strep-tag II.
    "GSH",  # These remain after a tag is cleaved.
    "GAM",
    "SNA",
    "GPLGS",
    "GS",
)
C_TERMINAL_TAGS = (
    "HHHHHH",
    "LEHHHHHH",
    "GSHHHHHH",
    "KLAAALEHHHHHH",
    "GGSGHHHHHHHH",
    "DYKDDDDK",
    "SAWSHPQFEK",
    "ENLYFQ",
)
_TAGS = [(tag, "") for tag in N_TERMINAL_TAGS] + [("", tag) for tag in C_TERMINAL_TAGS]
_MIN_CROP_LENGTH = 40
_MIN_FRAGMENT_LENGTH = 10


def augment_example(
    example: Example, config: AugmentationConfig, generator: np.random.Generator
) -> Example:
    """Return `example` with a random crop or fragment and a tag, at the rates in `config`."""
    if example.is_construct:
        return example
    crop_draw = generator.random()
    if not any(name in example.targets for name in config.uncropped_targets):
        if crop_draw < config.crop_fraction:
            example = _crop_example(example, config, generator)
        elif crop_draw < config.crop_fraction + config.fragment_fraction:
            example = _sample_fragment(example, config, generator)
    prefix, suffix = draw_tag(example, config, generator)
    if prefix or suffix:
        example = _add_tag(example, prefix, suffix, config)
    return example


def draw_tag(
    example: Example, config: AugmentationConfig, generator: np.random.Generator
) -> tuple[str, str]:
    """Return the residues to add at the N and the C terminus. At most one string is not empty."""
    if generator.random() >= config.tag_fraction or _has_signal_peptide(example):
        return "", ""
    tags = list(_TAGS)
    for tag in config.extra_tags:
        tags += ("M" + tag, ""), ("", tag)
    return tags[generator.integers(len(tags))]


def _has_signal_peptide(example: Example) -> bool:
    target = example.targets.get("signal_peptide")
    return target is not None and bool((target.values > 0.5).any())


def _crop_example(
    example: Example, config: AugmentationConfig, generator: np.random.Generator
) -> Example:
    """Crop `example` between two random residues at which `config.crop_target` is 1.

    `example` is returned unchanged if it has fewer than two such residues, or the crop would be
    shorter than `_MIN_CROP_LENGTH`.
    """
    crop_target = example.targets.get(config.crop_target)
    if crop_target is None:
        return example
    cut_sites = np.flatnonzero(crop_target.values == 1)
    if len(cut_sites) < 2:
        return example
    first_index, last_index = np.sort(generator.choice(cut_sites, 2))
    if last_index - first_index + 1 < _MIN_CROP_LENGTH:
        return example
    return _slice_example(example, slice(first_index, last_index + 1), config)


def _sample_fragment(
    example: Example, config: AugmentationConfig, generator: np.random.Generator
) -> Example:
    """Return a fragment of `example`, of log-uniform length and at a uniform position."""
    protein_length = len(example.protein.sequence)
    if protein_length <= _MIN_FRAGMENT_LENGTH:
        return example
    log_length = generator.uniform(np.log(_MIN_FRAGMENT_LENGTH), np.log(protein_length))
    fragment_length = round(np.exp(log_length))
    start = generator.integers(protein_length - fragment_length + 1)
    return _slice_example(example, slice(start, start + fragment_length), config)


def _slice_example(example: Example, kept: slice, config: AugmentationConfig) -> Example:
    """Return the residues `kept` of `example`, without `config.full_length_targets`."""
    targets = {}
    for head, (values, weight, _) in example.targets.items():
        if head not in config.full_length_targets:
            kept_weight = weight[kept] if isinstance(weight, np.ndarray) else weight
            targets[head] = Target(values[kept], kept_weight)
    protein = Protein(example.protein.id, example.protein.sequence[kept])
    return replace(example, protein=protein, targets=targets)


def _add_tag(example: Example, prefix: str, suffix: str, config: AugmentationConfig) -> Example:
    """Fuse `prefix` and `suffix` to `example`, with `config.tag_targets` as their only labels."""
    tagged_sequence = prefix + example.protein.sequence + suffix
    original = slice(len(prefix), len(tagged_sequence) - len(suffix))

    targets = {}
    for head in dict.fromkeys([*example.targets, *config.tag_targets]):
        values = np.full(len(tagged_sequence), config.tag_targets.get(head, np.nan), np.float32)
        weights = np.ones(len(tagged_sequence), np.float32)
        target = example.targets.get(head)
        values[original] = target.values if target else np.nan
        weights[original] = target.weight if target else 0
        targets[head] = Target(values, weights)
    return replace(example, protein=Protein(example.protein.id, tagged_sequence), targets=targets)
