"""The shipped models on test splits, beside the plain baselines that they have to beat."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sentrep_core.analysis import evaluation
from sentrep_core.analysis.highlights import faithfulness
from sentrep_core.config import preset_config
from sentrep_core.data.datasets import all_texts, evaluation_rows, load_examples
from sentrep_core.experiments import peers
from sentrep_core.experiments.cells import Asked, Cell, Experiment, Result
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import load_model

OVERLAP = "character TF-IDF"
SCRIPTS = {"Simplified": "as-typed", "Traditional": "taiwan"}
ONE_SCRIPT = {"Simplified": "glyph-news-simplified", "Traditional": "glyph-news-traditional"}
GLYPH_MODELS = (GLYPH_MODEL, *ONE_SCRIPT.values(), "glyph-news-pixels")
_PEERS = {"fastText": peers.fast_text, "TF-IDF, linear SVM": peers.linear_svm}


def _pairs(data: str, split: str) -> pd.DataFrame:
    return evaluation_rows(preset_config("mixed", {"data": data, "remove_spaces": True}), split)[0]


def _similarity(model: str, data: str) -> Result:
    test = _pairs(data, "test")
    if model != OVERLAP:
        return evaluation.scores(evaluation.predict(load_model(model).network, test))
    found = peers.overlap_cosines(all_texts(_pairs(data, "train")), test)
    return evaluation.scores(test.assign(similarity=found))


def _similarity_cells(asked: Asked) -> Iterator[Cell]:
    for data in ("wang-similarity", "stsb-zh"):
        for model, basis in ((MIXED_MODEL, find_run(MIXED_MODEL).stamp), (OVERLAP, "")):
            yield Cell({"data": data, "model": model}, basis, partial(_similarity, model, data))


def _by_script(model: str) -> Result:
    network, found = load_model(model).network, {}
    for name, script in SCRIPTS.items():
        rows, _ = evaluation_rows(preset_config("glyph", {"script": script}), "test")
        found[name] = evaluation.evaluate(network, rows)["accuracy"]
    return found


def _peer(name: str) -> Result:
    return {"Simplified": _PEERS[name](load_examples(preset_config("glyph")).splits, 0)["accuracy"]}


def _topic_cells(asked: Asked) -> Iterator[Cell]:
    for model in GLYPH_MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_by_script, model))
    for name in _PEERS:
        yield Cell({"model": name}, "", partial(_peer, name))


def _faithfulness(name: str) -> Result:
    model = load_model(name)
    texts = evaluation_rows(model.run.config, "valid")[0]["text"].sample(1000, random_state=0)
    return {"texts": len(texts)} | faithfulness(model.network, texts.tolist())


def _faithfulness_cells(asked: Asked) -> Iterator[Cell]:
    for model in GLYPH_MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_faithfulness, model))


SIMILARITY = Experiment(
    "similarity",
    "Sentence similarity",
    _similarity_cells,
    method="Correlations with people on the test pairs, with the data's own spaces removed.",
)
ACROSS_SCRIPTS = Experiment(
    "across-scripts",
    "News topics in each script",
    _topic_cells,
    method="Accuracy on the test split of thucnews-titles, as it is and converted to Taiwan's "
    "standard. fastText and the SVM read characters and their bigrams.",
)
FAITHFULNESS = Experiment(
    "faithfulness",
    "Are the highlights faithful?",
    _faithfulness_cells,
    method="The predicted topic's mean probability on validation headlines: whole, with the two "
    "deciding n-grams blanked, and with two random ones of the same lengths blanked.",
)
