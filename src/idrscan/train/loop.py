"""The training loop, which all networks share."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from idrscan.errors import IdrscanError
from idrscan.models.encoding import NetworkInputs
from idrscan.progress import track_progress
from idrscan.protein import Float32Array, Int64Array
from idrscan.train.checkpoint import Checkpoint
from idrscan.train.data.batches import BatchSampler, TrainingBatch
from idrscan.train.optimizers import create_optimizers
from idrscan.train.recipe import TrainingConfig

CHECKPOINT_INTERVAL_SECONDS = 60.0
_WARM_UP_FRACTION = 0.02
logger = logging.getLogger(__name__)


@dataclass
class TrainingState:
    """The progress of a run. Checkpoints store these fields under their names."""

    epoch: int = 0
    step: int = 0
    loss_sum: float = 0.0
    residues_seen: int = 0
    kept_epoch: int = 0
    kept_auc: float = -1.0
    previous_loss: float = math.inf
    has_converged: bool = False


def compute_logits(network: nn.Module, inputs: NetworkInputs, config: TrainingConfig) -> Tensor:
    """Run `network` on its device at `config.precision`, and return float32 logits."""
    device = next(network.parameters()).device
    tensors = [torch.as_tensor(values).to(device, non_blocking=True) for values in inputs.values()]
    with torch.autocast(device.type, torch.bfloat16, enabled=config.precision == "bfloat16"):
        logits: Tensor = network(*tensors)
    return logits.float()


@dataclass(frozen=True)
class _EpochBatches(Dataset[tuple[int, TrainingBatch]]):
    """A dataset that maps each step of `epoch` to a torch seed and a training batch.

    Seeding each step means that a checkpoint needs no generator state.
    """

    sampler: BatchSampler
    plan: list[Int64Array]
    seed: int
    epoch: int

    def __getitem__(self, step: int) -> tuple[int, TrainingBatch]:
        generator = np.random.default_rng([self.seed, self.epoch, step + 1])
        torch_seed = int(generator.integers(2**62))
        return torch_seed, self.sampler.build_batch(self.plan[step], generator)


class Trainer:
    """A training loop that updates `network` in place.

    On a CPU, a resumed run gives the same weights as an uninterrupted run.

    Args:
        network: The network, on the device to train on.
        config: The optimiser's settings.
        positive_weights: A factor for the loss of each head's positives, or None.
        seed: The seed of the batches and of dropout.
        checkpoint: Where to save progress and resume from, or None.
        worker_count: The number of processes that build batches; 0 uses the main process.
    """

    def __init__(
        self,
        network: nn.Module,
        config: TrainingConfig,
        *,
        positive_weights: Float32Array | None,
        seed: int,
        checkpoint: Checkpoint | None,
        worker_count: int,
    ) -> None:
        self._network = network
        self._config = config
        self._seed = seed
        self._checkpoint = checkpoint
        self._worker_count = worker_count
        self._device = next(network.parameters()).device
        self._positive_weights = None
        if positive_weights is not None:
            self._positive_weights = torch.as_tensor(positive_weights, device=self._device)
        self._optimizers = create_optimizers(network, config)
        self._state = TrainingState()
        self._kept_weights = deepcopy(network.state_dict())
        # The loss and the count of labelled residues since the state was last updated. They stay
        # on the device, because reading them would wait for a GPU after every step.
        self._pending_totals = torch.zeros(2, dtype=torch.float64, device=self._device)
        self._save_time = 0.0

    def fit(self, sampler: BatchSampler, validate: Callable[[], dict[str, float]]) -> TrainingState:
        """Run the epochs, and restore the weights of the epoch that `config.keep` selects.

        Training stops early if an epoch lowers the loss by less than `config.min_loss_decrease`.
        `validate` returns the validation AUC of each track.
        """
        self._load_checkpoint()
        self._save_checkpoint()
        state = self._state
        while state.epoch < self._config.epochs and not state.has_converged:
            label = f"epoch {state.epoch + 1}/{self._config.epochs}"
            mean_loss = self._run_epoch(sampler, label)
            if not np.isfinite(mean_loss):
                raise IdrscanError(
                    "training diverged; lower training.learning_rate and use --restart"
                )
            aucs = validate()
            results = ", ".join(f"{track} {auc:.4f}" for track, auc in aucs.items())
            logger.info("%s: loss %.4f, validation AUC %s", label, mean_loss, results)
            state.epoch += 1
            state.step = 0
            state.loss_sum = 0.0
            if self._config.min_loss_decrease:
                loss_decrease = 1 - mean_loss / state.previous_loss
                state.has_converged = loss_decrease < self._config.min_loss_decrease
                state.previous_loss = mean_loss
            mean_auc = fmean(aucs.values())
            if self._config.keep == "last" or mean_auc > state.kept_auc:
                state.kept_epoch = state.epoch
                state.kept_auc = mean_auc
                self._kept_weights = deepcopy(self._network.state_dict())
            self._save_checkpoint()
        self._network.load_state_dict(self._kept_weights)
        return state

    def _run_epoch(self, sampler: BatchSampler, label: str) -> float:
        """Run the remaining steps of the current epoch, and return its mean loss."""
        state = self._state
        plan = sampler.plan_epoch(np.random.default_rng([self._seed, state.epoch]))
        batches: Iterable[Any] = DataLoader(
            _EpochBatches(sampler, plan, self._seed, state.epoch),
            batch_size=None,
            sampler=range(state.step, len(plan)),
            num_workers=self._worker_count,
            pin_memory=self._worker_count > 0 and self._device.type == "cuda",
        )
        generator = torch.default_generator
        if self._device.type == "cuda":
            generator = torch.cuda.default_generators[self._device.index]
        self._network.train()
        with track_progress(label, "steps", len(plan), done=state.step) as update_progress:
            for torch_seed, batch in batches:
                generator.manual_seed(torch_seed)
                epoch_fraction = (state.step + 0.5) / len(plan)
                self._run_step(batch, (state.epoch + epoch_fraction) / self._config.epochs)
                state.step += 1
                update_progress(1)
                if time.monotonic() - self._save_time > CHECKPOINT_INTERVAL_SECONDS:
                    self._save_checkpoint()
        self._collect_totals()
        return state.loss_sum / len(plan)

    def _run_step(self, batch: TrainingBatch, fraction_done: float) -> None:
        targets, weights, paired_rows = (
            torch.as_tensor(values).to(self._device, non_blocking=True)
            for values in (batch.targets, batch.weights, batch.paired_rows)
        )
        logits = compute_logits(self._network, batch.inputs, self._config)
        total_loss = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, weights, reduction="sum", pos_weight=self._positive_weights
        )
        if self._config.shift_consistency:
            divergence = _compute_symmetric_divergence(logits, paired_rows)
            total_loss = total_loss + self._config.shift_consistency * divergence
        loss = total_loss / len(logits)
        torch.autograd.backward(loss)
        if self._config.max_gradient_norm:
            nn.utils.clip_grad_norm_(self._network.parameters(), self._config.max_gradient_norm)
        for optimizer in self._optimizers.values():
            optimizer.param_groups[0]["lr"] = _compute_learning_rate(self._config, fraction_done)
            optimizer.step()
            optimizer.zero_grad()
        self._pending_totals += torch.stack([loss.detach(), weights.any(dim=1).sum()])

    def _collect_totals(self) -> None:
        loss_sum, residue_count = self._pending_totals.tolist()
        self._state.loss_sum += loss_sum
        self._state.residues_seen += int(residue_count)
        self._pending_totals.zero_()

    def _load_checkpoint(self) -> None:
        saved = self._checkpoint.load() if self._checkpoint else None
        if saved is None:
            return
        self._state = TrainingState(**saved["position"])
        self._kept_weights = saved["kept"]
        self._network.load_state_dict(saved["network"])
        for key, optimizer in self._optimizers.items():
            optimizer.load_state_dict(saved[key])
        logger.info("resuming after %d epochs and %d steps", self._state.epoch, self._state.step)

    def _save_checkpoint(self) -> None:
        self._collect_totals()
        if self._checkpoint:
            self._checkpoint.save(
                {
                    "position": asdict(self._state),
                    "kept": self._kept_weights,
                    "network": self._network.state_dict(),
                    **{key: optimizer.state_dict() for key, optimizer in self._optimizers.items()},
                }
            )
        self._save_time = time.monotonic()


def _compute_symmetric_divergence(logits: Tensor, paired_rows: Tensor) -> Tensor:
    """Sum the symmetric Kullback-Leibler divergence of `logits` over each of `paired_rows`."""
    first, second = (logits.index_select(0, rows) for rows in paired_rows)
    return ((first.sigmoid() - second.sigmoid()) * (first - second)).sum()


def _compute_learning_rate(config: TrainingConfig, fraction_done: float) -> float:
    if config.schedule == "constant":
        return config.learning_rate
    warm_up = fraction_done / _WARM_UP_FRACTION
    decay = (1 - fraction_done) / (1 - _WARM_UP_FRACTION)
    return config.learning_rate * min(warm_up, decay)
