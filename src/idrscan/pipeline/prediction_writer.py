"""Prediction into an output file, either directly or through a resumable journal."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple
from zlib import crc32

from idrscan.batch import ScoredBatch
from idrscan.io.writers.base import PredictionWriter
from idrscan.io.writers.caid import format_timing, format_timings_header
from idrscan.io.writers.formats import Format
from idrscan.pipeline.predictor import Predictor
from idrscan.protein import Protein
from idrscan.storage.output import open_output
from idrscan.storage.resumable import RunIdentity, can_resume, open_journal
from idrscan.storage.text import Source

ProgressCallback = Callable[[int], object]
"""A function that receives the number of proteins finished since its previous call."""


class Job(NamedTuple):
    """The predictor, output format and execution settings of a prediction run.

    Attributes:
        predictor: The model and its options.
        output_format: The format to write.
        threads: The number of local threads.
        client: A Dask client, whose workers replace the local threads.
        run_identity: The values that determine the output, or None if the job cannot be resumed.
        restart: Discard the checkpoint of an interrupted run.
    """

    predictor: Predictor
    output_format: Format
    threads: int
    client: Any = None
    run_identity: RunIdentity | None = None
    restart: bool = False


class _RenderedBatch(NamedTuple):
    protein_count: int
    part: Any
    timing_row: bytes


def write_predictions(
    job: Job,
    proteins: Iterable[Protein],
    output: Source | None,
    update_progress: ProgressCallback,
    timings: Source | None = None,
) -> None:
    """Predict `proteins` and write them to `output`, resumably if possible.

    `timings` is the path of CAID's timings.csv, which requires batches of one protein.
    """
    has_structures = job.predictor.options.has_structures
    writer = job.output_format.create_writer(job.predictor.tracks, output, has_structures)
    proteins = job.output_format.check_proteins(proteins)
    if output and job.run_identity and writer.is_resumable and not timings:
        input_bytes = sum(size for _path, size, _mtime in job.run_identity["input"])
        # Reading structures is slow, so the run is resumable for any input size.
        if can_resume(output, None if has_structures else input_bytes):
            _write_resumably(job, job.run_identity, writer, proteins, output, update_progress)
            return
    _write_directly(job, writer, proteins, output, update_progress, timings)


def _write_directly(
    job: Job,
    writer: PredictionWriter,
    proteins: Iterable[Protein],
    output: Source | None,
    update_progress: ProgressCallback,
    timings: Source | None,
) -> None:
    with ExitStack() as stack:
        timings_stream = None
        if timings:
            timings_stream = stack.enter_context(open_output(timings))
            timings_stream.write(format_timings_header())
        stream = stack.enter_context(open_output(output, compress=not writer.is_concatenated))
        counted_parts = _render_parts(job, writer, proteins, update_progress, timings_stream)
        # The header is delayed until the first batch, so that an unreadable input prints nothing.
        first_parts = list(islice(counted_parts, 1))
        writer.write(stream, (part for _, part in chain(first_parts, counted_parts)))


def _write_resumably(
    job: Job,
    run_identity: RunIdentity,
    writer: PredictionWriter,
    proteins: Iterable[Protein],
    output: Source,
    update_progress: ProgressCallback,
) -> None:
    """Write predictions to `output` through a journal, skipping the `proteins` it already has."""
    with open_journal(
        output, run_identity, restart=job.restart, is_output=writer.is_concatenated
    ) as journal:
        update_progress(journal.proteins)
        remaining_proteins = islice(proteins, journal.proteins, None)
        counted_parts = _render_parts(job, writer, remaining_proteins, update_progress)
        if journal.proteins == 0:
            counted_parts = chain([(0, writer.header)], counted_parts)
        new_parts = journal.append_parts(counted_parts, framed=not writer.is_concatenated)
        if writer.is_concatenated:
            deque(new_parts, maxlen=0)  # Exhaust the iterator: the journal becomes the output.
            return

        parts = chain(journal.read_saved_parts(), new_parts)
        # A constant token lets this run replace the temporary file of a killed run.
        token = f"{crc32(str(output).encode(errors='replace')):x}"
        with open_output(output, token=token) as stream:
            writer.write(stream, islice(parts, 1, None))  # The writer adds its own header.


def _render_parts(
    job: Job,
    writer: PredictionWriter,
    proteins: Iterable[Protein],
    update_progress: ProgressCallback,
    timings_stream: BinaryIO | None = None,
) -> Iterator[tuple[int, Any]]:
    """Yield the protein count and the result of `writer.render` for each batch, in input order."""
    needs_timings = timings_stream is not None

    # A cluster run pickles this closure, so it must not refer to `job` or `timings_stream`.
    def render_batch(batch: ScoredBatch) -> _RenderedBatch:
        timing_row = format_timing(batch) if needs_timings else b""
        return _RenderedBatch(len(batch.proteins), writer.render(batch), timing_row)

    for rendered in job.predictor.stream_batches(proteins, job.threads, render_batch, job.client):
        yield rendered.protein_count, rendered.part
        update_progress(rendered.protein_count)
        if timings_stream is not None:
            timings_stream.write(rendered.timing_row)
