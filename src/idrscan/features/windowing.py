"""Concatenated and padded sequences, for vectorised sums over sliding windows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idrscan.protein import (
    UNKNOWN_CODE,
    Int64Array,
    Protein,
    UInt8Array,
    compute_offsets,
    encode_sequence,
)

Float64Array = NDArray[np.float64]


def compute_prefix_sums(
    values: NDArray[Any], dtype: type[np.number[Any]] = np.int64
) -> NDArray[Any]:
    """Return the sums of `values[:i]` along the first axis, for i from 0 to `len(values)`.

    The result has the memory order of `values`.
    """
    sums = np.empty_like(values, dtype, shape=(len(values) + 1, *values.shape[1:]))
    sums[0] = 0
    np.cumsum(values, axis=0, dtype=dtype, out=sums[1:])
    return sums


class ConcatenatedSequences:
    """The residues of several proteins in one array. Each attribute has an entry per residue.

    Attributes:
        codes: The residue's code, from `encode_sequence`.
        indices: The residue's index in the concatenation.
        protein_indices: The index of its protein.
        protein_starts: The index of its protein's first residue.
        protein_stops: The index after its protein's last residue.
    """

    def __init__(self, proteins: Sequence[Protein]) -> None:
        self._offsets = compute_offsets(proteins)
        lengths = np.diff(self._offsets)
        self.codes = encode_sequence("".join(protein.sequence for protein in proteins))
        self.indices = np.arange(len(self.codes))
        self.protein_indices = np.arange(len(proteins)).repeat(lengths)
        self.protein_starts = self._offsets[:-1].repeat(lengths)
        self.protein_stops = self._offsets[1:].repeat(lengths)

    def compute_window_bounds(self, window: int) -> tuple[Int64Array, Int64Array]:
        """Return the start and stop of the `window` around each residue, clipped to its protein."""
        half_window = window // 2
        starts = np.maximum(self.indices - half_window, self.protein_starts)
        stops = np.minimum(self.indices + (half_window + 1), self.protein_stops)
        return starts, stops

    def pad_with_edge_values(self, values: UInt8Array, width: int) -> tuple[UInt8Array, Int64Array]:
        """Pad each protein's `values` with `width` copies of its first and of its last value.

        Returns:
            The padded values, and each residue's index in them.
        """
        repeat_counts = np.ones(len(values), np.int64)
        repeat_counts[self._offsets[:-1]] += width
        repeat_counts[self._offsets[1:] - 1] += width
        padded_indices = self.indices + (2 * self.protein_indices + 1) * width
        return values.repeat(repeat_counts), padded_indices


class PaddedSequences:
    """Sequences separated by unknown residues, so that no window reaches a second protein.

    A *centre* is a position from the first residue to the last, including the padding between
    proteins. A window around any centre lies within `codes`.

    Attributes:
        codes: The code at each position, with `UNKNOWN_CODE` as padding.
        centre_count: The number of centres.
        centre_shifts: For each residue, its index among the centres minus its concatenated index.
    """

    def __init__(self, sequences: ConcatenatedSequences, max_window: int) -> None:
        self._padding = max_window // 2
        self.centre_shifts = sequences.protein_indices * self._padding
        centre_indices = sequences.indices + self.centre_shifts
        self.centre_count = int(centre_indices[-1]) + 1
        self.codes = np.full(self.centre_count + 2 * self._padding, UNKNOWN_CODE, np.uint8)
        self.codes[centre_indices + self._padding] = sequences.codes

    def slice_centres(self, values: NDArray[Any], shift: int, extra: int = 0) -> NDArray[Any]:
        """Return the rows of `values` at offset `shift` from each centre, and `extra` more rows."""
        start = self._padding + shift
        return values[start : start + self.centre_count + extra]
