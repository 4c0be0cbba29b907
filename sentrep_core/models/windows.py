"""A detector's windows, as sums of rows of a table of projected images."""

import torch
import torch.nn.functional as F
from torch import Tensor


def window_rows(frames: Tensor, n: int) -> Tensor:
    steps = torch.arange(n, device=frames.device)
    return frames.unfold(1, n, 1) * n + steps  # [B, P, n] rows of the table


def add_rows(table: Tensor, windows: Tensor) -> Tensor:
    sums = F.embedding_bag(windows.flatten(0, 1), table, mode="sum")
    return sums.view(*windows.shape[:2], -1)  # [B, P, K]


def real_windows(lengths: Tensor, positions: int, span: int) -> Tensor:
    """[B, P]. A text shorter than the span has one window, filled up with blanks."""
    return torch.arange(positions, device=lengths.device) <= (lengths - span).clamp(min=0)[:, None]


def strongest_windows(table: Tensor, n: int, frames: Tensor, lengths: Tensor) -> Tensor:
    """Each kernel's largest sum, [B, K]. Only the winning window needs a gradient."""
    windows = window_rows(frames, n)
    is_real = real_windows(lengths, windows.shape[1], n)
    # Padding repeats the first window, so that it cannot change the maximum.
    windows = torch.where(is_real[:, :, None], windows, windows[:, :1])
    sums = add_rows(table.detach(), windows)
    if not table.requires_grad:
        return sums.amax(dim=1)
    # Pooling channels-last is vectorised, and an arg max over a middle dimension is not.
    _, places = F.max_pool2d(
        sums[:, None].permute(0, 3, 1, 2), (1, sums.shape[1]), return_indices=True
    )
    rows = windows.transpose(1, 2).gather(2, places.flatten(1)[:, None].expand(-1, n, -1))
    return table.gather(0, rows.flatten(0, 1)).view_as(rows).sum(dim=1)
