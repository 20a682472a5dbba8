"""Sampling the batches of an epoch."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from idrscan.errors import InputError
from idrscan.models.encoding import EncodedBatch, Encoding, NetworkInputs, PackedResidues
from idrscan.protein import UNKNOWN_CODE, Float32Array, Int64Array, Protein, compute_offsets
from idrscan.train.data.augmentation import augment_example, draw_tag
from idrscan.train.data.examples import Example
from idrscan.train.recipe import AugmentationConfig, Recipe

_CELL_MULTIPLE = 64
_PROTEINS_PER_CALL = 8
_SAMPLE_PROTEIN_COUNT = 100
_SAMPLE_ROW_COUNT = 100_000
_SHIFTED_COPY_INTERVAL = 4
_NO_PAIRS = np.empty((2, 0), np.int64)


class TrainingBatch(NamedTuple):
    """The arrays for one optimiser step.

    Attributes:
        inputs: The network's inputs.
        targets: Of shape (output rows, heads).
        weights: The loss weight of each of `targets`; 0 where it is unknown.
        paired_rows: Of shape (2, pairs): output rows that are one residue at two cell offsets.
    """

    inputs: NetworkInputs
    targets: Float32Array
    weights: Float32Array
    paired_rows: Int64Array = _NO_PAIRS


class BatchSampler(Protocol):
    """The interface of the objects that supply training batches."""

    def sample_inputs(self) -> Float32Array:
        """Return a sample of the real-valued input rows, for `Standardise.fit`."""

    def plan_epoch(self, generator: np.random.Generator) -> list[Int64Array]:
        """Return the indices of the items in each batch of an epoch."""

    def build_batch(self, indices: Int64Array, generator: np.random.Generator) -> TrainingBatch:
        """Return the batch of the items at `indices`."""


def stack_targets(
    examples: Sequence[Example], heads: Sequence[str], starts: Int64Array, row_count: int
) -> tuple[Float32Array, Float32Array]:
    """Return the targets and loss weights of `examples`, each of shape (`row_count`, heads).

    The rows of `examples[i]` begin at `starts[i]`. Rows without labels have weight 0.
    """
    # Filling contiguous rows is several times faster than filling columns.
    targets = np.full((len(heads), row_count), np.nan, np.float32)
    weights = np.zeros_like(targets)
    head_indices = {head: index for index, head in enumerate(heads)}
    for example, start in zip(examples, starts.tolist(), strict=False):
        stop = start + len(example.protein.sequence)
        for head, target in example.targets.items():
            if head in head_indices:
                targets[head_indices[head], start:stop] = target.values
                weights[head_indices[head], start:stop] = target.weight
    is_unknown = np.isnan(targets)
    np.putmask(targets, is_unknown, 0)
    np.putmask(weights, is_unknown, 0)
    return np.ascontiguousarray(targets.T), np.ascontiguousarray(weights.T)


def compute_positive_weights(examples: Sequence[Example], heads: Sequence[str]) -> Float32Array:
    """Return the ratio of negative to positive label weight in `examples`, for each of `heads`."""
    class_totals = np.full((2, len(heads)), 1e-9)
    for example in examples:
        for head, (values, weight, _) in example.targets.items():
            totals = np.nansum([(1 - values) * weight, values * weight], axis=1)
            class_totals[:, heads.index(head)] += totals * example.repeat
    negative_totals, positive_totals = class_totals
    return np.asarray(negative_totals / positive_totals, np.float32)


def sample_indices(repeats: NDArray[np.float64], generator: np.random.Generator) -> Int64Array:
    """Return shuffled indices, in which the expected count of index `i` is `repeats[i]`."""
    counts = (repeats + generator.random(len(repeats))).astype(np.int64)
    return generator.permutation(np.repeat(np.arange(len(repeats)), counts))


def _pad_to_cell_multiple(encoded: EncodedBatch) -> EncodedBatch:
    """Pad `encoded` to a multiple of `_CELL_MULTIPLE` cells, to limit the number of shapes.

    The CPU's matrix kernels are compiled separately for each shape.
    """
    cell_count, cell_size = encoded.inputs["codes"].shape
    if any(map(torch.is_tensor, encoded.inputs.values())):  # Inputs on a GPU.
        return encoded
    padding = _CELL_MULTIPLE - cell_count % _CELL_MULTIPLE
    inputs = {}
    for name, values in encoded.inputs.items():
        empty_cells = np.zeros((padding, *values.shape[1:]), values.dtype)
        inputs[name] = np.concatenate([values, empty_cells])
    inputs["first"][cell_count:] = cell_count
    inputs["last"][cell_count:] = cell_count + padding - 1
    return EncodedBatch(inputs, np.pad(encoded.is_residue, (0, padding * cell_size)))


class ProteinSampler:
    """A sampler of batches of whole proteins, for networks whose input is the sequence."""

    def __init__(
        self,
        examples: Sequence[Example],
        heads: Sequence[str],
        encoding: PackedResidues,
        recipe: Recipe,
    ) -> None:
        self._examples = examples
        self._heads = heads
        self._encoding = encoding
        self._training = recipe.training
        self._augmentation = recipe.augmentation
        if recipe.training.fixed_sample:  # The examples are already augmented.
            self._augmentation = AugmentationConfig()
        self._lengths = np.array([len(example.protein.sequence) for example in examples])
        self._repeats = np.array([example.repeat for example in examples])

    def sample_inputs(self) -> Float32Array:
        examples = self._examples[:: len(self._examples) // _SAMPLE_PROTEIN_COUNT + 1]
        inputs, is_residue = self._encoding.encode([example.protein for example in examples])
        states = torch.as_tensor(inputs["states"]).reshape(len(is_residue), -1)
        return states.float().cpu().numpy()[is_residue]

    def plan_epoch(self, generator: np.random.Generator) -> list[Int64Array]:
        indices = sample_indices(self._repeats, generator)
        if not len(indices):
            raise InputError("an epoch sampled no protein; raise the repeat of the data sources")
        residue_totals = np.cumsum(self._lengths[indices])
        epoch_residues = self._training.epoch_residues or residue_totals[-1]
        protein_count = np.searchsorted(residue_totals, epoch_residues) + 1
        batch_numbers = residue_totals[:protein_count] // self._training.batch_size
        return np.split(indices[:protein_count], np.flatnonzero(np.diff(batch_numbers)) + 1)

    def build_batch(self, indices: Int64Array, generator: np.random.Generator) -> TrainingBatch:
        examples = [self._examples[index] for index in indices]
        if self._augmentation.is_enabled:
            examples = [augment_example(item, self._augmentation, generator) for item in examples]
        proteins = [example.protein for example in examples]
        copies, prefix_lengths = self._copy_proteins(examples, generator)
        proteins += copies

        # Random padding makes the network invariant to a residue's offset in its cell.
        left_padding = generator.integers(1, self._encoding.cell + 1, len(proteins))
        inputs, is_residue = _pad_to_cell_multiple(self._encoding.encode(proteins, left_padding))
        residue_rows = np.flatnonzero(is_residue)
        offsets = compute_offsets(proteins)
        # The copies are of the first proteins, so their rows pair with the first residue rows.
        copied_lengths = np.diff(offsets[: len(copies) + 1])
        distances = offsets[len(examples) : -1] + prefix_lengths - offsets[: len(copies)]
        copied_indices = np.arange(offsets[len(copies)])
        paired_rows = residue_rows[
            np.stack([copied_indices, copied_indices + distances.repeat(copied_lengths)])
        ]

        codes = inputs["codes"].reshape(-1)
        is_masked = is_residue & (generator.random(len(codes)) < self._training.hide_residues)
        codes[is_masked] = UNKNOWN_CODE
        codes[paired_rows[1]] = codes[paired_rows[0]]
        starts = residue_rows[offsets[:-1]]
        targets, weights = stack_targets(examples, self._heads, starts, len(codes))
        return TrainingBatch(inputs, targets, weights, paired_rows)

    def _copy_proteins(
        self, examples: Sequence[Example], generator: np.random.Generator
    ) -> tuple[list[Protein], Int64Array]:
        """Copy the first of `examples` for the consistency loss, some of them with a tag.

        Returns:
            The copies, and the length of each one's N-terminal tag.
        """
        copies, prefix_lengths = [], []
        if self._training.shift_consistency:
            for example in examples[: len(examples) // _SHIFTED_COPY_INTERVAL + 1]:
                prefix, suffix = draw_tag(example, self._augmentation, generator)
                sequence = prefix + example.protein.sequence + suffix
                copies.append(Protein(example.protein.id, sequence))
                prefix_lengths.append(len(prefix))
        return copies, np.array(prefix_lengths, np.int64)


class ResidueSampler:
    """A sampler of batches of labelled residues, for networks whose input is feature rows."""

    def __init__(
        self, examples: Sequence[Example], heads: Sequence[str], encoding: Encoding, recipe: Recipe
    ) -> None:
        self._training = recipe.training
        proteins = [example.protein for example in examples]
        offsets = compute_offsets(proteins)
        targets, weights = stack_targets(examples, heads, offsets, offsets[-1])
        is_labelled = weights.sum(axis=1) > 0
        self._targets = targets[is_labelled]
        self._weights = weights[is_labelled]
        repeats = np.repeat([example.repeat for example in examples], np.diff(offsets))
        self._repeats = repeats[is_labelled]

        # Filled in chunks, so that the rows of unlabelled residues are never all in memory.
        feature_count = encoding.encode(proteins[:1]).inputs["features"].shape[1]
        self._rows = np.empty((len(self._targets), feature_count), np.float32)
        row_count = 0
        for start in range(0, len(proteins), _PROTEINS_PER_CALL):
            rows = encoding.encode(proteins[start : start + _PROTEINS_PER_CALL]).inputs["features"]
            rows = rows[is_labelled[offsets[start] : offsets[start] + len(rows)]]
            self._rows[row_count : row_count + len(rows)] = rows
            row_count += len(rows)

    def sample_inputs(self) -> Float32Array:
        return self._rows[:: len(self._rows) // _SAMPLE_ROW_COUNT + 1]

    def plan_epoch(self, generator: np.random.Generator) -> list[Int64Array]:
        indices = sample_indices(self._repeats, generator)[: self._training.epoch_residues or None]
        batch_size = self._training.batch_size
        return np.split(indices, range(batch_size, len(indices), batch_size))

    def build_batch(self, indices: Int64Array, generator: np.random.Generator) -> TrainingBatch:
        inputs = {"features": self._rows[indices]}
        return TrainingBatch(inputs, self._targets[indices], self._weights[indices])


def create_sampler(
    examples: Sequence[Example], heads: Sequence[str], encoding: Encoding, recipe: Recipe
) -> BatchSampler:
    """Return a `ProteinSampler` if `encoding` is `PackedResidues`, or else a `ResidueSampler`."""
    if isinstance(encoding, PackedResidues):
        return ProteinSampler(examples, heads, encoding, recipe)
    return ResidueSampler(examples, heads, encoding, recipe)
