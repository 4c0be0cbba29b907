"""The shipped models on test splits, beside the plain baselines that they have to beat."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sentrep_core.analysis import evaluation
from sentrep_core.analysis.gates import contributions, require_mixed
from sentrep_core.analysis.highlights import faithfulness
from sentrep_core.config import preset_config
from sentrep_core.data.datasets import all_texts, evaluation_rows, load_examples
from sentrep_core.experiments import peers
from sentrep_core.experiments.cells import Asked, Cell, Claim, Experiment, Result
from sentrep_core.experiments.verdicts import FAILS, HOLDS, LEAST_GAP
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


def _by_frequency(lowest: int, highest: int) -> Result:
    encoder = require_mixed(load_model(MIXED_MODEL).network.encoder)
    words = [w for w, n in encoder.training_counts.items() if len(w) > 1 and lowest <= n <= highest]
    ratios = contributions(encoder, words)["contribution_ratio"].dropna()
    return {"words": len(ratios), "mean_ratio": ratios.mean(), "sd": ratios.std()}


def _frequency_cells(asked: Asked) -> Iterator[Cell]:
    for band, ends in {"1 to 9": (1, 9), "10 to 99": (10, 99), "100 or more": (100, 10**9)}.items():
        yield Cell(
            {"occurrences": band}, find_run(MIXED_MODEL).stamp, partial(_by_frequency, *ends)
        )


def _frequency_claim(cells: pd.DataFrame) -> list[Claim]:
    rare, _, common = cells.sort_values("occurrences")["mean_ratio"]
    return [
        Claim(
            "Paper A: the compositional vector dominates more in frequent words.",
            HOLDS if common > rare + LEAST_GAP else FAILS,
            f"The mean ratio is {rare:.2f} for the rarest words and {common:.2f} for the "
            "commonest.",
        )
    ]


FIGURE_4 = Experiment(
    "a-figure4",
    "Paper A, Figure 4: the contribution ratio against frequency",
    _frequency_cells,
    method="The shipped model's longer words, by their count in the paraphrases.",
    claims=_frequency_claim,
)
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
