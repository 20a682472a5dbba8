from pathlib import Path

import numpy as np
import pytest

import idrscan
from idrscan.models.card import FORMAT_VERSION, append_checksum


def test_loading_a_model_object_applies_new_settings_and_keeps_the_others():
    model = idrscan.load_model("fast", float32=True)
    assert idrscan.load_model(model) is model
    moved = idrscan.load_model(model, device="cuda")
    assert moved.runtime.device == "cuda"
    assert moved.runtime.float32
    assert model.runtime.device == "cpu"
    with pytest.raises(idrscan.IdrscanError, match="device must be cpu or cuda"):
        idrscan.load_model(model, device="tpu")


def test_model_file_of_a_newer_version_is_rejected():
    content = idrscan.load_model("fast").content
    version = idrscan.load_model("fast").content.split(b'"format_version": ')[1][:1]
    newer_version = str(FORMAT_VERSION + 1).encode()
    key = b'"format_version": '
    Path("m.onnx").write_bytes(append_checksum(content.replace(key + version, key + newer_version)))
    with pytest.raises(idrscan.InputError, match="upgrade idrscan"):
        idrscan.load_model("m.onnx")


@pytest.mark.parametrize("nan_index", [0, 50, -1])
def test_nan_in_the_network_output_is_rejected(monkeypatch, nan_index):
    model = idrscan.load_model("fast")
    rows = np.linspace(0, 1, 32 * len(model.card.tracks), dtype=np.float32).reshape(32, -1)
    rows.flat[nan_index] = np.nan
    monkeypatch.setattr(model, "_run_chunk", lambda inputs: rows)
    with pytest.raises(idrscan.InputError, match="scores contain NaN"):
        idrscan.predict("MEEPQSDPSVEPPLSQETFS", model=model)
