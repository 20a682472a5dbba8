"""The CNN on multi-window features: convolutions and pooling over a window-by-feature matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from idrscan.errors import UsageError
from idrscan.features.sets import CNN_WINDOWS, SHARED_NAMES, WindowFeatures, check_windows
from idrscan.models.encoding import FeatureRows
from idrscan.protein import Protein
from idrscan.train.export import ExportableNetwork
from idrscan.train.networks.base import NetworkSettings
from idrscan.train.networks.feature_input import Standardise

_RESIDUES_PER_GROUP = 16  # the number of float32 lanes of the widest CPU vectors
_MAX_DEPTHWISE_CHANNELS = 4  # the depthwise graph has channels**2 convolutions in each layer
_EPSILON = 2**-10  # batch normalisation adds it to the variance; the sum is exactly 1


@dataclass(frozen=True)
class WindowCnnSettings(NetworkSettings):
    """Window-CNN settings, from the `[network]` table of a recipe.

    Attributes:
        windows: The window sizes of the features.
        kernels: The size of each layer's square kernel.
        channels: The number of output channels of each layer.
        without: The features to set to zero.
    """

    windows: list[int] = field(default_factory=lambda: list(CNN_WINDOWS))
    kernels: list[int] = field(default_factory=lambda: [2, 2])
    channels: int = 4
    without: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_windows(self.windows)
        if min(self.kernels, default=0) < 1:
            raise UsageError(f"recipe: network.kernels must be sizes above 0, got {self.kernels}")
        if self.channels < 1:
            raise UsageError(f"recipe: network.channels must be above 0, got {self.channels}")

    def build_encoding(self, proteins: Sequence[Protein], uses_profiles: bool) -> FeatureRows:
        return FeatureRows(WindowFeatures(self.windows), uses_profiles, rows_a_call=1024)

    def build_network(self, head_count: int) -> nn.Module:
        return WindowCnn(self, head_count)

    def prepare_export(self, trained: ExportableNetwork) -> ExportableNetwork:
        if self.channels > _MAX_DEPTHWISE_CHANNELS:
            return trained
        assert isinstance(trained.network, WindowCnn)
        return replace(trained, network=DepthwiseWindowCnn(trained.network))


class WindowCnn(nn.Module):
    """The window-CNN, applied to a (windows, features) matrix for each residue.

    The paper uses the transposed matrix, which is equivalent for square kernels.
    """

    def __init__(self, settings: WindowCnnSettings, head_count: int) -> None:
        super().__init__()
        feature_names = WindowFeatures(settings.windows).get_names()
        self.standardise = Standardise(feature_names, settings.without)
        self.matrix_shape = len(settings.windows), len(SHARED_NAMES)
        self.layers = nn.Sequential()
        input_channels = 1
        for kernel_size in settings.kernels:
            before = (kernel_size - 1) // 2
            after = kernel_size // 2
            self.layers.append(nn.ZeroPad2d((before, after, before, after)))
            self.layers.append(nn.Conv2d(input_channels, settings.channels, kernel_size))
            # ReLU commutes with max pooling, and has a quarter of the inputs after it.
            self.layers.append(nn.MaxPool2d(2, ceil_mode=True))
            self.layers.append(nn.ReLU())
            input_channels = settings.channels
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        hidden_size = self.layers(torch.zeros(1, 1, *self.matrix_shape)).numel()
        self.output = nn.Linear(hidden_size, 2 * head_count)

    def forward(self, features: Tensor) -> Tensor:
        matrices = self.standardise(features).reshape(-1, 1, *self.matrix_shape)
        class_logits: Tensor = self.output(self.layers(matrices).flatten(1))
        return _to_binary_logits(class_logits)


class DepthwiseWindowCnn(nn.Module):
    """An equivalent of `network` for export, with residues on the channel axis.

    ONNX Runtime vectorises convolutions over channels, so with 1 or 4 channels most lanes are idle.
    Here each channel is a tensor of shape (groups, residues, height, width), and each pair of an
    input and an output channel is a depthwise convolution.
    """

    def __init__(self, network: WindowCnn) -> None:
        super().__init__()
        self.standardise = network.standardise
        self.matrix_shape = network.matrix_shape
        self.layers = network.layers
        self.output = network.output

    def forward(self, features: Tensor) -> Tensor:
        row_count = features.shape[0]
        group_count = (row_count + _RESIDUES_PER_GROUP - 1) // _RESIDUES_PER_GROUP
        padded_row_count = group_count * _RESIDUES_PER_GROUP
        # This equals `self.standardise(features)`, in one pass over the features instead of two.
        mean, scale = self.standardise.mean, self.standardise.scale
        variance = torch.full_like(mean, 1 - _EPSILON)
        rows = functional.batch_norm(features, mean, variance, weight=scale, eps=_EPSILON)
        rows = functional.pad(rows, (0, 0, 0, padded_row_count - row_count))
        channels = [rows.reshape(group_count, _RESIDUES_PER_GROUP, *self.matrix_shape)]
        for layer in self.layers:
            if isinstance(layer, nn.ZeroPad2d):
                channels = [layer(channel) for channel in channels]
            elif isinstance(layer, nn.Conv2d):
                channels = _convolve_depthwise(layer, channels)
            elif isinstance(layer, nn.MaxPool2d):
                # Before the pooling, ONNX Runtime fuses the ReLU into the convolution.
                channels = [layer(channel.relu()) for channel in channels]
        hidden = torch.cat([channel.reshape(padded_row_count, -1) for channel in channels], dim=1)
        weights = _to_binary_logits(self.output.weight.T)
        biases = _to_binary_logits(self.output.bias[None])
        return torch.addmm(biases, hidden, weights)[:row_count]


def _convolve_depthwise(convolution: nn.Conv2d, channels: Sequence[Tensor]) -> list[Tensor]:
    """Apply `convolution` to `channels`, each of shape (groups, residues, height, width)."""
    assert convolution.bias is not None
    outputs = []
    for kernels, bias in zip(convolution.weight, convolution.bias, strict=True):
        total = None
        for kernel, channel in zip(kernels, channels, strict=True):
            weights = kernel.repeat(_RESIDUES_PER_GROUP, 1, 1, 1)
            if total is None:
                biases = bias.repeat(_RESIDUES_PER_GROUP)
                total = functional.conv2d(channel, weights, biases, groups=_RESIDUES_PER_GROUP)
            else:
                total = functional.conv2d(channel, weights, groups=_RESIDUES_PER_GROUP) + total
        assert total is not None
        outputs.append(total)
    return outputs


def _to_binary_logits(class_logits: Tensor) -> Tensor:
    """Convert each head's two `class_logits` to one logit, their difference.

    The sigmoid of the difference equals the two-class softmax.
    """
    return class_logits[:, 1::2] - class_logits[:, ::2]
