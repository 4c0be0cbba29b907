"""The shipped models on test splits, beside the plain baselines that they have to beat."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from sentrep_core.analysis import evaluation
from sentrep_core.analysis.highlights import faithfulness
from sentrep_core.config import preset_config
from sentrep_core.data.datasets import all_texts, evaluation_rows
from sentrep_core.experiments.cells import Cell, Experiment
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import load_model

OVERLAP = "character TF-IDF"
GLYPH_MODELS = ("glyph-news", "glyph-news-traditional", "glyph-news-pixels")


def _pairs(data: str, split: str) -> pd.DataFrame:
    return evaluation_rows(preset_config("mixed", {"data": data, "remove_spaces": True}), split)[0]


def _similarity(model: str, data: str) -> dict[str, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    test = _pairs(data, "test")
    if model != OVERLAP:
        return evaluation.scores(evaluation.predict(load_model(model).network, test))
    counter = TfidfVectorizer(analyzer="char", sublinear_tf=True).fit(
        all_texts(_pairs(data, "train"))
    )
    products = counter.transform(test["sentence1"]).multiply(counter.transform(test["sentence2"]))
    return evaluation.scores(test.assign(similarity=np.asarray(products.sum(axis=1)).ravel()))


def _similarity_cells(seeds: int) -> Iterator[Cell]:
    for data in ("wang-similarity", "stsb-zh"):
        for model, basis in ((MIXED_MODEL, find_run(MIXED_MODEL).stamp), (OVERLAP, "")):
            yield Cell({"data": data, "model": model}, basis, partial(_similarity, model, data))


def _faithfulness(name: str) -> dict[str, float]:
    model = load_model(name)
    texts = evaluation_rows(model.run.config, "valid")[0]["text"].sample(1000, random_state=0)
    return {"texts": len(texts)} | faithfulness(model.network, texts.tolist())


def _faithfulness_cells(seeds: int) -> Iterator[Cell]:
    for model in GLYPH_MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_faithfulness, model))


SIMILARITY = Experiment(
    "similarity",
    "The shipped mixed model and character overlap on rated test pairs",
    _similarity_cells,
)
FAITHFULNESS = Experiment(
    "faithfulness",
    "Blanking the two deciding n-grams, against two random ones",
    _faithfulness_cells,
)
