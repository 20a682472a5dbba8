"""Writers of CAID's prediction format and of its timings.csv file."""

import math
import time

from idrscan.batch import ScoredBatch
from idrscan.io.writers.fixed_width import (
    Column,
    format_residue_lines,
    format_score_column,
    pack_as_uint64,
)
from idrscan.io.writers.tables import escape_cell

_STATE_TABLE = pack_as_uint64(["0\n", "1\n"])


def format_caid(batch: ScoredBatch) -> bytearray:
    """Format the single track of `batch` as CAID records.

    Each record is `>id`, then a line of position, residue, score and state for each residue.
    """
    ((track, regions),) = batch.regions.items()
    score_column = format_score_column(batch, track, "\t", "\t")
    is_in_region = regions.to_mask(batch.offsets[-1])
    state_column = Column(_STATE_TABLE.take(is_in_region), 2)
    headers = [f">{protein.id}\n".encode() for protein in batch.proteins]
    return format_residue_lines(batch, [score_column, state_column], headers=headers)


def format_timings_header() -> bytes:
    """Format the first two lines of CAID's timings.csv, with the current time."""
    start_time = time.strftime("%a %b %e %H:%M:%S %Z %Y")
    return f"# Running idrscan, started {start_time}\nsequence,milliseconds\n".encode()


def format_timing(batch: ScoredBatch) -> bytes:
    """Format the row of CAID's timings.csv for `batch`, which must have one protein."""
    (protein,) = batch.proteins
    milliseconds = math.ceil(batch.seconds * 1000)
    return f"{escape_cell(protein.id, ',')},{milliseconds}\n".encode()
