"""The shipped models on test splits, beside the plain baselines that they have to beat."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sentrep_core.data.datasets import evaluation_rows, load_examples
from sentrep_core.explain.highlights import faithfulness
from sentrep_core.families.presets import preset_config
from sentrep_core.messages import msg
from sentrep_core.models import scoring
from sentrep_core.paths import GLYPH_MODEL, PAPERS_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import open_model
from sentrep_core.words.gate_weights import contributions
from sentrep_research.papers import peers
from sentrep_research.papers.cells import Cell, Claim, Options, Result, described
from sentrep_research.papers.verdicts import LEAST_GAP, NOT_SEEN, SEEN

SCRIPTS = {msg("Simplified"): "as-typed", msg("Traditional"): "taiwan"}
ONE_SCRIPT = {
    msg("Simplified"): "glyph-news-simplified",
    msg("Traditional"): "glyph-news-traditional",
}
GLYPH_MODELS = (GLYPH_MODEL, "glyph-news", *ONE_SCRIPT.values(), "glyph-news-pixels")
_RAREST = msg("1 to 9")
_COMMONEST = msg("100 or more")
_BANDS = {_RAREST: (1, 9), msg("10 to 99"): (10, 99), _COMMONEST: (100, 10**9)}
_PEERS = {"fastText": peers.fast_text, msg("TF-IDF, linear SVM"): peers.linear_svm}


def _by_script(model: str) -> Result:
    network = open_model(model).network
    accuracies: dict[str, float] = {}
    for name, script in SCRIPTS.items():
        rows, _ = evaluation_rows(preset_config("glyph", {"script": script}), "test")
        accuracies[name] = scoring.evaluate(network, rows)["accuracy"]
    return accuracies


def _peer(name: str) -> Result:
    splits = load_examples(preset_config("glyph")).splits
    return {"Simplified": _PEERS[name](splits, 0)["accuracy"]}


def _topic_cells(options: Options) -> Iterator[Cell]:
    for model in GLYPH_MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_by_script, model))
    for name in _PEERS:
        yield Cell({"model": name}, "", partial(_peer, name))


def _faithfulness(name: str) -> Result:
    model = open_model(name)
    texts = evaluation_rows(model.run.config, "valid")[0]["text"].sample(1000, random_state=0)
    return {"texts": len(texts)} | faithfulness(model.network, texts.tolist())


def _faithfulness_cells(options: Options) -> Iterator[Cell]:
    for model in GLYPH_MODELS:
        yield Cell({"model": model}, find_run(model).stamp, partial(_faithfulness, model))


def _by_frequency(lowest: int, highest: int) -> Result:
    encoder = open_model(PAPERS_MODEL).network.mixed
    words = [w for w, n in encoder.training_counts.items() if len(w) > 1 and lowest <= n <= highest]
    ratios = contributions(encoder, words)["contribution_ratio"].dropna()
    return {"words": len(ratios), "mean_ratio": ratios.mean(), "sd": ratios.std()}


def _frequency_cells(options: Options) -> Iterator[Cell]:
    for band, ends in _BANDS.items():
        yield Cell(
            {"occurrences": band}, find_run(PAPERS_MODEL).stamp, partial(_by_frequency, *ends)
        )


def _frequency_claim(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    ratios = cells.set_index("occurrences")["mean_ratio"]
    rare = ratios[_RAREST]
    common = ratios[_COMMONEST]
    claim = msg("Wang et al.: the compositional vector dominates more in frequent words.")
    evidence = msg(
        "The mean ratio is {rare:.2f} for the rarest words and {common:.2f} for the commonest.",
        rare=rare,
        common=common,
    )
    return [Claim(claim, SEEN if common > rare + LEAST_GAP else NOT_SEEN, evidence)]


FIGURE_4 = described("a-figure4", _frequency_cells, pd.DataFrame.copy, _frequency_claim)
ACROSS_SCRIPTS = described("across-scripts", _topic_cells)
FAITHFULNESS = described("faithfulness", _faithfulness_cells)
