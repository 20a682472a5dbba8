"""The `Predictor`, which combines a model with the selected tracks and region rules."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from idrscan.batch import ScoredBatch
from idrscan.models.model import DEFAULT_MODEL, Model, ModelChoice, load_model
from idrscan.pipeline.stream import map_batches
from idrscan.pipeline.track_selection import (
    select_region_tracks,
    select_rules,
    select_structure_tracks,
)
from idrscan.profiles.sources import ProfileSource, create_profile_source
from idrscan.protein import Float32Array, Int64Array, Protein, compute_offsets
from idrscan.regions import RegionArrays, RegionRule
from idrscan.segments import (
    DISORDER,
    FOLDED,
    PRIORITY_TRACKS,
    PriorityRegions,
    find_class_segments,
    find_order_track,
    find_priority_regions,
    find_track_regions,
)
from idrscan.storage.text import Source

if TYPE_CHECKING:
    from idrscan.pipeline.structure_scoring import StructureScorer
    from idrscan.structures.lookup import StructureDirectory

ResultT = TypeVar("ResultT")


@dataclass(frozen=True, kw_only=True, eq=False)
class PredictionOptions:
    """The settings of a prediction.

    Attributes:
        model: A shipped model's name, a model file's path, or a `Model`.
        device: "cpu" or "cuda". Ignored, like `backbone` and `float32`, if `model` is a `Model`.
        backbone: A directory with the language model's files.
        float32: Run the language model without quantisation.
        tracks: The tracks to output. Default: the scores of all, and the regions of the first.
        threshold: Overrides the rule's `threshold` for each track whose regions are output.
        min_length: Overrides the rule's `min_length` for the same tracks.
        max_gap: Overrides the rule's `max_gap` for the same tracks.
        folded: Output the folded segments instead of the regions.
        profiles: A directory or Parquet table of profiles, or "blosum62".
        psiblast_db: The database that PSI-BLAST searches for profiles.
        structure: A file with the predicted structure of every protein that is scored.
        use_structure: Use the structure file that a protein was read from as evidence.
        structures: A directory in which each protein's predicted structure is looked up.
        needs_all_scores: If False, only the tracks whose regions are output have scores.
        needs_summary: If False, `compute_summary` may be unavailable for the batches.
        batch_residues: The number of residues per batch. Default: the model's.
    """

    model: ModelChoice = DEFAULT_MODEL
    device: str = "cpu"
    backbone: Source | None = None
    float32: bool = False
    tracks: tuple[str, ...] = ()
    threshold: float | None = None
    min_length: int | None = None
    max_gap: int | None = None
    folded: bool = False
    profiles: Source | None = None
    psiblast_db: Source | None = None
    structure: Source | None = None
    use_structure: bool = False
    structures: Source | None = None
    needs_all_scores: bool = True
    needs_summary: bool = True
    batch_residues: int | None = None

    @property
    def has_structures(self) -> bool:
        """Whether any of `structure`, `structures` and `use_structure` is set."""
        return self.use_structure or self.structure is not None or self.structures is not None

    def get_rule_overrides(self) -> dict[str, Any]:
        """Return the fields of `RegionRule` that these options set."""
        fields = {
            "threshold": self.threshold,
            "min_length": self.min_length,
            "max_gap": self.max_gap,
        }
        return _drop_unset(fields)

    def get_run_identity(self, model: Model, other_settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return the JSON values that must be equal in an interrupted run and its resumption.

        `model` is the loaded model, and `other_settings` are the input and output settings. Unset
        options are omitted, and `device` is a key of its own, so that a checkpoint written before
        an option existed still matches.
        """
        settings = {
            "track": list(self.tracks) or None,
            **self.get_rule_overrides(),
            "folded": self.folded,
            "float32": self.float32,
            "profiles": self.profiles and str(self.profiles),
            "psiblast_db": self.psiblast_db and str(self.psiblast_db),
            "use_structure": self.use_structure,
            **other_settings,
        }
        return {"model": model.checksum, "options": _drop_unset(settings), "device": self.device}


