"""The settings of a training run. docs/training.md describes each of them."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from idrscan.models.card import MAX_SCALE
from idrscan.profiles.sources import BLOSUM62_SOURCE
from idrscan.storage.text import strip_compression_suffix
from idrscan.train.settings import Config

Fraction = Annotated[float, Field(ge=0, le=1)]
Peptide = Annotated[str, Field(pattern="^[A-Z]+$")]
DropoutRate = Annotated[float, Field(ge=0, lt=1)]
TABLE_SUFFIXES = (".tsv", ".csv")
_DEFAULT_LABEL_THRESHOLD = 0.5


@dataclass(frozen=True)
class DataSourceConfig(Config):
    """A `[[data]]` table: the `path` and parsing settings of one file of labels for one `track`."""

    path: str
    track: str = ""
    sequences: str = ""
    field: str = ""
    symbols: str = ""
    smooth: PositiveInt = 1
    ramp: list[float] = dataclasses.field(default_factory=list)
    scale: Annotated[float, Field(ge=1, le=MAX_SCALE)] = 1.0
    threshold: NonNegativeFloat = 0.0
    limit: NonNegativeInt = 0
    weight: PositiveFloat = 1.0
    repeat: PositiveFloat = 1.0
    validate: bool = True
    credit: str = ""
    derive: Literal["", "internal"] = ""
    only_values: list[Fraction] = dataclasses.field(default_factory=list)
    fill: bool = False
    negative_repeat: PositiveFloat | None = None
    constructs: bool = False
    distil: bool = True

    def __post_init__(self) -> None:
        if self.threshold >= self.scale:
            raise ValueError(
                f"threshold must be less than scale ({self.scale:g}), got {self.threshold:g}"
            )
        if self.smooth % 2 == 0:
            raise ValueError(f"smooth must be an odd window size, got {self.smooth}")
        if self.ramp and (len(self.ramp) != 2 or self.ramp[0] == self.ramp[1]):
            raise ValueError(f"ramp must be two different numbers, got {self.ramp}")
        if self.fill and self.validate:
            raise ValueError("fill gives weak labels, so it needs validate = false")

    @property
    def suffix(self) -> str:
        """The lower-case suffix of `path`, ignoring any compression suffix."""
        return strip_compression_suffix(self.path).suffix.lower()

    @property
    def target_name(self) -> str:
        """The name of the target that this source labels: `track`, or a default if that is empty.

        The default is `disorder`, but `disprot` for tables and JSON, in which all residues outside
        the listed regions are negative.
        """
        if self.track:
            return self.track
        return "disprot" if self.suffix in (*TABLE_SUFFIXES, ".json") else "disorder"

    @property
    def label_threshold(self) -> float:
        """The lowest target value, on a scale of 0 to 1, that counts as a positive label."""
        return self.threshold / self.scale or _DEFAULT_LABEL_THRESHOLD


@dataclass(frozen=True)
class SplitConfig(Config):
    """The `[split]` table: the `validation` fraction, the grouping unit `by` and the `seed`."""

    by: Literal["cluster", "protein"] = "cluster"
    validation: Annotated[float, Field(gt=0, lt=1)] = 0.1
    seed: NonNegativeInt = 0


@dataclass(frozen=True)
class TrainingConfig(Config):
    """The `[training]` table: optimiser, learning rate schedule, loss and batch settings."""

    epochs: PositiveInt = 20
    epoch_residues: NonNegativeInt = 0
    batch_size: PositiveInt = 8192
    optimizer: Literal["adam", "muon", "sgd"] = "adam"
    learning_rate: PositiveFloat = 0.002
    weight_decay: NonNegativeFloat = 0.05
    schedule: Literal["decay", "constant"] = "decay"
    precision: Literal["float32", "bfloat16"] = "float32"
    balance_classes: bool = False
    hide_residues: DropoutRate = 0.02
    keep: Literal["best", "last"] = "best"
    max_gradient_norm: NonNegativeFloat = 0.0
    shift_consistency: NonNegativeFloat = 0.0
    fixed_sample: bool = False
    min_loss_decrease: Fraction = 0.0


@dataclass(frozen=True)
class RuleConfig(Config):
    """The search settings for one track's region rule.

    A `threshold` (from 0 to 1), `min_length` or `max_gap` that is not None is fixed; otherwise it
    is chosen by `objective`.
    """

    objective: Literal["metric", "domains"] = "metric"
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    min_length: PositiveInt | None = None
    max_gap: NonNegativeInt | None = None


@dataclass(frozen=True)
class ValidationConfig(Config):
    """The `[validation]` table: settings for calibration and for the choice of region rules."""

    metric: Literal["mcc", "bacc"] = "mcc"
    tidy_regions: bool = True
    calibrate: bool = False
    stride: PositiveInt = 1
    rules: dict[str, RuleConfig] = dataclasses.field(default_factory=dict)
    structures: str = ""

    def __post_init__(self) -> None:
        if self.structures and self.stride > 1:
            raise ValueError(f"structures requires stride = 1, got {self.stride}")


@dataclass(frozen=True)
class AugmentationConfig(Config):
    """The `[augmentation]` table: random tags, crops and fragments of the training proteins."""

    tag_fraction: Fraction = 0.0
    tag_targets: dict[str, Fraction] = dataclasses.field(default_factory=dict)
    extra_tags: list[Peptide] = dataclasses.field(default_factory=list)
    crop_fraction: Fraction = 0.0
    crop_target: str = ""
    fragment_fraction: Fraction = 0.0
    uncropped_targets: list[str] = dataclasses.field(default_factory=list)
    full_length_targets: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if self.crop_fraction and not self.crop_target:
            raise ValueError("crop_fraction needs a crop_target")

    @property
    def is_enabled(self) -> bool:
        return self.tag_fraction > 0 or self.crop_fraction > 0 or self.fragment_fraction > 0


@dataclass(frozen=True)
class DistillationConfig(Config):
    """The `[distillation]` table: settings for training on the mean scores of `teachers`."""

    teachers: list[str] = dataclasses.field(default_factory=list)
    sequences: list[str] = dataclasses.field(default_factory=list)
    credit: str = ""
    limit: NonNegativeInt = 0
    repeat: PositiveFloat = 1.0
    min_repeat: NonNegativeFloat = 0.0
    teacher_weights: dict[str, PositiveFloat] = dataclasses.field(default_factory=dict)
    label_weights: dict[str, NonNegativeFloat] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.teachers and not self.teacher_weights:
            raise ValueError("teachers needs teacher_weights, with a weight for each track")


@dataclass(frozen=True)
class Recipe(Config):
    """All settings of a training run. Paths are relative to the data directory."""

    data: list[DataSourceConfig]
    name: str = "custom"
    description: str = ""
    seed: NonNegativeInt = 0
    tracks: list[str] = dataclasses.field(default_factory=list)
    exclude: list[str] = dataclasses.field(default_factory=list)
    profiles: str = ""
    psiblast_db: str = ""
    network: dict[str, Any] = dataclasses.field(default_factory=dict)
    blend: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)
    split: SplitConfig = dataclasses.field(default_factory=SplitConfig)
    training: TrainingConfig = dataclasses.field(default_factory=TrainingConfig)
    validation: ValidationConfig = dataclasses.field(default_factory=ValidationConfig)
    augmentation: AugmentationConfig = dataclasses.field(default_factory=AugmentationConfig)
    distillation: DistillationConfig = dataclasses.field(default_factory=DistillationConfig)

    def __post_init__(self) -> None:
        if not self.data:
            raise ValueError("no labelled data; data must list at least one file of labels")

    @property
    def uses_profiles(self) -> bool:
        return self.profiles not in ("", BLOSUM62_SOURCE) or bool(self.psiblast_db)

    def list_input_paths(self) -> list[str]:
        """Return the path of each file that the run reads."""
        paths = [*self.exclude, self.profiles, self.validation.structures]
        paths += self.distillation.teachers + self.distillation.sequences
        for source in self.data:
            paths += source.path, source.sequences
        return [path for path in paths if path]
