"""An ensemble of small networks on the hidden states of a frozen protein language model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from idrscan.models.encoding import EmbeddedResidues, Encoding
from idrscan.protein import Protein
from idrscan.train.context import TrainingContext
from idrscan.train.export import ExportableNetwork
from idrscan.train.networks.dilated import CELL_SIZE, DilatedNetwork
from idrscan.train.networks.esm_states import (
    DEFAULT_BACKBONE,
    LayerNumbers,
    build_state_encoding,
    identify_backbone,
    precompute_states,
)
from idrscan.train.networks.feature_input import Standardise
from idrscan.train.networks.unet import STRIDE, UNet, UNetSettings
from idrscan.train.recipe import DropoutRate


@dataclass(frozen=True)
class EsmHeadSettings(UNetSettings):
    """Ensemble settings: those of `UNetSettings`, the `backbone` and its output `layers`.

    Each of the `members` projects the hidden states to `projection` channels, through a layer of
    size `hidden` unless that is 0.
    """

    backbone: str = DEFAULT_BACKBONE
    layers: LayerNumbers = field(default_factory=lambda: [10])
    hidden: NonNegativeInt = 0
    projection: PositiveInt = 32
    state_dropout: DropoutRate = 0.2
    members: PositiveInt = 1
    head: Literal["unet", "dilated"] = "unet"
    supports_batch_workers: ClassVar[bool] = False

    def build_encoding(self, proteins: Sequence[Protein], uses_profiles: bool) -> EmbeddedResidues:
        cell_size = CELL_SIZE if self.head == "dilated" else STRIDE**2
        return build_state_encoding(self.backbone, self.layers, cell_size)

    def build_training_encoding(
        self, encoding: Encoding, proteins: Sequence[Protein], context: TrainingContext
    ) -> Encoding:
        assert isinstance(encoding, EmbeddedResidues)
        return precompute_states(encoding, self.backbone, proteins, context)

    def build_network(self, head_count: int) -> nn.Module:
        return EsmHead(self, head_count)

    def prepare_export(self, trained: ExportableNetwork) -> ExportableNetwork:
        return replace(trained, stores_float16=True)


class EsmHead(nn.Module):
    """An ensemble that averages the logits of `settings.members` networks.

    A training step updates one random member, so the members are trained independently.
    """

    def __init__(self, settings: EsmHeadSettings, head_count: int) -> None:
        super().__init__()
        layer_width = identify_backbone(settings.backbone, max(settings.layers)).width
        state_width = layer_width * len(settings.layers)
        self.standardise = Standardise([""] * state_width, without=())
        self.state_dropout = nn.Dropout(settings.state_dropout)
        self.dropout = nn.Dropout(settings.dropout)
        member_indices = range(settings.members)
        self.projections = nn.ModuleList(
            nn.Linear(state_width, settings.hidden or settings.projection) for _ in member_indices
        )
        self.narrowings = nn.ModuleList(_build_second_projection(settings) for _ in member_indices)
        self.members = nn.ModuleList(_build_member(settings, head_count) for _ in member_indices)

    def forward(self, codes: Tensor, first: Tensor, last: Tensor, states: Tensor) -> Tensor:
        members = list(zip(self.projections, self.narrowings, self.members, strict=True))
        if self.training:
            members = [members[int(torch.randint(len(members), ()))]]
        rows = states.reshape(-1, len(self.standardise.mean)).float()
        member_logits = []
        for projection, second_projection, member in members:
            # Standardisation and dropout are applied to the weights, which are much smaller than
            # the states.
            weight = projection.get_parameter("weight") * self.state_dropout(self.standardise.scale)
            bias = projection.bias - weight @ self.standardise.mean
            projected = second_projection(nn.functional.linear(rows, weight, bias))
            member_logits.append(member(codes, first, last, self.dropout(projected)))
        return torch.stack(member_logits).mean(0)


def _build_member(settings: EsmHeadSettings, head_count: int) -> nn.Module:
    if settings.head == "dilated":
        return DilatedNetwork(settings.projection, settings.dilations, settings.dropout, head_count)
    return UNet(settings, head_count, settings.projection)


def _build_second_projection(settings: EsmHeadSettings) -> nn.Module:
    if not settings.hidden:
        return nn.Identity()
    return nn.Sequential(nn.ReLU(), nn.Linear(settings.hidden, settings.projection))
