"""The glyph model, 3D-ConvLM (Liu, Wang and Yin, section 3; they number no equations).

For the images g_t of a text's characters or words, and a kernel W of n slices:

    activation_t = relu(b + Σ_i ⟨W_i, g_(t+i)⟩)    A backward kernel takes its slices in reverse.
    vector       = max_t activation_t              For each kernel of each n.

So their 3D convolution is a sum of n dot products, each with one image. We project each distinct
image once, and a window adds n rows of that table.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import GlyphConfig
from sentrep_core.metrics import Floats
from sentrep_core.models.encoder import Assets, Sentence
from sentrep_core.models.glyph_reader import GlyphBatch, GlyphReader
from sentrep_core.models.windows import add_rows, real_windows, strongest_windows, window_rows

_COMPONENTS = 400  # All of a character's pixels, and enough of a word's to tell it from others.
_CACHED_UNITS = 4000  # So few that their sums stay in the processor's cache.


class Detectors(nn.Module):
    """The K kernels of one n: the forward ones, then the backward ones."""

    def __init__(
        self,
        n: int,
        features: int,
        kernels: int,
        ways: Sequence[str] = ("forward",),
        second_layer: bool = False,
    ) -> None:
        super().__init__()
        self.n = n
        self.ways = ways
        self.directions = [way for way in ways for _ in range(kernels)]
        count = len(self.directions)
        bound = (n * features) ** -0.5
        self.weight = nn.Parameter(torch.empty(n, count, features).uniform_(-bound, bound))
        """[n, K, F] in reading order, so a backward kernel meets its last slice first."""
        self.bias = nn.Parameter(torch.zeros(count))
        self.second = nn.Conv1d(count, count, 3, groups=len(ways)) if second_layer else None
        self.span = n + 2 if second_layer else n
        """How many images one activation depends on."""

    def table(self, glyphs: Tensor) -> Tensor:
        return F.linear(glyphs, self.weight.flatten(0, 1)).view(-1, len(self.bias))  # [G·n, K]

    def is_real(self, lengths: Tensor, positions: int) -> Tensor:
        return real_windows(lengths, positions, self.span)

    def forward(self, glyphs: Tensor, frames: Tensor) -> Tensor:
        """Features [G, F] and their places [B, L] to the feature map [B, P, K]."""
        activations = F.relu(add_rows(self.table(glyphs), window_rows(frames, self.n)) + self.bias)
        if self.second is not None:
            activations = F.relu(self.second(activations.transpose(1, 2))).transpose(1, 2)
        return activations

    def pool_globally(self, activations: Tensor, lengths: Tensor) -> Tensor:
        padding = ~self.is_real(lengths, activations.shape[1])
        return activations.masked_fill(padding[:, :, None], -1).max(dim=1).values  # [B, K]

    def pool_as_printed(self, activations: Tensor) -> Tensor:
        """Section 3.3. Each direction pools in the order in which it reads."""
        maps = activations.chunk(len(self.ways), dim=2)
        in_reading_order = [
            feature_map.flip(1) if way == "backward" else feature_map
            for way, feature_map in zip(self.ways, maps, strict=True)
        ]
        # Size, stride and dilation 3: every third position, and three of those at a time.
        thirds = torch.cat([feature_map[:, ::3] for feature_map in in_reading_order], dim=2)
        return F.max_pool2d(thirds[:, None].permute(0, 3, 1, 2), (1, 3), 1).flatten(1)  # [B, K·Q]

    def strongest(self, table: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        """The global pooling of one layer, from `table`, without its feature map."""
        return F.relu(strongest_windows(table, self.n, frames, lengths) + self.bias)


class GlyphEncoder(GlyphReader):
    mean: Tensor
    whitening: Tensor

    def __init__(self, config: GlyphConfig, assets: Assets) -> None:
        super().__init__(config, assets)
        self._needs_maps = config.pooling == "printed" or config.second_layer
        ways = ("forward", "backward") if config.directions == "both" else (config.directions,)
        widths = [self.shape[0] * self.shape[1], *config.glyph_layers]
        if config.whiten:
            pixels = widths[0]
            widths[0] = min(pixels, _COMPONENTS)
            self.register_buffer("mean", torch.zeros(pixels))
            self.register_buffer("whitening", torch.eye(pixels, widths[0]))
        self.glyph_layers = nn.Sequential()
        for below, above in pairwise(widths):
            if self.glyph_layers:
                self.glyph_layers.append(nn.ReLU())
            self.glyph_layers.append(nn.Linear(below, above))
        self.glyph_dropout = nn.Dropout(config.glyph_dropout)
        self.detectors = [
            Detectors(n, widths[-1], config.kernels, ways, config.second_layer)
            for n in config.sizes
        ]
        self.by_size = nn.ModuleList(self.detectors)
        self.width = sum(
            len(group.bias) * self._pooled_positions(group) for group in self.detectors
        )

    def _pooled_positions(self, group: Detectors) -> int:
        positions = self.config.length - group.span + 1
        return (positions - 7) // 3 + 1 if self.config.pooling == "printed" else 1

    @torch.no_grad()
    def fit_whitening(self) -> None:
        """Glyphs share most of their ink, and what tells them apart has little variance."""
        pixels = self.assets.tensors["bitmaps"].flatten(1) / 255
        variances, axes = torch.linalg.eigh(torch.cov(pixels.T))
        variances = variances[-_COMPONENTS:]
        axes = axes[:, -_COMPONENTS:]
        gains = (variances.clamp(min=0) + 0.3 * variances.mean() + 1e-6).rsqrt()
        self.mean.copy_(pixels.mean(dim=0))
        self.whitening.copy_(axes * gains)

    def pixels(self, images: Tensor) -> Tensor:
        pixels = images / 255
        return (pixels - self.mean) @ self.whitening if self.config.whiten else pixels

    def features(self, images: Tensor) -> Tensor:
        features: Tensor = self.glyph_dropout(self.glyph_layers(self.pixels(images)))
        return features  # [G, F]

    @torch.no_grad()
    def unit_vectors(self, units: Sequence[str]) -> Floats:
        images = torch.from_numpy(np.stack([self.image(unit) for unit in units])).flatten(1)
        return self.features(images.to(self.device)).cpu().numpy()

    def feature_maps(self, batch: GlyphBatch) -> list[Tensor]:
        """For each n, every detector at every window: [B, P, K]."""
        glyphs = self.features(batch.images)
        return [group(glyphs, batch.frames) for group in self.detectors]

    def pool(self, maps: Sequence[Tensor], lengths: Tensor) -> Tensor:
        pooled = []
        for group, feature_map in zip(self.detectors, maps, strict=True):
            if self.config.pooling == "printed":
                pooled.append(group.pool_as_printed(feature_map))
            else:
                pooled.append(group.pool_globally(feature_map, lengths))
        return torch.cat(pooled, dim=1)

    def _tables(self, images: Tensor) -> list[Tensor]:
        glyphs = self.features(images)
        return [group.table(glyphs) for group in self.detectors]

    def _strongest(self, tables: Sequence[Tensor], frames: Tensor, lengths: Tensor) -> Tensor:
        groups = zip(self.detectors, tables, strict=True)
        return torch.cat([group.strongest(table, frames, lengths) for group, table in groups], 1)

    def forward(self, batch: GlyphBatch) -> Tensor:
        if self._needs_maps:
            return self.pool(self.feature_maps(batch), batch.lengths)
        tables = self._tables(batch.images)
        return self._strongest(tables, batch.frames, batch.lengths)  # [B, width]

    @torch.no_grad()
    def embed(self, sentences: Sequence[Sentence]) -> Tensor:
        """Each distinct character is projected once for all the texts."""
        if self._needs_maps or self.config.unit == "word":
            return super().embed(sentences)
        rows, images = self._distinct(sentences)
        tables = self._tables(images.to(self.device))
        result = torch.full((len(sentences), self.width), torch.nan)
        for chosen in self.by_length(sentences, _CACHED_UNITS):
            frames, lengths = self._frames([sentences[row] for row in chosen], rows)
            vectors = self._strongest(tables, frames.to(self.device), lengths.to(self.device))
            result[chosen] = vectors.to(result)
        return result

    def rates(self) -> dict[nn.Parameter, float]:
        rate = self.config.learning_rate * self.config.glyph_rate
        return dict.fromkeys(self.glyph_layers.parameters(), rate)
