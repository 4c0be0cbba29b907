"""Are the default stimuli balanced, familiar, and fit to be shown?"""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.api import stimuli
from sentrep_core.data.norms import norm_set
from sentrep_core.metrics import share_interval
from sentrep_core.study.design import Design
from sentrep_core.words.forms import word_form
from sentrep_research.papers.cells import Cell, Options, Result, described
from sentrep_research.recipes.ratings import LABELS

SEEDS = range(10)
DESIGNS: dict[str, dict[str, Any]] = {
    "40 pairs": {},
    "40 pairs, taiwan": {"script": "taiwan"},
    "100 pairs": {"sets": 100},
    "40 sets, transparency × zipf": {"factor": ["transparency", "zipf"]},
    "60 priming sets": {"design": "priming", "sets": 60},
}
NUMERIC_CONFOUNDS = ("strokes", "c1_frequency", "c2_frequency", "c1_family", "c2_family")
READINGS = LABELS / "stimuli"
SCRIPTS = ("simplified", "taiwan")
KINDS = {"P": "pairs", "N": "pseudowords", "S": "priming sets"}
"""By the first letter of an item's id."""


def _draw(**asked: Any) -> pd.DataFrame:
    return stimuli(**asked, report=lambda note: None)


def _balance(asked: dict[str, Any]) -> Result:
    subtitles = set(norm_set("subtlex-ch").cells("word"))
    sets = []
    missing = []
    gaps = []
    for seed in SEEDS:
        items = _draw(**asked, seed=seed)
        words = {word_form(word) for word in items.filter(["word", "target"]).to_numpy().ravel()}
        sets.append(items["set"].nunique())
        missing.append(100 * len(words - subtitles) / len(words))
        balance = _draw(**asked, seed=seed, table="balance").set_index("variable")
        gaps.append(balance["cohens_d"][list(NUMERIC_CONFOUNDS)].abs())
    means = pd.DataFrame(gaps).mean()
    return {
        "fewest_sets": min(sets),
        **{str(name): mean for name, mean in means.items()},
        "percent_not_in_subtlex": float(np.mean(missing)),
    }


def _balance_cells(options: Options) -> Iterator[Cell]:
    labels = sorted(files("sentrep_core.study.labels").iterdir(), key=lambda file: file.name)
    text = "".join(file.read_text("utf-8") for file in labels if file.name.endswith(".txt"))
    basis = [hashlib.sha256(text.encode()).hexdigest(), Design().model_dump(mode="json")]
    for name, asked in DESIGNS.items():
        yield Cell({"design": name}, [basis, asked], partial(_balance, asked))


def items_to_read(seeds: Sequence[int]) -> Iterator[str]:
    """The default lists, a line an item. An id has its kind, script, seed and number."""
    for script in SCRIPTS:
        for seed in seeds:
            listed = f"{script}-{seed}"
            table = _draw(script=script, seed=seed, pseudowords=80)
            for number, pair in table.groupby("set")["word"].agg(list).items():
                yield f"P-{listed}-{number} transparent {pair[0]}, opaque {pair[1]}"
            made_up = table.loc[table["condition"] == "pseudoword", "word"]
            for number, word in enumerate(made_up, start=1):
                yield f"N-{listed}-{number} {word}"
            sets = _draw(script=script, seed=seed, design="priming").groupby("set")
            for number, (_, rows) in enumerate(sets, start=1):
                primes = ", ".join(rows["condition"] + " " + rows["word"])
                yield f"S-{listed}-{number} target {rows['target'].iloc[0]}: {primes}"


def _ids(name: str) -> list[str]:
    lines = (READINGS / name).read_text(encoding="utf-8").splitlines()
    return [line.split()[0] for line in lines if line[:2] in (f"{kind}-" for kind in KINDS)]


def _thrown_out(items: Sequence[str], thrown: set[str]) -> Result:
    count = len(thrown.intersection(items))
    low, high = share_interval(count, len(items))
    percent = 100 * count / len(items)
    return {"items": len(items), "percent": percent, "low": 100 * low, "high": 100 * high}


def _reading_cells(options: Options) -> Iterator[Cell]:
    for verdicts in sorted(READINGS.glob("verdict-*.txt")):
        reading = int(verdicts.stem.removeprefix("verdict-"))
        thrown = set(_ids(verdicts.name))
        for letter, kind in KINDS.items():
            for script in SCRIPTS:
                prefix = f"{letter}-{script}-"
                items = [id for id in _ids(f"request-{reading}.txt") if id.startswith(prefix)]
                key: dict[str, str | int] = {"reading": reading, "kind": kind, "script": script}
                yield Cell(key, [items, sorted(thrown)], partial(_thrown_out, items, thrown))


STIMULUS_BALANCE = described("stimulus-balance", _balance_cells)
STIMULUS_READING = described("stimulus-reading", _reading_cells)
