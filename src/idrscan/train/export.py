"""Serialising a trained network as a model file."""

import logging
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from idrscan.models.card import METADATA_KEY, Card, append_checksum
from idrscan.models.encoding import NetworkInputs
from idrscan.models.runtime import import_onnxruntime

_OPSET_VERSION = 18


@dataclass(frozen=True, kw_only=True)
class ExportableNetwork:
    """A trained network, in the form in which it is exported.

    Attributes:
        network: Computes logits from the encoding's inputs.
        track_layer: Maps those logits to the tracks' logits.
        sample_inputs: Inputs for tracing. All have the same first dimension, of 2 or more.
        stores_float16: Whether to store the weight matrices in float16, which halves the file.
        is_quantised: Whether to fuse the graph's quantisation nodes into integer operators.
    """

    network: nn.Module
    track_layer: nn.Module
    sample_inputs: NetworkInputs
    stores_float16: bool = False
    is_quantised: bool = False


class _ScoringModule(nn.Module):
    def __init__(self, exportable: ExportableNetwork) -> None:
        super().__init__()
        self.network = exportable.network
        self.track_layer = exportable.track_layer

    def forward(self, inputs: list[Tensor]) -> Tensor:
        return torch.sigmoid(self.track_layer(self.network(*inputs)))


def export_model(exportable: ExportableNetwork, card: Card) -> bytes:
    """Return the content of the model file for `exportable`, with `card` as its metadata."""
    model = _trace_network(exportable)
    if exportable.is_quantised:
        model = _optimise_graph(model)
    graph = model.graph
    # The exporter attaches stack traces, and with them local paths, to every element.
    values = *graph.input, *graph.output, *graph.value_info, *graph.initializer
    for element in (graph, *graph.node, *values):
        element.ClearField("metadata_props")
    if exportable.stores_float16:
        _convert_matrices_to_float16(graph)
    return serialise_with_card(model, card)


def serialise_with_card(model: onnx.ModelProto, card: Card) -> bytes:
    """Replace the metadata of `model` with `card`, and serialise it with a checksum."""
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    return append_checksum(model.SerializeToString())


def _trace_network(exportable: ExportableNetwork) -> onnx.ModelProto:
    sample_inputs = exportable.sample_inputs
    row_dimension = torch.export.Dim("rows")
    tensors = [torch.as_tensor(values).cpu() for values in sample_inputs.values()]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _ScoringModule(exportable).eval(),
            (tensors,),
            input_names=list(sample_inputs),
            output_names=["scores"],
            dynamic_shapes=([{0: row_dimension} for _ in tensors],),
            opset_version=_OPSET_VERSION,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    return model


def _optimise_graph(model: onnx.ModelProto) -> onnx.ModelProto:
    """Apply ONNX Runtime's hardware-independent optimisations to `model`, to shorten start-up."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory(prefix="idrscan-") as temporary_directory:
        options.optimized_model_filepath = str(Path(temporary_directory, "optimised.onnx"))
        providers = ["CPUExecutionProvider"]
        onnxruntime.InferenceSession(model.SerializeToString(), options, providers=providers)
        optimised = onnx.load(options.optimized_model_filepath)
    # ONNX Runtime imports every operator set that it knows, and older versions reject new ones.
    used_domains = {node.domain for node in optimised.graph.node}
    opsets = [opset for opset in optimised.opset_import if opset.domain in used_domains]
    optimised.ClearField("opset_import")
    optimised.opset_import.extend(opsets)
    return optimised


def _convert_matrices_to_float16(graph: onnx.GraphProto) -> None:
    """Store each float32 matrix of `graph` in float16, and add a Cast node back to float32."""
    for initializer in graph.initializer:
        if initializer.data_type != onnx.TensorProto.FLOAT or len(initializer.dims) != 2:
            continue
        name = initializer.name
        values = onnx.numpy_helper.to_array(initializer).astype(np.float16)
        initializer.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.float16"))
        cast = onnx.helper.make_node("Cast", [initializer.name], [name], to=onnx.TensorProto.FLOAT)
        graph.node.insert(0, cast)
