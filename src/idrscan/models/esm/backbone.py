"""Computing the hidden states of ESM-2 for a sequence of any length, in ONNX Runtime."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idrscan.errors import InputError, UsageError
from idrscan.models.esm import windows
from idrscan.models.esm.graph import build_graph
from idrscan.models.esm.weights import EsmWeights, load_weights
from idrscan.models.runtime import Runtime, start_session
from idrscan.protein import encode_sequence


def load_backbone_weights(
    name: str, layer_count: int, *, fingerprint: str, directory: str
) -> EsmWeights:
    """Load `layer_count` layers of the language model `name`, or of its copy in `directory`.

    Raises:
        InputError: If the weights do not have `fingerprint`.
    """
    source = directory or name
    if not source:
        raise UsageError(
            "this model was trained on a language model in a directory; give that directory "
            "with --backbone (in Python, backbone=)"
        )
    weights = load_weights(source, layer_count)
    if weights.fingerprint != fingerprint:
        message = f"{source}: not the language model that this model was trained on"
        raise InputError(f"{message} {name}".strip())
    return weights


class Backbone:
    """An ONNX Runtime session that computes the hidden states of ESM-2 after `layers`.

    Each window is quantised separately, so a protein's states do not depend on other proteins.
    """

    def __init__(self, weights: EsmWeights, layers: Sequence[int], runtime: Runtime) -> None:
        self._state_shape = len(layers), weights.width
        graph = build_graph(weights, layers, int8=runtime.int8)
        self._session: Any = start_session(graph, runtime.device)

    def __call__(self, sequence: str) -> NDArray[np.float16]:
        """Return the states of `sequence`, of shape (residues, layers, channels)."""
        tokens = windows.RESIDUE_TOKENS.take(encode_sequence(sequence))
        states = np.empty((len(tokens), *self._state_shape), np.float16)
        later_weights = windows.OVERLAP_WEIGHTS[:, None, None]
        for start, stop in windows.split_into_windows(len(tokens)):
            window_tokens = np.r_[windows.START_TOKEN, tokens[start:stop], windows.END_TOKEN]
            (output,) = self._session.run(None, {"tokens": window_tokens[None]})
            window_states = output[0, 1:-1].reshape(-1, *self._state_shape)
            if start:
                earlier = states[start : start + windows.OVERLAP]
                later = window_states[: windows.OVERLAP]
                later[:] = later_weights * later + (1 - later_weights) * earlier
            states[start:stop] = window_states
        return states
