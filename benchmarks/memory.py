"""A command's time and peak memory."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil


def watch(command: Sequence[str], **options: Any) -> tuple[float, float]:
    """Seconds and gigabytes."""
    began = time.perf_counter()
    child = psutil.Popen(command, **options)
    peak = 0
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.05)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - began, peak / 1e9
