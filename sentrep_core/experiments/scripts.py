"""Simplified against Traditional: paper B's Table 4, and the shipped models across scripts."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sentrep_core.analysis.evaluation import evaluate
from sentrep_core.config import TrainConfig, preset_config
from sentrep_core.data.datasets import evaluation_rows
from sentrep_core.experiments.cells import Cell, Experiment, trained
from sentrep_core.metrics import mean_interval
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import load_model

SCRIPTS = {"Simplified": "as-typed", "Traditional": "taiwan"}
SHIPPED = {"Simplified": "glyph-news", "Traditional": "glyph-news-traditional"}
TABLE_4_SETTINGS = {"data": "thucnews-titles", "max_rows": 10_000, "epochs": 4, "threads": 1}


def _test_accuracy(config: TrainConfig) -> dict[str, float | None]:
    with trained(config) as run:
        return {"accuracy": run.status().scores["test"]["accuracy"]}


def _table_4_cells(seeds: int) -> Iterator[Cell]:
    for seed in range(seeds):
        for name, script in SCRIPTS.items():
            config = preset_config(
                "glyph-published", TABLE_4_SETTINGS | {"script": script, "seed": seed}
            )
            key: dict[str, str | int] = {"data": config.data, "script": name, "seed": seed}
            yield Cell(key, config, partial(_test_accuracy, config))


def _table_4(cells: pd.DataFrame) -> pd.DataFrame:
    """The two scripts share each seed, so the interval is of the paired differences."""
    rows = []
    for data, found in cells.groupby("data", sort=False):
        paired = found.pivot(index="seed", columns="script", values="accuracy").dropna()
        difference, low, high = mean_interval(paired["Traditional"] - paired["Simplified"])
        rows.append(
            {
                "data": data,
                "seeds": len(paired),
                "simplified": paired["Simplified"].mean(),
                "traditional": paired["Traditional"].mean(),
                "difference": difference,
                "low": low,
                "high": high,
            }
        )
    return pd.DataFrame(rows)


def _across(model: str, script: str) -> dict[str, float]:
    rows, _ = evaluation_rows(preset_config("glyph", {"script": script}), "test")
    return evaluate(load_model(model).network, rows)


def _across_cells(seeds: int) -> Iterator[Cell]:
    for trained_on, model in SHIPPED.items():
        for tested_on, script in SCRIPTS.items():
            key = {"model": model, "trained_on": trained_on, "tested_on": tested_on}
            yield Cell(key, find_run(model).stamp, partial(_across, model, script))


TABLE_4 = Experiment(
    "b-table4",
    "Paper B, Table 4: one model trained and tested in each script",
    _table_4_cells,
    _table_4,
    seeds=10,
)
ACROSS_SCRIPTS = Experiment(
    "across-scripts", "Each shipped training script on each test script", _across_cells
)
