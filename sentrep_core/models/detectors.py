"""N-gram detectors: paper B's 3D convolutions, without the video tensor.

A kernel that spans whole images is a sum of n dot products, each with one image. So each distinct
image is projected once, and a window's activation adds n rows of that table.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import GlyphConfig

DIRECTIONS = {"both": ("forward", "backward"), "forward": ("forward",), "backward": ("backward",)}


class Detectors(nn.Module):
    """The K kernels of one n: the forward ones, then the backward ones."""

    def __init__(self, n: int, features: int, config: GlyphConfig) -> None:
        super().__init__()
        self.n = n
        self.directions = [
            way for way in DIRECTIONS[config.directions] for _ in range(config.kernels)
        ]
        count, bound = len(self.directions), (n * features) ** -0.5
        self.weight = nn.Parameter(torch.empty(n, count, features).uniform_(-bound, bound))
        """[n, K, F] in reading order, so a backward kernel meets its last slice first."""
        self.bias = nn.Parameter(torch.zeros(count))
        self.second = None
        if config.second_layer:
            self.second = nn.Conv1d(count, count, 3, groups=count // config.kernels)
        self.span = n + 2 * config.second_layer
        """How many images one activation depends on."""

    def _table(self, glyphs: Tensor) -> Tensor:
        return F.linear(glyphs, self.weight.flatten(0, 1)).view(-1, len(self.bias))  # [G·n, K]

    def _windows(self, frames: Tensor) -> Tensor:
        steps = torch.arange(self.n, device=frames.device)
        return frames.unfold(1, self.n, 1) * self.n + steps  # [B, P, n] rows of the table

    def _add_rows(self, table: Tensor, windows: Tensor) -> Tensor:
        sums = F.embedding_bag(windows.flatten(0, 1), table, mode="sum")
        return sums.view(*windows.shape[:2], -1)  # [B, P, K]

    def is_real(self, lengths: Tensor, positions: int) -> Tensor:
        """[B, P]. A text shorter than the span has one window, filled up with blanks."""
        last = (lengths - self.span).clamp(min=0)
        return torch.arange(positions, device=lengths.device) <= last[:, None]

    def forward(self, glyphs: Tensor, frames: Tensor) -> Tensor:
        """Features [G, F] and their places [B, L] to the feature map [B, P, K]."""
        activations = F.relu(self._add_rows(self._table(glyphs), self._windows(frames)) + self.bias)
        if self.second is not None:
            activations = F.relu(self.second(activations.transpose(1, 2))).transpose(1, 2)
        return activations

    def pool_globally(self, activations: Tensor, lengths: Tensor) -> Tensor:
        padding = ~self.is_real(lengths, activations.shape[1])
        return activations.masked_fill(padding[:, :, None], -1).max(dim=1).values  # [B, K]

    def pool_as_printed(self, activations: Tensor) -> Tensor:
        """Section 3.3. Each direction pools in the order in which it reads."""
        ways = dict.fromkeys(self.directions)
        maps = zip(ways, activations.transpose(1, 2).chunk(len(ways), dim=1), strict=True)
        in_order = torch.cat([m.flip(2) if way == "backward" else m for way, m in maps], dim=1)
        return F.max_pool1d(in_order, 3, stride=3, dilation=3).flatten(1)  # [B, K·Q]

    def strongest(self, glyphs: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        """The global pooling of one layer. Only each kernel's winning window needs a gradient."""
        table, windows = self._table(glyphs), self._windows(frames)
        is_real = self.is_real(lengths, windows.shape[1])
        windows = torch.where(is_real[:, :, None], windows, windows[:, :1])
        sums = self._add_rows(table.detach(), windows)
        # Pooling channels-last is vectorised, and max over a middle dimension is not.
        best, places = F.max_pool2d(
            sums[:, None].permute(0, 3, 1, 2), (1, sums.shape[1]), return_indices=True
        )
        if not table.requires_grad:
            return F.relu(best.flatten(1) + self.bias)
        rows = windows.transpose(1, 2).gather(2, places.flatten(1)[:, None].expand(-1, self.n, -1))
        winners = table.gather(0, rows.flatten(0, 1)).view_as(rows)  # [B, n, K]
        return F.relu(winners.sum(dim=1) + self.bias)  # [B, K]
