"""The optimisers that `training.optimizer` selects."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW, Optimizer

from idrscan.train.recipe import TrainingConfig

_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEP_COUNT = 5
_MIN_NORM = 1e-7
_ADAMW_UPDATE_RMS = 0.2


def create_optimizers(network: nn.Module, config: TrainingConfig) -> dict[str, Optimizer]:
    """Return optimisers that together update `network`, by their keys in a checkpoint."""
    optimizers: dict[str, Optimizer] = {}
    parameters = [values for values in network.parameters() if values.requires_grad]
    if config.optimizer == "muon":
        matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
        optimizers["matrix_optimizer"] = Muon(matrices, weight_decay=config.weight_decay)
        matrix_ids = set(map(id, matrices))
        parameters = [values for values in parameters if id(values) not in matrix_ids]
    optimizer_class = SGD if config.optimizer == "sgd" else AdamW
    optimizers["optimizer"] = optimizer_class(
        parameters, weight_decay=config.weight_decay, fused=True
    )
    return optimizers


class Muon(Optimizer):
    """Muon: Nesterov momentum whose update of each of `matrices` is orthogonalised.

    Updates are scaled to the size of AdamW's, so that both can share a learning rate and
    `weight_decay`. `torch.optim.Muon` computes the same in bfloat16, which is ten times slower on a
    CPU that lacks that type.
    """

    def __init__(self, matrices: Sequence[Tensor], *, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = _orthogonalise_matrix(matrix.grad.lerp(momentum, _MOMENTUM))
            # The entries of an orthogonal matrix have a root mean square of 1 / sqrt(longer side).
            update_scale = _ADAMW_UPDATE_RMS * math.sqrt(max(matrix.shape))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=group["lr"] * update_scale)


def _orthogonalise_matrix(matrix: Tensor) -> Tensor:
    """Move the singular values of `matrix` close to 1, by Newton-Schulz iteration."""
    row_count, column_count = matrix.shape
    if row_count > column_count:  # The Gram matrix of the shorter side is smaller.
        return _orthogonalise_matrix(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / torch.linalg.matrix_norm(matrix).clamp(min=_MIN_NORM)
    for _ in range(_NEWTON_SCHULZ_STEP_COUNT):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * (gram @ gram)) @ matrix
    return matrix
