"""Run each benchmark in a process of its own, so that its peak memory is its own too."""

import argparse
import os
import platform
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from benchmarks.memory import watch

BENCHMARKS = {
    "encoding": "inference.encoding",
    "pairs": "inference.pairs",
    "classifying": "inference.classifying",
    "mixed-epoch": "training.mixed_epoch",
    "convolutions": "training.convolutions",
    "words": "inference.words",
    "stimuli": "study.stimuli",
    "regression": "study.regression",
    "start": "browser.start",
    "first-openings": "browser.first_openings",
    "app": "browser.app",
    "load": "browser.load",
    "glyph-recipe": "training.glyph_recipe",
    "scale": "scale.scale",
}


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        name = next(line for line in lines if "model name" in line).partition(": ")[2]
    return (
        f"{name}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
    )


def measure(name: str, device: str) -> None:
    command = [sys.executable, "-m", "benchmarks", name, "--device", device, "--here"]
    _, peak = watch(command)
    print(f"  peak memory of the benchmark's process: {peak:.2f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Needs wang-similarity, stsb-zh, thucnews-titles and the extra called peers.",
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; default: all"
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    if asked.here:
        import torch

        torch.set_num_threads(1)
        module, function = BENCHMARKS[asked.names[0]].split(".")
        for line in getattr(import_module(f"benchmarks.{module}"), function)(asked.device):
            print(f"  {line}", flush=True)
        return
    print(f"{hardware()}; device {asked.device}; one thread, except in the app")
    for name in asked.names or BENCHMARKS:
        print(name, flush=True)
        measure(name, asked.device)


main()
