import json
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import save_file
from samples import P53, UBIQUITIN
from scipy.signal import correlate2d
from scipy.special import softmax
from sklearn.metrics import roc_auc_score
from training_samples import build_network, write_labelled_proteins

import idrscan

# The indices of the convolutions in torchvision's VGG19, and their channel counts.
VGG19_CONVOLUTIONS = [0, 2, 5, 7, 10, 12, 14, 16, 19, 21, 23, 25, 28, 30, 32, 34]
VGG19_CHANNELS = [64] * 2 + [128] * 2 + [256] * 4 + [512] * 8
VGG19_CONVOLUTION_PARAMETERS = 20_024_384  # The published count.


def apply_reference_layer(feature_maps, kernels, biases):
    """Convolve padded `feature_maps` with 2 x 2 `kernels`, add `biases`, and apply ReLU.

    Return the result after 2 x 2 max pooling, with the output size rounded up.
    """
    padded_maps = np.pad(feature_maps, [(0, 0), (0, 1), (0, 1)])
    outputs = []
    for kernel, bias in zip(kernels, biases, strict=True):
        pairs = zip(padded_maps, kernel, strict=True)
        activations = np.maximum(sum(correlate2d(*pair, "valid") for pair in pairs) + bias, 0)
        rows, columns = (range(0, size, 2) for size in activations.shape)
        outputs.append([[activations[i : i + 2, j : j + 2].max() for j in columns] for i in rows])
    return np.array(outputs)


def test_window_cnn_matches_the_reference_implementation():
    network = build_network("window-cnn")
    parameters = [values.detach().numpy() for values in network.parameters()]
    assert sum(values.size for values in parameters) == 282
    features = np.random.default_rng(0).normal(size=352).astype(np.float32)
    feature_maps = apply_reference_layer(features.reshape(1, 11, 32), *parameters[0:2])
    feature_maps = apply_reference_layer(feature_maps, *parameters[2:4])
    assert feature_maps.size == 96
    expected = softmax(parameters[4] @ feature_maps.ravel() + parameters[5])[1]
    score = network(torch.from_numpy(features)[None]).sigmoid().item()
    assert score == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("suffix", "frozen"), [(".pth", True), (".safetensors", False)])
def test_vgg19_loads_torchvision_weights(suffix, frozen):
    state = {"classifier.0.bias": torch.zeros(1)}
    input_channels = 3
    for index, channels in zip(VGG19_CONVOLUTIONS, VGG19_CHANNELS, strict=True):
        state[f"features.{index}.weight"] = torch.full(
            (channels, input_channels, 3, 3), 1.0 * index
        )
        state[f"features.{index}.bias"] = torch.zeros(channels)
        input_channels = channels
    path = f"weights{suffix}"
    save_weights = torch.save if suffix == ".pth" else save_file
    save_weights(state, path)

    network = build_network("vgg19", weights=path, frozen=frozen)
    means = [network.features[index].weight.mean().item() for index in VGG19_CONVOLUTIONS]
    assert means == pytest.approx(VGG19_CONVOLUTIONS, rel=1e-4)
    frozen_count = sum(item.numel() for item in network.parameters() if not item.requires_grad)
    assert frozen_count == frozen * VGG19_CONVOLUTION_PARAMETERS
    Path(path).write_text("damaged")
    with pytest.raises(idrscan.InputError, match="torchvision's layout"):
        build_network("vgg19", weights=path)


def test_full_vgg19_trains_exports_and_predicts(run):
    write_labelled_proteins("data.fasta", count=4, length=160, seed=4)
    options = ["--network", "vgg19", "--epochs", 1, "--split", "protein"]
    for setting in ("training.epoch_residues=8", "training.optimizer=sgd", "validation.stride=20"):
        options += ["--set", setting]
    assert run("train", "data.fasta", *options, "-o", "vgg.onnx").status == 0
    record = idrscan.load_model("vgg.onnx").card.training
    assert round(record["parameters"], -5) == 35_600_000
    assert record["residues_seen"] == 8
    output = run("predict", "-s", P53[:10], "-m", "vgg.onnx", "-f", "jsonl").out
    scores = json.loads(output)["scores"]["disorder"]
    assert len(scores) == 10
    assert len(set(scores)) > 1


@pytest.mark.parametrize("name", ["window-cnn", "mlp"])
def test_exported_model_reproduces_the_validation_auc(run, fit_calls, name):
    write_labelled_proteins("data.fasta", count=30, length=200, seed=4)
    options = ["--network", name, "--split", "protein", "--epochs", 3]
    options += ["--set", "training.batch_size=64", "--set", "split.validation=0.01"]
    assert run("train", "data.fasta", *options, "-o", "m.onnx").status == 0
    recorded_auc = idrscan.load_model("m.onnx").card.training["validation"]["disorder"]["auc"]
    assert recorded_auc > 0.9
    ((split, _),) = fit_calls
    (example,) = split.validation
    scores = idrscan.predict(example.protein, model="m.onnx").scores["disorder"]
    assert roc_auc_score(example.get_reference("disorder"), scores) == pytest.approx(recorded_auc)


def test_quantised_unet_exports_integer_operators_with_the_trained_scores(run, fit_calls):
    write_labelled_proteins("data.fasta", count=60, length=200, seed=4)
    options = ["--network", "quantised-unet", "--split", "protein", "--epochs", 3]
    for setting in ("training.batch_size=1024", "training.shift_consistency=1"):
        options += ["--set", setting]
    options += ["--set", "validation.calibrate=true"]
    assert run("train", "data.fasta", *options, "-o", "m.onnx").status == 0
    ((_, fit),) = fit_calls
    assert fit.record.validation["disorder"]["auc"] > 0.9
    operator_counts = Counter(node.op_type for node in onnx.load("m.onnx").graph.node)
    # One for each quantised layer. ONNX Runtime 1.21 also quantises the output layer.
    assert operator_counts["QGemm"] in (11, 12)

    protein = idrscan.Protein("p53", P53)
    inputs, is_residue = fit.training_encoding.encode([protein])
    with torch.no_grad():
        logits = fit.network(*map(torch.tensor, inputs.values())).numpy()[is_residue]
    scores = idrscan.predict(protein, model="m.onnx").scores["disorder"]
    assert np.abs(scores - fit.track_map.compute_scores(logits)[:, 0]).mean() < 0.003
    _, in_batch, _ = idrscan.predict_many([UBIQUITIN, protein, "M"], model="m.onnx")
    np.testing.assert_allclose(in_batch.scores["disorder"], scores, atol=1e-6)


def test_excluded_features_do_not_affect_the_output():
    network = build_network("mlp", without=["pcaa2", "pssm"])
    features = torch.randn(4, 35)
    for columns, is_excluded in [([*range(20), 33], True), ([34], False)]:
        changed_features = features.clone()
        changed_features[:, columns] += 1
        assert torch.equal(network(features), network(changed_features)) == is_excluded
    with pytest.raises(idrscan.IdrscanError, match="no feature 'pcaa4'"):
        build_network("mlp", without=["pcaa4"])


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_cuda_training_without_a_gpu_is_an_error(run):
    status, _, err = run("train", "data.fasta", "--device", "cuda", "-o", "m.onnx")
    assert status == 1
    assert "no GPU" in err
