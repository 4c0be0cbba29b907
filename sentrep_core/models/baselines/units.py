"""What the baselines share: a table with a row for each character, word or character n-gram."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import BaselineConfig, TrainConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.models.encoder import Encoder, Fixed, Sentence
from sentrep_core.text.segment import cut, normalise

_PADDING = ""


class UnitBatch(NamedTuple):
    rows: Tensor  # [G] each distinct unit once; the first is the padding
    frames: Tensor  # [B, L] places in rows
    lengths: Tensor  # [B]


def _units(text: str, config: BaselineConfig) -> list[str]:
    if config.unit == "word":
        return cut(text[: config.length])
    text = "".join(normalise(text).split())[: config.length]
    sizes = config.sizes if config.kind == "charagram" else (1,)
    return [text[at : at + n] for n in sizes for at in range(len(text) - n + 1)]


def fixed_from(
    config: BaselineConfig, texts: Iterable[str], pretrained: WordVectors | None
) -> Fixed:
    """The pretrained units, or else the commonest in training. Charagram has both."""
    units, tensors = [_PADDING], {}
    if pretrained:
        rows = pretrained.vocabulary.rows
        units += [unit for unit in rows if config.unit == "word" or len(unit) == 1]
        table = pretrained.centred(3.0)[[rows[unit] for unit in units[1:]]]
        tensors["initial"] = F.pad(torch.from_numpy(table).half(), (0, 0, 1, 0))
    if not pretrained or config.kind == "charagram":
        counts = Counter(unit for text in texts for unit in _units(text, config))
        units += [unit for unit, _ in counts.most_common(config.max_units)]
    return Fixed({"units": list(dict.fromkeys(units))}, tensors)


class Baseline(Encoder):
    config: BaselineConfig
    fixed_file = "units.safetensors"

    def __init__(self, config: BaselineConfig, fixed: Fixed, features: int, spread: float) -> None:
        """Without pretrained rows, the table has `features` columns of noise, `spread` wide."""
        super().__init__()
        self.config = config
        self.rows = {unit: row for row, unit in enumerate(fixed.vocab["units"])}
        if (initial := fixed.tensors.get("initial")) is None:
            table = F.pad(spread * torch.randn(len(self.rows) - 1, features), (0, 0, 1, 0))
        else:
            table = F.pad(initial.float(), (0, 0, 0, len(self.rows) - len(initial)))
        if config.table_learning_rate:
            self.table: Tensor = nn.Parameter(table)
        else:
            self.register_buffer("table", table, persistent=initial is None)

    @classmethod
    def from_fixed(cls, config: TrainConfig, fixed: Fixed) -> Self:
        from sentrep_core.models.baselines.encoders import KINDS

        assert isinstance(config, BaselineConfig)
        return KINDS[config.kind](config, fixed)  # type: ignore[return-value]

    def read(self, text: str, as_spaced: bool = False) -> list[str]:
        return [unit for unit in _units(text, self.config) if unit in self.rows]

    def note(self, text: str, as_spaced: bool = False) -> str:
        length = self.config.length
        return f"only the first {length} characters were read" if len(text) > length else ""

    def batch(self, sentences: Sequence[Sentence]) -> UnitBatch:
        lengths = np.fromiter(map(len, sentences), np.int64)
        width = max(int(lengths.max()), *self.config.sizes)
        padded = np.zeros((len(sentences), width + 1), np.int64)
        padded[np.arange(width + 1) < lengths[:, None]] = [self.rows[u] for u in chain(*sentences)]
        rows, frames = torch.from_numpy(padded).unique(return_inverse=True)
        return UnitBatch(rows, frames[:, :-1], torch.from_numpy(lengths))

    def features(self, batch: UnitBatch) -> Tensor:
        return F.embedding(batch.rows, self.table, padding_idx=0, sparse=self.table.is_cpu)

    def tables(self) -> list[nn.Parameter]:
        return [self.table] if isinstance(self.table, nn.Parameter) else []

    def rates(self) -> dict[nn.Parameter, float]:
        return dict.fromkeys(self.tables(), self.config.table_learning_rate)
