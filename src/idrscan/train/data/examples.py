"""The types `Example` and `Target`, which hold a training protein and its labels."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from idrscan.protein import Float32Array, Protein


class Target(NamedTuple):
    """The labels of one protein for one head.

    Attributes:
        values: A value from 0 to 1 for each residue; NaN where it is unknown.
        weight: The weight in the loss: one for all residues, or an array with one for each.
        reference: The labels to validate on, without weak labels; None if there are none.
    """

    values: Float32Array
    weight: float | Float32Array
    reference: Float32Array | None = None

    def expand_weights(self) -> Float32Array:
        """Return the weight of each residue, which is 0 where the value is unknown."""
        return np.where(np.isnan(self.values), 0, self.weight).astype(np.float32, copy=False)


@dataclass
class Example:
    """A protein with the targets that all data sources give for its sequence.

    Attributes:
        protein: The protein.
        targets: The labels for each head, by name. Heads without labels have no entry.
        repeat: The expected number of times that an epoch samples the example.
        source_indices: The indices in the recipe of the data sources that label it.
        is_construct: Whether it is an expression construct, which may already have a tag.
        has_teacher_scores: Whether `targets` include the scores of teacher models.
    """

    protein: Protein
    targets: dict[str, Target] = field(default_factory=dict)
    repeat: float = 0.0
    source_indices: set[int] = field(default_factory=set)
    is_construct: bool = False
    has_teacher_scores: bool = False

    @property
    def has_reference(self) -> bool:
        """Whether any of `targets` has labels to validate on."""
        return any(target.reference is not None for target in self.targets.values())

    def get_reference(self, track: str) -> Float32Array | None:
        """Return the labels on which `track` is validated, or None if the example has none."""
        target = self.targets.get(track)
        return target.reference if target else None


def compute_digest(settings: object, examples: Sequence[Example]) -> str:
    """Hash `settings` and `examples`, to match a checkpoint or a saved fold to its run.

    Stored files contain this digest, so the bytes that are hashed must not change.
    """
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for example in examples:
        digest.update(f"{example.protein.sequence} {example.repeat}".encode())
        if example.protein.profile is not None:
            digest.update(example.protein.profile.tobytes())
        for head, (values, weight, reference) in example.targets.items():
            if isinstance(weight, np.ndarray):
                digest.update(weight.tobytes())
                weight = 0.0
            digest.update(f"{head} {[weight, reference is not None]}".encode())
            digest.update(np.where(np.isnan(values), np.float32(-1), values).tobytes())
    return digest.hexdigest()
