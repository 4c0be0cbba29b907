"""Does a glyph model go by a headline's topic, or by its publisher's style?"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.models.predictions import NO_TOPIC, classify_texts
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import open_model
from sentrep_core.text.script import to_simplified
from sentrep_research import headlines
from sentrep_research.papers import peers
from sentrep_research.papers.cells import Cell, Options, Result, described
from sentrep_research.papers.todays_news import MODELS

SVM = msg("SVM on the same labels")
TAIWANESE = msg("Taiwanese")
BOTH = msg("both regions")


def figures(model: str, rows: pd.DataFrame) -> Result:
    network = open_model(model).network
    answers = classify_texts(network, rows["text"].tolist()).set_axis(rows.index)
    said = answers["predicted"].where(answers["doubt"] != NO_TOPIC, headlines.NONE)
    has_topic = rows["label"] != headlines.NONE
    sober = rows["text"][rows["label"].isin(["politics", "society"])]
    endings = (headlines.FOLDER / "endings.txt").read_text(encoding="utf-8").splitlines()
    chatty = [text + ending for text, ending in zip(sober, cycle(endings))]
    with_endings = classify_texts(network, chatty).set_axis(sober.index)
    has_changed = with_endings["predicted"] != answers["predicted"][sober.index]
    return {
        "accuracy": (said == rows["label"]).mean(),
        "of_those_with_a_topic": (answers["predicted"] == rows["label"])[has_topic].mean(),
        "changed_by_an_ending": has_changed.mean(),
    }


def _on_test(model: str, corpus: Path | None) -> Result:
    rows = headlines.by_content(corpus)
    if model != SVM:
        return figures(model, rows[rows["split"] == "test"])
    simplified = rows.assign(text=rows["text"].map(to_simplified))
    splits = {str(split): part for split, part in simplified.groupby("split")}
    return {"accuracy": peers.linear_svm(splits, 0)["accuracy"]}


def _cells(options: Options) -> Iterator[Cell]:
    corpora = {TAIWANESE: None, BOTH: options.corpus} if options.corpus else {TAIWANESE: None}
    for regions, corpus in corpora.items():
        for model in (*MODELS, SVM):
            basis = "" if model == SVM else find_run(model).stamp
            key = {"headlines": regions, "model": model}
            yield Cell(key, basis, partial(_on_test, model, corpus))


BY_CONTENT = described("by-content", _cells)
