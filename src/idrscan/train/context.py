"""The machine-specific settings of a training run."""

from dataclasses import dataclass
from pathlib import Path

import torch

from idrscan.errors import IdrscanError
from idrscan.models.runtime import has_cuda_support


@dataclass(frozen=True, kw_only=True)
class TrainingContext:
    """The settings that are specific to a machine, and so are not part of a recipe.

    Attributes:
        data_directory: The base of the recipe's relative paths.
        threads: The number of CPU threads.
        device: "cpu", "cuda", or None for a GPU if there is one.
    """

    data_directory: Path
    threads: int
    device: str | None

    def resolve_device(self) -> torch.device:
        """Return `device` as a torch device. None selects a GPU if available, or else the CPU."""
        has_gpu = torch.cuda.is_available()
        if self.device == "cuda" and not has_gpu:
            raise IdrscanError(
                "the device cuda needs a GPU and a CUDA build of torch, and torch finds no GPU"
            )
        return torch.device(self.device or ("cuda" if has_gpu else "cpu"))

    def resolve_inference_device(self) -> str:
        """Return "cuda" if training uses a GPU and ONNX Runtime supports CUDA, or else "cpu"."""
        return "cuda" if self.resolve_device().type == "cuda" and has_cuda_support() else "cpu"
