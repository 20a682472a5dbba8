"""Batches of concatenated proteins with their scores and regions: the input of the writers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from idrscan.prediction import Prediction
from idrscan.properties import compute_region_properties
from idrscan.protein import Float32Array, Int64Array, Protein
from idrscan.regions import Region, RegionArrays, RegionRule
from idrscan.segments import (
    DISORDER,
    STRUCTURE_TRACKS,
    PriorityRegions,
    find_class_segments,
    find_order_track,
    get_class_names,
    require_order_track,
    tile_segments,
)

RegionRow = tuple[int, str, int, int, float]
"""A tuple of protein index in the batch, track or class name, start, end and mean score."""
NamedRegions = tuple[RegionArrays, list[str]]
"""A pair of regions and the track or segment class name of each region."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Batch:
    """Concatenated proteins, which let the writers operate on whole arrays.

    Attributes:
        proteins: The proteins, in input order.
        offsets: The start of each protein in the concatenation, and then the total length.
    """

    proteins: Sequence[Protein]
    offsets: Int64Array

    def compute_positions(self) -> Int64Array:
        """Return each residue's position in its own protein, counted from 1."""
        protein_starts = self.offsets[:-1].repeat(np.diff(self.offsets))
        return np.arange(1, self.offsets[-1] + 1) - protein_starts

    def concatenate_sequences(self) -> str:
        """Return the residues of all proteins as one string."""
        return "".join([protein.sequence for protein in self.proteins])


@dataclass(frozen=True, slots=True, eq=False, repr=False, kw_only=True)
class ScoredBatch(Batch):
    """A batch with its scores and regions.

    Attributes:
        scores: For each output track, the concatenated scores.
        regions: For each requested track, its regions; or only the `folded` segments.
        priority_regions: The unknown runs, signal peptides and transmembrane segments.
        rules: For each output track, its region rule.
        model: The name of the model.
        seconds: The wall time that scoring took.
        fallback_disorder: The disordered segments from another of the model's tracks, if the
            summary needs them because `find_order_track(regions)` is None.
        structure: None if structures are not used. Otherwise the name of the structure file of the
            batch's only protein. If that name is empty, the structure tracks are NaN.
    """

    scores: dict[str, Float32Array]
    regions: dict[str, RegionArrays]
    priority_regions: PriorityRegions
    rules: Mapping[str, RegionRule]
    model: str
    seconds: float
    fallback_disorder: RegionArrays | None = None
    structure: str | None = None

    def list_available_tracks(self) -> list[str]:
        """Return the keys of `scores`, without the structure tracks if there is no structure."""
        return [track for track in self.scores if self.structure or track not in STRUCTURE_TRACKS]

    def merge_regions(self) -> NamedRegions:
        """Return the regions of all tracks, sorted by protein, then by track and position."""
        return _merge_regions(self.regions, "protein_index")

    def iterate_region_rows(self, named_regions: NamedRegions | None = None) -> Iterator[RegionRow]:
        """Yield a row for each of `named_regions`, which defaults to `merge_regions()`."""
        regions, names = named_regions or self.merge_regions()
        protein_starts = self.offsets[regions.protein_index]
        return zip(
            regions.protein_index.tolist(),
            names,
            (regions.start - protein_starts + 1).tolist(),
            (regions.stop - protein_starts).tolist(),
            regions.mean_score.tolist(),
            strict=True,
        )

    def iterate_predictions(self) -> Iterator[Prediction]:
        """Yield a `Prediction` for each protein."""
        regions = self._group_by_protein(self.merge_regions())
        priority_regions: dict[int, list[Region]] = {}
        if self.priority_regions:
            priority_regions = self._group_by_protein(
                _merge_regions(self.priority_regions, "start")
            )
        offsets = self.offsets.tolist()
        tracks = self.list_available_tracks()
        for index, protein in enumerate(self.proteins):
            if len(self.proteins) == 1:
                scores = {track: self.scores[track] for track in tracks}
            else:
                residues = slice(offsets[index], offsets[index + 1])
                # A view would keep the scores of the whole batch in memory.
                scores = {track: self.scores[track][residues].copy() for track in tracks}
            yield Prediction(
                protein.id,
                protein.description,
                protein.sequence,
                scores,
                regions.get(index, []),
                self.model,
                self.rules,
                priority_regions.get(index, ()),
                self.structure or None,
            )

    def _group_by_protein(self, named_regions: NamedRegions) -> dict[int, list[Region]]:
        regions_by_protein: dict[int, list[Region]] = {}
        for protein_index, name, start, end, mean_score in self.iterate_region_rows(named_regions):
            sequence = self.proteins[protein_index].sequence[start - 1 : end]
            region = Region(start, end, mean_score, sequence, name)
            regions_by_protein.setdefault(protein_index, []).append(region)
        return regions_by_protein


