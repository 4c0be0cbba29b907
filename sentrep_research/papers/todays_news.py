"""The glyph models on headlines newer than any that they learned from, and on texts of no topic."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import evaluation_rows, load_examples
from sentrep_core.messages import msg
from sentrep_core.models.predictions import NO_TOPIC, classify_texts
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import open_model
from sentrep_research.papers import peers
from sentrep_research.papers.cells import Cell, Options, Result, described

NEW = "taiwan-headlines"
OLD = "thucnews-titles"
MODELS = (GLYPH_MODEL, "glyph-news")
SVMS = {msg("SVM, both sets"): (NEW, OLD), msg("SVM, Taiwanese headlines alone"): (NEW,)}


def _test_rows(data: str) -> pd.DataFrame:
    return evaluation_rows(TrainConfig(model="", data=data), "test")[0]


def _answers(model: str, rows: pd.DataFrame) -> pd.DataFrame:
    answers = classify_texts(open_model(model).network, rows["text"].tolist())
    return answers.assign(is_right=answers["predicted"] == rows["label"].to_numpy())


def _last_week(model: str) -> Result:
    return {"accuracy": _answers(model, _test_rows(NEW))["is_right"].mean()}


def _svm(sets: tuple[str, ...]) -> Result:
    configs = (TrainConfig(model="", data=name, script="simplified") for name in sets)
    splits = [load_examples(config).splits for config in configs]
    train = pd.concat(split["train"] for split in splits)
    return {"accuracy": peers.linear_svm(splits[0] | {"train": train}, 0)["accuracy"]}


def _news_cells(options: Options) -> Iterator[Cell]:
    for model in MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_last_week, model))
    for name, sets in SVMS.items():
        yield Cell({"model": name}, "", partial(_svm, sets))


def _doubts(model: str, data: str) -> Result:
    answers = _answers(model, _test_rows(data))
    is_sure = answers["doubt"] == ""
    shares = {"sure": is_sure.mean(), "no_topic": (answers["doubt"] == NO_TOPIC).mean()}
    right = answers.groupby(is_sure)["is_right"].mean()
    accuracies = {"right_when_sure": right[True], "right_in_doubt": right[False]}
    return shares | (accuracies if data in (NEW, OLD) else {})


def _doubt_cells(options: Options) -> Iterator[Cell]:
    for model in MODELS:
        for data in (OLD, NEW, "dianping", "hit-questions"):
            key = {"model": model, "data": data}
            yield Cell(key, find_run(model).stamp, partial(_doubts, model, data))


LAST_WEEK = described("todays-news", _news_cells)
DOUBTS = described("doubts", _doubt_cells)
