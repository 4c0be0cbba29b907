"""The papers' neural baselines, over a table of characters, words or character n-grams."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.models.encoder import Assets, Encoder, Sentence
from sentrep_core.models.glyph import Detectors
from sentrep_core.models.windows import strongest_windows
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text.segment import cut, normalise
from sentrep_research.papers.baseline_config import BaselineConfig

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


def build_assets(config: BaselineConfig, texts: Iterable[str]) -> Assets:
    """The pretrained units, or else the commonest in training. Charagram has both."""
    pretrained = starting_vectors(config.vectors) if config.vectors else None
    units = [_PADDING]
    tensors = {}
    if pretrained:
        rows = pretrained.vocabulary.rows
        units += [unit for unit in rows if config.unit == "word" or len(unit) == 1]
        table = pretrained.centred(3.0)[[rows[unit] for unit in units[1:]]]
        tensors["initial"] = F.pad(torch.from_numpy(table).half(), (0, 0, 1, 0))
    if not pretrained or config.kind == "charagram":
        counts = Counter(unit for text in texts for unit in _units(text, config))
        units += [unit for unit, _ in counts.most_common(config.max_units)]
    return Assets({"units": list(dict.fromkeys(units))}, tensors)


class Baseline(Encoder):
    config: BaselineConfig

    def __init__(
        self, config: BaselineConfig, assets: Assets, features: int, spread: float
    ) -> None:
        """Without pretrained rows, the table has `features` columns of noise, `spread` wide."""
        super().__init__()
        self.config = config
        self.rows = {unit: row for row, unit in enumerate(assets.vocab["units"])}
        initial = assets.tensors.get("initial")
        if initial is None:
            table = F.pad(spread * torch.randn(len(self.rows) - 1, features), (0, 0, 1, 0))
        else:
            table = F.pad(initial.float(), (0, 0, 0, len(self.rows) - len(initial)))
        if config.table_learning_rate:
            self.table: Tensor = nn.Parameter(table)
        else:
            self.register_buffer("table", table, persistent=initial is None)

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

    def table_rows(self, batch: UnitBatch) -> list[Tensor]:
        return [batch.rows for _table in self.tables()]

    def rates(self) -> dict[nn.Parameter, float]:
        return dict.fromkeys(self.tables(), self.config.table_learning_rate)


class ShallowCnn(Baseline):
    """Kim's: filters of several widths over vectors, then the maximum. Wang et al. add a layer."""

    def __init__(self, config: BaselineConfig, assets: Assets) -> None:
        super().__init__(config, assets, 300, 0.1)
        shapes = zip(config.sizes, config.kernels, strict=True)
        self.detectors = [Detectors(n, self.table.shape[1], count) for n, count in shapes]
        self.by_size = nn.ModuleList(self.detectors)
        self.width = config.output or sum(config.kernels)
        self.output = nn.Linear(sum(config.kernels), self.width) if config.output else nn.Identity()

    def forward(self, batch: UnitBatch) -> Tensor:
        features = self.features(batch)
        maps = [
            group.strongest(group.table(features), batch.frames, batch.lengths)
            for group in self.detectors
        ]
        vectors: Tensor = self.output(torch.cat(maps, dim=1))
        return vectors


class OneHotCnn(Baseline):
    """The same filters over one-hot vectors, where applying one is looking its weights up."""

    def __init__(self, config: BaselineConfig, assets: Assets) -> None:
        self.columns = [n * count for n, count in zip(config.sizes, config.kernels, strict=True)]
        super().__init__(config, assets, sum(self.columns), 0.01)
        self.width = sum(config.kernels)
        self.bias = nn.Parameter(torch.zeros(self.width))

    def forward(self, batch: UnitBatch) -> Tensor:
        tables = zip(self.config.sizes, self.features(batch).split(self.columns, 1), strict=True)
        maps = [
            strongest_windows(table.reshape(len(table) * n, -1), n, batch.frames, batch.lengths)
            for n, table in tables
        ]
        return F.relu(torch.cat(maps, dim=1) + self.bias)


class DeepCnn(Baseline):
    """Zhang's char-CNN, cut down: stacked convolutions over characters, then the maximum."""

    def __init__(self, config: BaselineConfig, assets: Assets) -> None:
        self.width = config.kernels[-1]
        super().__init__(config, assets, config.kernels[0], 0.1)
        shapes = zip(
            (config.kernels[0], *config.kernels), config.kernels, config.sizes, strict=False
        )
        self.layers = nn.ModuleList(nn.Conv1d(*shape, padding="same") for shape in shapes)

    def forward(self, batch: UnitBatch) -> Tensor:
        is_real = (batch.frames > 0)[:, None]
        maps = F.embedding(batch.frames, self.features(batch)).transpose(1, 2)  # [B, C, L]
        for layer in self.layers:
            maps = F.relu(layer(maps)) * is_real
        return maps.amax(dim=2)


class Charagram(Baseline):
    """Wieting's: the sum of a text's character n-gram vectors, with a bias, through tanh."""

    def __init__(self, config: BaselineConfig, assets: Assets) -> None:
        super().__init__(config, assets, 300, 0.1)
        self.width = self.table.shape[1]
        self.bias = nn.Parameter(torch.zeros(self.width))

    def forward(self, batch: UnitBatch) -> Tensor:
        sums = F.embedding_bag(batch.frames, self.features(batch), mode="sum", padding_idx=0)
        return torch.tanh(sums / 10 + self.bias)  # Scaled, or a long text saturates from the start.


KINDS: dict[str, Callable[[BaselineConfig, Assets], Baseline]] = {
    "cnn": ShallowCnn,
    "one-hot-cnn": OneHotCnn,
    "deep-cnn": DeepCnn,
    "charagram": Charagram,
}
