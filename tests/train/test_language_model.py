import json
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import P53, generate_labelled_sequence, parse_table
from training_samples import save_small_esm, write_labelled_proteins

import idrscan
from idrscan.models.esm import windows
from idrscan.models.esm.backbone import Backbone
from idrscan.models.esm.weights import load_weights
from idrscan.models.runtime import Runtime, has_cuda_support
from idrscan.train.context import TrainingContext
from idrscan.train.networks.esm_states import build_state_encoding, precompute_states

VOCABULARY = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCX"]


def compute_transformers_states(model, sequence, layers):
    tokens = torch.tensor([[0, *map(VOCABULARY.index, sequence), 2]])
    with torch.no_grad():
        hidden_states = model(tokens, output_hidden_states=True).hidden_states
    states = torch.stack([hidden_states[layer][0, 1:-1] for layer in layers], 1)
    return torch.nn.functional.layer_norm(states, states.shape[-1:]).numpy()


@pytest.mark.parametrize(("float32", "tolerance"), [(True, 0.004), (False, 0.15)])
def test_backbone_states_match_transformers(float32, tolerance):
    model = save_small_esm("esm")
    backbone = Backbone(load_weights("esm", 2), [1, 2], Runtime(float32=float32))
    for sequence in ("M", "MXK", P53):
        expected = compute_transformers_states(model, sequence, [1, 2])
        np.testing.assert_allclose(backbone(sequence), expected, atol=tolerance)


@given(st.integers(1, 100_000))
def test_windows_cover_the_protein_and_overlap_in_pairs(length):
    ranges = windows.split_into_windows(length)
    coverage = np.zeros(length, int)
    for start, stop in ranges:
        assert 0 <= start < stop <= min(length, start + windows.WINDOW_SIZE)
        coverage[start:stop] += 1
    assert set(coverage) <= {1, 2}
    assert (coverage == 2).sum() == windows.OVERLAP * (len(ranges) - 1)


def test_overlapping_windows_are_interpolated():
    model = save_small_esm("esm")
    sequence = P53 * 2
    states = Backbone(load_weights("esm", 2), [2], Runtime(float32=True))(sequence)
    (_, stop), (start, _) = windows.split_into_windows(len(sequence))
    left = compute_transformers_states(model, sequence[:stop], [2])
    right = compute_transformers_states(model, sequence[start:], [2])
    np.testing.assert_allclose(states[: start + 2], left[: start + 2], atol=0.005)
    np.testing.assert_allclose(states[stop - 2 :], right[stop - 2 - start :], atol=0.005)
    middle = (start + stop) // 2
    expected = (left[middle] + right[middle - start]) / 2
    np.testing.assert_allclose(states[middle], expected, atol=0.02)


def test_precomputed_states_are_read_from_disk_and_not_held_in_memory(monkeypatch):
    save_small_esm("esm")
    generator = random.Random(0)
    sequences = [generate_labelled_sequence(generator, 500)[0] for _ in range(40)]
    backbone = Backbone(load_weights("esm", 2), [1, 2], Runtime())
    expected_states = [backbone(sequence) for sequence in sequences]
    encoding = build_state_encoding("esm", [1, 2], 1)
    proteins = [idrscan.Protein("p", sequence) for sequence in sequences]
    context = TrainingContext(data_directory=Path(), threads=1, device="cpu")

    tracemalloc.start()
    encoding = precompute_states(encoding, "esm", proteins, context)
    snapshot = tracemalloc.take_snapshot()
    tracemalloc.stop()
    arrays = snapshot.filter_traces([tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)])
    assert sum(trace.size for trace in arrays.traces) < expected_states[0].nbytes

    np.testing.assert_array_equal(encoding.compute_states(P53), backbone(P53))
    monkeypatch.setattr(Backbone, "__call__", lambda *_: pytest.fail("states were recomputed"))
    for sequence, expected in zip(sequences, expected_states, strict=True):
        np.testing.assert_array_equal(encoding.compute_states(sequence), expected)


@pytest.mark.parametrize("head", ["unet", "dilated"])
def test_frozen_backbone_trains_a_scaled_track(run, head):
    save_small_esm("esm")
    save_small_esm("other", seed=1)
    records = write_labelled_proteins("data.fasta", count=60, length=200, seed=7)
    lines = []
    for name, (sequence, labels) in records.items():
        values = [90 - 60 * int(label) for label in labels]
        lines.append(json.dumps({"id": name, "sequence": sequence, "q": values}))
    Path("data.jsonl").write_text("\n".join(lines))
    Path("recipe.toml").write_text("""
        network = {name = "esm", backbone = "esm", layers = [1, 2], members = 2, dilations = [1]}
        split.by = "protein"
        training = {epochs = 6, batch_size = 512}
        validation.calibrate = true
        data = [
            {path = "data.fasta"},
            {path = "data.jsonl", track = "plddt", field = "q", scale = 100, threshold = 70},
        ]
    """)
    options = ["--recipe", "recipe.toml", "--set", f"network.head={head}"]
    assert run("train", *options, "-o", "m.onnx").status == 0
    assert "plddt: threshold 70" in run("models", "m.onnx").out

    sequence, labels = generate_labelled_sequence(random.Random(8), 700)
    model = idrscan.load_model("m.onnx", backbone="esm")
    result = idrscan.predict(sequence, model=model, tracks=["plddt"])
    assert np.abs(result.scores["plddt"] - [90 - 60 * int(label) for label in labels]).mean() < 15
    assert min(region.mean_score for region in result.regions) > 60

    command = ["predict", "-s", sequence, "-s", P53, "-m", "m.onnx", "--track", "plddt"]
    expected = [f"{score:.2f}" for score in result.scores["plddt"]]
    rows = parse_table(run(*command, "--backbone", "esm", "-f", "residues").out)
    assert [row["plddt"] for row in rows[:700]] == expected
    caid_lines = run(*command, "--backbone", "esm", "-f", "caid").out.splitlines()
    assert [line.split()[2] for line in caid_lines[1:701]] == expected
    json_lines = run(*command, "--backbone", "esm", "-f", "jsonl").out.splitlines()
    assert json.loads(json_lines[0])["scores"]["plddt"] == list(map(float, expected))

    Path("empty").mkdir()
    messages = {"other": "not the language model", "empty": "needs config.json", "no": "not exist"}
    for directory, message in messages.items():
        status, out, err = run(*command, "--backbone", directory)
        assert status == 1
        assert out == ""
        assert message in err
    assert "--backbone" in run(*command).err


def test_failed_download_gives_a_one_line_error(run, monkeypatch):
    def raise_connection_error(*_):
        raise ConnectionError("no route\nand further details")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", raise_connection_error)
    options = ["--network", "esm", "--set", "network.backbone=a/b"]
    status, _, err = run("train", "data.fasta", *options, "-o", "m.onnx")
    assert status == 1
    assert err.count("\n") == 1
    assert "cannot download a/b" in err


@pytest.mark.skipif(has_cuda_support(), reason="needs the CPU build of ONNX Runtime")
def test_cuda_without_a_gpu_is_an_error(run):
    status, out, err = run("predict", "-s", P53, "--device", "cuda")
    assert status == 1
    assert out == ""
    assert "onnxruntime-gpu" in err
