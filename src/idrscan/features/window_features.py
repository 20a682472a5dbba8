"""The 32 window features of both feature sets: PSSM means, scale means and two entropies.

Each is a difference of two rows of a prefix-sum table, so its cost is independent of the window.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idrscan.features.tables import SCALE_DECIMALS, SCALE_NAMES, SCALES
from idrscan.features.topological import TopologicalEntropy
from idrscan.features.windowing import (
    ConcatenatedSequences,
    PaddedSequences,
    compute_prefix_sums,
)
from idrscan.profiles.blosum import get_profile_or_blosum62
from idrscan.properties.entropy import FIXED_POINT_ONE, ShannonEntropy
from idrscan.protein import AMINO_ACIDS, Float32Array, Int64Array, Protein

SHARED_NAMES = (
    *(f"pssm_{letter}" for letter in AMINO_ACIDS),
    *SCALE_NAMES,
    "shannon_entropy",
    "topological_entropy",
)
_PSSM_WIDTH = len(AMINO_ACIDS)
_SCALE_FACTOR = 10**SCALE_DECIMALS
# The scales as integers, and two zero columns that reserve space for the entropies.
_INTEGER_SCALES = np.pad(np.rint(SCALES * _SCALE_FACTOR).astype(np.int64), ((0, 0), (0, 2)))
_SHANNON_COLUMN = -2
_TOPOLOGICAL_COLUMN = -1
# This bounds the memory of the tables. Much smaller chunks lose more to call overhead than they
# gain from the CPU cache.
_POSITIONS_PER_CHUNK = 32_768


def compute_window_features(
    proteins: Sequence[Protein], windows: Sequence[int], *, smooth: bool
) -> Float32Array:
    """Compute the features of `SHARED_NAMES` for the concatenated residues of `proteins`.

    Args:
        proteins: The proteins. One without a profile gets the rows of BLOSUM62.
        windows: Odd window sizes.
        smooth: Average the 12 sequence features again, over the residues in the window.

    Returns:
        An array of shape (residues, windows, 32).
    """
    residue_count = sum(len(protein.sequence) for protein in proteins)
    features = np.empty((residue_count, len(windows), len(SHARED_NAMES)), np.float32)
    window_order = np.argsort(windows).tolist()
    start = 0
    for chunk in _split_into_chunks(proteins, padding=max(windows) // 2):
        tables = _WindowTables(chunk, max(windows), smooth)
        stop = start + tables.residue_count
        for window_index in window_order:
            tables.write_features(windows[window_index], features[start:stop, window_index])
        start = stop
    return features


def _split_into_chunks(proteins: Sequence[Protein], padding: int) -> Iterator[list[Protein]]:
    chunk = []
    position_count = 0
    for protein in proteins:
        chunk.append(protein)
        position_count += len(protein.sequence) + padding
        if position_count >= _POSITIONS_PER_CHUNK:
            yield chunk
            chunk = []
            position_count = 0
    if chunk:
        yield chunk


class _WindowTables:
    """The prefix sums of a chunk of proteins, which all window sizes share.

    The sums use the narrowest integers that hold a window's sum. A prefix sum may overflow, since
    the difference of two is still exact in modular arithmetic.
    """

    def __init__(self, proteins: Sequence[Protein], max_window: int, smooth: bool) -> None:
        self._smooth = smooth
        self._sequences = ConcatenatedSequences(proteins)
        self._padded = PaddedSequences(self._sequences, max_window)
        self._shannon = ShannonEntropy(self._padded.codes, max_window)
        self._topological = TopologicalEntropy(self._padded)
        self.residue_count = len(self._sequences.codes)

        profiles = np.concatenate([get_profile_or_blosum62(protein) for protein in proteins])
        self._pssm_sums = compute_prefix_sums(profiles, _select_sum_dtype(profiles, max_window))
        dtype = _select_sum_dtype(_INTEGER_SCALES, max_window**2 if smooth else max_window)
        # `cumsum` is faster along a contiguous axis, so these arrays are in column-major order.
        scales = _INTEGER_SCALES.T.astype(dtype).take(self._padded.codes, axis=1).T
        scale_sums = compute_prefix_sums(scales, dtype)
        if smooth:
            # Prefix sums of window sums are window sums of prefix sums, up to a constant. One
            # second-order table therefore serves every window size.
            scale_sums = compute_prefix_sums(scale_sums, dtype)
        self._scale_sums = np.ascontiguousarray(scale_sums)

    def write_features(self, window: int, output: Float32Array) -> None:
        """Write the features for `window` to `output`, of shape (residues, 32).

        `window` must not decrease from one call to the next.
        """
        starts, stops = self._sequences.compute_window_bounds(window)
        pssm_sums = _sum_ranges(self._pssm_sums, starts, stops)
        pssm_means = np.divide(pssm_sums, window, dtype=np.float32)
        _view_rows(output[:, :_PSSM_WIDTH])[:] = _view_rows(pssm_means)

        half_window = window // 2
        # With smoothing, these are prefix sums over the centres, which have one more row.
        extra_rows = int(self._smooth)
        at_stops = self._padded.slice_centres(self._scale_sums, half_window + 1, extra_rows)
        at_starts = self._padded.slice_centres(self._scale_sums, -half_window, extra_rows)
        scale_sums = at_stops - at_starts
        shannon = self._padded.slice_centres(self._shannon.compute(window), half_window)
        topological = self._topological.compute(window)

        shifts = self._padded.centre_shifts
        if self._smooth:
            means = _average_over_centres(
                scale_sums, (shannon, topological), starts + shifts, stops + shifts, window
            )
        else:
            centres = self._sequences.indices + shifts
            means = scale_sums.take(centres, axis=0) / (window * _SCALE_FACTOR)
            means[:, _SHANNON_COLUMN] = shannon.take(centres) / FIXED_POINT_ONE
            means[:, _TOPOLOGICAL_COLUMN] = topological.take(centres) / FIXED_POINT_ONE
        _view_rows(output[:, _PSSM_WIDTH:])[:] = _view_rows(means.astype(np.float32, copy=False))


def _average_over_centres(
    scale_prefix_sums: NDArray[Any],
    entropies: tuple[Int64Array, Int64Array],
    starts: Int64Array,
    stops: Int64Array,
    window: int,
) -> Float32Array:
    """Return the mean of the 12 non-PSSM features over the centres from `starts` to `stops`."""
    centre_counts = stops - starts
    scale_sums = _sum_ranges(scale_prefix_sums, starts, stops)
    means = np.empty(scale_sums.shape, np.float32)
    # One divisor is much faster than one per row, and is correct except near a protein's ends.
    np.multiply(scale_sums, 1 / (window * window * _SCALE_FACTOR), out=means)
    clipped = np.flatnonzero(centre_counts < window)
    divisors = centre_counts.take(clipped) * float(window * _SCALE_FACTOR)
    clipped_means = scale_sums.take(clipped, axis=0) / divisors[:, None]
    _view_rows(means)[clipped] = _view_rows(clipped_means.astype(np.float32))

    divisors = centre_counts * FIXED_POINT_ONE
    for column, values in zip((_SHANNON_COLUMN, _TOPOLOGICAL_COLUMN), entropies, strict=True):
        means[:, column] = _sum_ranges(compute_prefix_sums(values), starts, stops) / divisors
    return means


def _select_sum_dtype(values: NDArray[Any], term_count: int) -> type[np.signedinteger[Any]]:
    """Return the narrowest integer type that holds any sum of `term_count` of `values`."""
    max_sum = max(int(values.max()), -int(values.min())) * term_count
    for dtype in (np.int16, np.int32):
        if max_sum <= np.iinfo(dtype).max:
            return dtype
    return np.int64


def _sum_ranges(prefix_sums: NDArray[Any], starts: Int64Array, stops: Int64Array) -> NDArray[Any]:
    sums = prefix_sums.take(stops, axis=0)
    sums -= prefix_sums.take(starts, axis=0)
    return sums


def _view_rows(matrix: Float32Array) -> NDArray[np.void]:
    """View each row of `matrix` as one void element, which NumPy copies faster than a short row."""
    return matrix.view(np.dtype((np.void, matrix.shape[1] * matrix.itemsize)))[:, 0]
