"""Batched processing of a stream of proteins, in input order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from idrscan.errors import UsageError
from idrscan.pipeline.cpu_count import count_available_cpus
from idrscan.protein import Protein

ItemT = TypeVar("ItemT")
ResultT_co = TypeVar("ResultT_co", covariant=True)

# The cost of a protein's padding, in residues. It dominates for short peptides.
_PADDING_RESIDUES = 16
_BATCHES_IN_FLIGHT_PER_THREAD = 2
_MMAP_THRESHOLD_BYTES = 1 << 24


class FutureLike(Protocol[ResultT_co]):
    """The part of the `Future` interface that `map_ordered` requires."""

    def result(self) -> ResultT_co:
        """Wait for the task, and return its result or raise its exception."""


def resolve_thread_count(threads: int | None) -> int:
    """Return `threads`, or if it is None the number of CPUs that this process can use."""
    if threads is None:
        return count_available_cpus()
    if threads < 1:
        raise UsageError(f"threads must be at least 1, got {threads}")
    return threads


def group_by_size(
    items: Iterable[ItemT], get_size: Callable[[ItemT], int], limit: int
) -> Iterator[list[ItemT]]:
    """Yield lists of consecutive `items`, ending each once the sum of `get_size` reaches `limit`.

    If iterating over `items` raises, yield the incomplete list and then re-raise.
    """
    group: list[ItemT] = []
    size = 0
    try:
        for item in items:
            group.append(item)
            size += get_size(item)
            if size >= limit:
                yield group
                group = []
                size = 0
    except Exception:
        if group:
            yield group
        raise
    if group:
        yield group


def split_into_batches(proteins: Iterable[Protein], residues: int) -> Iterator[list[Protein]]:
    """Group `proteins` into batches of about `residues` residues, including padding.

    The batches do not depend on the number of threads or workers.
    """
    return group_by_size(proteins, _get_padded_length, residues)


def map_ordered(
    submit: Callable[[ItemT], FutureLike[ResultT_co]],
    items: Iterator[ItemT],
    get_max_in_flight: Callable[[], int],
) -> Iterator[ResultT_co]:
    """Yield the result of `submit(item)` for each of `items`, in order.

    At most `get_max_in_flight()` tasks are pending when the next item is read. If iterating over
    `items` raises, yield the pending results and then re-raise.
    """
    pending: deque[FutureLike[ResultT_co]] = deque()
    input_error = None
    while True:
        try:
            item = next(items)
        except StopIteration:
            break
        except Exception as error:
            input_error = error
            break
        pending.append(submit(item))
        while len(pending) > get_max_in_flight():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
    if input_error:
        raise input_error


def map_batches(
    process_batch: Callable[[list[Protein]], ResultT_co],
    proteins: Iterable[Protein],
    *,
    residues: int,
    threads: int,
) -> Iterator[ResultT_co]:
    """Yield `process_batch(batch)` for each batch of about `residues` residues, using `threads`."""
    batches = split_into_batches(proteins, residues)
    first_batch = next(batches, None)
    if first_batch is None:
        return
    batches = chain([first_batch], batches)
    # Only the last batch is incomplete, and a single batch needs no thread pool.
    if sum(map(_get_padded_length, first_batch)) < residues:
        yield from map(process_batch, batches)
        return
    from concurrent.futures import ThreadPoolExecutor

    _raise_malloc_thresholds()
    pool = ThreadPoolExecutor(threads)
    max_in_flight = _BATCHES_IN_FLIGHT_PER_THREAD * threads

    def submit_batch(batch: list[Protein]) -> FutureLike[ResultT_co]:
        return pool.submit(process_batch, batch)

    try:
        yield from map_ordered(submit_batch, batches, lambda: max_in_flight)
    finally:
        pool.shutdown(cancel_futures=True)


def _raise_malloc_thresholds() -> None:
    """Make glibc reuse the memory of one batch for the next, instead of unmapping it.

    Freeing a large block raises the dynamic mmap threshold to its size, and the trim threshold to
    twice that (see mallopt(3)). Without this, page faults take half the time of formatting
    per-residue output. The block's pages are never touched.
    """
    np.empty(_MMAP_THRESHOLD_BYTES, np.uint8)


def _get_padded_length(protein: Protein) -> int:
    return len(protein.sequence) + _PADDING_RESIDUES
