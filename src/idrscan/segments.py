"""Segment classes, and the rules that resolve overlaps between the regions of different tracks.

Unknown runs, signal peptides and transmembrane segments are the priority classes, in descending
order. Their residues are neither disordered nor folded. All functions take concatenated proteins.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from idrscan.errors import UsageError
from idrscan.protein import UNKNOWN_CODE, BoolArray, Float32Array, Int64Array, encode_sequence
from idrscan.regions import FOLDED as FOLDED
from idrscan.regions import (
    RegionArrays,
    RegionRule,
    build_regions,
    find_constant_intervals,
    find_regions,
    find_true_intervals,
)

DISORDER = "disorder"
SIGNAL_PEPTIDE = "signal_peptide"
TRANSMEMBRANE = "transmembrane"
UNKNOWN = "unknown"
SEGMENT_CLASSES = (DISORDER, FOLDED, SIGNAL_PEPTIDE, TRANSMEMBRANE, UNKNOWN)
PRIORITY_TRACKS = (SIGNAL_PEPTIDE, TRANSMEMBRANE)
STRUCTURE_PLDDT = "structure_plddt"
STRUCTURE_RSA = "structure_rsa"
STRUCTURE_TRACKS = (STRUCTURE_PLDDT, STRUCTURE_RSA)
"""The tracks whose values are derived from a structure file alone. They have no regions."""

MIN_UNKNOWN_RUN = 3
MIN_DOMAIN_LENGTH = 20
"""The length under which an ordered interval is a loop or a tail, and not a domain."""
MAX_SIGNAL_PEPTIDE_START = 15
"""The last position at which a `signal_peptide` region may start, whatever its mean score."""
MAX_CONFIDENT_SIGNAL_PEPTIDE_START = 40
"""The last position at which a region with a mean of `MIN_CONFIDENT_SCORE` or more may start.

