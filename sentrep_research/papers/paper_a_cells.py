"""The runs behind Wang et al.'s tables. One trained model serves Tables 2 to 6."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.config import Reading, TrainConfig
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.datasets import all_texts, open_examples
from sentrep_core.data.tables import parse_table
from sentrep_core.families.presets import config_from
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, pearson
from sentrep_core.paths import PAPERS_MODEL
from sentrep_core.runs.model import Model
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text.segment import cut, normalise
from sentrep_research.papers import peers
from sentrep_research.papers.baseline_config import BaselineConfig
from sentrep_research.papers.cells import Cell, Options, Result
from sentrep_research.papers.trials import SEARCH, climb, examples_for, rate_search, seeded_cells

GROUPS = {
    "G2: characters": "character",
    "G3: words": "word",
    "G4: averaged": "averaged",
    "G5: mixed": "mixed",
}
COMPOSITIONS = {name: name.lower() for name in ("Average", "Matrix", "DAN", "RNN", "LSTM")}
GATE_ONLY = msg("gate only")
POOLING_ONLY = msg("max-pooling only")
PRINTED_GATE = msg("mixed, printed gate")
ABLATIONS = {
    GATE_ONLY: {"word_layer": "gate"},
    POOLING_ONLY: {"word_layer": "max-pool"},
    PRINTED_GATE: {"gate": "printed"},
}
SENSES = (2, 3, 5)
STANDARD = msg("Standard Settings")
TASKS = {"sentences": "fudan-titles", "questions": "hit-questions", "entailment": "ocnli"}
TASK_ROWS = 8000
SEARCH_ROWS = 8000
PARAPHRASES = {
    "data": "wang-similarity",
    "also_validate": "stsb-zh",
    "remove_spaces": True,
    "threads": 1,
}
NEURAL_BASELINES: dict[str, dict[str, Any]] = {
    "Char-CNN": {
        "kind": "cnn",
        "sizes": (1, 2, 3, 4, 5, 6),
        "kernels": (25, 50, 75, 100, 125, 150),
        "output": 300,
        "epochs": 2,
    },
    "Charagram": {"kind": "charagram", "sizes": (1, 2, 3), "max_units": 40_000, "epochs": 2},
}


def _is_slow(column: str) -> bool:
    return column in ("RNN", "LSTM")


def _mixed(column: str, **settings: Any) -> TrainConfig:
    shape = {"composition": COMPOSITIONS[column], "epochs": 2 if _is_slow(column) else 3}
    return config_from({"model": "mixed"} | PARAPHRASES | shape | settings)


def _pairs(split: str) -> pd.DataFrame:
    return examples_for(_mixed("DAN")).splits[split]


def _task(name: str) -> dict[str, Any]:
    return {"model": "mixed", "data": TASKS[name], "max_rows": TASK_ROWS, "threads": 1}


@cache
def _task_splits(name: str) -> peers.Splits:
    return examples_for(config_from(_task(name))).splits


def _on_test(similarities: Floats, with_errors: bool = True) -> dict[str, Any]:
    """Each pair's error, in hundredths of a standard deviation, is kept for the Wilcoxon test."""
    both = pd.DataFrame({"model": similarities, "people": _pairs("test")["rating"].to_numpy()})
    both = ((both - both.mean()) / both.std()).fillna(0)
    errors = (100 * (both["model"] - both["people"]).abs()).round().astype(int)
    scores = {"pearson": pearson(similarities, _pairs("test")["rating"])}
    return scores | ({"errors": " ".join(map(str, errors))} if with_errors else {})


def _encoding(model: Model) -> peers.Encode:
    def encode(texts: Sequence[str]) -> Floats:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # An unread text counts as a miss.
            return model.encode(texts)

    return encode


def _similarity(model: Model, with_errors: bool = False) -> dict[str, Any]:
    return _on_test(peers.pair_cosines(_encoding(model), _pairs("test")), with_errors)


def _word_similarity(model: Model) -> Result:
    """On the pairs whose words both have a vector, which are the same for every word layer."""
    reading = Reading(separator="tab", header=False)
    pairs = parse_table(data_set("wordsim").read("297.txt"), "297.txt", reading).frame
    pairs = pairs.set_axis(["sentence1", "sentence2", "rating"], axis=1)
    encoder = model.network.mixed
    known = pairs[
        pairs[["sentence1", "sentence2"]].map(normalise).isin(encoder.vocabulary.words).all(axis=1)
    ]

    def encode(words: Sequence[str]) -> Floats:
        forms = [normalise(word) for word in words]
        if encoder.config.word_layer != "character":
            return encoder.inspect(forms).final.numpy()
        return np.stack([encoder.inspect(form).final.numpy().mean(axis=0) for form in forms])

    correlation = pearson(peers.pair_cosines(encode, known), known["rating"].astype(float))
    return {"words": correlation, "word_pairs": len(known), "all_word_pairs": len(pairs)}


def _every_measure(model: Model) -> Result:
    config = model.network.mixed.config
    scores = _similarity(model, config.composition == "dan")
    for name, data in TASKS.items():
        if data_set(data).is_at_hand:
            scores[name] = peers.probe(_encoding(model), _task_splits(name), config.seed)
    return scores | dict(_word_similarity(model) if data_set("wordsim").is_at_hand else {})


def _search(row: str, column: str) -> Cell:
    """The feed-forward compositions share their word layer's rate. RNN and LSTM have their own."""
    row, column = ("G3: words", column) if _is_slow(column) else (row, "DAN")
    config = _mixed(column, word_layer=GROUPS[row])
    # On all the rows where that is affordable, since a short run favours too high a rate.
    return rate_search({"row": row, "column": column}, config, SEARCH_ROWS * _is_slow(column))


