"""Four ways from a table of units to a sentence."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import BaselineConfig
from sentrep_core.models.baselines.units import Baseline, UnitBatch
from sentrep_core.models.detectors import Detectors, strongest_windows
from sentrep_core.models.encoder import Fixed


class ShallowCnn(Baseline):
    """Kim's: filters of several widths over vectors, then the maximum. Paper A adds a layer."""

    def __init__(self, config: BaselineConfig, fixed: Fixed) -> None:
        super().__init__(config, fixed, 300, 0.1)
        shapes = zip(config.sizes, config.kernels, strict=True)
        self.detectors = [Detectors(n, self.table.shape[1], count) for n, count in shapes]
        self.by_size = nn.ModuleList(self.detectors)
        self.width = config.output or sum(config.kernels)
        self.output = nn.Linear(sum(config.kernels), self.width) if config.output else nn.Identity()

    def forward(self, batch: UnitBatch) -> Tensor:
        features = self.features(batch)
        found = [
            group.strongest(group.table(features), batch.frames, batch.lengths)
            for group in self.detectors
        ]
        vectors: Tensor = self.output(torch.cat(found, dim=1))
        return vectors


class OneHotCnn(Baseline):
    """The same filters over one-hot vectors, where applying one is looking its weights up."""

    def __init__(self, config: BaselineConfig, fixed: Fixed) -> None:
        self.columns = [n * count for n, count in zip(config.sizes, config.kernels, strict=True)]
        super().__init__(config, fixed, sum(self.columns), 0.01)
        self.width = sum(config.kernels)
        self.bias = nn.Parameter(torch.zeros(self.width))

    def forward(self, batch: UnitBatch) -> Tensor:
        tables = zip(self.config.sizes, self.features(batch).split(self.columns, 1), strict=True)
        found = [
            strongest_windows(table.reshape(len(table) * n, -1), n, batch.frames, batch.lengths)
            for n, table in tables
        ]
        return F.relu(torch.cat(found, dim=1) + self.bias)


class DeepCnn(Baseline):
    """Zhang's char-CNN, cut down: stacked convolutions over characters, then the maximum."""

    def __init__(self, config: BaselineConfig, fixed: Fixed) -> None:
        self.width = config.kernels[-1]
        super().__init__(config, fixed, config.kernels[0], 0.1)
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

    def __init__(self, config: BaselineConfig, fixed: Fixed) -> None:
        super().__init__(config, fixed, 300, 0.1)
        self.width = self.table.shape[1]
        self.bias = nn.Parameter(torch.zeros(self.width))

    def forward(self, batch: UnitBatch) -> Tensor:
        sums = F.embedding_bag(batch.frames, self.features(batch), mode="sum", padding_idx=0)
        return torch.tanh(sums / 10 + self.bias)  # Scaled, or a long text saturates from the start.


KINDS: dict[str, Callable[[BaselineConfig, Fixed], Baseline]] = {
    "cnn": ShallowCnn,
    "one-hot-cnn": OneHotCnn,
    "deep-cnn": DeepCnn,
    "charagram": Charagram,
}
