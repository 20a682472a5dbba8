"""Formatting of per-residue text without a Python loop over residues.

Each field is looked up in a table of preformatted strings and copied to its offset in the output.
Table entries are padded with zero bytes to 8 bytes, the size that NumPy copies fastest. Fields are
copied from left to right, so that each overwrites the padding of its predecessor.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idrscan.batch import Batch, ScoredBatch, quantise_scores
from idrscan.protein import Float32Array, Int64Array, UInt8Array

UInt64Array = NDArray[np.uint64]

WORD_BYTES = 8
_SCORE_WIDTH = 5


class Column(NamedTuple):
    """A text field of constant width.

    Attributes:
        items: One element per row, whose first `width` bytes are the text. The rest is padding.
        width: The width of the field in bytes.
    """

    items: NDArray[Any]
    width: int


def pack_as_uint64(texts: Sequence[str]) -> UInt64Array:
    """Return each of the ASCII `texts`, padded with zero bytes to 8 bytes, as one integer."""
    return np.array(texts, f"S{WORD_BYTES}").view(np.uint64)


def format_score_column(
    batch: ScoredBatch, track: str, prefix: str = "", suffix: str = ""
) -> Column:
    """Format each score of `track` in five characters, between `prefix` and `suffix`.

    Scores have three decimals, or two if the track's scale exceeds 10.
    """
    scale = batch.rules[track].scale
    steps_per_unit = 1000 if scale <= 10 else 100
    table = _build_score_table(scale, steps_per_unit, prefix, suffix)
    steps = quantise_scores(batch.scores[track], steps_per_unit)
    return Column(table.take(steps), len(prefix) + _SCORE_WIDTH + len(suffix))


def format_score_lists(batch: ScoredBatch, track: str, separator: str) -> list[memoryview]:
    """Return each protein's scores of `track`, joined by the one-character `separator`."""
    column = format_score_column(batch, track, suffix=separator)
    fields = np.ascontiguousarray(_concatenate_columns([column]))
    text = fields.view(np.uint8).data
    byte_offsets = (batch.offsets * column.width).tolist()
    # stop - 1 omits the separator after a protein's last score.
    return [text[start : stop - 1] for start, stop in pairwise(byte_offsets)]


def format_decimal_columns(values: Float32Array, separator: str = "\t") -> Column:
    """Format `values`, of shape (rows, columns), with six decimals and `separator` before each.

    The magnitudes must be below 1000. Each value takes 12 bytes, of which the unused ones are zero
    bytes that the caller must delete.
    """
    millionths = np.rint(values.astype(np.float64) * 1e6).astype(np.int32).ravel()
    thousandths, last_decimals = np.divmod(np.abs(millionths), 1000)
    integer_parts, first_decimals = np.divmod(thousandths, 1000)
    is_negative = millionths < 0

    integer_table, decimal_table = _build_decimal_tables(separator)
    integer_column = Column(integer_table.take(2 * integer_parts + is_negative), len("\t-999."))
    first_column = Column(decimal_table.take(first_decimals), 3)
    last_column = Column(decimal_table.take(last_decimals), 3)
    cells = _concatenate_columns([integer_column, first_column, last_column])

    row_width = cells.itemsize * values.shape[1]
    return Column(np.ascontiguousarray(cells).view(f"V{row_width}"), row_width)


def format_residue_lines(
    batch: Batch,
    columns: Sequence[Column],
    *,
    headers: Sequence[bytes] = (),
    prefixes: Sequence[bytes] = (),
    separator: str = "\t",
) -> bytearray:
    """Format a line for each residue: a prefix, the position, `separator`, the residue, `columns`.

    Args:
        batch: The proteins.
        columns: The fields after the residue, including their separators and the newline. Their
            widths must sum to at least 7, so that they cover the padding of the earlier fields.
        headers: For each protein, the text that precedes its first line. Default: none.
        prefixes: For each protein, the text that starts its lines. Default: none.
        separator: One character.
    """
    lengths = np.diff(batch.offsets)
    positions = batch.compute_positions()
    position_table, width_table = _build_position_tables(int(lengths.max()).bit_length(), separator)
    position_widths = width_table.take(positions)

    residues = np.frombuffer(batch.concatenate_sequences().encode(), np.uint8)
    tails = _concatenate_columns([Column(residues, 1), *columns])

    line_widths = position_widths + tails.itemsize
    prefix_widths = _get_widths(prefixes)
    header_widths = _get_widths(headers)
    first_lines = batch.offsets[:-1]
    if prefixes:
        line_widths += prefix_widths.repeat(lengths)
    if headers:
        line_widths[first_lines] += header_widths
    line_stops = line_widths.cumsum()
    tail_starts = line_stops - tails.itemsize
    position_starts = tail_starts - position_widths

    text = bytearray(int(line_stops[-1]))
    text_array = np.frombuffer(text, np.uint8)
    if headers:
        header_starts = line_stops[first_lines] - line_widths[first_lines]
        _scatter_strings(text_array, header_starts, headers, header_widths, np.ones_like(lengths))
    if prefixes:
        prefix_starts = position_starts - prefix_widths.repeat(lengths)
        _scatter_strings(text_array, prefix_starts, prefixes, prefix_widths, lengths)
    _scatter(text_array, position_starts, position_table.take(positions))
    _scatter(text_array, tail_starts, tails)
    return text


