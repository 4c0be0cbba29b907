"""How long a design takes to draw, or to be found impossible, and its responses to fit."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sentrep_core
from benchmarks.memory import watch
from benchmarks.timing import seconds

DESIGNS = {
    "100 sets": ({"sets": 100}, "--sets 100"),
    "100 sets for Taiwan": ({"sets": 100, "script": "taiwan"}, "--sets 100 --script taiwan"),
    "40 sets of transparency × frequency": (
        {"factor": ["transparency", "zipf"]},
        "--factor transparency --factor zipf",
    ),
    "60 priming sets": ({"design": "priming", "sets": 60}, "--design priming --sets 60"),
    "too few opaque words": ({"sets": 500}, "--sets 500"),
    "tolerances that nothing meets": (
        {"factor": ["strokes", "log_frequency"], "match": {"cosine": 0, "caoss": 0}},
        "--factor strokes --factor log_frequency --match cosine=0 --match caoss=0",
    ),
}


def stimuli(device: str) -> Iterator[str]:
    for name, (asked, flags) in DESIGNS.items():
        draw = partial(sentrep_core.stimuli, **asked, report=lambda note: None)  # type: ignore[arg-type]
        command = [sys.executable, "-m", "sentrep_core", "stimuli", *flags.split()]
        whole = seconds(partial(subprocess.run, command, capture_output=True, check=True), 3)
        yield f"{name}: {seconds(draw, 3):.2f} s once warm; the whole command {whole:.1f} s"


def _responses(subjects: int, words: int, each: int) -> pd.DataFrame:
    """Each subject sees `each` of the words, about half of them primed."""
    rng = np.random.default_rng(0)
    items = sentrep_core.whole_lexicon().head(words)
    subject = np.repeat(np.arange(subjects), each)
    word = np.concatenate([rng.permutation(words)[:each] for _ in range(subjects)])
    is_primed = rng.random(len(word)) < 0.5
    transparency = items["transparency"].to_numpy()[word]
    times = 800 + rng.normal(0, 80, subjects)[subject] + rng.normal(0, 25, words)[word]
    times += rng.normal(-10, 15, subjects)[subject] * transparency
    times += (rng.normal(-20, 20, subjects)[subject] + rng.normal(0, 15, words)[word]) * is_primed
    times += rng.normal(0, 100, len(word))
    columns = {
        "subject": subject,
        "word": items["word"].to_numpy()[word],
        "prime": np.where(is_primed, "related", "unrelated"),
        "rt": times.round(),
    }
    return pd.DataFrame(columns)


def _processor_seconds() -> float:
    """Of the commands that have ended. Other work on the computer does not add to it."""
    times = os.times()
    return times.children_user + times.children_system


def regression(device: str) -> Iterator[str]:
    """30,000 trials, by the whole command. A prime has slopes by subject and by word."""
    studies = [
        (100, 300, 300, "transparency"),
        (60, 500, 500, "transparency"),
        (300, 1000, 100, "transparency"),
        (60, 3000, 500, "transparency"),
        (60, 500, 500, "prime"),
        (100, 300, 300, "prime"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "responses.csv"
        for subjects, words, each, measure in studies:
            _responses(subjects, words, each).to_csv(path, index=False)
            command = [sys.executable, "-m", "sentrep_core", "regress", str(path)]
            command += ["--outcome", "rt", "--measure", measure]
            command += ["--control", "log_frequency", "--control", "strokes"]
            before = _processor_seconds()
            taken, peak = watch(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            working = _processor_seconds() - before
            yield (
                f"{measure}, {subjects} subjects, {words:,} words: {taken:.1f} s, "
                f"{working:.1f} s of processor time, {peak:.2f} GB"
            )
