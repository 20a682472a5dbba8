"""Loading a model file, and running it on a batch of proteins."""

import math
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from idrscan.errors import IdrscanError, InputError, UsageError, quote_for_message
from idrscan.models import DEFAULT_MODEL as DEFAULT_MODEL
from idrscan.models.card import METADATA_KEY, Card, has_valid_checksum
from idrscan.models.encoding import NetworkInputs, parse_encoding
from idrscan.models.runtime import Runtime, start_session
from idrscan.protein import Float32Array, Protein

_WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")
_DEFAULT_RUNTIME = Runtime()
# The domain of ONNX Runtime's fused operators. A model file has them only if its graph was
# optimised on export.
_FUSED_OPERATOR_DOMAIN = b"com.microsoft"


class Model:
    """A trained network and its metadata, as returned by `load_model`.

    Pass it as `model=` to the prediction functions. Several threads may use it at once.

    Attributes:
        card: The model's name, its tracks with their region rules, and its training record.
        path: The model file.
    """

    def __init__(self, path: Path, runtime: Runtime, content: bytes) -> None:
        self.path = path
        self.runtime = runtime
        self.content = content
        self.checksum = crc32(content)
        self._preparation_lock = threading.Lock()
        self._is_prepared = False
        try:
            is_optimised = _FUSED_OPERATOR_DOMAIN in content
            self._session = start_session(content, "cpu", is_optimised=is_optimised)
            metadata = self._session.get_modelmeta().custom_metadata_map
            self.card = Card.from_json(metadata[METADATA_KEY])
            if not has_valid_checksum(content):
                raise InputError("the file is damaged: it does not match its checksum")
            self.encoding = parse_encoding(self.card.input)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except (IdrscanError, ImportError):
            raise
        except Exception as error:  # ONNX Runtime's exceptions have no common base class.
            raise InputError(f"{path}: the file is damaged, or is not an idrscan model") from error

    def __reduce__(self) -> tuple[object, tuple[Path, Runtime, bytes]]:
        # Sending the content means that a cluster's workers need no access to the file.
        return _load_from_bytes, (self.path, self.runtime, self.content)

    def __repr__(self) -> str:
        return f"<Model {self.card.name!r}, tracks {', '.join(self.card.tracks)}>"

    def prepare(self) -> None:
        """Move the network to its device and load any language model, once.

        This is deferred because the client of a cluster only reads the card.
        """
        with self._preparation_lock:
            if self._is_prepared:
                return
            if self.runtime.device != "cpu":
                self._session = start_session(self.content, self.runtime.device)
            self.encoding = self.encoding.load(self.runtime)
            self._is_prepared = True

    def score(self, proteins: Sequence[Protein], tracks: Sequence[str]) -> dict[str, Float32Array]:
        """Compute the scores of `proteins` for each of `tracks`.

        Args:
            proteins: Validated proteins.
            tracks: The names of the tracks to return.

        Returns:
            For each of `tracks`, the concatenated scores of all residues.
        """
        for has_profile in {protein.profile is not None for protein in proteins}:
            self.check_profiles(has_profile)
        self.prepare()
        inputs, is_residue = self.encoding.encode(proteins)
        values = self.run(inputs).ravel()
        all_tracks = list(self.card.tracks)
        row_starts = is_residue.nonzero()[0] * len(all_tracks)
        scores = {}
        for track in tracks:
            scores[track] = values[all_tracks.index(track) :].take(row_starts)
            scale = self.card.tracks[track].scale
            if scale != 1:
                scores[track] *= scale
        return scores

    def run(self, inputs: NetworkInputs) -> Float32Array:
        """Run the network on the encoded `inputs`.

        Args:
            inputs: The arrays from `encoding.encode`.

        Returns:
            Values from 0 to 1, of shape (rows, tracks).

        Raises:
            InputError: If the network's output contains NaN.
        """
        outputs: list[Float32Array] = []
        for chunk in self.encoding.split_into_chunks(inputs):
            outputs.append(self._run_chunk(chunk))
        rows = np.concatenate(outputs) if len(outputs) > 1 else outputs[0]
        # `argmax` finds any NaN, and on short arrays is much faster than `max`.
        if math.isnan(rows.item(rows.argmax())):
            raise InputError(f"{self.path}: the model is damaged: its scores contain NaN")
        return rows

    def check_profiles(self, has_profiles: bool) -> None:
        """Check that `has_profiles` matches whether the model was trained with profiles.

        Args:
            has_profiles: Whether the proteins to be scored have profiles.

        Raises:
            UsageError: If the model needs profiles and has none, or the reverse.
        """
        if has_profiles == self.encoding.profiles:
            return
        name = quote_for_message(self.card.name)
        if has_profiles:
            raise UsageError(f"the model {name} was trained without profiles and cannot use them")
        raise UsageError(
            f"the model {name} was trained with profiles; give --profiles or --psiblast-db "
            "(in Python, profiles=)"
        )

    def _run_chunk(self, inputs: NetworkInputs) -> Any:
        if self.runtime.device == "cpu" or not self.encoding.is_row_wise:
            return self._session.run(None, inputs)[0]
        # cuDNN plans a convolution whenever its shape changes, which takes longer than running
        # it. Padding to a power of two limits the number of shapes.
        row_count = len(inputs["features"])
        padding = (1 << (row_count - 1).bit_length()) - row_count
        features = np.pad(inputs["features"], ((0, padding), (0, 0)))
        return self._session.run(None, {"features": features})[0][:row_count]


