"""Precomputation of a frozen language model's hidden states for training."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor

from idrscan.models.encoding import EmbeddedResidues, StateFunction
from idrscan.models.esm.weights import load_weights
from idrscan.models.esm.windows import OVERLAP, WINDOW_SIZE
from idrscan.models.runtime import Runtime
from idrscan.pipeline.stream import map_batches
from idrscan.progress import track_progress
from idrscan.protein import BoolArray, Protein
from idrscan.storage.cache import get_or_create_cache_file
from idrscan.train.context import TrainingContext

DEFAULT_BACKBONE = "facebook/esm2_t12_35M_UR50D"
LayerNumbers = Annotated[list[PositiveInt], Field(min_length=1)]
_MAX_GPU_MEMORY_FRACTION = 0.85


class BackboneIdentity(NamedTuple):
    """The `fingerprint` of a language model's loaded layers, and its channel count `width`."""

    fingerprint: str
    width: int


def identify_backbone(backbone: str, layer_count: int) -> BackboneIdentity:
    """Read the first `layer_count` layers of `backbone`, and return their identity."""
    weights = load_weights(backbone, layer_count)
    return BackboneIdentity(weights.fingerprint, weights.width)


def build_state_encoding(backbone: str, layers: Sequence[int], cell_size: int) -> EmbeddedResidues:
    """Return the encoding that supplies the hidden states after `layers` of `backbone`."""
    # A model file must not contain a local path; its users give their own directory.
    stored_name = "" if Path(backbone).is_dir() else backbone
    fingerprint = identify_backbone(backbone, max(layers)).fingerprint
    return EmbeddedResidues(cell_size, stored_name, layers, fingerprint)


class _GpuEmbeddedResidues(EmbeddedResidues):
    """An encoding that keeps hidden states on the GPU, to avoid a slow copy in each step."""

    def pack_states(self, protein_states: Sequence[Tensor], is_residue: BoolArray) -> Tensor:
        residue_states = torch.cat([*protein_states])
        states = residue_states.new_zeros((len(is_residue), *residue_states.shape[1:]))
        residue_rows = torch.as_tensor(np.flatnonzero(is_residue), device=states.device)
        return states.index_copy_(0, residue_rows, residue_states)


def precompute_states(
    encoding: EmbeddedResidues, backbone: str, proteins: Sequence[Protein], context: TrainingContext
) -> EmbeddedResidues:
    """Return `encoding` with the states of `proteins` computed in advance.

    For training on a CPU they are read from the disk cache on each use, so memory does not limit
    their total size; for a GPU they are held in memory. The states of any other sequence, such as
    an augmented one, are computed on each use.
    """
    device = context.resolve_device()
    runtime = Runtime(context.resolve_inference_device(), backbone)
    run_backbone = encoding.load(runtime).compute_states
    assert run_backbone is not None

    byte_count = sum(len(protein.sequence) for protein in proteins) * run_backbone("M").nbytes
    convert: Any = np.asarray
    if device.type == "cuda":
        free_bytes, _ = torch.cuda.mem_get_info(device)
        if byte_count < _MAX_GPU_MEMORY_FRACTION * free_bytes:
            convert = partial(torch.as_tensor, device=device)
            encoding = _GpuEmbeddedResidues(**vars(encoding))
    compute_states = run_backbone
    if runtime.device == "cpu":  # A GPU computes the states faster than a disk reads them.
        compute_states = _wrap_with_disk_cache(run_backbone, encoding.layers, runtime)

    def load_states(sequence: str) -> Any:
        return convert(compute_states(sequence))

    get_stored_states = cache(load_states) if device.type == "cuda" else load_states
    stored_sequences = {protein.sequence for protein in proteins}

    def store_states(batch: list[Protein]) -> None:
        (protein,) = batch
        get_stored_states(protein.sequence)

    def get_states(sequence: str) -> Any:
        if sequence in stored_sequences:
            return get_stored_states(sequence)
        return convert(run_backbone(sequence))

    with track_progress("language model", "proteins", len(proteins)) as update_progress:
        for _ in map_batches(store_states, proteins, residues=1, threads=context.threads):
            update_progress(1)
    return replace(encoding, compute_states=get_states)


def _wrap_with_disk_cache(
    run_backbone: StateFunction, layers: Sequence[int], runtime: Runtime
) -> StateFunction:
    """Wrap `run_backbone` with a disk cache that has a file for each sequence and layer.

    A recipe that uses a subset of `layers` can therefore reuse the files.
    """
    layer_keys = []
    for layer in layers:
        fingerprint = identify_backbone(runtime.backbone, layer).fingerprint
        layer_keys.append([fingerprint, runtime.int8, WINDOW_SIZE, OVERLAP])

    def load_states(sequence: str) -> NDArray[np.float16]:
        compute_once = cache(partial(run_backbone, sequence))

        def serialise_layer(layer_index: int) -> bytes:
            stream = io.BytesIO()
            np.save(stream, compute_once()[:, layer_index])
            return stream.getvalue()

        layer_states = []
        for layer_index, layer_key in enumerate(layer_keys):
            create_content = partial(serialise_layer, layer_index)
            path = get_or_create_cache_file("embeddings", [*layer_key, sequence], create_content)
            layer_states.append(np.load(path))
        return np.stack(layer_states, axis=1)

    return load_states
