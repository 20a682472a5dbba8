"""Tests that parse each output format independently and compare it with the Python API."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas
import pyarrow.parquet
import pytest
from Bio import SeqIO
from Bio.SeqUtils.ProtParam import ProteinAnalysis
from markers import needs_genometools
from samples import P53, SPECIAL_CHARACTER_IDS, UBIQUITIN, format_fasta, parse_table
from stub_model import write_stub_model

import idrscan

TABLE_FORMATS = ["regions", "segments", "summary", "residues"]


@pytest.fixture
def predictions(proteins):
    return list(idrscan.predict_many(proteins))


@pytest.fixture
def render(run):
    """Return a function that runs `predict -f <format_name>` on proteins.fasta for its stdout."""

    def render_format(format_name, *options):
        result = run("predict", "proteins.fasta", "-f", format_name, *options)
        assert (result.status, result.err) == (0, "")
        return result.out

    return render_format


def get_spans(predictions, attribute="regions"):
    return [
        (prediction.id, region.start, region.end)
        for prediction in predictions
        for region in getattr(prediction, attribute)
    ]


def get_row_spans(rows):
    return [(row["id"], int(row["start"]), int(row["end"])) for row in rows]


def test_parquet_has_the_fields_of_jsonl(render, predictions):
    render("parquet", "-o", "out.parquet")
    rows = pyarrow.parquet.read_table("out.parquet").to_pylist()
    records = [json.loads(line) for line in render("jsonl").splitlines()]
    for row, record, prediction in zip(rows, records, predictions, strict=True):
        assert list(row) == list(record)
        assert list(map(list, row["regions"])) == list(map(list, record["regions"]))
        spans = [(row["id"], region["start"], region["end"]) for region in row["regions"]]
        assert spans == get_spans([prediction])
        assert row["sequence"] == prediction.sequence
        for track, scores in prediction.scores.items():
            tolerance = 6e-4 * prediction.rules[track].scale
            np.testing.assert_allclose(row["scores"][track], scores, atol=tolerance)


def test_bed_is_zero_based(render, predictions):
    table = pandas.read_csv(io.StringIO(render("bed")), sep="\t", header=None)
    assert list(zip(table[0], table[1] + 1, table[2], strict=True)) == get_spans(predictions)
    mean_scores = [region.mean_score for prediction in predictions for region in prediction.regions]
    np.testing.assert_allclose(table[4], 1000 * np.array(mean_scores), atol=0.6)


def test_fasta_has_residues_of_regions(render, proteins, predictions):
    records = SeqIO.parse(io.StringIO(render("fasta")), "fasta")
    assert [(record.id, str(record.seq)) for record in records] == [
        (f"{identifier}/{start}-{end}", proteins[identifier][start - 1 : end])
        for identifier, start, end in get_spans(predictions)
    ]


@needs_genometools
def test_genometools_validates_gff3_and_finds_same_regions(render, proteins):
    sequences = proteins | dict.fromkeys(SPECIAL_CHARACTER_IDS, P53)
    Path("proteins.fasta").write_text(format_fasta(sequences), "utf-8")
    model = write_stub_model("stub.onnx")
    feature_types = {
        "disorder": "intrinsically_unstructured_polypeptide_region",
        "plddt": "polypeptide_region",
        "signal_peptide": "signal_peptide",
        "transmembrane": "transmembrane_polypeptide_region",
    }
    track_options = [f"--track={track}" for track in feature_types]
    render("gff3", "-o", "out.gff3", "-m", model, *track_options)
    subprocess.check_output(["gt", "gff3validator", "-typecheck", "so", "out.gff3"])
    normalised = subprocess.check_output(["gt", "gff3", "out.gff3"], text=True)
    rows = [line.split("\t") for line in normalised.splitlines() if not line.startswith("#")]
    spans = [(unquote(row[0]), int(row[3]), int(row[4])) for row in rows]
    expected = idrscan.predict_many(sequences, model=model, tracks=list(feature_types))
    assert sorted(spans) == sorted(get_spans(expected))
    assert {(row[8].removeprefix("Name="), row[2]) for row in rows} == set(feature_types.items())


def test_jalview_has_a_value_for_each_residue(render, proteins, predictions):
    header, *rows = csv.reader(io.StringIO(render("jalview")), delimiter="\t")
    assert header == ["JALVIEW_ANNOTATION"]
    assert [row[1] for row in rows if row[0] == "SEQUENCE_REF"] == list(proteins)
    graphs = [row[3].split("|") for row in rows if row[:2] == ["LINE_GRAPH", "disorder"]]
    for values, prediction in zip(graphs, predictions, strict=True):
        expected = prediction.scores["disorder"]
        np.testing.assert_allclose(np.array(values, float), expected, atol=6e-4)


@pytest.mark.parametrize(
    ("identifier", "name", "start"),
    [
        ("P53_HUMAN/95-134", "P53_HUMAN", 95),
        ("a/1-300/21-60", "a/1-300", 21),
        ("reversed/134-95", "reversed/134-95", 1),
        ("zero/0-39", "zero/0-39", 1),
        ("A/Texas/50", "A/Texas/50", 1),
    ],
)
def test_jalview_reference_omits_range_suffix(render, identifier, name, start):
    Path("proteins.fasta").write_text(format_fasta({identifier: P53[94:134]}))
    assert render("jalview").splitlines()[1] == f"SEQUENCE_REF\t{name}\t{start}"


def test_defattr_of_sequence_is_one_based_and_takes_one_protein(run, proteins):
    result = run("predict", "--sequence", P53, "-f", "defattr", "--track", "disorder")
    lines = result.out.splitlines()
    assert lines[0] == "attribute: disorder"
    scores = idrscan.predict(P53).scores["disorder"]
    assert lines[3:] == [f"\t:{position}\t{score:.3f}" for position, score in enumerate(scores, 1)]
    assert run("predict", "proteins.fasta", "-f", "defattr").status == 2


def test_segments_tile_proteins_with_biopython_properties(render, proteins, predictions):
    rows = parse_table(render("segments"))
    assert get_row_spans(rows) == get_spans(predictions, "segments")
    concatenated_segments = dict.fromkeys(proteins, "")
    for row in rows:
        segment = proteins[row["id"]][int(row["start"]) - 1 : int(row["end"])]
        concatenated_segments[row["id"]] += segment
        positive_count = segment.count("K") + segment.count("R")
        negative_count = segment.count("D") + segment.count("E")
        expected = {
            "positive_fraction": positive_count / len(segment),
            "negative_fraction": negative_count / len(segment),
            "net_charge": positive_count - negative_count,
            "hydropathy": ProteinAnalysis(segment).gravy(),
        }
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=6e-4)
    assert concatenated_segments == proteins

    disorder_spans = get_row_spans(row for row in rows if row["track"] == "disorder")
    assert disorder_spans == get_spans(predictions)
    folded_spans = get_row_spans(row for row in rows if row["track"] == "folded")
    assert folded_spans == get_spans(predictions, "folded")
    assert folded_spans == get_row_spans(parse_table(render("regions", "--folded")))


@pytest.mark.parametrize(("track", "decimals"), [("disorder", 4), ("plddt", 2)])
def test_metapredict_equals_plain_formatting(render, proteins, track, decimals):
    sequences = proteins | {'TP53 antigen, "tumor" form': P53}
    Path("proteins.fasta").write_text(format_fasta(sequences))
    expected_lines = []
    for prediction in idrscan.predict_many(sequences, tracks=track):
        scores = [round(score, decimals) for score in prediction.scores[track].tolist()]
        fields = [prediction.id.replace(",", " "), prediction.sequence, *map(str, scores)]
        expected_lines.append(", ".join(fields))
    assert render("metapredict", "--track", track).split("\n") == [*expected_lines, ""]


def test_metapredict_headers_are_not_formulas(run):
    Path("in.fasta").write_text(format_fasta({"=1+1": P53, '"=2+2': P53, "last": P53}))
    assert run("predict", "in.fasta", "-f", "metapredict", "-o", "out.csv").status == 0
    rows = csv.reader(io.StringIO(Path("out.csv").read_text()))
    assert [row[0] for row in rows] == ["'=1+1", '"=2+2', "last"]


@pytest.mark.parametrize("format_name", TABLE_FORMATS)
def test_csv_has_the_cells_of_tsv(run, format_name):
    ids = [*SPECIAL_CHARACTER_IDS, "a,b", '",']
    Path("in.fasta").write_text(format_fasta(dict.fromkeys(ids, P53)), "utf-8")
    assert run("predict", "in.fasta", "-f", format_name, "-o", "out.CSV.gz").status == 0
    csv_text = gzip.decompress(Path("out.CSV.gz").read_bytes()).decode()
    tsv_text = run("predict", "in.fasta", "-f", format_name).out
    expected = io.StringIO()
    tsv_rows = csv.reader(io.StringIO(tsv_text), delimiter="\t")
    csv.writer(expected, lineterminator="\n").writerows(tsv_rows)
    assert csv_text == expected.getvalue()


def test_csv_suffix_selects_regions(run):
    assert run("predict", "-s", P53, "-o", "out.csv").status == 0
    assert Path("out.csv").read_text() == run("predict", "-s", P53).out.replace("\t", ",")


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_suffix_selects_compression(run, render, proteins, suffix, library):
    output = Path(f"out.caid.{suffix}")
    assert run("predict", "proteins.fasta", "-o", output).status == 0
    assert library.decompress(output.read_bytes()).decode() == render("caid")


def test_timings_have_a_row_for_each_protein(render, proteins):
    assert render("caid", "--timings", "timings.csv").count(">") == len(proteins)
    assert Path("timings.csv").read_text().startswith("# Running idrscan, started ")
    table = pandas.read_csv("timings.csv", skiprows=1)
    assert list(table) == ["sequence", "milliseconds"]
    assert list(table["sequence"]) == list(proteins)


def test_dataframes_equal_tables(render):
    Path("proteins.fasta").write_text(format_fasta({"sequence": P53}))
    prediction = idrscan.predict(P53)
    frames = {
        "residues": prediction.to_dataframe(),
        "segments": prediction.regions_dataframe(folded=True),
    }
    for format_name, frame in frames.items():
        table = pandas.read_csv(io.StringIO(render(format_name)), sep="\t")
        pandas.testing.assert_frame_equal(frame, table, check_dtype=False, atol=6e-3)


@pytest.mark.parametrize("format_name", TABLE_FORMATS)
def test_special_characters_in_ids_are_escaped(run, format_name):
    headers = [*SPECIAL_CHARACTER_IDS, "tab\tin the header"]
    Path("in.fasta").write_text(format_fasta(dict.fromkeys(headers, P53)), "utf-8")
    text = run("predict", "in.fasta", "-f", format_name).out
    ids = pandas.read_csv(io.StringIO(text), sep="\t")["id"].unique()
    assert list(ids) == [header.split()[0].replace("=1+1", "'=1+1") for header in headers]


def test_dataset_equals_single_parquet_file(run, proteins):
    more_fasta = format_fasta({"p53": P53, "ubiquitin": UBIQUITIN})
    Path("more.fasta.gz").write_bytes(gzip.compress(more_fasta.encode()))
    command = ["predict", "proteins.fasta", "more.fasta.gz"]
    assert run(*command, "-f", "dataset", "-o", "dataset").status == 0
    assert run(*command, "-o", "single.parquet").status == 0
    file_names = sorted(path.name for path in Path("dataset").iterdir())
    assert file_names == ["part-000000.parquet", "part-000001.parquet"]
    rows = pyarrow.parquet.read_table("dataset").to_pylist()
    expected_rows = pyarrow.parquet.read_table("single.parquet").to_pylist()
    for row, expected in zip(rows, expected_rows, strict=True):
        assert (row["id"], row["sequence"]) == (expected["id"], expected["sequence"])
        expected_scores = expected["scores"]["disorder"]
        np.testing.assert_allclose(row["scores"]["disorder"], expected_scores, atol=1.1e-3)
    assert run(*command, "-f", "dataset", "-o", "dataset").status == 2


def test_dataset_reads_named_table_columns(run):
    Path("in.csv").write_text(f"gene,accession,protein\nTP53,P04637,{P53}\n")
    column_options = ["--id-column", "accession", "--sequence-column", "protein"]
    assert run("predict", "in.csv", *column_options, "-f", "dataset", "-o", "dataset").status == 0
    assert pyarrow.parquet.read_table("dataset")["id"].to_pylist() == ["P04637"]


def test_caid_headers_of_any_width_precede_their_lines(run):
    sequences = {"é" * (width % 2) + "p" * width: P53[: width % 3 + 1] for width in range(1, 40)}
    Path("in.fasta").write_text(format_fasta(sequences), encoding="utf-8")
    expected = []
    for identifier, sequence in sequences.items():
        expected.append([f">{identifier}"])
        expected += [[str(position), residue] for position, residue in enumerate(sequence, 1)]
    lines = run("predict", "in.fasta", "-f", "caid").out.splitlines()
    assert [line.split("\t")[:2] for line in lines] == expected