In a long signal peptide, such as a twin-arginine one, the scores rise only at the hydrophobic core.
"""
MIN_CONFIDENT_SCORE = 0.5

_CONFIDENCE_TRACK = "plddt"
"""The name of the track whose regions are folded segments, not disordered ones."""
_TRACKS_WITHOUT_ORDER = ("binding", "linker", *PRIORITY_TRACKS, *STRUCTURE_TRACKS)

PriorityRegions = Mapping[str, RegionArrays]
"""The regions of each priority class. A class without regions has no entry."""


def find_order_track(tracks: Iterable[str]) -> str | None:
    """Return the first of `tracks` that distinguishes ordered from disordered residues, if any.

    A track with a user-defined name is assumed to predict disorder.

    >>> find_order_track(["binding", "plddt"]), find_order_track(["linker"])
    ('plddt', None)
    """
    for track in tracks:
        if track not in _TRACKS_WITHOUT_ORDER:
            return track
    return None


def require_order_track(tracks: Iterable[str]) -> str:
    """Return `find_order_track(tracks)`, or raise `UsageError` if there is none."""
    track_names = list(tracks)
    order_track = find_order_track(track_names)
    if order_track is None:
        raise UsageError(
            f"the regions of {' and '.join(track_names)} do not tell folded from disordered "
            "residues; use a track such as disorder, disprot or plddt"
        )
    return order_track


def find_priority_regions(
    sequence: str,
    offsets: Int64Array,
    scores: Mapping[str, Float32Array],
    rules: Mapping[str, RegionRule],
) -> PriorityRegions:
    """Find the unknown runs of `sequence`, and the regions of the `PRIORITY_TRACKS` in `scores`.

    The mean score of an unknown run is that of the first track in `scores`.
    """
    priority_regions: dict[str, RegionArrays] = {}
    if "*" in sequence or "X" * MIN_UNKNOWN_RUN in sequence:
        unknown_runs = _find_unknown_runs(sequence, offsets, next(iter(scores.values())))
        if len(unknown_runs.start):
            priority_regions[UNKNOWN] = unknown_runs
    for track in PRIORITY_TRACKS:
        track_scores = scores.get(track)
        # A shortcut for single proteins. On short arrays, `argmax` is much faster than `max`.
        if track_scores is None or track_scores[track_scores.argmax()] <= rules[track].threshold:
            continue
        regions = find_track_regions(track, track_scores, offsets, rules[track], priority_regions)
        if len(regions.start):
            priority_regions[track] = regions
    return priority_regions


def find_track_regions(
    track: str,
    scores: Float32Array,
    offsets: Int64Array,
    rule: RegionRule,
    priority_regions: PriorityRegions,
) -> RegionArrays:
    """Apply `rule` to the `scores` of `track`, excluding the `priority_regions` that override it.

    Each interval between such regions is treated as a separate sequence. So no gap is closed
    across an excluded region, and `rule.min_length` applies to each remainder. A `disorder`
    region is then extended over any gap of up to `rule.max_gap` that separates it from a signal
    peptide or a transmembrane segment.
    """
    if track in PRIORITY_TRACKS and track in priority_regions:
        return priority_regions[track]
    excluded = list(priority_regions.values())
    # Only unknown runs take priority over signal peptides, or invalidate a predicted pLDDT.
    if track in (_CONFIDENCE_TRACK, SIGNAL_PEPTIDE):
        excluded = [priority_regions[UNKNOWN]] if UNKNOWN in priority_regions else []

    if not excluded:
        interval_offsets = offsets
        regions = find_regions(scores, offsets, rule)
    else:
        is_excluded = _compute_union_mask(excluded, len(scores))
        interval_starts, _ = find_constant_intervals(is_excluded, offsets)
        interval_offsets = np.append(interval_starts, len(scores))
        regions = find_regions(scores, interval_offsets, rule)
        regions = regions.select(~is_excluded[regions.start])
        protein_index = offsets[1:].searchsorted(regions.start, side="right")
        regions = regions._replace(protein_index=protein_index)

    if track == SIGNAL_PEPTIDE:
        return _anchor_signal_peptides(regions, scores, offsets, interval_offsets)
    neighbours = [priority_regions[name] for name in PRIORITY_TRACKS if name in priority_regions]
    if track == DISORDER and neighbours:
        is_neighbour = _compute_union_mask(neighbours, len(scores))
        start, stop = _close_gaps_to(is_neighbour, regions, offsets, interval_offsets, rule.max_gap)
        return build_regions(regions.protein_index, start, stop, scores)
    return regions


def tile_segments(
    track: str,
    regions: RegionArrays,
    scores: Float32Array,
    offsets: Int64Array,
    priority_regions: PriorityRegions,
) -> tuple[RegionArrays, Int64Array]:
    """Partition the proteins into segments, using the `regions` of `track` and `priority_regions`.

    `track` must predict order or disorder (see `find_order_track`). A transmembrane segment
    includes each adjacent ordered interval that is shorter than `MIN_DOMAIN_LENGTH`.

    Returns:
        The segments by position, with the means of `scores`, and the index in `SEGMENT_CLASSES`
        of each segment's class.
    """
    region_class, background_class = DISORDER, FOLDED
    if track == _CONFIDENCE_TRACK:
        region_class, background_class = FOLDED, DISORDER
    residue_classes = np.full(len(scores), SEGMENT_CLASSES.index(background_class), np.uint8)
    for segment_class, class_regions in [(region_class, regions), *priority_regions.items()]:
        residue_classes[class_regions.to_mask(len(scores))] = SEGMENT_CLASSES.index(segment_class)
    if TRANSMEMBRANE in priority_regions:
        residue_classes = _merge_membrane_loops(residue_classes, offsets)

    start, stop = find_constant_intervals(residue_classes, offsets)
    protein_index = offsets[1:].searchsorted(start, side="right")
    segments = build_regions(protein_index, start, stop, scores)
    return segments, residue_classes[start].astype(np.int64)


def get_class_names(class_indices: Int64Array) -> list[str]:
    """Return the name in `SEGMENT_CLASSES` for each of `class_indices`."""
    return [SEGMENT_CLASSES[index] for index in class_indices.tolist()]


def find_class_segments(
    segment_class: str,
    track: str,
    regions: RegionArrays,
    scores: Float32Array,
    offsets: Int64Array,
    priority_regions: PriorityRegions,
) -> RegionArrays:
    """Return the segments of `tile_segments` whose class is `segment_class`."""
    if segment_class == DISORDER and track != _CONFIDENCE_TRACK:
        return regions
    segments, class_indices = tile_segments(track, regions, scores, offsets, priority_regions)
    return segments.select(class_indices == SEGMENT_CLASSES.index(segment_class))


def _merge_membrane_loops(
    residue_classes: NDArray[np.uint8], offsets: Int64Array
) -> NDArray[np.uint8]:
    """Return `residue_classes`, with short folded intervals beside a membrane segment in it."""
    start, stop = find_constant_intervals(residue_classes, offsets)
    interval_classes = residue_classes[start]
    membrane_class = SEGMENT_CLASSES.index(TRANSMEMBRANE)
    is_membrane = interval_classes == membrane_class
    # For each pair of consecutive intervals, whether both are in one protein.
    is_same_protein = ~np.isin(start[1:], offsets)
    is_beside_membrane = np.zeros(len(start), bool)
    is_beside_membrane[1:] |= is_membrane[:-1] & is_same_protein
    is_beside_membrane[:-1] |= is_membrane[1:] & is_same_protein
    is_folded = interval_classes == SEGMENT_CLASSES.index(FOLDED)
    is_loop = is_folded & is_beside_membrane & (stop - start < MIN_DOMAIN_LENGTH)
    interval_classes[is_loop] = membrane_class
    return interval_classes.repeat(stop - start)


def _find_unknown_runs(sequence: str, offsets: Int64Array, scores: Float32Array) -> RegionArrays:
    is_unknown = encode_sequence(sequence) == UNKNOWN_CODE
    runs = build_regions(*find_true_intervals(is_unknown, offsets), scores)
    return runs.select(runs.stop - runs.start >= MIN_UNKNOWN_RUN)


def _compute_union_mask(region_sets: Iterable[RegionArrays], residue_count: int) -> BoolArray:
    mask = np.zeros(residue_count, bool)
    for regions in region_sets:
        mask |= regions.to_mask(residue_count)
    return mask


def _close_gaps_to(
    is_neighbour: BoolArray,
    regions: RegionArrays,
    offsets: Int64Array,
    interval_offsets: Int64Array,
    max_gap: int,
) -> tuple[Int64Array, Int64Array]:
    """Return the bounds of `regions`, extended to any `is_neighbour` residue within `max_gap`.

    Only the residues that flank a region's interval, in the same protein, are considered.
    """
    interval_index = interval_offsets[1:].searchsorted(regions.start, side="right")
    interval_start = interval_offsets[interval_index]
    interval_stop = interval_offsets[interval_index + 1]
    extends_left = (
        (regions.start - interval_start <= max_gap)
        & (interval_start > offsets[regions.protein_index])
        & is_neighbour[interval_start - 1]
    )
    extends_right = (
        (interval_stop - regions.stop <= max_gap)
        & (interval_stop < offsets[regions.protein_index + 1])
        & is_neighbour.take(interval_stop, mode="clip")
    )
    start = np.where(extends_left, interval_start, regions.start)
    return start, np.where(extends_right, interval_stop, regions.stop)


def _anchor_signal_peptides(
    regions: RegionArrays, scores: Float32Array, offsets: Int64Array, interval_offsets: Int64Array
) -> RegionArrays:
    """Drop `regions` that start too late for a signal peptide, and extend the others leftwards.

    The extension ends at the preceding element of `interval_offsets`: the protein's first residue,
    unless an unknown run intervenes.
    """
    start_position = regions.start - offsets[regions.protein_index] + 1
    is_confident = regions.mean_score >= MIN_CONFIDENT_SCORE
    max_start = np.where(is_confident, MAX_CONFIDENT_SIGNAL_PEPTIDE_START, MAX_SIGNAL_PEPTIDE_START)
    regions = regions.select(start_position <= max_start)
    interval_index = interval_offsets[1:].searchsorted(regions.start, side="right")
    start = interval_offsets[interval_index]
    # Of the regions that now share a start, the last contains the others.
    is_last = np.ones(len(start), bool)
    is_last[:-1] = start[:-1] != start[1:]
    return build_regions(
        regions.protein_index[is_last], start[is_last], regions.stop[is_last], scores
    )