ModelChoice = str | os.PathLike[str] | Model


def list_shipped_models() -> list[str]:
    """Return the names of the models in the package, with the default first."""
    return sorted(_find_shipped_models(), key=lambda name: (name != DEFAULT_MODEL, name))


def load_model(
    model: ModelChoice = DEFAULT_MODEL,
    *,
    device: str | None = None,
    backbone: str | os.PathLike[str] | None = None,
    float32: bool | None = None,
) -> Model:
    """Load a model. Recently used models are cached.

    Args:
        model: The name of a shipped model, the path of a model file, or a `Model`. A `Model`
            keeps those of its settings that are not given here.
        device: "cpu" (the default) or "cuda", which needs the package `onnxruntime-gpu`.
        backbone: A directory with the language model's `config.json` and `model.safetensors`,
            used instead of a download.
        float32: Whether to run the language model without quantisation. The default is false.

    Returns:
        The model.

    Raises:
        InputError: If `model` or `backbone` does not exist, or the model file is damaged.
        UsageError: If `device` is neither "cpu" nor "cuda".

    Example:
        >>> load_model("fast").card.name
        'fast'
    """
    changes: dict[str, Any] = {}
    if device is not None:
        changes["device"] = device
    if float32 is not None:
        changes["float32"] = float32
    if backbone:
        if not os.path.isdir(backbone):
            raise InputError(f"{backbone}: the language model's directory does not exist")
        changes["backbone"] = os.path.abspath(backbone)

    if isinstance(model, Model):
        if not changes or replace(model.runtime, **changes) == model.runtime:
            return model
        return _load_from_bytes(model.path, replace(model.runtime, **changes), model.content)
    runtime = Runtime(**changes) if changes else _DEFAULT_RUNTIME
    if isinstance(model, str) and model in _find_shipped_models():
        return _load_from_file(_find_shipped_models()[model], runtime)
    path = Path(model)
    if not path.is_file():
        raise InputError(
            f"{quote_for_message(str(path))} is neither a model file nor a shipped model "
            f"({', '.join(list_shipped_models())})"
        )
    status = path.stat()
    return _load_from_file(path, runtime, (status.st_ino, status.st_mtime_ns))


@lru_cache
def _find_shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in _WEIGHTS_DIRECTORY.glob("*.onnx")}


@lru_cache(maxsize=4)
def _load_from_file(path: Path, runtime: Runtime, _file_signature: object = None) -> Model:
    return Model(path, runtime, path.read_bytes())


@lru_cache(maxsize=2)
def _load_from_bytes(path: Path, runtime: Runtime, content: bytes) -> Model:
    return Model(path, runtime, content)
