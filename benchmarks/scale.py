"""The commands' time and memory on our data sets, and on ten times as much."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.memory import watch
from sentrep_core.data.datasets import text_columns
from sentrep_core.families.presets import preset_config
from sentrep_research.papers.trials import examples_for

ONCE = ["--set", "epochs=1", "--set", "threads=1"]
JOBS = {
    "mixed": (["similarity"], ["train", "mixed", *ONCE, "--data"]),
    "glyph": (["classify"], ["train", "glyph", *ONCE, "--set", "made_up=0.25", "--data"]),
}


def _copies(rows: pd.DataFrame, times: int) -> pd.DataFrame:
    """Each copy differs, or training would drop it as a repeat."""
    columns = text_columns(rows)
    return pd.concat(
        rows.assign(**{column: rows[column] + mark for column in columns})
        for mark in "一二三四五六七八九十"[:times]
    )


def scale(device: str) -> Iterator[str]:
    for preset, (score, train) in JOBS.items():
        rows = examples_for(preset_config(preset)).splits["train"]
        for times in (1, 10):
            with TemporaryDirectory() as scratch:
                file = Path(scratch) / "rows.csv"
                _copies(rows, times).to_csv(file, index=False)
                settings = os.environ | {"SENTREP_HOME": scratch, "OMP_NUM_THREADS": "1"}
                for words, where in ((score, "--device"), (train, "--set=device")):
                    command = [
                        sys.executable,
                        "-m",
                        "sentrep_core",
                        *words,
                        str(file),
                        f"{where}={device}",
                    ]
                    took, peak = watch(
                        command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                    )
                    name = " ".join(words[:2])
                    yield f"{name}, {times * len(rows):,} rows: {took:.0f} s, {peak:.2f} GB"
