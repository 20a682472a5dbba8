"""Detect text that is not a sequence: placeholders, prose, other formats."""

import re

from idrscan.errors import quote_for_message

_MISSING_VALUES = "NA N/A N.A. N.D. #N/A <NA> NAN NIL NONE NULL TRUE FALSE"
_STATUS_WORDS = "TBD TODO EMPTY MISSING DELETED FAILED PENDING INVALID NODATA NOHIT NOHITS NOSEQ"
PLACEHOLDERS = frozenset(_MISSING_VALUES.split() + _STATUS_WORDS.split())
"""Upper-case placeholder strings that denote a missing sequence."""

# Each word has a letter (B, O or U) that is not one of the 20 standard residues.
_KEYWORD = re.compile(
    "SEQUENCE|AVAILABLE|NOTFOUND|UNKNOWN|UNDEFINED|OBSOLETE|ERROR|PROTEIN|REMOVED|WITHDRAWN"
    "|SUPPRESSED|PSEUDOGENE|NONCODING|TRANSLATION|ANNOTATED|PLACEHOLDER"
)
_WORD = re.compile(r"[A-Za-z*.~-]*[A-Za-z][A-Za-z*.~-]*")
_CAPITALISED_WORD = re.compile(r"[A-Z][a-z]{2,19}\.?")
_NON_STANDARD_LETTER = re.compile("[BJOUZ]", re.IGNORECASE)
# About 12% of the letters of English text are non-standard residues.
_MIN_NON_STANDARD_FRACTION = 0.05
_MAX_WORD_LENGTH = 20

_FILE_NAME = (
    r".+\.(?:fa|faa|fas|fsa|fna|fasta|pep|seq|aa|txt|csv|tsv|tab|xlsx?|json|ya?ml|a[23]m|aln|sto"
    r"|gbk?|gp|pdb\d*|ent|cif|mmcif|gz|bz2|xz|zst|zip|FASTA|PDB|TXT|CSV|TSV)"
)
_MAX_PATH_LENGTH = 4096
_IDENTIFIER = re.compile(r"(?=\S*[\d_])(?!\S*[A-Za-z]{10})[\w.|:-]{2,40}", re.ASCII)
_IDENTIFIER_SEPARATOR = re.compile(r"[\s,;]+")

_SAVE_AS_FASTA = "save the sequences as FASTA"
# Each entry is (format name, regular expression for the start of the text, remedy for the user).
_OTHER_FORMATS = (
    ("GenBank", r"LOCUS {2}", _SAVE_AS_FASTA),
    ("UniProt or EMBL", r"ID {3}\w+(?: {2}|;)", _SAVE_AS_FASTA),
    (
        "PDB",
        r"HEADER {4}|ATOM {2}|HETATM|CRYST1|MODEL {4}|REMARK +\d|TITLE {5}",
        "pass it as a file whose name ends in .pdb",
    ),
    ("mmCIF", r"data_\S*\s+(?:#|_|loop_)", "pass it as a file whose name ends in .cif"),
    ("Clustal", r"CLUSTAL[ W]|MUSCLE \(", _SAVE_AS_FASTA),
    ("Stockholm", r"# STOCKHOLM", _SAVE_AS_FASTA),
    ("NEXUS", r"#NEXUS", _SAVE_AS_FASTA),
    ("MSF", r"!![AN]A_MULTIPLE_ALIGNMENT|PileUp", _SAVE_AS_FASTA),
    ("HMMER profile", r"HMMER\d", _SAVE_AS_FASTA),
    ("BLAST report", r"T?BLAST[NPX] \d", _SAVE_AS_FASTA),
    ("FASTQ", r"@.*\n.*\n\+", _SAVE_AS_FASTA),
    ("RTF", r"\{\\rtf", "save it as plain text"),
    ("HTML", r"<!(?i:doctype)|<html", _SAVE_AS_FASTA),
    ("XML", r"<\?xml", _SAVE_AS_FASTA),
    ("JSON", r'[\[{][\s\[{]*"', _SAVE_AS_FASTA),
    ("YAML", r"(?:version: .*\s+)?sequences:\s+- ", _SAVE_AS_FASTA),
    ("Git LFS pointer", r"version https://git-lfs", "fetch the file with `git lfs pull`"),
)


