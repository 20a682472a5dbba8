"""Detect records that hold nucleic acids, ligands or annotation instead of a protein."""

import re

_MIN_NUCLEOTIDE_COUNT = 20
_MIN_BASE_FRACTION = 0.9
_NON_NUCLEOTIDE = re.compile("[LEIPQF]")
# The Protein Data Bank writes inosine as I, and modified bases as N or X.
_BASES = frozenset("ACGTUINX")
# Patterns for unusual input are strings, which `re` compiles on first use instead of at start-up.
_NON_SEQUENCE_HEADER = (
    # Chai: `ligand|name=...`. Boltz: `B|smiles`.
    r"\s*(?i:(?P<ligand>(?:ligand|glycan|smiles|ccd)\||[^|\s]*\|(?:smiles|ccd)\s*(?:\||$))"
    # HH-suite's annotation records, and those of RCSB's ss.txt and ss_dis.txt.
    r"|s[sa]_(?:pred|conf|dssp)\b|\w{4}:\w+:(?:secstr|disorder)\s*$)"
)
_NUCLEIC_ACID_HEADER = (
    r"(?i)mol:na\b|5'-|\d-mer\b|(?<![a-z])(?:[a-z]{0,3}[dr]na(?![a-z]|.binding)"
    r"|primer|oligo(?:nucleotide)?\b|aptamer|(?:template|target|sense) strand)"
)
_PROTEIN_HEADER = r"(?i)mol:protein|^\s*protein\||\|protein(?:\||\s*$)|peptide"


def get_non_sequence_type(header: str) -> str | None:
    """Return "a ligand" or "an annotation" if `header` declares that record type, or else None.

    >>> get_non_sequence_type("B|smiles"), get_non_sequence_type("A|protein")
    ('a ligand', None)
    """
    match = re.match(_NON_SEQUENCE_HEADER, header)
    if match is None:
        return None
    if match["ligand"]:
        return "a ligand"
    return "an annotation"


def is_nucleic_acid(sequence: str, header: str = "") -> bool:
    """Return whether `sequence` is DNA or RNA, judged by its composition and by `header`.

    Short peptides and repeats such as poly-GA are proteins unless `header` declares DNA or RNA.

    >>> is_nucleic_acid("ATGGAGGAGCCGCAGTCAGATCCT"), is_nucleic_acid("GA" * 50)
    (True, False)
    >>> is_nucleic_acid("GATTACA"), is_nucleic_acid("GATTACA", "1abc_B mol:na length:7")
    (False, True)
    """
    if _BASES.issuperset(sequence):
        if re.search(_NUCLEIC_ACID_HEADER, header) and not re.search(_PROTEIN_HEADER, header):
            return True
        # No short peptide has several selenocysteines and otherwise only A, C and G.
        if sequence.count("U") > 1 and set(sequence) <= set("ACGU"):
            return True
    if len(sequence) < _MIN_NUCLEOTIDE_COUNT or _NON_NUCLEOTIDE.search(sequence):
        return False
    base_counts = [sequence.count(base) for base in "ACG"]
    base_counts.append(sequence.count("T") + sequence.count("U"))
    nucleotide_count = sum(base_counts) + sequence.count("N")
    return min(base_counts) > 0 and nucleotide_count >= _MIN_BASE_FRACTION * len(sequence)
