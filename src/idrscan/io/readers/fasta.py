"""Parse FASTA, or a single sequence without a header, into proteins."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from idrscan.errors import InputError, quote_for_message
from idrscan.io.readers.layout import LayoutError
from idrscan.io.readers.molecule_types import get_non_sequence_type
from idrscan.io.readers.non_sequence_text import describe_other_format
from idrscan.io.readers.records import PIR_HEADER, Record, RecordFields, split_header, split_records
from idrscan.io.readers.residues import (
    TOO_LONG_MESSAGE,
    SequenceParseError,
    parse_clean_sequence,
    remove_comments,
)
from idrscan.io.readers.validation import (
    NUCLEOTIDES_MESSAGE,
    NucleicAcidError,
    ParsedChain,
    ProteinValidator,
)
from idrscan.protein import MAX_LENGTH, Protein

_MAX_LEADING_NUCLEIC_ACIDS = 100
_SEQUENCE_LINE = re.compile(
    r"^[ \d]*(?:[A-Za-z]{25}|(?:[A-Za-z]{10} ){3}|[AC-IK-NP-TVWY]{12,} *$)", re.MULTILINE
)
_SEQUENCE_IN_HEADER = re.compile(r"\S[ \t,;]+[A-Z]{20,}\*?\s*$")
# `cat` puts a header at the end of a sequence line if the previous file has no final newline.
_APPENDED_HEADER = r"(?m)^[A-Za-z\d*. \ufeff-]+>"
# Fast path: `_declares_non_sequence_lines` is false if the id is alphanumeric or matches this.
_PLAIN_ID = re.compile(r"(?!s[sa]_)[\w.-]+|(?:sp|tr)\|[A-Z]\d.*", re.ASCII)
_END_OF_RECORDS: RecordFields = (0, "", "", True)


class FastaParser:
    """A parser for one FASTA file or string.

    Args:
        validator: Validates each record, and receives the errors and warnings.
        name: The name of the input, for messages.
        default_id: The id of a sequence that has no header.
    """

    def __init__(self, validator: ProteinValidator, name: str, default_id: str) -> None:
        self._validator = validator
        self._name = name
        self._default_id = default_id
        self._has_protein = False
        # These errors are reported only after a protein is parsed; a DNA or RNA file raises one
        # error.
        self._nucleic_acid_errors: list[InputError] = []

    def parse(self, blocks: Iterable[str]) -> Iterator[tuple[Protein, str]]:
        """Yield each protein in the text `blocks`, with its labels ("" in plain FASTA).

        Raises:
            InputError: The input is empty, in another format, or only DNA or RNA.
        """
        records = split_records(blocks)
        preamble = Record._make(next(records))
        if message := describe_other_format(preamble.body):
            raise InputError(f"{self._name}: {message}")
        first_record = next(records, None) if preamble.is_complete else None
        if first_record is None:
            yield from self._parse_headerless_text(preamble)
        else:
            self._check_preamble(preamble.body)
            yield from self._parse_records(chain([first_record], records))
        if self._nucleic_acid_errors:
            raise self._create_nucleic_acid_error()

    def _parse_records(self, records: Iterable[RecordFields]) -> Iterator[tuple[Protein, str]]:
        register_id = self._validator.register_id
        is_plain_id = _PLAIN_ID.fullmatch
        previous_body = ""
        for record, next_record in pairwise(chain(records, [_END_OF_RECORDS])):
            _, header, body, is_complete = record
            sequence = parse_clean_sequence(body)
            identifier, description = split_header(header)
            if (
                sequence
                and identifier
                and is_complete
                and self._has_protein
                and (
                    identifier.isalnum()
                    or is_plain_id(identifier)
                    or not _declares_non_sequence_lines(header)
                )
            ):
                register_id(identifier)
                yield Protein(identifier, sequence, description), ""
            else:
                is_aligned = _detect_alignment(body, previous_body, next_record[2])
                for single_record in self._split_appended_records(Record._make(record)):
                    yield from self._parse_record(single_record, is_aligned)
            previous_body = body

    def _parse_headerless_text(self, preamble: Record) -> Iterator[tuple[Protein, str]]:
        if not remove_comments(preamble.body).strip():
            raise InputError(f"{self._name}: the input is empty: it holds no sequence")
        if not preamble.is_complete:
            raise InputError(
                f"{self._name}: it has millions of characters without a '>' header, or a header "
                f"row with the column 'sequence'; as one sequence, {TOO_LONG_MESSAGE}"
            )
        chains = self._validator.parse_chains(self._default_id, preamble.body, has_header=False)
        result = chains[0].result
        if len(chains) == 1 and isinstance(result, LayoutError):
            raise InputError(f"{self._name}: {result}")
        yield from self._collect_proteins(chains, preamble.line, "")

    def _check_preamble(self, preamble: str) -> None:
        """Report a sequence in `preamble`, the text above the first header, as invalid."""
        text = remove_comments(preamble)
        if match := _SEQUENCE_LINE.search(text):
            line_number = text.count("\n", 0, match.start()) + 1
            message = f"{self._name}, line {line_number}: a sequence above the first '>' header"
            self._validator.on_invalid(InputError(message))

    def _split_appended_records(self, record: Record) -> Iterator[Record]:
        """Yield `record`, split at each header that follows a sequence on the same line."""
        line_number, header, body, is_complete = record
        body_start = 0
        if ">" in body:
            for match in re.finditer(_APPENDED_HEADER, body):
                if match.start() < body_start:
                    continue
                record_body = body[body_start : match.end() - 1]
                yield Record(line_number, header, record_body, True)
                line_number += record_body.count("\n") + 1
                header_end = body.find("\n", match.end())
                if header_end < 0:
                    header_end = len(body)
                header = body[match.end() : header_end]
                body_start = header_end + 1
                self._validator.warn_once(
                    split_header(header)[0],
                    "has its header on the previous record's last line; it is read as a new record",
                )
        yield Record(line_number, header, body[body_start:], is_complete)

    def _parse_record(
        self, record: Record, is_aligned: bool | None
    ) -> Iterator[tuple[Protein, str]]:
        identifier, description = split_header(record.header)
        body = record.body
        if not identifier:
            identifier = f"{self._default_id}_line{record.line}"
            self._validator.warn_once(
                identifier, "is the id given to a record with an empty header"
            )
        elif PIR_HEADER.match(record.header):
            description, _, body = body.partition("\n")
            body = "\n" + body
        if reason := _get_record_error(record):
            chains = [ParsedChain(identifier, SequenceParseError(reason))]
        else:
            chains = self._validator.parse_chains(
                identifier, body, has_header=True, header=record.header, is_aligned=is_aligned
            )
        return self._collect_proteins(chains, record.line, description)

    def _collect_proteins(
        self, chains: list[ParsedChain], header_line: int, description: str
    ) -> Iterator[tuple[Protein, str]]:
        """Yield the valid `chains` of the record at `header_line`, and report the others."""
        for identifier, result in chains:
            if isinstance(result, SequenceParseError):
                self._report_invalid(identifier, result, header_line)
                continue
            self._has_protein = True
            while self._nucleic_acid_errors:
                self._validator.on_invalid(self._nucleic_acid_errors.pop(0))
            self._validator.register_id(identifier)
            yield Protein(identifier, result.sequence, description), result.labels

    def _report_invalid(self, identifier: str, cause: SequenceParseError, header_line: int) -> None:
        line_number = max(1, header_line + cause.line_offset)
        error = InputError(
            f"{self._name}, line {line_number}: record {quote_for_message(identifier)}: {cause}"
        )
        if self._has_protein or not isinstance(cause, NucleicAcidError):
            self._validator.on_invalid(error)
            return
        self._nucleic_acid_errors.append(error)
        if len(self._nucleic_acid_errors) == _MAX_LEADING_NUCLEIC_ACIDS:
            raise self._create_nucleic_acid_error()

    def _create_nucleic_acid_error(self) -> InputError:
        return InputError(f"{self._name}: this {NUCLEOTIDES_MESSAGE}")


def read_fasta_text(text: str, default_id: str, validator: ProteinValidator) -> Iterator[Protein]:
    """Yield the proteins in `text`, which is FASTA or one sequence with the id `default_id`."""
    # Lone surrogates, from undecodable command-line arguments, cannot be written to any output.
    text = text.encode(errors="replace").decode()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for protein, _ in FastaParser(validator, default_id, default_id).parse([text]):
        yield protein


def _declares_non_sequence_lines(header: str) -> bool:
    """Return whether `header` starts a PIR record, a ligand record or an annotation record."""
    return bool(PIR_HEADER.match(header) or get_non_sequence_type(header))


def _get_record_error(record: Record) -> str | None:
    """Return an error message if the length or the header of `record` is invalid, or else None."""
    if not record.is_complete:
        if not record.body:
            return "its header is millions of characters long"
        return f"it is millions of characters long; the limit is {MAX_LENGTH:,} residues"
    if record_type := get_non_sequence_type(record.header):
        return f"its header marks it as {record_type}, not as a protein"
    if not record.body.strip() and _SEQUENCE_IN_HEADER.search(record.header):
        return "it has no residues; move the sequence from the header to the next line"
    return None


def _detect_alignment(body: str, previous_body: str, next_body: str) -> bool | None:
    """Return whether `body` contains '.' and is aligned with `previous_body` and `next_body`.

    Aligned bodies have the same number of columns. Return None if `body` contains '.' and both
    adjacent bodies are empty or identical to it.
    """
    if "." not in body:
        return False
    columns = "".join(body.split())
    adjacent_lengths = set()
    for adjacent_body in (previous_body, next_body):
        adjacent_columns = "".join(adjacent_body.split())
        if adjacent_columns and adjacent_columns != columns:
            adjacent_lengths.add(len(adjacent_columns))
    if not adjacent_lengths:
        return None
    # A single trailing '.' is a stop codon, even if the records have equal lengths.
    if columns.index(".") == len(columns) - 1:
        return False
    return adjacent_lengths == {len(columns)}
