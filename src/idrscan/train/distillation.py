"""Distillation: adding the scores of teacher models to the training examples as targets."""

import hashlib
import logging
from dataclasses import replace
from zlib import crc32

import numpy as np

from idrscan.models.model import load_model
from idrscan.protein import Float32Array, Protein, compute_offsets
from idrscan.train.context import TrainingContext
from idrscan.train.data.examples import Example, Target
from idrscan.train.data.preparation import remove_excluded_homologues
from idrscan.train.data.splits import DataSplit, read_distinct_sequences, remove_homologues
from idrscan.train.recipe import DistillationConfig, Recipe
from idrscan.train.teacher import compute_teacher_scores

_REPEAT_KMER_LENGTH = 20
logger = logging.getLogger(__name__)


def compute_split_digest(split: DataSplit) -> str:
    """Hash the sequences of `split.validation`, to compare a teacher's split with a student's."""
    sequences = sorted(example.protein.sequence for example in split.validation)
    return hashlib.sha256("\n".join(sequences).encode()).hexdigest()[:16]


def add_teacher_targets(split: DataSplit, recipe: Recipe, context: TrainingContext) -> DataSplit:
    """Add unlabelled sequences and the teachers' scores to `split.training`.

    Returns `split` unchanged if the recipe has no teachers.
    """
    config = recipe.distillation
    if not config.teachers:
        return split
    device = context.resolve_inference_device()
    teachers = [
        load_model(context.data_directory / path, device=device) for path in config.teachers
    ]
    for teacher in teachers:
        if teacher.card.training.get("validation_digest") != compute_split_digest(split):
            logger.warning(
                "%s has another validation split, so the validation results may be optimistic",
                teacher.path.name,
            )
    examples, training = [], []
    for example in split.training:
        if any(recipe.data[index].distil for index in example.source_indices):
            examples.append(example)
        elif targets := _combine_targets(example, {}, config):
            repeat = max(example.repeat, config.min_repeat)
            training.append(replace(example, targets=targets, repeat=repeat))
    examples += load_unlabelled_examples(split, recipe, context)
    proteins = [example.protein for example in examples]
    offsets = compute_offsets(proteins)
    logger.info("labelling %s residues with %d teacher(s)", f"{offsets[-1]:,}", len(teachers))

    tracks = list(config.teacher_weights)
    mean_scores = np.zeros((len(tracks), offsets[-1]), np.float32)
    for teacher in teachers:
        mean_scores += compute_teacher_scores(teacher, proteins, tracks, context)
    mean_scores /= len(teachers)
    for index, example in enumerate(examples):
        scores = mean_scores[:, offsets[index] : offsets[index + 1]]
        targets = _combine_targets(example, dict(zip(tracks, scores, strict=True)), config)
        training.append(
            replace(example, targets=targets, repeat=config.repeat, has_teacher_scores=True)
        )
    return DataSplit(training, split.validation)


def load_unlabelled_examples(
    split: DataSplit, recipe: Recipe, context: TrainingContext
) -> list[Example]:
    """Read `distillation.sequences`, without repeats or homologues of held-out proteins."""
    paths = [context.data_directory / path for path in recipe.distillation.sequences]
    examples = [Example(Protein("unlabelled", text)) for text in read_distinct_sequences(paths)]
    examples = remove_excluded_homologues(examples, recipe, context)
    if recipe.split.by == "cluster":
        references = [item.protein.sequence for item in split.validation if item.has_reference]
        examples = remove_homologues(
            examples, sorted(references), context.threads, exhaustive=False
        )
    labelled = {example.protein.sequence for example in split.training + split.validation}
    examples = [example for example in examples if example.protein.sequence not in labelled]
    examples = [example for example in examples if not is_exact_repeat(example.protein.sequence)]
    # Ordering by checksum gives a random sample, which a larger limit only extends.
    examples.sort(key=lambda example: crc32(example.protein.sequence.encode()))
    return examples[: recipe.distillation.limit or None]


def is_exact_repeat(sequence: str) -> bool:
    """Return whether over a third of the k-mers of `sequence` are copies of earlier ones.

    A language model scores exact repeats of a folded domain, such as polyubiquitin, as partly
    disordered, and a student would memorise that for the single domain.
    """
    kmer_count = len(sequence) - _REPEAT_KMER_LENGTH + 1
    distinct_kmers = {sequence[start : start + _REPEAT_KMER_LENGTH] for start in range(kmer_count)}
    return len(distinct_kmers) < kmer_count * 2 / 3


def _combine_targets(
    example: Example, teacher_scores: dict[str, Float32Array], config: DistillationConfig
) -> dict[str, Target]:
    """Merge the labels of `example` with `teacher_scores`, at the weights that `config` gives.

    Cross-entropy is linear in the target, so the weighted mean of two targets, with the sum of
    their weights, has the same loss as both together.
    """
    targets = {}
    for track, scores in teacher_scores.items():
        targets[track] = Target(scores, config.teacher_weights[track])
    for head, labels in example.targets.items():
        factor = config.label_weights.get(head, 0.0)
        if not factor:
            continue
        label_weights = labels.expand_weights() * factor
        teacher = targets.get(head)
        if teacher is None:
            targets[head] = Target(labels.values, label_weights)
            continue
        total_weights = label_weights + teacher.weight
        weighted_labels = np.where(label_weights > 0, labels.values * label_weights, 0)
        values = (weighted_labels + teacher.values * teacher.weight) / total_weights
        targets[head] = Target(values, total_weights)
    return targets