def _get_widths(strings: Sequence[bytes]) -> Int64Array:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def _scatter_strings(
    text: UInt8Array,
    starts: Int64Array,
    strings: Sequence[bytes],
    widths: Int64Array,
    repeat_counts: Int64Array,
) -> None:
    """Copy `strings[i]` into `text`, at each of the next `repeat_counts[i]` offsets in `starts`.

    Strings are grouped by their padded `widths`, so that padding cannot overwrite the next line.
    """
    padded_widths = (widths + WORD_BYTES - 1) // WORD_BYTES * WORD_BYTES
    for padded_width in sorted(set(padded_widths.tolist())):
        is_in_group = padded_widths == padded_width
        group = list(compress(strings, is_in_group.tolist()))
        items = np.array(group, f"S{padded_width}").repeat(repeat_counts[is_in_group])
        _scatter(text, starts[is_in_group.repeat(repeat_counts)], items)


def _scatter(text: UInt8Array, starts: Int64Array, items: NDArray[Any]) -> None:
    """Copy the bytes of each of `items` to `text`, at the corresponding offset in `starts`."""
    # Element i of this view is the `itemsize` bytes of `text` that start at offset i.
    window_count = len(text) - items.itemsize + 1
    windows: NDArray[Any] = np.ndarray(window_count, items.dtype, buffer=text, strides=(1,))
    windows[starts] = items


def _concatenate_columns(columns: Sequence[Column]) -> NDArray[np.void]:
    """Return a `np.void` element per row, with the text of all `columns` and no padding."""
    row_count = len(columns[0].items)
    row_width = sum(column.width for column in columns)
    row_dtype = f"V{row_width}"
    if len(columns) == 1:
        items = columns[0].items
        return np.ndarray(row_count, row_dtype, buffer=items, strides=items.strides)

    # Each row ends with space for the padding of its last column.
    row_stride = row_width + WORD_BYTES
    buffer = np.empty(row_count * row_stride, np.uint8)
    offset = 0
    for column in columns:
        destination: NDArray[Any] = np.ndarray(
            row_count, column.items.dtype, buffer=buffer, offset=offset, strides=(row_stride,)
        )
        destination[:] = column.items
        offset += column.width
    return np.ndarray(row_count, row_dtype, buffer=buffer, strides=(row_stride,))


@lru_cache
def _build_score_table(scale: float, steps_per_unit: int, prefix: str, suffix: str) -> UInt64Array:
    """Return the text of each score from 0 to `scale`, indexed by `quantise_scores`."""
    step_count = round(scale * steps_per_unit) + 1
    scores = [f"{step / steps_per_unit:.3f}"[:_SCORE_WIDTH] for step in range(step_count)]
    return pack_as_uint64([prefix + score + suffix for score in scores])


@lru_cache
def _build_position_tables(bit_count: int, separator: str) -> tuple[UInt64Array, Int64Array]:
    """Return lookup tables of the text and the byte width of each position below `2**bit_count`.

    Both include the trailing `separator`.
    """
    texts = [f"{position}{separator}" for position in range(1 << bit_count)]
    widths = np.array([len(text) for text in texts], np.int64)
    return pack_as_uint64(texts), widths


@lru_cache
def _build_decimal_tables(separator: str) -> tuple[UInt64Array, UInt64Array]:
    """Return the lookup tables for a number's integer part and for groups of three decimals.

    The first has `separator`, the sign, the digits and the decimal point, at the index `2 *
    magnitude + is_negative`. The second has "000" to "999".
    """
    integer_parts = []
    for magnitude in range(1000):
        integer_parts += [f"{separator}{magnitude}.", f"{separator}-{magnitude}."]
    decimals = [f"{digits:03}" for digits in range(1000)]
    return pack_as_uint64(integer_parts), pack_as_uint64(decimals)
