"""Tests of segment classes and their priority, with a model that ignores sequence context."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import P53, format_fasta, parse_table
from stub_model import HIGH_SCORE, MAX_GAP, MIN_LENGTH, POSITIVE_RESIDUES, write_stub_model

import idrscan
from idrscan import UsageError

RECEPTOR = "A" * 10 + "S" * 10 + "V" * 20 + "L" * 10 + "K" * 10 + "X" * 5 + "V" * 15
RECEPTOR_SEGMENTS = [
    ("signal_peptide", 1, 10),
    ("disorder", 11, 20),
    ("folded", 21, 40),
    ("transmembrane", 41, 50),
    ("disorder", 51, 60),
    ("unknown", 61, 65),
    ("folded", 66, 80),
]
RESIDUE_RUNS = st.builds(str.__mul__, st.sampled_from("SKGALMXV"), st.integers(1, 7))
SEQUENCES = st.lists(RESIDUE_RUNS, min_size=1, max_size=14).map("".join)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_stub_model(tmp_path_factory.mktemp("model") / "stub.onnx")


@pytest.fixture
def predict_receptor(run, model):
    """Return a function that runs `predict` on `RECEPTOR` with additional arguments."""
    return lambda *arguments: run("predict", "-s", RECEPTOR, "-m", model, *arguments)


def get_spans(regions):
    return [(region.track, region.start, region.end) for region in regions]


def parse_spans(text):
    return [(row["track"], int(row["start"]), int(row["end"])) for row in parse_table(text)]


def find_spans_by_regex(sequence, track, classes):
    """Return half-open `track` regions of `sequence` where `classes` is empty."""
    states = ""
    for residue, residue_class in zip(sequence, classes, strict=True):
        states += "#" if residue_class else str(int(residue in POSITIVE_RESIDUES[track]))
    matches = re.finditer(f"1(?:0{{0,{MAX_GAP}}}1)*", states)
    return [match.span() for match in matches if len(match[0]) >= MIN_LENGTH]


def classify_residues(sequence, track):
    """Return the class of each residue of `sequence`: a priority class, `track` or ""."""
    classes = [""] * len(sequence)
    for match in re.finditer("XXX+", sequence):
        classes[match.start() : match.end()] = ["unknown"] * len(match[0])
    for start, stop in find_spans_by_regex(sequence, "signal_peptide", classes):
        positive_count = sum(map(POSITIVE_RESIDUES["signal_peptide"].count, sequence[start:stop]))
        if start < (40 if positive_count > (stop - start) / 2 else 15):
            while start > 0 and classes[start - 1] != "unknown":
                start -= 1
            classes[start:stop] = ["signal_peptide"] * (stop - start)
    for region_track in ("transmembrane", track):
        for start, stop in find_spans_by_regex(sequence, region_track, classes):
            classes[start:stop] = [region_track] * (stop - start)
    initials = "".join(name[:1] or "." for name in classes)
    gap = rf"\.{{1,{MAX_GAP}}}"
    for match in re.finditer(f"(?<=[st]){gap}(?=d)|(?<=d){gap}(?=[st])", initials):
        classes[match.start() : match.end()] = ["disorder"] * len(match[0])
    return classes


def merge_membrane_loops(classes):
    """Return `classes` with each "" replaced by `transmembrane` in short loops, or `folded`."""
    initials = "".join(name[:1] or "f" for name in classes)
    merged = [name or "folded" for name in classes]
    for match in re.finditer("(?<=t)f{1,19}(?!f)|(?<!f)f{1,19}(?=t)", initials):
        merged[match.start() : match.end()] = ["transmembrane"] * len(match[0])
    return merged


def expand_regions(regions):
    return [
        (position, region.track)
        for region in regions
        for position in range(region.start, region.end + 1)
    ]


@given(st.lists(SEQUENCES, min_size=1, max_size=4), st.sampled_from(["disorder", "binding"]))
def test_regions_and_segments_equal_reference(model, sequences, track):
    predictions = idrscan.predict_many(sequences, model=model, tracks=track, allow_nucleotides=True)
    for sequence, prediction in zip(sequences, predictions, strict=True):
        classes = list(enumerate(classify_residues(sequence, track), 1))
        assert expand_regions(prediction.regions) == [item for item in classes if item[1] == track]
        assert prediction.regions_of(track) == prediction.regions
        expected_priority = [item for item in classes if item[1] not in ("", track)]
        assert expand_regions(prediction.priority_regions) == expected_priority
        if track == "disorder":
            expected = list(enumerate(merge_membrane_loops([name for _, name in classes]), 1))
            assert expand_regions(prediction.segments) == expected


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        pytest.param("SSSSXXSSSS", [("disorder", 1, 10)], id="two X do not split"),
        pytest.param(
            "SSSSXXXSSS",
            [("disorder", 1, 4), ("unknown", 5, 7), ("folded", 8, 10)],
            id="short remainder is dropped",
        ),
        pytest.param(
            "VVVAAAAAVVVV",
            [("signal_peptide", 1, 8), ("folded", 9, 12)],
            id="signal peptide is extended",
        ),
        pytest.param("V" * 39 + "AAAA", [("signal_peptide", 1, 43)], id="latest signal peptide"),
        pytest.param(
            "V" * 40 + "AAAA",
            [("folded", 1, 40), ("disorder", 41, 44)],
            id="late signal peptide is dropped",
        ),
        pytest.param(
            "V" * 14 + "AVVAVVA", [("signal_peptide", 1, 21)], id="latest weak signal peptide"
        ),
        pytest.param(
            "V" * 15 + "AVVAVVA",
            [("folded", 1, 15), ("disorder", 16, 22)],
            id="late weak signal peptide is dropped",
        ),
        pytest.param(
            "LLLLVSSSSVLLLL",
            [("transmembrane", 1, 4), ("disorder", 5, 10), ("transmembrane", 11, 14)],
            id="short gaps to membrane segments are closed",
        ),
        pytest.param(
            "V" * 19 + "LLLL" + "V" * 19 + "LLLL" + "V" * 20,
            [("transmembrane", 1, 46), ("folded", 47, 66)],
            id="short loops and tails join the membrane segment",
        ),
        pytest.param(
            "MMMMMLLLLL",
            [("signal_peptide", 1, 5), ("transmembrane", 6, 10)],
            id="signal peptide outranks transmembrane",
        ),
    ],
)
def test_segment_boundaries(model, sequence, expected):
    assert get_spans(idrscan.predict(sequence, model=model).segments) == expected


def test_membrane_segment_does_not_extend_into_another_protein(run, model):
    Path("pair.fasta").write_text(format_fasta({"a": "VVVV", "b": "LLLL", "c": "VVVV"}))
    spans = parse_spans(run("predict", "pair.fasta", "-m", model, "-f", "segments").out)
    assert spans == [("folded", 1, 4), ("transmembrane", 1, 4), ("folded", 1, 4)]


def test_stop_codons_count_as_unknown_residues(model):
    with pytest.warns(idrscan.InputWarning):
        prediction = idrscan.predict("SSSSX*XSSSS", model=model)
    assert get_spans(prediction.priority_regions) == [("unknown", 5, 7)]


@pytest.mark.parametrize("track", ["disorder", "disprot", "plddt"])
def test_segments_are_the_same_for_every_order_track(predict_receptor, model, track):
    assert (
        parse_spans(predict_receptor("--track", track, "-f", "segments").out) == RECEPTOR_SEGMENTS
    )
    expected_folded = [span for span in RECEPTOR_SEGMENTS if span[0] == "folded"]
    assert parse_spans(predict_receptor("--track", track, "--folded").out) == expected_folded
    (summary,) = parse_table(predict_receptor("--track", track, "-f", "summary").out)
    assert list(summary.values()) == ["sequence", "80", "0.250", "2", "10"]

    prediction = idrscan.predict(RECEPTOR, model=model, tracks=track)
    assert get_spans(prediction.segments) == RECEPTOR_SEGMENTS
    assert get_spans(prediction.folded) == expected_folded
    table = prediction.regions_dataframe(folded=True)
    assert list(zip(table["track"], table["start"], table["end"], strict=True)) == RECEPTOR_SEGMENTS


@pytest.mark.parametrize("track", ["binding", "linker", "signal_peptide", "transmembrane"])
def test_folded_segments_need_an_order_track(predict_receptor, model, track):
    for arguments in (["--folded"], ["-f", "segments"]):
        result = predict_receptor("--track", track, *arguments)
        assert (result.status, result.out) == (2, "")
        assert f"regions of {track} do not tell folded from disordered" in result.err
    prediction = idrscan.predict(RECEPTOR, model=model, tracks=track)
    with pytest.raises(UsageError, match=track):
        _ = prediction.folded


def test_summary_of_binding_keeps_the_disordered_fraction(predict_receptor):
    (summary,) = parse_table(predict_receptor("--track", "binding", "-f", "summary").out)
    assert list(summary.values()) == ["sequence", "80", "0.250", "1", "10"]


def test_summary_needs_a_model_with_an_order_track(run):
    model = write_stub_model("binding.onnx", ["binding"])
    result = run("predict", "-s", RECEPTOR, "-m", model, "-f", "summary")
    assert (result.status, result.out) == (2, "")


def test_priority_applies_to_caid_states_but_not_to_scores(predict_receptor):
    rows = [line.split("\t") for line in predict_receptor("-f", "caid").out.splitlines()[1:]]
    assert "".join(row[3] for row in rows) == re.sub("[^1]", "0", re.sub("[SK]", "1", RECEPTOR))
    assert {float(row[2]) for row in rows if row[1] in "ALX"} == {HIGH_SCORE}


def test_unrequested_priority_tracks_are_not_written(predict_receptor):
    record = json.loads(predict_receptor("--track", "disorder", "-f", "jsonl").out)
    assert list(record["scores"]) == ["disorder"]
    assert [region["start"] for region in record["regions"]] == [11, 51]


def test_regions_of_every_track_exclude_unknown_runs(predict_receptor, model):
    arguments = [argument for track in POSITIVE_RESIDUES for argument in ("--track", track)]
    spans = parse_spans(predict_receptor(*arguments).out)
    assert [span for span in spans if span[0] in ("plddt", "signal_peptide", "transmembrane")] == [
        ("plddt", 1, 10),
        ("plddt", 21, 50),
        ("plddt", 66, 80),
        ("signal_peptide", 1, 10),
        ("transmembrane", 41, 50),
    ]
    prediction = idrscan.predict(RECEPTOR, model=model)
    regions = [region for track in POSITIVE_RESIDUES for region in prediction.regions_of(track)]
    assert get_spans(regions) == spans


def test_rule_overrides_do_not_affect_unrequested_priority_tracks(predict_receptor):
    spans = parse_spans(predict_receptor("--threshold", 0, "--max-gap", 50).out)
    assert spans == [("disorder", 11, 40), ("disorder", 51, 60), ("disorder", 66, 80)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {"disorder"}),
        (["--track", "binding"], {"binding"}),
        (["--track", "binding", "-f", "summary"], {"binding", "disorder"}),
        (["-f", "residues"], set(POSITIVE_RESIDUES)),
    ],
)
def test_only_needed_tracks_are_scored(predict_receptor, monkeypatch, arguments, expected):
    requested_tracks = set()
    original_score = idrscan.Model.score

    def record_tracks(model, proteins, tracks):
        requested_tracks.update(tracks)
        return original_score(model, proteins, tracks)

    monkeypatch.setattr(idrscan.Model, "score", record_tracks)
    assert predict_receptor(*arguments).status == 0
    assert requested_tracks == expected | {"signal_peptide", "transmembrane"}


def test_default_model_calls_no_region_in_a_long_unknown_run(run):
    sequence = P53[:60] + "X" * 300 + P53[-40:]
    Path("in.fasta").write_text(format_fasta({"gapped": sequence, "unknown": "X" * 3000}))
    is_disordered = np.zeros(len(sequence), bool)
    for row in parse_table(run("predict", "in.fasta").out):
        assert row["id"] == "gapped"
        is_disordered[int(row["start"]) - 1 : int(row["end"])] = True
    assert is_disordered.any()
    assert not is_disordered[60:360].any()
    summary = parse_table(run("predict", "in.fasta", "-f", "summary").out)
    assert [row["disordered_fraction"] for row in summary] == [
        f"{is_disordered.mean():.3f}",
        "0.000",
    ]


def test_plddt_calls_the_core_of_p53_folded():
    classes = dict(expand_regions(idrscan.predict(P53, tracks="plddt").segments))
    assert (classes[70], classes[130], classes[385]) == ("disorder", "folded", "disorder")
