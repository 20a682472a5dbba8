import json
from pathlib import Path

import numpy as np
import pytest
from samples import format_labelled_fasta
from training_samples import write_labelled_proteins

import idrscan
from idrscan.regions import RegionRule
from idrscan.train.recipe import DataSourceConfig, RuleConfig, ValidationConfig
from idrscan.train.region_rules import choose_rule, measure_domain_errors
from idrscan.train.validation import TrackScores


def build_track_scores():
    """Return the scores and labels of two proteins.

    The first is ordered, with an 11-residue false positive. The second has two disordered regions
    that are separated by 15 ordered residues.
    """
    scores = np.repeat([0.1, 0.75, 0.1, 0.9, 0.2, 0.9, 0.1], [900, 11, 900, 400, 15, 400, 30])
    labels = np.repeat([0, 1, 0, 1, 0], [1811, 400, 15, 400, 30])
    offsets = np.array([0, 1811, len(scores)])
    return TrackScores(scores.astype(np.float32), labels.astype(np.float32), offsets)


def test_domain_errors_count_false_regions_and_short_folded_segments():
    track_scores = build_track_scores()
    assert measure_domain_errors(track_scores, RegionRule(0.5)) == (1, 1 / 4)
    assert measure_domain_errors(track_scores, RegionRule(0.5, 12, 19)) == (0, 0)


def test_domain_objective_reduces_domain_errors_at_lower_mcc():
    track_scores = build_track_scores()
    errors = {}
    for objective in ("metric", "domains"):
        config = ValidationConfig(rules={"disorder": RuleConfig(objective)})
        rule = choose_rule("disorder", track_scores, config, DataSourceConfig("data.fasta"))
        errors[objective] = measure_domain_errors(track_scores, rule)
    assert errors["metric"].short_folded_rate > 0
    assert errors["domains"] == (0, 0)


@pytest.mark.parametrize("objective", ["metric", "domains"])
def test_fixed_rule_fields_are_not_searched(objective):
    rule_config = RuleConfig(objective, threshold=0.123, min_length=7, max_gap=0)
    config = ValidationConfig(rules={"disorder": rule_config})
    rule = choose_rule("disorder", build_track_scores(), config, DataSourceConfig("data.fasta"))
    assert rule == RegionRule(0.123, min_length=7, max_gap=0)


def test_structure_combination_and_signal_peptide_overlap_are_stored(run, fit_calls):
    records = write_labelled_proteins("data.fasta", count=60, length=200, seed=3)
    lines, signal_peptides = [], {}
    for name, (sequence, labels) in records.items():
        is_disordered = np.array(list(labels), int)
        values = {"plddt": (90 - 50 * is_disordered).tolist(), "rsa": (is_disordered / 2).tolist()}
        lines.append(json.dumps({"id": name, "sequence": sequence, **values}))
        signal_peptides[name] = sequence, "1" * 15 + "0" * 185
    Path("structures.jsonl").write_text("\n".join(lines))
    Path("signal.fasta").write_text(format_labelled_fasta(signal_peptides))
    Path("recipe.toml").write_text("""
        split = {by = "protein", validation = 0.3}
        training = {epochs = 2, batch_size = 2048}
        validation.structures = "structures.jsonl"
        data = [{path = "data.fasta"}, {path = "signal.fasta", track = "signal_peptide"}]
    """)
    assert run("train", "--recipe", "recipe.toml", "-o", "m.onnx").status == 0
    card = idrscan.load_model("m.onnx").card
    ((split, fit),) = fit_calls
    assert card.structure == fit.structure
    result = card.training["structure_validation"]
    assert result["auc"] > 0.995 > result["auc_without_structures"]
    assert "with a structure" in run("models", "m.onnx").out

    is_in_region = []
    proteins = [example.protein for example in split.validation]
    for prediction in idrscan.predict_many(proteins, model="m.onnx"):
        for position in range(1, 16):
            is_in_region.append(any(r.start <= position <= r.end for r in prediction.regions))
    assert card.training["signal_peptide_in_disorder"] == pytest.approx(np.mean(is_in_region))
