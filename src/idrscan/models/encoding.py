"""Encodings, which convert proteins to a network's input arrays in training and prediction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from idrscan.errors import require_extra
from idrscan.models.runtime import Runtime
from idrscan.protein import UNKNOWN_CODE, BoolArray, Int64Array, Protein, encode_sequence

if TYPE_CHECKING:
    from idrscan.features.sets import FeatureSet

START_CODE = UNKNOWN_CODE + 1
"""The code of the padding before a protein."""
END_CODE = UNKNOWN_CODE + 2
"""The code of the padding after a protein."""
SYMBOL_COUNT = END_CODE + 1

NetworkInputs = dict[str, NDArray[Any]]
StateFunction = Callable[[str], NDArray[np.float16]]
"""A function from a sequence to its hidden states, of shape (residues, layers, channels)."""


class EncodedBatch(NamedTuple):
    """A network's `inputs`, and the mask `is_residue`, which is false for padding output rows."""

    inputs: NetworkInputs
    is_residue: BoolArray


class Encoding(Protocol):
    """The conversion of proteins to the input of one kind of network."""

    is_row_wise: ClassVar[bool]
    """Whether the network scores each input row independently of all others."""

    @property
    def profiles(self) -> bool:
        """Whether the proteins must have profiles."""

    @property
    def batch_residues(self) -> int:
        """The preferred number of residues in a batch."""

    def get_settings(self) -> dict[str, Any]:
        """Return the JSON object from which `parse_encoding` restores this encoding."""

    def load(self, runtime: Runtime) -> "Encoding":
        """Return this encoding with its language model, if any, loaded according to `runtime`."""

    def encode(self, proteins: Sequence[Protein]) -> EncodedBatch:
        """Compute the network's inputs for `proteins`."""

    def split_into_chunks(self, inputs: NetworkInputs) -> Iterator[NetworkInputs]:
        """Split `inputs` into the chunks that the network takes in one call."""


@dataclass(frozen=True)
class PackedResidues:
    """An encoding that concatenates proteins into cells, which are rows of `cell` residue codes.

    Each protein fills whole cells, with padding on both sides. The inputs are `codes`, of shape
    (cells, cell), and `first` and `last`, which hold for each cell the index of its protein's first
    and last cell. The network reads no cell outside that range, so a protein's scores do not
    depend on the other proteins of the batch.
    """

    cell: int
    is_row_wise: ClassVar[bool] = False
    profiles: ClassVar[bool] = False
    batch_residues: ClassVar[int] = 32_768

    def get_settings(self) -> dict[str, Any]:
        return {"kind": "residues", "cell": self.cell}

    def load(self, runtime: Runtime) -> "PackedResidues":
        return self

    def encode(
        self, proteins: Sequence[Protein], left_padding: int | Int64Array = 1
    ) -> EncodedBatch:
        """Pack `proteins`, each after `left_padding` (at least 1) padding codes."""
        sequences = [protein.sequence for protein in proteins]
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        cell_counts = (left_padding + lengths) // self.cell + 1
        cell_stops = cell_counts.cumsum()

        # Each protein is three runs: left padding, residues and right padding.
        run_lengths = np.empty((len(proteins), 3), np.int64)
        run_lengths[:, 0] = left_padding
        run_lengths[:, 1] = lengths
        run_lengths[:, 2] = cell_counts * self.cell - left_padding - lengths
        run_codes = np.empty((len(proteins), 3), np.int32)
        run_codes[:] = START_CODE, 0, END_CODE
        codes = run_codes.ravel().repeat(run_lengths.ravel())
        is_residue = codes == 0
        codes[is_residue] = encode_sequence("".join(sequences))

        inputs = {
            "codes": codes.reshape(-1, self.cell),
            "first": (cell_stops - cell_counts).repeat(cell_counts),
            "last": (cell_stops - 1).repeat(cell_counts),
        }
        return EncodedBatch(inputs, is_residue)

    def split_into_chunks(self, inputs: NetworkInputs) -> Iterator[NetworkInputs]:
        yield inputs


