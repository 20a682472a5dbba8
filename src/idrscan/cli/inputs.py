"""The input options that commands share, and the handling of invalid records."""

import argparse
import logging
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from idrscan.errors import InputError, UsageError

if TYPE_CHECKING:
    from idrscan.protein import Protein

logger = logging.getLogger(__name__)

_MAX_STORED_MESSAGES = 20


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `InputProteins` reads to `parser`."""
    group = parser.add_argument_group("input")
    group.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="FASTA, CSV, TSV, PDB or mmCIF, plain or compressed; - is standard input",
    )
    group.add_argument(
        "-s",
        "--sequence",
        action="append",
        default=[],
        metavar="SEQ",
        help="a sequence, instead of a file",
    )
    group.add_argument(
        "--uniprot",
        action="append",
        default=[],
        metavar="ACCESSION",
        help="fetch an entry, or an isoform: P04637-2",
    )
    group.add_argument("--isoforms", action="store_true", help="fetch all isoforms of each entry")
    group.add_argument(
        "--id-column", metavar="NAME", help="a table's id column; default: the first other column"
    )
    group.add_argument(
        "--sequence-column",
        metavar="NAME",
        help="a table's sequence column; default: sequence or seq, in any case",
    )
    group.add_argument(
        "--skip-invalid",
        action="store_true",
        help="exit with 0 even if some records were skipped",
    )
    group.add_argument(
        "--allow-nucleotides",
        action="store_true",
        help="read sequences that appear to be DNA or RNA as proteins",
    )


class InputProteins:
    """An iterable of the proteins selected by the input arguments in `options`.

    Attributes:
        paths: The input files, with "-" for standard input.
        columns: The columns to read from a table.
        skipped_count: The number of records skipped so far.
        skipped_messages: The error messages of the first `_MAX_STORED_MESSAGES` skipped records.
    """

    def __init__(self, options: argparse.Namespace) -> None:
        from idrscan.io.readers.tables import TableColumns

        if not (options.inputs or options.sequence or options.uniprot):
            raise UsageError(
                "no input; give a FASTA file, - for standard input, --sequence or --uniprot"
            )
        if options.isoforms and not options.uniprot:
            raise UsageError("--isoforms requires --uniprot")
        self._options = options
        self.paths: list[str] = list(options.inputs)
        self.columns = TableColumns(options.id_column, options.sequence_column)
        self.skipped_count = 0
        self.skipped_messages: list[str] = []

    def __iter__(self) -> Iterator["Protein"]:
        """Iterate over the valid proteins, and raise `InputError` if there is none."""
        return map(itemgetter(1), self.iterate_with_sources())

    def iterate_with_sources(self) -> Iterator[tuple[int, "Protein"]]:
        """Yield `(source_index, protein)` for each valid protein; raise `InputError` if none.

        The sources are indexed in this order: each of `paths`, each --sequence, and then all
        --uniprot accessions as one source.
        """
        has_proteins = False
        for source_index, proteins in enumerate(self._open_streams()):
            for protein in proteins:
                has_proteins = True
                yield source_index, protein
        if not has_proteins:
            raise InputError("no record holds a protein, so nothing was written")

    def skip(self, error: InputError) -> None:
        """Log `error` as a warning, and count its record in `skipped_count`."""
        self.skipped_count += 1
        if len(self.skipped_messages) < _MAX_STORED_MESSAGES:
            self.skipped_messages.append(str(error))
        logger.warning("skipped: %s", error)

    def get_exit_status(self) -> int:
        """Return 1 if records were skipped without --skip-invalid, and otherwise 0."""
        if self.skipped_count and not self._options.skip_invalid:
            return 1
        return 0

    def _open_streams(self) -> list[Iterator["Protein"]]:
        """Return a lazy iterator for each file, for each --sequence, and for --uniprot."""
        from idrscan.io.readers.fasta import read_fasta_text
        from idrscan.io.readers.sources import read_file, read_uniprot
        from idrscan.io.readers.validation import ProteinValidator
        from idrscan.storage.text import check_readable

        options = self._options
        validator = ProteinValidator(
            on_invalid=self.skip, allow_nucleotides=options.allow_nucleotides
        )
        # An output file is discarded after an error, whereas standard output keeps earlier rows.
        is_file_output = options.output not in (None, "-")
        streams = []
        for path in self.paths:
            if is_file_output:
                check_readable(path)
            streams.append(read_file(path, validator, self.columns))
        for number, text in enumerate(options.sequence, 1):
            default_id = f"sequence_{number}" if len(options.sequence) > 1 else "sequence"
            streams.append(read_fasta_text(text, default_id, validator))
        accessions: list[str] = []
        for value in options.uniprot:
            # An empty value is kept, so that it is reported as an invalid accession.
            accessions.extend(value.replace(",", " ").split() or [value])
        if accessions:
            streams.append(read_uniprot(*accessions, isoforms=options.isoforms))
        return streams
