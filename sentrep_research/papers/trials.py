"""Runs that are thrown away once scored, and the search for each one's learning rate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import Examples, all_texts, load_examples
from sentrep_core.families.family import Family, FindVectors, Folder, Prepared
from sentrep_core.families.registry import registered
from sentrep_core.models.scoring import main_score, predict, score_answers
from sentrep_core.runs.create import create_run
from sentrep_core.runs.folder import Run
from sentrep_core.runs.model import Model
from sentrep_core.runs.work import train_run
from sentrep_research.papers.baseline_config import BaselineConfig
from sentrep_research.papers.cells import Cell, Result

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Assets, Encoder

SEARCH = -1
"""The seed in the key of a search for a learning rate."""
VALID_ROWS = 2000
_FIT_ROWS = 1000
_RATES = ("learning_rate", "table_learning_rate")
_FURTHEST = 3


class BaselineFamily(Family[BaselineConfig]):
    name = "baseline"
    description = "One of the papers' neural baselines."
    config = BaselineConfig
    presets = {}
    assets_file = "units.safetensors"

    def prepare(
        self, config: BaselineConfig, examples: Examples, folder: Folder, find_vectors: FindVectors
    ) -> Prepared:
        from sentrep_research.papers.baselines import build_assets

        return Prepared(build_assets(config, all_texts(examples.splits["train"])))

    def encoder(self, config: BaselineConfig, assets: Assets) -> Encoder:
        from sentrep_research.papers.baselines import KINDS

        return KINDS[config.kind](config, assets)


@lru_cache(maxsize=16)
def _examples(settings: str) -> Examples:
    examples = load_examples(TrainConfig.model_validate_json(settings))
    if len(examples.splits["valid"]) > VALID_ROWS:
        examples.splits["valid"] = examples.splits["valid"].sample(VALID_ROWS, random_state=0)
    return examples


def examples_for(config: TrainConfig) -> Examples:
    shaping = {"model", "data", "also_validate", "max_rows", "script", "remove_spaces"}
    return _examples(config.model_dump_json(include=shaping))


@contextmanager
def trained(config: TrainConfig, with_analyses: bool = False) -> Iterator[Run]:
    with registered(BaselineFamily()), TemporaryDirectory() as scratch:
        run = create_run(config, examples_for(config), config.model, out=Path(scratch) / "run")
        if train_run(run, with_analyses=with_analyses).state != "finished":
            raise KeyboardInterrupt
        yield run


def climb(score: Callable[[float], float], step: float = 2.5) -> dict[float, float]:
    """The scores of factors around 1, tried outwards for as long as they improve."""
    tried = {power: score(step**power) for power in (0, 1)}
    way = 1 if tried[1] > tried[0] else -1
    at = max(way, 0)
    while abs(at) < _FURTHEST:
        tried[at + way] = score(step ** (at + way))
        if tried[at + way] <= tried[at]:
            break
        at += way
    return {step**power: value for power, value in tried.items()}


def _scaled(config: TrainConfig, factor: float) -> TrainConfig:
    rates = {name: getattr(config, name) * factor for name in _RATES if hasattr(config, name)}
    return config.model_copy(update=rates)


def _search(config: TrainConfig) -> Result:
    def validation_score(factor: float) -> float:
        with trained(_scaled(config, factor)) as run:
            return float(run.history()["valid"].max())

    by_factor = climb(validation_score)
    factor = max(by_factor, key=by_factor.__getitem__)
    tried = {f"{config.learning_rate * f:.3g}": round(score, 4) for f, score in by_factor.items()}
    return {"factor": factor, "validation_by_rate": tried}


def rate_search(key: Mapping[str, str], config: TrainConfig, rows: int) -> Cell:
    """On a sample of the training rows. It never reads the test split."""
    config = config.model_copy(update={"score_test": False, "max_rows": rows})
    return Cell({**key, "seed": SEARCH}, config, partial(_search, config))


def final_scores(model: Model) -> Result:
    parameters = sum(parameter.numel() for parameter in model.network.parameters())
    learned = examples_for(model.run.config).splits["train"]
    learned = learned.sample(min(len(learned), _FIT_ROWS), random_state=0)
    # A model that is far better on these than on the test's rows lacks data, not training.
    fit = score_answers(predict(model.network, learned))[main_score(learned)]
    return {**model.run.status().scores["test"], "parameters": parameters, "on_training_rows": fit}


def _trial(config: TrainConfig, measure: Callable[[Model], Result], searched: Result) -> Result:
    with trained(_scaled(config, searched["factor"])) as run:
        return {**measure(Model(run)), "learning_rate": run.config.learning_rate}


def seeded_cells(
    key: Mapping[str, str],
    config: TrainConfig,
    seeds: int,
    search: Cell,
    measure: Callable[[Model], Result] = final_scores,
) -> Iterator[Cell]:
    for seed in range(seeds):
        seeded = config.model_copy(update={"seed": seed})
        yield Cell({**key, "seed": seed}, seeded, partial(_trial, seeded, measure), search)
