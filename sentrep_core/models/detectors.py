"""N-gram detectors: paper B's 3D convolutions, without the video tensor.

A kernel that spans whole images is a sum of n dot products, each with one image. So each distinct
image is projected once, and a window's activation adds n rows of that table.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

DIRECTIONS = {"both": ("forward", "backward"), "forward": ("forward",), "backward": ("backward",)}


def _windows(frames: Tensor, n: int) -> Tensor:
    steps = torch.arange(n, device=frames.device)
    return frames.unfold(1, n, 1) * n + steps  # [B, P, n] rows of the table


def _add_rows(table: Tensor, windows: Tensor) -> Tensor:
    sums = F.embedding_bag(windows.flatten(0, 1), table, mode="sum")
    return sums.view(*windows.shape[:2], -1)  # [B, P, K]


def _is_real(lengths: Tensor, positions: int, span: int) -> Tensor:
    """[B, P]. A text shorter than the span has one window, filled up with blanks."""
    return torch.arange(positions, device=lengths.device) <= (lengths - span).clamp(min=0)[:, None]


def strongest_windows(table: Tensor, n: int, frames: Tensor, lengths: Tensor) -> Tensor:
    """Each kernel's largest sum, [B, K]. Only the winning window needs a gradient."""
    windows = _windows(frames, n)
    windows = torch.where(
        _is_real(lengths, windows.shape[1], n)[:, :, None], windows, windows[:, :1]
    )
    sums = _add_rows(table.detach(), windows)
    if not table.requires_grad:
        return sums.amax(dim=1)
    # Pooling channels-last is vectorised, and an arg max over a middle dimension is not.
    _, places = F.max_pool2d(
        sums[:, None].permute(0, 3, 1, 2), (1, sums.shape[1]), return_indices=True
    )
    rows = windows.transpose(1, 2).gather(2, places.flatten(1)[:, None].expand(-1, n, -1))
    return table.gather(0, rows.flatten(0, 1)).view_as(rows).sum(dim=1)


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
        self.n, self.ways = n, ways
        self.directions = [way for way in ways for _ in range(kernels)]
        count, bound = len(self.directions), (n * features) ** -0.5
        self.weight = nn.Parameter(torch.empty(n, count, features).uniform_(-bound, bound))
        """[n, K, F] in reading order, so a backward kernel meets its last slice first."""
        self.bias = nn.Parameter(torch.zeros(count))
        self.second = nn.Conv1d(count, count, 3, groups=len(ways)) if second_layer else None
        self.span = n + 2 * second_layer
        """How many images one activation depends on."""

    def table(self, glyphs: Tensor) -> Tensor:
        return F.linear(glyphs, self.weight.flatten(0, 1)).view(-1, len(self.bias))  # [G·n, K]

    def is_real(self, lengths: Tensor, positions: int) -> Tensor:
        return _is_real(lengths, positions, self.span)

    def forward(self, glyphs: Tensor, frames: Tensor) -> Tensor:
        """Features [G, F] and their places [B, L] to the feature map [B, P, K]."""
        activations = F.relu(_add_rows(self.table(glyphs), _windows(frames, self.n)) + self.bias)
        if self.second is not None:
            activations = F.relu(self.second(activations.transpose(1, 2))).transpose(1, 2)
        return activations

    def pool_globally(self, activations: Tensor, lengths: Tensor) -> Tensor:
        padding = ~self.is_real(lengths, activations.shape[1])
        return activations.masked_fill(padding[:, :, None], -1).max(dim=1).values  # [B, K]

    def pool_as_printed(self, activations: Tensor) -> Tensor:
        """Section 3.3. Each direction pools in the order in which it reads."""
        maps = zip(self.ways, activations.chunk(len(self.ways), dim=2), strict=True)
        # Size, stride and dilation 3: every third position, and three of those at a time.
        read = torch.cat([(m.flip(1) if way == "backward" else m)[:, ::3] for way, m in maps], 2)
        return F.max_pool2d(read[:, None].permute(0, 3, 1, 2), (1, 3), 1).flatten(1)  # [B, K·Q]

    def strongest(self, table: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        """The global pooling of one layer, from `table`, without its feature map."""
        return F.relu(strongest_windows(table, self.n, frames, lengths) + self.bias)