def describe_other_format(text: str) -> str | None:
    """Return an error message naming the format in `_OTHER_FORMATS` that `text` has, or None."""
    text = text.lstrip()
    if not text:
        return None
    for format_name, pattern, remedy in _OTHER_FORMATS:
        if re.match(pattern, text):
            return f"this is {format_name} format; {remedy}"
    return None


def describe_reference(text: str) -> str | None:
    """Return an error message if `text` is a file name or a list of ids, and otherwise None.

    >>> describe_reference("P04637")[:40]
    "'P04637' is an accession or id, not a se"
    """
    text = text.strip()
    if len(text) < _MAX_PATH_LENGTH and re.fullmatch(_FILE_NAME, text):
        return (
            f"{quote_for_message(text)} is a file name, not a sequence; "
            "pass it as an input file, or to idrscan.read"
        )
    tokens = _IDENTIFIER_SEPARATOR.split(text[:_MAX_PATH_LENGTH])
    identifiers = []
    for token in tokens:
        if _IDENTIFIER.fullmatch(token) and not token.isdecimal():
            identifiers.append(token)
    has_long_token = max(map(len, tokens)) > 2 * _MAX_WORD_LENGTH
    if has_long_token or 2 * len(identifiers) <= len(tokens):
        return None
    return (
        f"{quote_for_message(identifiers[0])} is an accession or id, not a sequence; "
        "fetch UniProt accessions with --uniprot or idrscan.read_uniprot"
    )


def find_prose_line(lines: list[str]) -> int | None:
    """Return the index of the first of `lines` that is natural-language text, or None.

    >>> find_prose_line(["MEEPQSDPSV EPPLSQ", "No data for this gene"])
    1
    """
    has_upper_case_line = any(map(str.isupper, lines))
    for index, line in enumerate(lines):
        words = _WORD.findall(line)
        if has_message_keyword("".join(words)):
            return index
        if len(words) > 1 and _is_phrase(words):
            return index
        if len(words) == 1 and _is_name(words[0], has_upper_case_line):
            return index
    return None


def has_message_keyword(letters: str) -> bool:
    """Return whether `letters`, which has no spaces, contains a `_KEYWORD` such as "UNKNOWN"."""
    return _KEYWORD.search(letters.upper()) is not None


def has_equal_blocks(blocks: list[str]) -> bool:
    """Return whether all `blocks` have the same length, except that the last may be shorter."""
    block_length = len(blocks[0])
    if len(blocks[-1]) > block_length:
        return False
    return all(len(block) == block_length for block in blocks[:-1])


def _is_phrase(words: list[str]) -> bool:
    """Return whether `words`, from one line, are natural language rather than sequence blocks."""
    if has_equal_blocks(words) and (len(words) > 2 or len(words[0]) % 5 == 0):
        return False
    if any(map(_CAPITALISED_WORD.fullmatch, words)):
        return True
    if words[0].islower() and words[-1].isupper():
        return True
    letters = "".join(words)
    non_standard_count = len(_NON_STANDARD_LETTER.findall(letters))
    return non_standard_count >= _MIN_NON_STANDARD_FRACTION * len(letters)


def _is_name(word: str, has_upper_case_line: bool) -> bool:
    """Return whether `word`, alone on its line, is a name such as "Ubiquitin"."""
    if len(word) > _MAX_WORD_LENGTH or not _NON_STANDARD_LETTER.search(word):
        return False
    if word.islower():
        return has_upper_case_line
    return _CAPITALISED_WORD.fullmatch(word) is not None
