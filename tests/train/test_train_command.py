import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from markers import needs_mmseqs
from samples import P53, UBIQUITIN, format_fasta
from sklearn.linear_model import LogisticRegression
from training_samples import write_labelled_proteins

import idrscan
from idrscan.models.model import list_shipped_models
from idrscan.train import loop
from idrscan.train.calibration import fit_platt_scaling
from idrscan.train.networks import parse_network_settings
from idrscan.train.recipe import Recipe
from idrscan.train.settings import load_settings, parse_config
from idrscan.train.validation import TrackScores

OPTIONS = ["--split", "protein", "--epochs", 3, "--set", "training.batch_size=1024"]
COMMAND = ["train", "data.fasta", *OPTIONS]


@pytest.fixture(autouse=True)
def records(isolated_working_directory):
    write_labelled_proteins("test.fasta", count=20, length=200, seed=6)
    return write_labelled_proteins("data.fasta", count=100, length=200, seed=5)


def predict_p53(model):
    return idrscan.predict(P53, model=model).scores["disorder"]


def test_trained_model_is_accurate_and_records_its_training(run, tmp_path):
    status, _, err = run("train", tmp_path / "data.fasta", *OPTIONS, "-o", "mine.onnx")
    assert status == 0
    assert "epoch 3/3" in err
    assert not Path("mine.onnx.checkpoint").exists()
    (result,) = json.loads(run("evaluate", "test.fasta", "-m", "mine.onnx", "--json").out)
    assert result["auc"] > 0.95
    assert result["mcc"] > 0.7
    assert "data.fasta: 90 proteins" in run("models", "mine.onnx").out
    for directory in (tmp_path, Path(idrscan.__file__).parent, sys.prefix):
        assert str(directory).encode() not in Path("mine.onnx").read_bytes()


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_resumed_run_matches_an_uninterrupted_run(run, monkeypatch, optimizer):
    command = [*COMMAND, "--set", "augmentation.tag_fraction=0.5"]
    command += ["--set", f"training.optimizer={optimizer}"]
    run(*command, "-o", "uninterrupted.onnx")
    remaining_steps = iter(range(25))
    run_step = loop.Trainer._run_step

    def run_step_or_interrupt(*arguments):
        if next(remaining_steps, None) is None:
            raise KeyboardInterrupt
        return run_step(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_INTERVAL_SECONDS", 0)
        patch.setattr(loop.Trainer, "_run_step", run_step_or_interrupt)
        with pytest.raises(KeyboardInterrupt):
            run(*command, "-o", "resumed.onnx")
    assert "other settings" in run(*command, "--seed", 1, "-o", "resumed.onnx").err
    assert "other settings" in run(*COMMAND, "-o", "resumed.onnx").err
    assert "resuming after 1 epochs" in run(*command, "-o", "resumed.onnx").err
    expected = predict_p53("uninterrupted.onnx")
    np.testing.assert_array_equal(predict_p53("resumed.onnx"), expected)

    Path("reseeded.onnx.checkpoint").write_text("damaged")
    assert "--restart" in run(*command, "--seed", 1, "-o", "reseeded.onnx").err
    run(*command, "--seed", 1, "-o", "reseeded.onnx", "--restart")
    assert not np.allclose(predict_p53("reseeded.onnx"), expected, atol=1e-3)


def test_training_stops_when_the_loss_stops_decreasing(run, monkeypatch):
    losses = iter([1.0, 0.5, 0.44, 0.42, 0.1])
    monkeypatch.setattr(loop.Trainer, "_run_epoch", lambda *arguments: next(losses))
    options = ["--epochs", 5, "--set", "training.min_loss_decrease=0.1"]
    status, _, err = run(*COMMAND, *options, "-o", "converged.onnx")
    assert status == 0
    assert "epoch 4/5" in err
    assert "epoch 5/5" not in err


@needs_mmseqs
def test_recipe_with_an_auxiliary_target_a_blend_and_excluded_proteins(run, records):
    Path("benchmark.fasta").write_text(f">copy\n{records['p0'][0]}\n")
    Path("recipe.toml").write_text("""
        name = "two"
        exclude = ["benchmark.fasta"]
        training = {epochs = 3, batch_size = 1024}
        blend.polar.auxiliary = -1
        data = [
            {path = "data.fasta", track = "polar"},
            {path = "test.fasta", track = "auxiliary", validate = false, repeat = 3},
        ]
    """)
    assert run("train", "--recipe", "recipe.toml", "-o", "two.onnx").status == 0
    card = idrscan.load_model("two.onnx").card
    assert card.name == "two"
    assert list(card.tracks) == ["polar"]
    assert card.training["homologues_removed"] == 1
    # The blend negates the auxiliary head, in validation and in the exported model.
    assert card.training["validation"]["polar"]["auc"] < 0.2
    scores = idrscan.predict("PSEKQGD" * 9 + "LIVFYWC" * 9, model="two.onnx").scores["polar"]
    assert scores[30] < scores[95]


def test_student_learns_from_its_teacher_and_shares_its_split(run, fit_calls, records):
    unlabelled = write_labelled_proteins("more.fasta", count=30, length=200, seed=9)
    sequences = [sequence for sequence, _ in [*unlabelled.values(), *records.values()]]
    sequences.extend(UBIQUITIN * copy_count for copy_count in range(2, 20))
    Path("unlabelled.fasta").write_text(format_fasta(dict(enumerate(sequences))))
    Path("base.toml").write_text("""
        split.by = "protein"
        training = {epochs = 3, batch_size = 1024}
        data = [{path = "data.fasta"}]
    """)
    Path("student.toml").write_text("""
        extends = "base.toml"
        training.epochs = 2
        [distillation]
        teachers = ["teacher.onnx"]
        sequences = ["unlabelled.fasta"]
        teacher_weights.disorder = 3
        label_weights.disorder = 1
    """)
    assert run("train", "--recipe", "base.toml", "-o", "teacher.onnx").status == 0
    status, _, err = run("train", "--recipe", "student.toml", "-o", "student.onnx")
    assert status == 0
    assert "another validation split" not in err
    assert "model-labelled by teacher.onnx" in run("models", "student.onnx").out

    (teacher_split, _), (student_split, student) = fit_calls
    validation_sequences = {example.protein.sequence for example in teacher_split.validation}
    examples = {example.protein.sequence: example for example in student_split.training}
    assert not validation_sequences & examples.keys()
    assert sum(len(sequence) == 200 for sequence in examples) == 90 + 30
    assert UBIQUITIN * 2 not in examples
    labelled = teacher_split.training[0]
    teacher_scores = idrscan.predict(labelled.protein, model="teacher.onnx").scores["disorder"]
    expected = (3 * teacher_scores + labelled.get_reference("disorder")) / 4
    target = examples[labelled.protein.sequence].targets["disorder"]
    np.testing.assert_allclose(target.values, expected, atol=1e-3)
    np.testing.assert_allclose(target.weight, 4)
    assert student.record.validation["disorder"]["auc"] > 0.9
    assert "teachers were trained" in run("cross-validate", "--recipe", "student.toml").err

    overrides = ["--set", "data.0.distil=false", "--set", "distillation.limit=10", "--epochs", 1]
    assert run("train", "--recipe", "student.toml", *overrides, "-o", "small.onnx").status == 0
    unweighted = ["--set", 'data=[{path="data.fasta"}, {path="more.fasta", track="other"}]']
    error = run("train", "--recipe", "student.toml", *unweighted, "-o", "other.onnx").err
    assert "'other' needs a weight" in error
    examples = {example.protein.sequence: example for example in fit_calls[-1][0].training}
    assert sum(len(sequence) == 200 for sequence in examples) == 90 + 10
    target = examples[labelled.protein.sequence].targets["disorder"]
    np.testing.assert_array_equal(target.values, labelled.get_reference("disorder"))


def test_track_with_one_class_at_its_threshold_is_an_error(run, records):
    lines = []
    for name, (sequence, labels) in records.items():
        values = [30 + 30 * int(label) for label in labels]
        lines.append(json.dumps({"id": name, "sequence": sequence, "q": values}))
    Path("data.jsonl").write_text("\n".join(lines))
    Path("recipe.toml").write_text(
        'data = [{path = "data.jsonl", field = "q", scale = 100, threshold = 70}]'
    )
    status, _, err = run("train", "--recipe", "recipe.toml", *OPTIONS, "-o", "m.onnx")
    assert status == 1
    assert "both positive and negative labels (positive means at least 70)" in err
    assert not Path("m.onnx").exists()


def test_undefined_validation_auc_is_an_error(run):
    options = ["--network", "mlp", "--set", "validation.stride=100000"]
    status, _, err = run(*COMMAND, *options, "-o", "m.onnx")
    assert status == 1
    assert "AUC is undefined" in err


@pytest.mark.parametrize(
    ("arguments", "expected_status", "message"),
    [
        (["--set", "training.epoch=3"], 2, "no setting training.epoch"),
        (["--set", "training.learning_rate=fast"], 2, "must be a valid number, got 'fast'"),
        (["--set", "training.epochs=true"], 2, "training.epochs must be a valid integer"),
        (["--set", "network.fine=0"], 2, "network.fine must be greater than 0, got 0"),
        (["--set", "data.0.scale=250"], 2, "data.0.scale must be less than or equal to 100"),
        (["--set", "data.0.threshold=70"], 2, "threshold must be less than scale (1), got 70"),
        (["--set", "blend.disorder.typo=1"], 2, "blend.disorder names 'typo'"),
        (["--network", "mlp", "--set", "augmentation.tag_fraction=0.1"], 2, "reads the sequence"),
        (["--set", "data.0.repeat=1e-9"], 1, "an epoch sampled no protein"),
        (["--set", "data.0.repeat=1e-9", "--set", "training.fixed_sample=true"], 1, "leaves 0"),
        (["--network", "nope"], 2, "unet"),
        (["--track", "a\tb"], 2, "track's name"),
        (["--track", "unknown"], 2, "track's name"),
        (["-o", "data.fasta"], 2, "also an input"),
        (["-o", "test.fasta"], 2, "--force"),
        (["-o", "m.onnx.gz"], 2, "compress"),
        (["-o", "missing/m.onnx"], 1, "cannot write"),
        (["--recipe", "data.fasta"], 1, "not a TOML recipe"),
        (["download.tsv"], 2, "--sequences"),
    ],
)
def test_invalid_command_fails_before_training(run, arguments, expected_status, message):
    result = run(*COMMAND, "-o", "out.onnx", *arguments)
    assert result.status == expected_status
    assert message in result.err
    assert "epoch 1" not in result.err


def test_cyclic_extends_is_an_error():
    Path("a.toml").write_text('extends = "b.toml"')
    Path("b.toml").write_text('extends = "a.toml"')
    with pytest.raises(idrscan.InputError, match="cycle"):
        load_settings("a.toml")


def test_missing_dependencies_are_named(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "apt install mmseqs2" in run(*COMMAND, "--exclude", "test.fasta", "-o", "out.onnx").err
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    assert 'pip install ".[train]"' in run(*COMMAND, "-o", "out.onnx").err


def test_platt_scaling_matches_logistic_regression():
    generator = np.random.default_rng(0)
    logits = generator.normal(size=20_000)
    labels = generator.random(len(logits)) < 1 / (1 + np.exp(1 - 2 * logits))
    scores = (1 / (1 + np.exp(-logits))).astype(np.float32)
    track_scores = TrackScores(scores, labels.astype(np.float32), np.array([0, len(scores)]))
    regression = LogisticRegression(C=1e9).fit(logits[:, None], labels)
    expected = regression.coef_[0, 0], regression.intercept_[0]
    assert fit_platt_scaling(track_scores) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", list_shipped_models())
def test_shipped_model_was_trained_on_its_recipe(name):
    settings = load_settings(Path(__file__).parents[2] / "recipes" / f"{name}.toml")
    recipe = parse_config(Recipe, settings)
    record = idrscan.load_model(name).card.training
    recorded = {"training": record["settings"], "validation": record["validation_settings"]}
    if recipe.validation.structures:
        recorded["validation"] = recorded["validation"] | {
            "structures": recipe.validation.structures
        }
    for key in ("split", "seed", "blend", "augmentation"):
        if key in record:
            recorded[key] = record[key]
    recorded["distillation"] = {}
    if record.get("distillation", {}).get("teachers"):
        paths = {
            "teachers": recipe.distillation.teachers,
            "sequences": recipe.distillation.sequences,
        }
        recorded["distillation"] = record["distillation"] | paths
    recorded["data"] = []
    for source in record["data"]:
        fields = {key: source[key] for key in source.keys() - {"file", "sha256", "proteins"}}
        recorded["data"].append({"path": source["file"], **fields})
    expected_data = []
    for source in recipe.data:
        track = source.track or "disorder"
        expected_data.append(
            replace(source, path=Path(source.path).name, sequences="", track=track)
        )

    assert parse_config(Recipe, settings | recorded) == replace(recipe, data=expected_data)
    excluded_names = [file["file"] for file in record["homology_filter"]["files"]]
    assert excluded_names == [Path(path).name for path in recipe.exclude]
    assert parse_network_settings(record["network"]) == parse_network_settings(recipe.network)
