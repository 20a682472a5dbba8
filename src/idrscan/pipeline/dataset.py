"""Writing predictions as a Parquet dataset, with one file (a shard) for each input file.

On a cluster, the workers read the inputs and write the files themselves.
"""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from idrscan.errors import InputError, UsageError, warn_about_input
from idrscan.io.readers.sources import read_file
from idrscan.io.readers.tables import TableColumns
from idrscan.io.readers.validation import ProteinValidator
from idrscan.pipeline.prediction_writer import Job, ProgressCallback, write_predictions
from idrscan.storage.output import translate_write_errors
from idrscan.storage.resumable import (
    PARTIAL_SUFFIX,
    RunIdentity,
    get_file_signature,
    load_checkpoint,
    open_with_lock,
    save_checkpoint,
)
from idrscan.storage.text import Source, check_readable

logger = logging.getLogger(__name__)

_MAX_SKIP_MESSAGES = 1000
_RUN_CHECKPOINT_NAME = "_run.json"


class ShardResult(NamedTuple):
    """A shard's count of `proteins`, its `skipped` record messages and its warnings (`notes`).

    The field names are checkpoint keys.
    """

    proteins: int
    skipped: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Shard:
    """One input file `source`, its parsing options, and its Parquet file `output`."""

    source: str
    output: Path
    allow_nucleotides: bool
    columns: TableColumns

    @property
    def checkpoint_path(self) -> Path:
        """The path of the file that marks the shard as finished; readers ignore its `_` prefix."""
        return self.output.with_name(f"_{self.output.stem}.json")

    def get_identity(self) -> RunIdentity:
        """Return the signature of `source`: its path, size and modification time."""
        return {"input": get_file_signature(self.source)}

    def load_result(self) -> ShardResult | None:
        """Return the result of an earlier run, or None if the shard is unfinished."""
        if not self.output.exists():
            return None
        values = load_checkpoint(self.checkpoint_path, self.get_identity(), *ShardResult._fields)
        return ShardResult(*values) if values else None


def write_dataset(
    job: Job,
    sources: Sequence[Source],
    output: Source,
    *,
    allow_nucleotides: bool,
    columns: TableColumns,
    on_invalid: Callable[[InputError], None],
    update_progress: ProgressCallback,
) -> None:
    """Predict each of `sources` into its own Parquet file in the directory `output`.

    `output` is created atomically at the end. A resumed `job` skips the finished files.
    """
    target = Path(os.path.realpath(output))
    _validate_arguments(job, sources, output)
    work_directory = target.with_name(target.name + PARTIAL_SUFFIX)
    paths = [os.path.realpath(source) for source in sources]
    shards = [
        _Shard(path, work_directory / f"part-{index:06}.parquet", allow_nucleotides, columns)
        for index, path in enumerate(paths)
    ]
    # Identify the inputs by path only, without size or mtime, so that a failed shard's input can be
    # replaced before the run resumes.
    run_identity = {**(job.run_identity or {}), "input": paths}

    protein_count = 0
    with translate_write_errors(output):
        work_directory.mkdir(exist_ok=True)
        with open_with_lock(work_directory / ".lock", output):
            _prepare_work_directory(work_directory, run_identity, restart=job.restart)
            for result in _run_shards(job, shards):
                protein_count += result.proteins
                update_progress(result.proteins)
                for message in result.skipped:
                    on_invalid(InputError(message))
                for message in result.notes:
                    warn_about_input(message)
            if protein_count:
                _publish_shards(shards, work_directory, target)
        shutil.rmtree(work_directory, ignore_errors=True)
    if not protein_count:
        raise InputError("no record holds a protein, so nothing was written")


def _validate_arguments(job: Job, sources: Sequence[Source], output: Source) -> None:
    if os.path.exists(output) and (not os.path.isdir(output) or os.listdir(output)):
        raise UsageError(f"{output} exists; a dataset needs a new or empty directory")
    for source in sources:
        check_readable(source)
    options = job.predictor.options
    if job.run_identity is None or options.profiles or options.psiblast_db:
        raise UsageError(
            "a dataset needs regular input files: no pipes, sequences, accessions or profiles"
        )
    # This raises if pyarrow is missing, before any task is submitted.
    job.output_format.create_writer(job.predictor.tracks, None, options.has_structures)


def _prepare_work_directory(directory: Path, run_identity: RunIdentity, *, restart: bool) -> None:
    """Clear `directory`, unless it has a checkpoint of `run_identity` and `restart` is false."""
    checkpoint_path = directory / _RUN_CHECKPOINT_NAME
    if restart or load_checkpoint(checkpoint_path, run_identity) is None:
        for path in directory.glob("[!.]*"):
            path.unlink()
        save_checkpoint(checkpoint_path, run_identity)


def _run_shards(job: Job, shards: Sequence[_Shard]) -> Iterator[ShardResult]:
    """Yield the result of each of `shards`, in order, and write those that are unfinished."""
    saved_results = [shard.load_result() for shard in shards]
    unfinished_shards = [
        shard for shard, result in zip(shards, saved_results, strict=True) if result is None
    ]
    finished_count = len(shards) - len(unfinished_shards)
    if finished_count:
        logger.info("resuming after %s of %s files", f"{finished_count:,}", f"{len(shards):,}")

    shard_job = job._replace(client=None, run_identity=None)
    new_results: Iterator[ShardResult]
    if job.client is None:
        new_results = map(partial(_write_shard, shard_job), unfinished_shards)
    else:
        from idrscan.pipeline.cluster import map_on_cluster

        write_shard = partial(_write_shard, shard_job._replace(threads=1))
        new_results = map_on_cluster(
            job.client, write_shard, iter(unfinished_shards), bounded=False
        )
    for saved_result in saved_results:
        yield saved_result or next(new_results)


def _write_shard(job: Job, shard: _Shard) -> ShardResult:
    """Predict `shard` and save its checkpoint. Messages are returned, for the client to print."""
    protein_counts: list[int] = []
    skip_messages: list[str] = []
    warning_messages: list[str] = []

    def record_skip(error: InputError) -> None:
        if len(skip_messages) < _MAX_SKIP_MESSAGES:
            skip_messages.append(str(error))
        elif len(skip_messages) == _MAX_SKIP_MESSAGES:
            skip_messages.append(f"{shard.source}: further records")

    identity = shard.get_identity()
    validator = ProteinValidator(
        on_invalid=record_skip,
        on_warning=warning_messages.append,
        allow_nucleotides=shard.allow_nucleotides,
    )
    proteins = read_file(shard.source, validator, shard.columns)
    write_predictions(job, proteins, shard.output, protein_counts.append)
    result = ShardResult(sum(protein_counts), skip_messages, warning_messages)
    save_checkpoint(shard.checkpoint_path, identity, **result._asdict())
    return result


def _publish_shards(shards: Sequence[_Shard], work_directory: Path, target: Path) -> None:
    """Move the Parquet files of `shards` from `work_directory` to `target`, atomically.

    Checkpoints and the temporary files of killed workers stay in `work_directory`.
    """
    staging_directory = work_directory / ".complete"
    shutil.rmtree(staging_directory, ignore_errors=True)
    staging_directory.mkdir()
    for shard in shards:
        shard.output.replace(staging_directory / shard.output.name)
    staging_directory.replace(target)
