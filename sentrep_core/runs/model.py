"""A run's weights, saved and loaded, and the model that `sentrep_core.load` returns."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentrep_core.data.vectors import WordVectors, quantise, read_vector_file
from sentrep_core.errors import InputError
from sentrep_core.files import write_json, write_whole
from sentrep_core.models.baselines.units import Baseline
from sentrep_core.models.encoder import Encoder, Fixed, pick_device
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.models.mixed import MixedEncoder, pretrained_from
from sentrep_core.models.network import Network
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import find_run

ENCODERS: dict[str, type[Encoder]] = {
    "mixed": MixedEncoder,
    "glyph": GlyphEncoder,
    "baseline": Baseline,
}
WEIGHTS = "weights.safetensors"
_SCALES = ":scales"
_CHUNK = 20_000


def write_fixed(run: Run, file: str, fixed: Fixed) -> None:
    write_json(run.path("vocab.json"), fixed.vocab)
    write_whole(run.path(file), safetensors.torch.save(fixed.tensors))


def build_network(run: Run) -> Network:
    """With untrained weights."""
    kind = ENCODERS[run.config.model]
    with run.parsing("vocab.json"):
        vocab = json.loads(run.read_checked("vocab.json"))
    with run.parsing(kind.fixed_file):
        fixed = Fixed(vocab, safetensors.torch.load(run.read_checked(kind.fixed_file)))
        return Network(kind.from_fixed(run.config, fixed), run.record.task, run.record.labels)


def vectors_in(folder: Run) -> WordVectors:
    """Of a mixed model's run, or of a folder that holds only its pretrained table."""
    file = MixedEncoder.fixed_file
    read = folder.read_checked if folder.path("status.json").exists() else folder.read
    with folder.parsing(file):
        vocab, tensors = json.loads(read("vocab.json")), safetensors.torch.load(read(file))
        return pretrained_from(Fixed(vocab, tensors))


def starting_vectors(source: str, most: int = 200_000) -> WordVectors:
    """From a vector file, a folder that `sentrep pretrain` wrote, or a mixed model."""
    path = Path(source)
    if path.is_file():
        return read_vector_file(path, most)
    if (path / MixedEncoder.fixed_file).is_file():
        return vectors_in(Run(path))
    try:
        run = find_run(source)
    except InputError as error:
        raise InputError(f"There are no starting vectors at {source}. {error}") from None
    if run.config.model != "mixed":
        raise InputError(f"{source} is a {run.config.model} model, so it has no word vectors.")
    return vectors_in(run)


def pack_weights(weights: Mapping[str, Tensor], compact: bool) -> bytes:
    """`compact` stores each large matrix as int8, with a scale a row."""
    packed = {}
    for name, tensor in weights.items():
        packed[name] = tensor = tensor.detach().cpu().contiguous()
        if compact and tensor.dim() > 1 and tensor.numel() > 100_000 and tensor.shape[-1] > 16:
            codes, scales = quantise(tensor.flatten(0, -2).numpy())
            packed[name] = torch.from_numpy(codes).view_as(tensor)
            packed[name + _SCALES] = torch.from_numpy(scales).view(*tensor.shape[:-1], 1)
    return safetensors.torch.save(packed)


def unpack_weights(content: bytes) -> dict[str, Tensor]:
    packed = safetensors.torch.load(content)
    return {
        name: tensor * packed[name + _SCALES] if name + _SCALES in packed else tensor
        for name, tensor in packed.items()
        if not name.endswith(_SCALES)
    }


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model. `encode` is its public surface."""

    run: Run
    network: Network

    def __repr__(self) -> str:
        return f"<sentrep model {self.run.name}>"

    def encode(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """A row a text. A text with nothing that the model can read gets NaN, and a warning."""
        if isinstance(texts, str):
            raise InputError("encode takes a list of texts. Put a single text in brackets.")
        texts = list(texts)
        for at, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"texts[{at}] is {text!r}, which is not text.")
        encoder = self.network.encoder
        vectors = np.empty((len(texts), encoder.width), np.float32)
        for at in range(0, len(texts), _CHUNK):
            vectors[at : at + _CHUNK] = encoder.encode(texts[at : at + _CHUNK]).numpy()
        if len(unread := np.flatnonzero(np.isnan(vectors[:, 0]))):
            warnings.warn(
                f"{len(unread)} of {len(texts)} texts have nothing that {self.run.name} can read, "
                f"so their rows are NaN. The first is number {unread[0] + 1}.",
                stacklevel=2,
            )
        for note in encoder.cut_note(texts):
            warnings.warn(note, stacklevel=2)
        return vectors


def open_model(run: Run, device: str = "auto") -> Model:
    if (state := run.status().state) != "finished":
        raise InputError(f"The run {run.name} has no model yet: it is {state}, not finished.")
    target = pick_device(device)
    with torch.random.fork_rng(devices=[]):  # Building draws numbers from the caller's seed.
        network = build_network(run)
    with run.parsing(WEIGHTS):
        network.load_state_dict(unpack_weights(run.read_checked(WEIGHTS)))
    return Model(run, network.requires_grad_(False).eval().to(target))


def load_model(model: str | os.PathLike[str], device: str = "auto") -> Model:
    return open_model(find_run(model), device)
