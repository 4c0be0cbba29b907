"""What the training loop, the run format and the commands need of any model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

from sentrep_core.config import TrainConfig
from sentrep_core.errors import InputError
from sentrep_core.files import write_json, write_whole
from sentrep_core.messages import comma_list, msg
from sentrep_core.metrics import Floats
from sentrep_core.text.segment import KNOWN, Token

Sentence = Sequence[str]
"""A text as the units that an encoder reads: words or characters."""

BatchT = TypeVar("BatchT", bound=tuple[Any, ...])


class Assets(NamedTuple):
    """What an encoder reads with, which training never changes."""

    vocab: dict[str, Any]
    tensors: dict[str, Tensor]

    def write(self, folder: Path, tensors_file: str) -> None:
        write_json(folder / "vocab.json", self.vocab)
        write_whole(folder / tensors_file, safetensors.torch.save(self.tensors))


def pick_device(name: str) -> torch.device:
    """auto is CUDA or else the CPU. Before torch 2.10, Apple's GPU lacks embedding_bag."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = "cuda" if available["cuda"] else "cpu"
    if name == "mps" and available["mps"] and torch.__version__ < "2.10":
        raise InputError(
            msg("Apple's GPU needs PyTorch 2.10 or later. Upgrade it, or use the CPU.")
        )
    if not available.get(name.partition(":")[0]):
        usable = comma_list(kind for kind, present in available.items() if present)
        raise InputError(
            msg(
                "This computer has no device called {name}. Use auto or {usable}.",
                name=name,
                usable=usable,
            )
        )
    return torch.device(name)


def moved(tensor: Tensor, device: torch.device) -> Tensor:
    """A copy from pinned memory does not make the host wait."""
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def to_device(batch: BatchT, device: torch.device) -> BatchT:
    """Move a named tuple of tensors, and of such tuples."""
    parts = (
        to_device(part, device) if isinstance(part, tuple) else moved(part, device)
        for part in batch
    )
    return type(batch)(*parts)


class Encoder(nn.Module, ABC):
    """`batch` does the index work on the host, so that `forward` never waits on the device."""

    config: TrainConfig
    width: int
    inference_units = 20_000
    """How many units, padding included, to encode at once."""

    has_words = False
    """Whether its units are words with vectors of their own."""
    gap: Sentence = ()
    """What stands in a sentence for a unit that is taken out."""
    pull = 0.0
    """The penalty on the squared values of its `tables`."""
    table_bits = 8
    """The precision at which a compact run stores its `tables`."""
    head_rate = 1.0
    """A classifier's step size, as a multiple of the config's `learning_rate`."""

    @abstractmethod
    def read(self, text: str, as_spaced: bool = False) -> list[str]:
        """The units of the text that this model can use. None at all means no vector."""

    def tokens(self, text: str, as_spaced: bool = False) -> list[Token]:
        """Every unit as it was typed, whether or not the model can read it."""
        return [Token(unit, unit) for unit in self.read(text, as_spaced)]

    def status(self, unit: str) -> str:
        return KNOWN

    def units(self) -> list[str]:
        """Those that it stores, the commonest first."""
        raise NotImplementedError

    def unit_vectors(self, units: Sequence[str]) -> Floats:
        return self.embed([[unit] for unit in units]).numpy()

    @abstractmethod
    def batch(self, sentences: Sequence[Sentence]) -> Any: ...

    def note(self, text: str, as_spaced: bool = False) -> str:
        """What a user should know about how this text was read, if anything."""
        return ""

    def cut_note(self, texts: Sequence[str]) -> list[str]:
        """How many of the texts are longer than the model reads, if any."""
        return []

    def tables(self) -> list[nn.Parameter]:
        """Parameters of which a step uses, and updates, only some rows."""
        return []

    def table_rows(self, batch: Any) -> list[Tensor]:
        """For each table, the rows that a batch uses, each once. Row 0 is padding."""
        return []

    def rates(self) -> dict[nn.Parameter, float]:
        """The parameters whose step size is not the config's `learning_rate`."""
        return {}

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers())).device

    def vectors(self, sentences: Sequence[Sentence]) -> Tensor:
        encoded: Tensor = self(to_device(self.batch(sentences), self.device))
        return encoded

    @torch.no_grad()
    def embed(self, sentences: Sequence[Sentence]) -> Tensor:
        """Vectors on the host, in bounded memory. An empty sentence's is NaN."""
        result = torch.full((len(sentences), self.width), torch.nan)
        for rows in self.by_length(sentences, self.inference_units):
            result[rows] = self.vectors([sentences[row] for row in rows]).cpu()
        return result

    def encode(self, texts: Sequence[str], as_spaced: bool = False) -> Tensor:
        return self.embed([self.read(text, as_spaced) for text in texts])

    def size(self, sentence: Sentence) -> int:
        """In units, or in what costs as much memory."""
        return len(sentence)

    def by_length(self, sentences: Sequence[Sentence], units: int) -> list[list[int]]:
        """The non-empty sentences in groups of like length, each of about `units` padded units."""
        lengths = list(map(self.size, sentences))
        order = [row for row, length in enumerate(lengths) if length]
        order.sort(key=lengths.__getitem__)
        groups = []
        while order:
            size = max(1, units // lengths[order[-1]])
            groups.append(order[-size:])
            del order[-size:]
        return groups
