"""Parse a record's body into residues, removing position numbers, gaps, comments and labels."""

import re
import string
from typing import NamedTuple

from idrscan.errors import quote_for_message
from idrscan.io.readers.annotation_lines import count_sequence_lines, replace_blank_coil_symbols
from idrscan.io.readers.non_sequence_text import PLACEHOLDERS, describe_reference, find_prose_line
from idrscan.protein import AMINO_ACIDS, MAX_LENGTH

TOO_LONG_MESSAGE = f"it has more than {MAX_LENGTH:,} residues"

_CLEAN_RESIDUES = (AMINO_ACIDS + "X").encode()
_MAX_PLACEHOLDER_LENGTH = max(map(len, PLACEHOLDERS))
_PROTEIN_ONLY_LETTER = re.compile("[LEPQF]")
# Fast path for peptides. The minimum length exceeds that of every string in `PLACEHOLDERS`.
_CLEAN_PEPTIDE = re.compile(
    rf"(?=[^LEPQF]{{0,20}}[LEPQF])[{AMINO_ACIDS}X]{{{_MAX_PLACEHOLDER_LENGTH + 1},50}}"
)
_UPPER_CASE = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_GAPS = b"-.~"
_SPACES_AND_DIGITS = b" \n\x1a" + string.digits.encode()
_OTHER_WHITESPACE = re.compile(r"[^\S\n ]")
_ZERO_WIDTH = "[\u00ad\u200b-\u200f\u2060\ufeff]"
# GenBank's and UniProt's text views put ORIGIN above a sequence and // under it.
_COMMENT_LINE = re.compile(r"^ *(?:[;#].*|// *|ORIGIN *)$", re.MULTILINE)
_LABEL_LINE = re.compile(r"[01 -]+")
_NON_RESIDUE = re.compile(r"[^A-Za-z0-9*.~ \n\x1a-]")
_DECIMAL_POINT = re.compile(r"\d\.\d*")
_NUMBER_AFTER_LETTER = re.compile(r"(?<=[A-Za-z])\d+")
_MIN_ADJACENT_POSITION = 10
_RESIDUE_NAMES = "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val"
_THREE_LETTER_CODES = (
    rf"(?:(?:{_RESIDUE_NAMES})[\s\d-]*){{3}}|(?i:(?:(?:{_RESIDUE_NAMES})(?:[\s-]+|$)){{4}})"
)
# Suppliers of peptides write the terminal groups, as in H-SIINFEKL-OH or Ac-SIINFEKL-NH2.
_TERMINAL_GROUP = (
    r"\A\s*(?:Ac|Biotin|FITC|H2N|NH2)-(?=[A-Z]{3})|(?<=[A-Z]{3})-(?:(?:CO)?(?:OH|NH2)|amide)\s*\Z"
)
_CHARACTER_HINTS = {
    ">": "; a header must start on a line of its own",
    "/": "; separate chains with ':'",
    "(": "; write a modified residue as its parent's letter",
    "[": "; write a modified residue as its parent's letter",
}


class SequenceParseError(Exception):
    """Raised when a record's body is not a valid protein sequence; `reason` is the message.

    Attributes:
        line_offset: The number of the invalid line, relative to the header line.
    """

    def __init__(self, reason: str, line_offset: int = 0) -> None:
        super().__init__(reason)
        self.line_offset = line_offset


class Residues(NamedTuple):
    """A parsed `sequence`, its `labels`, and whether gaps or annotation lines were removed."""

    sequence: str
    labels: str = ""
    """The concatenated lines of 0, 1 and - in labelled FASTA."""
    had_gaps: bool = False
    had_annotation: bool = False


def parse_clean_sequence(body: str) -> str | None:
    """Return the sequence in `body` if it has only residues, newlines and a final '*', or None.

    This is the fast path. It accepts standard residues in upper case, on one line or evenly
    wrapped, with a letter that nucleic acids lack. `parse_residues` gives the same sequence.

    >>> parse_clean_sequence("MEEP\\nQS*"), parse_clean_sequence("meep")
    ('MEEPQS', None)
    """
    if _CLEAN_PEPTIDE.fullmatch(body):
        return body
    if "\n" in body:
        body = body.rstrip("\n")
        sequence = body.replace("\n", "")
        line_break_count = len(body) - len(sequence)
        if line_break_count:
            # Require a shorter last line: lines of equal length could be a sequence and its
            # annotation.
            stride = body.index("\n") + 1
            if body[stride - 1 :: stride] != "\n" * line_break_count:
                return None
            last_line_length = len(body) - line_break_count * stride
            if last_line_length >= stride - 1:
                return None
    else:
        sequence = body
    sequence = sequence.removesuffix("*")
    if (
        sequence.isascii()
        and not sequence.encode().translate(None, _CLEAN_RESIDUES)
        and _PROTEIN_ONLY_LETTER.search(sequence)
        and len(sequence) <= MAX_LENGTH
        and (len(sequence) > _MAX_PLACEHOLDER_LENGTH or sequence not in PLACEHOLDERS)
    ):
        return sequence
    return None


def remove_comments(body: str) -> str:
    """Return `body` with comment lines blanked and zero-width characters removed.

    Whitespace characters other than newlines are replaced with spaces.
    """
    if not body.isascii() or not body.replace("\n", "").isprintable():
        body = _OTHER_WHITESPACE.sub(" ", re.sub(_ZERO_WIDTH, "", body))
    if "#" in body or ";" in body or "//" in body or "ORIGIN" in body:
        body = _COMMENT_LINE.sub("", body)
    return body