def group_cells(options: Options, rows: Sequence[str] = tuple(GROUPS)) -> Iterator[Cell]:
    for column in COMPOSITIONS:
        for row in rows:
            yield from seeded_cells(
                {"row": row, "column": column},
                _mixed(column, word_layer=GROUPS[row]),
                options.slow_seeds if _is_slow(column) else options.seeds,
                _search(row, column),
                _every_measure,
            )


@cache
def _paragraphs() -> list[peers.Paragraph]:
    articles = open_examples("thucnews-articles").splits["train"]["text"]
    sentences = [[cut(s) for s in re.findall("[^。！？]+", article)] for article in articles]
    return sentences + [[cut(text)] for text in dict.fromkeys(all_texts(_pairs("train")))]


Unsupervised = Callable[[Sequence[peers.Paragraph], Any, int, float], peers.Encode]
_GENSIM_RATE = 0.025
_CENTRING = "less the mean text"


def _search_unsupervised(learn: Unsupervised) -> Result:
    def validation_score(factor: float) -> float:
        encode = learn(_paragraphs()[::3], starting_vectors(PAPERS_MODEL), 0, _GENSIM_RATE * factor)
        splits = (_pairs("valid"), _pairs("also_valid"))
        return sum(pearson(peers.pair_cosines(encode, s), s["rating"]) for s in splits) / 2

    by_factor = climb(validation_score)
    tried = {f"{_GENSIM_RATE * factor:.3g}": round(score, 4) for factor, score in by_factor.items()}
    return {"factor": max(by_factor, key=by_factor.__getitem__), "validation_by_rate": tried}


def _unsupervised(learn: Unsupervised, seed: int, searched: Result) -> Result:
    rate = _GENSIM_RATE * searched["factor"]
    encode = learn(_paragraphs(), starting_vectors(PAPERS_MODEL), seed, rate)
    return _on_test(peers.pair_cosines(encode, _pairs("test"))) | {"learning_rate": rate}


def _untrained(units: Callable[[str], Sequence[str]]) -> Result:
    vectors = starting_vectors(PAPERS_MODEL)
    encode = peers.averaging(vectors.vocabulary.rows, peers.less_the_mean_text(vectors), units)
    return _on_test(peers.pair_cosines(encode, _pairs("test")))


def _overlap() -> Result:
    return _on_test(peers.overlap_cosines(all_texts(_pairs("train")), _pairs("test")))


def table_2_cells(options: Options) -> Iterator[Cell]:
    def key(column: str) -> dict[str, str]:
        return {"row": "G1: baselines", "column": column}

    for name, units in (("Average-character", normalise), ("Average-word", cut)):
        yield Cell({**key(name), "seed": 0}, _CENTRING, partial(_untrained, units))
    yield Cell({**key(msg("Character TF-IDF")), "seed": 0}, "", _overlap)
    yield from group_cells(options)
    for name, settings in NEURAL_BASELINES.items():
        config = BaselineConfig.model_validate({"vectors": PAPERS_MODEL} | PARAPHRASES | settings)
        search = rate_search(key(name), config, SEARCH_ROWS)
        measure = partial(_similarity, with_errors=True)
        yield from seeded_cells(key(name), config, options.seeds, search, measure)
    for name, learn, basis in (
        ("PV-DM", peers.pv_dm, ""),
        ("FastSent", peers.fast_sent, _CENTRING),
    ):
        search = Cell({**key(name), "seed": SEARCH}, basis, partial(_search_unsupervised, learn))
        for seed in range(options.seeds):
            yield Cell({**key(name), "seed": seed}, "", partial(_unsupervised, learn, seed), search)
    for row, settings in ABLATIONS.items():
        search = _search("G5: mixed", "DAN")
        place = {"row": row, "column": "DAN"}
        yield from seeded_cells(
            place, _mixed("DAN", **settings), options.seeds, search, _similarity
        )


def sense_row(method: str, senses: int) -> str:
    """A key of stored cells, which a page looks up as a code."""
    return f"{method}, up to {senses} senses"


def figure_3_cells(options: Options) -> Iterator[Cell]:
    single = group_cells(options, ["G4: averaged"])
    yield from (cell for cell in single if cell.key["column"] in ("Average", "DAN"))
    papers = [("DAN", 3), *(("Average", count) for count in SENSES)]
    settings = {"cluster": papers, "translation": papers, "labelled": [("DAN", 3)]}
    for method, of_method in settings.items():
        for column, senses in of_method:
            yield from seeded_cells(
                {"row": sense_row(method, senses), "column": column},
                _mixed(column, word_layer="averaged", senses=senses, sense_method=method),
                options.seeds,
                _search("G4: averaged", column),
                _similarity,
            )


def _accuracy_as(task: str, model: Model) -> Result:
    return {task: model.run.status().scores["test"]["accuracy"]}


def measured_cells(measure: str, options: Options) -> Iterator[Cell]:
    return (replace(cell, needs=measure) for cell in group_cells(options))


def task_cells(task: str, options: Options) -> Iterator[Cell]:
    yield from measured_cells(task, options)
    direct = _task(task) | {
        "word_layer": "word",
        "table_learning_rate": 0,
        "hidden": (300,),
        "l2": 1e-6,
        "head_activation": "sigmoid",
        "epochs": 4,
        "batch_size": 50,
    }
    for column, composition in COMPOSITIONS.items():
        key = {"row": STANDARD, "column": column, "task": task}
        config = config_from(direct | {"composition": composition})
        seeds = options.slow_seeds if _is_slow(column) else options.seeds
        search = rate_search(key, config, 2000)
        yield from seeded_cells(key, config, seeds, search, partial(_accuracy_as, task))