def _drop_unset(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in settings.items() if value is not None and value is not False
    }


@dataclass(frozen=True, init=False, eq=False)
class Predictor:
    """An immutable, thread-safe object that scores proteins and finds their regions.

    Attributes:
        options: The settings that it was built from.
        model: The loaded model.
        tracks: The tracks whose scores are output.
        region_tracks: The tracks whose regions are output.
        rules: The region rule of each of `tracks`. If structures are used, these are the rules for
            a protein that has a structure.
        batch_residues: The number of residues per batch.
    """

    options: PredictionOptions
    model: Model
    tracks: tuple[str, ...]
    region_tracks: tuple[str, ...]
    rules: Mapping[str, RegionRule]
    batch_residues: int
    _profile_source: ProfileSource | None
    _fallback_track: str | None
    """The result of `find_order_track` for the model, if the summary needs a track for disorder."""
    _scored_rules: Mapping[str, RegionRule]
    """The region rule of each track to score: `tracks`, then the priority and fallback tracks."""
    _structure_scorer: "StructureScorer | None"

    def __init__(self, options: PredictionOptions) -> None:
        """Load the model, and validate `options` against it."""
        model = _load_model(options)
        profile_source = create_profile_source(options.profiles, options.psiblast_db)
        if profile_source:
            model.check_profiles(True)
        structure_tracks = select_structure_tracks(
            options.tracks,
            has_structures=options.has_structures,
            has_scores=options.needs_all_scores,
        )
        structure_scorer = _create_structure_scorer(options, model)
        model_rules = model.card.tracks
        region_tracks = select_region_tracks(options.tracks, model, folded=options.folded)
        tracks = region_tracks
        if options.needs_all_scores and not options.tracks:
            tracks = tuple(model_rules)
        overrides = options.get_rule_overrides()
        rules = select_rules(model_rules, tracks, region_tracks, overrides)

        fallback_track = None
        if options.needs_summary and find_order_track(region_tracks) is None:
            fallback_track = find_order_track(model_rules)
        scored_rules = dict(rules)
        for track, rule in model_rules.items():
            if track in PRIORITY_TRACKS or track == fallback_track:
                scored_rules.setdefault(track, rule)

        batch_residues = options.batch_residues or model.encoding.batch_residues
        if structure_scorer is not None:
            tracks += structure_tracks
            all_rules = model_rules | structure_scorer.get_rules()
            rules = select_rules(all_rules, tracks, region_tracks, overrides)
            # One protein per batch, since the rules depend on whether it has a structure.
            batch_residues = 1

        # A frozen dataclass rejects attribute assignment, even in `__init__`.
        vars(self).update(
            options=options,
            model=model,
            tracks=tracks,
            region_tracks=region_tracks,
            rules=rules,
            batch_residues=batch_residues,
            _profile_source=profile_source,
            _fallback_track=fallback_track,
            _scored_rules=scored_rules,
            _structure_scorer=structure_scorer,
        )

    def __getstate__(self) -> dict[str, Any]:
        """Return the state to pickle, without `_profile_source`, which only the client uses."""
        return vars(self) | {"_profile_source": None}

    def get_structure_directory(self) -> "StructureDirectory | None":
        """Return the file index of the directory `options.structures`, or None if that is unset."""
        return self._structure_scorer.source.directory if self._structure_scorer else None

    def stream_batches(
        self,
        proteins: Iterable[Protein],
        threads: int,
        postprocess: Callable[[ScoredBatch], ResultT],
        client: Any = None,
    ) -> Iterator[ResultT]:
        """Yield `postprocess(batch)` for each scored batch of `proteins`, in input order.

        Scoring and `postprocess` run on `threads` threads, or on the workers of the Dask `client`.
        """

        def process_batch(batch: list[Protein]) -> ResultT:
            return postprocess(self.score_batch(batch))

        proteins = self._attach_profiles(proteins, threads)
        if self._structure_scorer is not None:
            proteins = self._structure_scorer.warn_on_missing(proteins)
        if client is not None:
            from idrscan.pipeline.cluster import map_batches_on_cluster

            return map_batches_on_cluster(
                client, process_batch, proteins, residues=self.batch_residues
            )
        self.model.prepare()
        return map_batches(process_batch, proteins, residues=self.batch_residues, threads=threads)

    def score_protein(self, protein: Protein) -> ScoredBatch:
        """Score `protein` on the calling thread, after attaching its profile."""
        proteins = self._attach_profiles([protein], 1)
        if self._structure_scorer is not None:
            proteins = self._structure_scorer.warn_on_missing(proteins)
        return self.score_batch(list(proteins))

    def score_batch(self, proteins: Sequence[Protein]) -> ScoredBatch:
        """Score `proteins`, whose profiles must already be attached, and find their regions.

        With structures, `proteins` must be a single protein.
        """
        self.model.prepare()
        start_time = time.perf_counter()
        rules = self._scored_rules
        scores = self.model.score(proteins, list(rules))
        output_rules = self.rules
        structure = None
        if self._structure_scorer is not None:
            (protein,) = proteins
            structure = self._structure_scorer.update_scores(protein, scores)
            if structure:
                rules = {**rules, **self._structure_scorer.get_rules(), **self.rules}
            else:
                output_rules = {track: rules.get(track, self.rules[track]) for track in self.tracks}
        offsets = compute_offsets(proteins)
        sequence = "".join([protein.sequence for protein in proteins])
        priority_regions = find_priority_regions(sequence, offsets, scores, rules)

        regions = {}
        if self.options.folded:
            regions[FOLDED] = _find_segments(
                FOLDED, self.region_tracks[0], rules, scores, offsets, priority_regions
            )
        else:
            for track in self.region_tracks:
                regions[track] = find_track_regions(
                    track, scores[track], offsets, rules[track], priority_regions
                )
        fallback_disorder = None
        if self._fallback_track is not None:
            fallback_disorder = _find_segments(
                DISORDER, self._fallback_track, rules, scores, offsets, priority_regions
            )
        return ScoredBatch(
            proteins=proteins,
            offsets=offsets,
            scores={track: scores[track] for track in self.tracks},
            regions=regions,
            priority_regions=priority_regions,
            rules=output_rules,
            model=self.model.card.name,
            seconds=time.perf_counter() - start_time,
            fallback_disorder=fallback_disorder,
            structure=structure,
        )

    def _attach_profiles(self, proteins: Iterable[Protein], threads: int) -> Iterable[Protein]:
        if self._profile_source is None:
            return proteins
        from idrscan.pipeline.profile_lookup import attach_profiles

        return attach_profiles(proteins, self._profile_source, threads)


def _find_segments(
    segment_class: str,
    track: str,
    rules: Mapping[str, RegionRule],
    scores: Mapping[str, Float32Array],
    offsets: Int64Array,
    priority_regions: PriorityRegions,
) -> RegionArrays:
    regions = find_track_regions(track, scores[track], offsets, rules[track], priority_regions)
    return find_class_segments(
        segment_class, track, regions, scores[track], offsets, priority_regions
    )


def _create_structure_scorer(options: PredictionOptions, model: Model) -> "StructureScorer | None":
    if not options.has_structures:
        return None
    from idrscan.pipeline.structure_scoring import StructureScorer
    from idrscan.structures.lookup import create_structure_source

    source = create_structure_source(options.structure, options.use_structure, options.structures)
    return StructureScorer.from_model(model, source)


def _load_model(options: PredictionOptions) -> Model:
    if isinstance(options.model, Model):
        return options.model
    return load_model(
        options.model, device=options.device, backbone=options.backbone, float32=options.float32
    )