def parse_residues(body: str, *, is_aligned: bool | None = None) -> Residues:
    """Return the residues in `body`, in upper case and without a final stop.

    Args:
        body: The lines under a header.
        is_aligned: Whether the adjacent records have the same number of columns, or None if there
            are no such records. This decides whether a dot is a gap or a stop.

    Raises:
        SequenceParseError: `body` is not a sequence.

    >>> parse_residues("; pasted\\n  1 meepq sdpsv\\n 11 ep--p*")
    Residues(sequence='MEEPQSDPSVEPP', labels='', had_gaps=True, had_annotation=False)
    """
    if body.strip().upper() in PLACEHOLDERS:
        raise SequenceParseError(
            f"{body.strip()!r} is a placeholder for a missing value, not a sequence", 1
        )
    lines, labels, had_annotation = _separate_annotation(remove_comments(body))
    text = "\n".join(lines)
    _check_residue_text(text, lines)
    columns = _remove_spaces_and_digits(text)
    if b"." in columns and _are_dots_stops(text, columns, is_aligned):
        columns = columns.replace(b".", b"*")
    letters = columns.translate(None, _GAPS)
    # An alignment can have whole lines of gaps, which resemble unknown labels.
    has_gap_lines = set(labels) == {"-"} and len(labels) != len(letters)
    had_gaps = has_gap_lines or len(letters) < len(columns)
    sequence = letters.rstrip(b"*").decode()
    if not sequence:
        raise SequenceParseError("it has no residues")
    return Residues(sequence, labels, had_gaps, had_annotation)


def _separate_annotation(body: str) -> tuple[list[str], str, bool]:
    """Return the lines of `body`, its labels, and whether it has any other annotation.

    The lines of labels and annotation are emptied, which preserves line numbers.
    """
    lines = replace_blank_coil_symbols(body.split("\n"))
    label_lines = []
    content_indices = []
    for index, line in enumerate(lines):
        line = line.strip(" \x1a")
        if _LABEL_LINE.fullmatch(line):
            label_lines.append(line.replace(" ", ""))
            line = ""
        elif line:
            content_indices.append(index)
        lines[index] = line
    annotation_indices = []
    if len(content_indices) > 1:
        content_lines = [lines[index] for index in content_indices]
        annotation_indices = content_indices[count_sequence_lines(content_lines) :]
    for index in annotation_indices:
        lines[index] = ""
    return lines, "".join(label_lines), bool(annotation_indices)


def _check_residue_text(text: str, lines: list[str]) -> None:
    """Raise `SequenceParseError` unless `text`, the joined `lines`, is residues and positions."""
    letters = text.replace("\n", "")
    if letters.isascii() and (letters.isupper() or letters.islower()):
        other_characters = letters.encode().translate(_UPPER_CASE).translate(None, _CLEAN_RESIDUES)
        if not other_characters.strip(b"*"):
            return
    _check_three_letter_codes(text)
    if 0 < text.count("-") <= 2 and (match := re.search(_TERMINAL_GROUP, text)):
        raise SequenceParseError(
            f"{match[0].strip()!r} is a terminal group; remove it from the sequence", 1
        )
    prose_index = find_prose_line(lines)
    if prose_index is not None:
        quoted_line = quote_for_message(lines[prose_index])
        raise SequenceParseError(
            f"{quoted_line} is a placeholder, title or message, not a sequence", prose_index + 1
        )
    if match := _NON_RESIDUE.search(text):
        hint = _CHARACTER_HINTS.get(match[0], "")
        raise SequenceParseError(f"{match[0]!r} is not a residue{hint}", _get_line_offset(match))
    if match := _DECIMAL_POINT.search(text):
        raise _create_number_error(match)
    _check_adjacent_numbers(text)
    if message := describe_reference(text):
        raise SequenceParseError(message, 1)


def _check_three_letter_codes(text: str) -> None:
    if match := re.search(_THREE_LETTER_CODES, text[:64]):
        raise SequenceParseError(
            f"{match[0].strip()!r} is in three-letter codes; use one letter per residue", 1
        )


def _check_adjacent_numbers(text: str) -> None:
    """Raise `SequenceParseError` if a number directly after a residue is not its position."""
    residue_count = 0
    scanned_length = 0
    for match in _NUMBER_AFTER_LETTER.finditer(text):
        columns = _remove_spaces_and_digits(text[scanned_length : match.start()])
        residue_count += len(columns.translate(None, _GAPS))
        scanned_length = match.end()
        # The number may be the position of the previous residue, of the next residue, or of the
        # last residue in the next block of 10.
        positions = (str(residue_count), str(residue_count + 1), str(residue_count + 10))
        if residue_count < _MIN_ADJACENT_POSITION or match[0] not in positions:
            raise _create_number_error(match)


def _create_number_error(match: re.Match[str]) -> SequenceParseError:
    return SequenceParseError(
        f"{match[0][:12]!r} is neither a residue nor its position", _get_line_offset(match)
    )


def _are_dots_stops(text: str, columns: bytes, is_aligned: bool | None) -> bool:
    """Return whether the dots in `columns` are stops, as gffread writes them, instead of gaps."""
    has_mixed_case = not text.isupper() and not text.islower()
    if is_aligned or has_mixed_case or b"-" in columns or b"~" in columns:
        return False
    if is_aligned is None:
        return b".." not in columns
    return b"..." not in columns


def _remove_spaces_and_digits(text: str) -> bytes:
    return text.encode().translate(_UPPER_CASE, _SPACES_AND_DIGITS)


def _get_line_offset(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