@dataclass(frozen=True)
class EmbeddedResidues(PackedResidues):
    """An encoding that adds a language model's hidden `states` to the `PackedResidues` inputs.

    Attributes:
        backbone: The language model's name on Hugging Face; empty if it came from a directory.
        layers: The layers, counted from 1, whose states the network reads.
        fingerprint: Identifies the pretrained weights.
        compute_states: The loaded language model.
    """

    backbone: str
    layers: Sequence[int]
    fingerprint: str
    compute_states: StateFunction | None = field(default=None, compare=False)
    batch_residues: ClassVar[int] = 1024

    def get_settings(self) -> dict[str, Any]:
        return {
            "kind": "esm",
            "cell": self.cell,
            "backbone": self.backbone,
            "layers": self.layers,
            "fingerprint": self.fingerprint,
        }

    def load(self, runtime: Runtime) -> "EmbeddedResidues":
        with require_extra("accurate"):
            import huggingface_hub  # noqa: F401

            from idrscan.models.esm.backbone import Backbone, load_backbone_weights

        weights = load_backbone_weights(
            self.backbone,
            max(self.layers),
            fingerprint=self.fingerprint,
            directory=runtime.backbone,
        )
        return replace(self, compute_states=Backbone(weights, self.layers, runtime))

    def encode(
        self, proteins: Sequence[Protein], left_padding: int | Int64Array = 1
    ) -> EncodedBatch:
        assert self.compute_states, "the language model is not loaded"
        inputs, is_residue = super().encode(proteins, left_padding)
        protein_states = [self.compute_states(protein.sequence) for protein in proteins]
        states = self.pack_states(protein_states, is_residue)
        inputs["states"] = states.reshape(len(inputs["codes"]), -1)
        return EncodedBatch(inputs, is_residue)

    def pack_states(self, protein_states: Sequence[Any], is_residue: BoolArray) -> Any:
        """Concatenate `protein_states`, with rows of zeros where `is_residue` is false."""
        states = np.zeros((len(is_residue), *protein_states[0].shape[1:]), np.float16)
        states[is_residue] = np.concatenate(protein_states)
        return states


@dataclass(frozen=True)
class FeatureRows:
    """An encoding with one row of `features` for each residue.

    Attributes:
        features: The feature set.
        profiles: Whether the PSSM features come from profiles, and not from BLOSUM62.
        rows_a_call: The number of rows in a chunk, which bounds the network's memory use.
    """

    features: "FeatureSet"
    profiles: bool
    rows_a_call: int
    is_row_wise: ClassVar[bool] = True

    @property
    def batch_residues(self) -> int:
        # Features are fastest in large batches. A network with small chunks is slow, and needs
        # small batches for load balancing and progress reports.
        return 16_384 if self.rows_a_call > 64 else 256

    def get_settings(self) -> dict[str, Any]:
        return {"kind": self.features.name, **asdict(self)}

    def load(self, runtime: Runtime) -> "FeatureRows":
        return self

    def encode(self, proteins: Sequence[Protein]) -> EncodedBatch:
        rows = self.features(proteins)
        return EncodedBatch({"features": rows}, np.ones(len(rows), bool))

    def split_into_chunks(self, inputs: NetworkInputs) -> Iterator[NetworkInputs]:
        rows = inputs["features"]
        for start in range(0, len(rows), self.rows_a_call):
            yield {"features": rows[start : start + self.rows_a_call]}


def parse_encoding(settings: dict[str, Any]) -> Encoding:
    """Build an encoding from `settings`, the result of `Encoding.get_settings`."""
    fields = dict(settings)
    kind = fields.pop("kind")
    if kind == "residues":
        return PackedResidues(**fields)
    if kind == "esm":
        return EmbeddedResidues(**fields)
    from idrscan.features.sets import parse_feature_set

    return FeatureRows(parse_feature_set(kind, fields.pop("features")), **fields)
