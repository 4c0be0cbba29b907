"""The runs behind Liu et al.'s tables."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.datasets import all_texts, read_data_file
from sentrep_core.data.vectors import read_vector_file
from sentrep_core.families.presets import config_from, preset_settings
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, pearson, spearman
from sentrep_core.models import scoring
from sentrep_core.paths import PAPERS_MODEL
from sentrep_core.runs.model import Model
from sentrep_research.papers import peers
from sentrep_research.papers.baseline_config import BaselineConfig
from sentrep_research.papers.cells import Cell, Options, Result
from sentrep_research.papers.trials import (
    climb,
    examples_for,
    final_scores,
    rate_search,
    seeded_cells,
)

FULL = msg("3D-ConvLM: both directions, n = 2 to 5")
TRIGRAM = msg("3D-ConvLM: both directions, trigrams")
TWO_LAYER = msg("3D-ConvLM: trigrams, two layers")
ONE_WAY = msg("3D-ConvLM: one direction, twice the kernels")
_DROPOUT = 0.3
# Whitening is linear, so each detector is still a kernel on the pixels. It only speeds learning.
_FAIR = {"dropout": _DROPOUT, "whiten": True}
_PUBLISHED = preset_settings("glyph-published") | _FAIR
CLASSIFIERS: dict[str, dict[str, Any]] = {
    FULL: _PUBLISHED,
    TRIGRAM: preset_settings("glyph-published-trigram") | _FAIR,
    TWO_LAYER: preset_settings("glyph-published-two-layer") | _FAIR,
    ONE_WAY: _PUBLISHED | {"directions": "forward", "kernels": 100},
    "char-CNN": {"kind": "deep-cnn", "sizes": (3, 3, 3), "kernels": (96, 96, 96), "hidden": (256,)},
    msg("one-hot CNN"): {"kind": "one-hot-cnn", "unit": "word", "kernels": (32, 32, 32)},
    msg("word2vec CNN"): {
        "unit": "word",
        "vectors": PAPERS_MODEL,
        "table_learning_rate": 0,
        "kernels": (64, 64, 64),
    },
}
_BASELINE = {"learning_rate": 2e-3, "table_learning_rate": 5e-3, "dropout": _DROPOUT}
LIBRARIES = {"fastText": peers.fast_text, msg("TF-IDF, linear SVM"): peers.linear_svm}
CORPORA: dict[str, dict[str, Any]] = {
    msg("news titles"): {"data": "thucnews-titles", "length": 32, "epochs": 5},
    "articles": {"data": "thucnews-articles", "length": 128, "epochs": 8, "batch_size": 64},
    msg("Toutiao"): {"data": "toutiao", "max_rows": 20_000, "length": 48, "epochs": 5},
    "reviews": {"data": "waimai_10k", "length": 48, "epochs": 4},
}
SCRIPT_CORPORA: dict[str, dict[str, Any]] = {
    msg("news titles"): CORPORA["news titles"] | {"max_rows": 10_000},
    msg("Toutiao"): CORPORA["Toutiao"],
    "reviews": CORPORA["reviews"],
    "sib200": {"data": "sib200", "length": 48, "epochs": 8, "batch_size": 64},
    "sib200, glyph-pixels": preset_settings("glyph-pixels")
    | {"data": "sib200", "length": 96, "pooling": "global", "epochs": 12, "batch_size": 32},
}
SEARCH_ROWS = {"articles": 900, "reviews": 3000}


def _config(row: str, corpus: dict[str, Any]) -> TrainConfig:
    shared = {"batch_size": 128, "decay": True, "threads": 1}
    model = CLASSIFIERS[row]
    if "model" in model:
        return config_from(model | shared | corpus)
    return BaselineConfig.model_validate(_BASELINE | model | shared | corpus)


def _with_library(fit: Callable[[peers.Splits, int], Result], config: TrainConfig) -> Result:
    length = config.model_dump()["length"]  # So that it reads what the other models read.
    splits = {
        split: rows.assign(text=rows["text"].str[:length])
        for split, rows in examples_for(config).splits.items()
    }
    return fit(splits, config.seed)


def _search(row: str, column: str) -> Cell:
    row = FULL if row == ONE_WAY else row  # The two differ only in the pooling's order.
    config = _config(row, CORPORA.get(column) or SCRIPT_CORPORA[column])
    return rate_search({"row": row, "column": column}, config, SEARCH_ROWS.get(column, 5000))


def table_2_cells(options: Options) -> Iterator[Cell]:
    for column, corpus in CORPORA.items():
        for row in CLASSIFIERS:
            key = {"row": row, "column": column}
            yield from seeded_cells(key, _config(row, corpus), options.seeds, _search(row, column))
        for row, fit in LIBRARIES.items():
            for seed in range(options.seeds):
                config = _config(FULL, corpus | {"seed": seed})
                key_with_seed: dict[str, str | int] = {"row": row, "column": column, "seed": seed}
                yield Cell(key_with_seed, config, partial(_with_library, fit, config))


def table_4_cells(options: Options) -> Iterator[Cell]:
    """Both scripts take the rate that was found on Simplified text."""
    for column, corpus in SCRIPT_CORPORA.items():
        is_translated = corpus["data"] == "sib200"
        traditional = {"data": "sib200-traditional"} if is_translated else {"script": "taiwan"}
        is_slow = column in ("Toutiao", "reviews")
        for script, changes in (("Simplified", {}), ("Traditional", traditional)):
            row = FULL if is_slow and not changes else script  # Table 2 has made these runs.
            yield from seeded_cells(
                {"row": row, "column": column},
                _config(FULL, corpus | changes),
                options.slow_seeds if is_slow else options.seeds,
                _search(FULL, column),
            )


AS_PUBLISHED = msg("3D-ConvLM, as published")
OURS = msg("3D-ConvLM, glyph-pairs-english")
OWN_BAG = msg("bag of words, skip-gram of the training sentences")
PAIR_TASKS = {"SICK-E": "sick-entailment", "SICK-R": "sick-relatedness", "STS14": "sts14"}
PAIR_MODELS: dict[str, dict[str, Any]] = {
    AS_PUBLISHED: _PUBLISHED
    | {
        "unit": "word",
        "length": 24,
        "pair_head": True,
        "epochs": 8,
        "batch_size": 128,
        "decay": True,
    },
    OURS: preset_settings("glyph-pairs-english"),
}
# Phrases, and layers fitted to some sources, carry to other sources less well than single words.
_ACROSS_SOURCES = {
    "pair_head": False,
    "sizes": (1,),
    "kernels": 1000,
    "lower_case": True,
    "epochs": 4,
}


def _by_subset(predict: Callable[[Any], Floats]) -> Result:
    """STS14 is scored as SentEval scores it, as the mean over its six sources."""
    source = data_set("sts14")
    subsets = [read_data_file(source, file) for file in source.files if file.split == "test"]
    both = [(predict(rows), rows["rating"]) for rows in subsets]
    return {f.__name__: float(np.mean([f(*pair) for pair in both])) for f in (pearson, spearman)}


def _pair_scores(model: Model) -> Result:
    def predict(rows: Any) -> Floats:
        answers = scoring.predict(model.network, rows)
        return answers.get("predicted", answers["similarity"]).to_numpy()

    is_sts = model.run.config.data == "sts14"
    return {**final_scores(model), **(_by_subset(predict) if is_sts else {})}


def _english_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _bag_encoder(vectors: Path | None, texts: Sequence[str], seed: int) -> peers.Encode:
    if vectors:
        pretrained = read_vector_file(vectors, 200_000)
        return peers.averaging(pretrained.vocabulary.rows, pretrained.centred(), _english_words)
    from gensim.models import Word2Vec

    sentences = list(map(_english_words, dict.fromkeys(texts)))
    learned = Word2Vec(
        sentences, vector_size=300, sg=1, min_count=1, epochs=10, seed=seed, workers=1
    ).wv
    table = learned.vectors - learned.vectors.mean(axis=0)
    return peers.averaging(learned.key_to_index, table, _english_words)


def bag_of_words(splits: peers.Splits, vectors: Path | None, seed: int, is_sts: bool) -> Result:
    """As in SentEval: a small model over frozen vectors for SICK, and the cosine for STS."""
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import StandardScaler

    encode = _bag_encoder(vectors, all_texts(splits["train"]), seed)
    if is_sts:
        return _by_subset(partial(peers.pair_cosines, encode))
    if "label" in splits["train"]:
        return {"accuracy": peers.probe(encode, splits, seed)}
    x = {split: peers.features_of(encode, rows) for split, rows in splits.items()}
    scaler = StandardScaler().fit(x["train"])

    def predicted(factor: float, split: str) -> tuple[Floats, Any]:
        ridge = Ridge(1000 * factor).fit(scaler.transform(x["train"]), splits["train"]["rating"])
        return ridge.predict(scaler.transform(x[split])), splits[split]["rating"]

    tried = climb(lambda factor: pearson(*predicted(factor, "valid")))
    both = predicted(max(tried, key=tried.__getitem__), "test")
    return {"pearson": pearson(*both), "spearman": spearman(*both)}


def _bag_cell(data: str, vectors: Path | None, seed: int) -> Result:
    return bag_of_words(
        examples_for(TrainConfig(model="", data=data)).splits, vectors, seed, data == "sts14"
    )


def table_5_cells(options: Options) -> Iterator[Cell]:
    bags: dict[str, tuple[Path | None, str]] = {OWN_BAG: (None, "")}
    if options.vectors:
        with options.vectors.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        bags[f"bag of words, {options.vectors.name}"] = (options.vectors, digest)
    for column, data in PAIR_TASKS.items():
        for row, settings in PAIR_MODELS.items():
            key = {"row": row, "column": column}
            changes = _ACROSS_SOURCES if (row, column) == (OURS, "STS14") else {}
            config = config_from(settings | changes | {"data": data, "threads": 1})
            search = rate_search(key, config, 1500)
            yield from seeded_cells(key, config, options.seeds, search, _pair_scores)
        for row, (vectors, digest) in bags.items():
            for seed in range(options.seeds):
                compute = partial(_bag_cell, data, vectors, seed)
                yield Cell({"row": row, "column": column, "seed": seed}, digest, compute)
