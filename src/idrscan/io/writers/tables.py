"""The TSV and CSV formats: regions, segments, summary and residues."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from idrscan.batch import Batch, RegionRow, ScoredBatch, compute_segments, compute_summary
from idrscan.errors import warn_about_input
from idrscan.io.writers.fixed_width import Column, format_residue_lines, format_score_column
from idrscan.properties import PROPERTIES
from idrscan.protein import Protein

REGION_COLUMNS = ("id", "track", "start", "end", "length", "mean_score")
SEGMENT_COLUMNS = (*REGION_COLUMNS, *PROPERTIES)
SUMMARY_COLUMNS = ("id", "length", "disordered_fraction", "regions", "longest_region")
RESIDUE_COLUMNS = ("id", "position", "residue")
STRUCTURE_COLUMN = "structure"

_FORMULA_PREFIXES = ("=", "+", "-", "@")
_ESCAPED_CHARACTER = re.compile('[-=+@"\t\r\n,]')


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return "'" + text if text.startswith(_FORMULA_PREFIXES) else text


def warn_on_formula_ids(proteins: Iterable[Protein]) -> Iterator[Protein]:
    """Yield `proteins`, and warn about ids that `escape_formula` changes.

    The warning is raised during reading because formatting may run on another machine.
    """
    for protein in proteins:
        if protein.id.startswith(_FORMULA_PREFIXES):
            warn_about_input(
                "ids that start with =, +, - or @ are written with a leading ', "
                "so that spreadsheets do not evaluate them as formulas"
            )
        yield protein


def escape_cell(text: str, separator: str = "\t") -> str:
    """Escape `text` so that spreadsheets and CSV parsers read it as one text cell.

    >>> print(escape_cell("P04637"), escape_cell("a,b", ","), escape_cell("=1"))
    P04637 "a,b" '=1
    """
    text = escape_formula(text)
    if '"' in text or separator in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def format_header(columns: Sequence[str], separator: str = "\t") -> bytes:
    """Format the header row of a table: `columns` joined by `separator`."""
    return (separator.join(columns) + "\n").encode()


def format_records(
    records: Iterable[Mapping[str, object]], columns: Sequence[str], separator: str = "\t"
) -> str:
    """Format `columns` of `records` as a table with a header. Missing values are left empty."""
    rows: list[Sequence[object]] = [columns]
    for record in records:
        rows.append([record.get(column) for column in columns])
    lines = []
    for row in rows:
        cells = [_format_value(value, separator) for value in row]
        lines.append(separator.join(cells) + "\n")
    return "".join(lines)


def format_regions(batch: ScoredBatch, separator: str = "\t") -> bytes:
    """Format a row of `REGION_COLUMNS` for each region in `batch`."""
    return "".join(
        _format_region_rows(batch, batch.iterate_region_rows(), separator, "\n")
    ).encode()


def format_segments(batch: ScoredBatch, separator: str = "\t") -> bytes:
    """Format a row of `SEGMENT_COLUMNS` for each segment in `batch`."""
    rows, properties = compute_segments(batch)
    region_cells = _format_region_rows(batch, rows, separator, "")
    template = separator.join(["%s", "%.3f", "%.3f", "%d", "%.3f\n"])
    lines = [template % values for values in zip(region_cells, *properties, strict=True)]
    return "".join(lines).encode()


def format_summary(batch: ScoredBatch, separator: str = "\t") -> bytes:
    """Format a row of `SUMMARY_COLUMNS` for each protein in `batch`."""
    ids = _escape_ids(batch, separator)
    template = separator.join(["%s", "%d", "%.3f", "%d", "%d\n"])
    lines = [template % values for values in zip(ids, *compute_summary(batch), strict=True)]
    return "".join(lines).encode()


def append_structure_column(
    format_batch: Callable[..., bytes | bytearray], batch: ScoredBatch, separator: str = "\t"
) -> bytes | bytearray:
    """Format `batch` with `format_batch`, and append `batch.structure` as a cell to each row."""
    cell = escape_cell(batch.structure or "", separator)
    return format_batch(batch, separator).replace(b"\n", f"{separator}{cell}\n".encode())


def format_residues_header(names: Sequence[str], separator: str = "\t") -> bytes:
    """Format the header of a per-residue table whose value columns are `names`."""
    return format_header([*RESIDUE_COLUMNS, *names], separator)


def format_residues(batch: ScoredBatch, separator: str = "\t") -> bytearray:
    """Format a row for each residue in `batch`, with the score of each track.

    Without a structure, the cells of the structure tracks, which come last, are empty.
    """
    *leading_tracks, last_track = available_tracks = batch.list_available_tracks()
    columns = [format_score_column(batch, track, separator) for track in leading_tracks]
    columns.append(format_score_column(batch, last_track, separator, "\n"))
    if len(available_tracks) < len(batch.scores):
        empty_cells = separator * (len(batch.scores) - len(available_tracks))
        rows = _format_residue_rows(batch, columns, separator)
        return rows.replace(b"\n", f"{empty_cells}\n".encode())
    return _format_residue_rows(batch, columns, separator)


def format_residue_rows(batch: Batch, columns: Sequence[Column], separator: str = "\t") -> bytes:
    """Format `RESIDUE_COLUMNS` and then `columns` for each residue in `batch`.

    The items of `columns` must include their separators and the final newline.
    """
    return bytes(_format_residue_rows(batch, columns, separator))


def _format_residue_rows(batch: Batch, columns: Sequence[Column], separator: str) -> bytearray:
    prefixes = [(identifier + separator).encode() for identifier in _escape_ids(batch, separator)]
    return format_residue_lines(batch, columns, prefixes=prefixes, separator=separator)


def _escape_ids(batch: Batch, separator: str) -> list[str]:
    ids = [protein.id for protein in batch.proteins]
    # One search per batch is much faster than one call per id.
    if not _ESCAPED_CHARACTER.search("".join(ids)):
        return ids
    return [escape_cell(identifier, separator) for identifier in ids]


def _format_region_rows(
    batch: Batch, rows: Iterable[RegionRow], separator: str, terminator: str
) -> list[str]:
    ids = _escape_ids(batch, separator)
    template = separator.join(["%s", "%s", "%d", "%d", "%d", "%.3f"]) + terminator
    return [
        template % (ids[protein_index], track, start, end, end - start + 1, mean_score)
        for protein_index, track, start, end, mean_score in rows
    ]


def _format_value(value: object, separator: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return escape_cell(" ".join(value.split()), separator)
    if isinstance(value, float):
        return f"{value:.4f}"
    return str(value)
