"""Creating ONNX Runtime sessions."""

import os
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from idrscan.errors import IdrscanError, UsageError

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_NO_GPU_MESSAGE = "the device cuda needs an NVIDIA GPU, and onnxruntime-gpu instead of onnxruntime"


@dataclass(frozen=True)
class Runtime:
    """The machine-specific settings for running a model.

    Attributes:
        device: "cpu" or "cuda".
        backbone: A directory that replaces the download of the model's language model.
        float32: Whether to disable the quantisation of the language model.
    """

    device: str = "cpu"
    backbone: str = ""
    float32: bool = False

    def __post_init__(self) -> None:
        if self.device not in _PROVIDERS:
            raise UsageError(f"device must be cpu or cuda, not {self.device!r}")

    @property
    def int8(self) -> bool:
        """Whether the language model is quantised: true on the CPU, unless `float32` is set."""
        return self.device == "cpu" and not self.float32


def import_onnxruntime() -> Any:
    """Import and return `onnxruntime`, with its telemetry disabled before the import."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def has_cuda_support() -> bool:
    """Return whether the installed ONNX Runtime was built with CUDA."""
    return _PROVIDERS["cuda"] in import_onnxruntime().get_available_providers()


def start_session(network: bytes, device: str, *, is_optimised: bool = False) -> Any:
    """Return a single-threaded inference session for the serialised `network` on `device`.

    If `is_optimised` is true, the graph optimisations, which take half the time, are skipped.
    """
    onnxruntime = import_onnxruntime()
    provider = _PROVIDERS[device]
    if device == "cuda":
        if not has_cuda_support():
            raise IdrscanError(f"{_NO_GPU_MESSAGE}; this ONNX Runtime has no CUDA support")
        # This loads the CUDA libraries that pip installed. It prints to standard output, which
        # may also receive the results.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    # Running batches in parallel scales better than parallelising one batch.
    options.intra_op_num_threads = 1
    # Memory patterns are cached for each input shape, and shapes seldom repeat.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    if is_optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(
            network, options, providers=[provider], enable_fallback=False
        )
    except RuntimeError as error:
        if device == "cuda":
            cause = " ".join(str(error).split())[-200:]
            raise IdrscanError(f"{_NO_GPU_MESSAGE}: {cause}") from error
        raise
    # If the CUDA libraries do not load, ONNX Runtime falls back to the CPU without an error.
    if provider not in session.get_providers():
        raise IdrscanError(f"{_NO_GPU_MESSAGE}; ONNX Runtime could not start CUDA")
    return session
