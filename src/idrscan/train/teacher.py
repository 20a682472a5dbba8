"""Scoring many proteins with a teacher model, with a cache on disk."""

import io
from collections.abc import Sequence
from functools import partial

import numpy as np

from idrscan.errors import UsageError, quote_for_message
from idrscan.models.model import Model
from idrscan.pipeline.stream import map_batches, split_into_batches
from idrscan.progress import track_progress
from idrscan.protein import Float32Array, Protein
from idrscan.storage.cache import get_or_create_cache_file
from idrscan.train.context import TrainingContext

_RESIDUES_PER_CACHE_FILE = 1 << 21


def compute_teacher_scores(
    teacher: Model, proteins: Sequence[Protein], tracks: Sequence[str], context: TrainingContext
) -> Float32Array:
    """Return the scores of `teacher`, from 0 to 1, in an array of shape (`tracks`, residues)."""
    teacher_tracks = list(teacher.card.tracks)
    for track in tracks:
        if track not in teacher_tracks:
            raise UsageError(f"{teacher.path}: the teacher has no track {quote_for_message(track)}")
    teacher.check_profiles(False)
    columns = [teacher_tracks.index(track) for track in tracks]

    def score_batch(batch: list[Protein]) -> Float32Array:
        inputs, is_residue = teacher.encoding.encode(batch)
        return teacher.run(inputs)[is_residue]

    def serialise_scores(shard: list[Protein]) -> bytes:
        # Loaded only here, because a teacher whose scores are all cached needs no language model.
        teacher.prepare()
        batch_residues = teacher.encoding.batch_residues
        batches = map_batches(score_batch, shard, residues=batch_residues, threads=context.threads)
        stream = io.BytesIO()
        np.save(stream, np.concatenate(list(batches)).astype(np.float16))
        return stream.getvalue()

    shard_scores = []
    with track_progress(teacher.card.name, "proteins", len(proteins)) as update_progress:
        for shard in split_into_batches(proteins, _RESIDUES_PER_CACHE_FILE):
            key = [teacher.checksum, [protein.sequence for protein in shard]]
            path = get_or_create_cache_file("teacher", key, partial(serialise_scores, shard))
            shard_scores.append(np.load(path).T[columns])
            update_progress(len(shard))
    return np.concatenate(shard_scores, axis=1, dtype=np.float32)