def _merge_regions(regions_by_name: Mapping[str, RegionArrays], sort_field: str) -> NamedRegions:
    """Concatenate `regions_by_name` and sort it stably by `sort_field` of `RegionArrays`."""
    names: list[str] = []
    for name, regions in regions_by_name.items():
        names += [name] * len(regions.start)
    if len(regions_by_name) == 1:
        return regions, names
    columns = zip(*regions_by_name.values(), strict=True)
    merged = RegionArrays._make(np.concatenate(column) for column in columns)
    order = np.argsort(getattr(merged, sort_field), kind="stable")
    return merged.select(order), [names[index] for index in order.tolist()]


def compute_segments(batch: ScoredBatch) -> tuple[Iterator[RegionRow], list[list[float]]]:
    """Return the segments of `batch` by position, and a list for each of `PROPERTIES`.

    If `find_order_track(batch.regions)` is None, the rows are only the first track's regions and
    the priority regions.
    """
    track = find_order_track(batch.regions)
    if track is None:
        track = next(iter(batch.regions))
        regions_by_name = {**batch.priority_regions, track: batch.regions[track]}
        segments, names = _merge_regions(regions_by_name, "start")
    else:
        segments, class_indices = tile_segments(
            track, batch.regions[track], batch.scores[track], batch.offsets, batch.priority_regions
        )
        names = get_class_names(class_indices)
    sequence = batch.concatenate_sequences()
    properties = compute_region_properties(sequence, segments.start, segments.stop)
    return batch.iterate_region_rows((segments, names)), properties


def compute_summary(batch: ScoredBatch) -> list[list[float]]:
    """Return a list for each summary column of `batch`, with one value per protein.

    The columns are the length, disordered fraction, region count and longest region's length.

    The regions are the disordered segments, or the first track's regions if
    `find_order_track(batch.regions)` is None.
    """
    if batch.fallback_disorder is not None:
        disordered = batch.fallback_disorder
        regions = next(iter(batch.regions.values()))
    else:
        track = require_order_track(batch.regions)
        disordered = regions = find_class_segments(
            DISORDER,
            track,
            batch.regions[track],
            batch.scores[track],
            batch.offsets,
            batch.priority_regions,
        )
    lengths = np.diff(batch.offsets)
    disordered_counts = np.bincount(
        disordered.protein_index, weights=disordered.stop - disordered.start, minlength=len(lengths)
    )
    region_counts = np.bincount(regions.protein_index, minlength=len(lengths))
    longest_regions = np.zeros_like(lengths)
    np.maximum.at(longest_regions, regions.protein_index, regions.stop - regions.start)
    columns = lengths, disordered_counts / lengths, region_counts, longest_regions
    return [column.tolist() for column in columns]


def quantise_scores(scores: Float32Array, steps_per_unit: int = 1000) -> Int64Array:
    """Return `scores * steps_per_unit` as integers, with the rounding of the built-in `format`."""
    # The product of a float32 and a small integer is exact in float64.
    product = np.multiply(scores, steps_per_unit, dtype=np.float64)
    return np.rint(product, out=product).astype(np.int64)
