"""Timing that waits for the device."""

import time
from collections.abc import Callable

import torch


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The quickest of the repeats."""
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        if torch.accelerator.is_available():
            torch.accelerator.synchronize()
        timings.append(time.perf_counter() - began)
    return min(timings)
