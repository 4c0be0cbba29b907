"""A run's tensors, saved and loaded."""

import json
from collections.abc import Mapping

import safetensors.torch
import torch
from torch import Tensor

from sentrep_core.data.vectors import SCALES, packed, quantise, unpacked_weights
from sentrep_core.models.encoder import Assets, pick_device
from sentrep_core.models.network import Network
from sentrep_core.models.word_tables import build_assets
from sentrep_core.runs.folder import Run
from sentrep_core.runs.vectors import vectors_in

WEIGHTS = "weights.safetensors"


def build_network(run: Run) -> Network:
    """With untrained weights."""
    file = run.family.assets_file
    with run.parsing("vocab.json"):
        vocab = json.loads(run.read_checked("vocab.json"))
    with run.parsing(file):
        assets = Assets(vocab, safetensors.torch.load(run.read_checked(file)))
        if run.is_corpus:
            assets = build_assets(vectors_in(run).simplified(), {})
        return Network(run.family.encoder(run.config, assets), run.record.task, run.record.labels)


def pack_weights(weights: Mapping[str, Tensor], compact: bool, table_bits: int = 8) -> bytes:
    """`compact` stores each large matrix as whole numbers, with a scale a row."""
    stored = {}
    for name, tensor in weights.items():
        tensor = tensor.detach().cpu().contiguous()
        stored[name] = tensor
        if compact and tensor.dim() > 1 and tensor.numel() > 100_000 and tensor.shape[-1] > 16:
            bits = table_bits if name.endswith(".delta") else 8
            codes, scales = quantise(tensor.flatten(0, -2).numpy(), bits)
            stored[name] = torch.from_numpy(packed(codes)).view(*tensor.shape[:-1], -1)
            stored[name + SCALES] = torch.from_numpy(scales).view(*tensor.shape[:-1], 1)
    return safetensors.torch.save(stored)


def unpack_weights(content: bytes) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in unpacked_weights(content).items()}


def trained_network(run: Run, device: str) -> Network:
    target = pick_device(device)
    with torch.random.fork_rng(devices=[]):  # Building draws numbers from the caller's seed.
        network = build_network(run)
    with run.parsing(WEIGHTS):
        if not run.is_corpus:  # Its vectors are all that it has.
            network.load_state_dict(unpack_weights(run.read_checked(WEIGHTS)))
    return network.requires_grad_(False).eval().to(target)
