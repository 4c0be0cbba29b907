"""The word measures against people: transparency judgements, structure, and character senses."""

import hashlib
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from sentrep_core.api import words
from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.ratings import pku_lending, pku_rows, rating_set
from sentrep_core.data.tables import parse_table
from sentrep_core.metrics import share_interval
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import open_model
from sentrep_core.words.agreement import agreement_table
from sentrep_core.words.codebook import MEASURES, SIDE_MEASURES
from sentrep_core.words.facts import FOLDER
from sentrep_core.words.lexicon import STRUCTURES, about_lexicon
from sentrep_core.words.senses import SenseMethod, character_senses
from sentrep_research.papers.cells import Cell, Options, described
from sentrep_research.recipes.senses import LATER_PASSES

_LABELS = Path(__file__).parents[1] / "labels"
_IN_RUBRIC = _LABELS / "ratings" / "in-rubric.txt"
_SENSE_RUBRICS = [_LABELS / folder / "RUBRIC.md" for folder in ("senses", *LATER_PASSES)]
_SIDES = {"contribution_ratio": "{}_gate", "predictability": "{}_rating"}


def is_for_development(item: str) -> bool:
    """A quarter of pku-morphology's words. The figures are on the rest."""
    return hashlib.sha256(item.encode()).digest()[0] % 4 == 0


def held_out(index: "pd.Index[str]") -> list[str]:
    examples = _IN_RUBRIC.read_text(encoding="utf-8").split()
    return [word for word in index.difference(examples) if not is_for_development(word)]


def lexicon_digest() -> str:
    return hashlib.sha256((FOLDER / "words.parquet").read_bytes()).hexdigest()


def _cells(compute: Any, keys: list[dict[str, str]], options: Options) -> Iterator[Cell]:
    basis = [find_run(MIXED_MODEL).stamp, lexicon_digest()]
    return (Cell(key, basis, partial(compute, *key.values())) for key in keys)


@cache
def _sememe(same_items: bool) -> pd.DataFrame:
    ratings = rating_set("sememe-scd")["rating"]
    measured = words(ratings.index.tolist())
    return agreement_table(measured, ratings.tolist(), [*MEASURES, *SIDE_MEASURES], same_items)


def _on_sememe(items: str, measure: str) -> dict[Any, Any]:
    return _sememe(items == "shared").set_index("measure").loc[measure].to_dict()


def _auc(is_transparent: np.ndarray, scores: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    known = np.isfinite(scores)
    return float(roc_auc_score(is_transparent[known], scores[known]))


def on_characters(scores: np.ndarray, lends: np.ndarray) -> dict[str, float]:
    """Both are [words, 2]."""
    has_one_opaque = (lends.sum(axis=1) == 1) & np.isfinite(scores).all(axis=1)
    opaque = scores[has_one_opaque][~lends[has_one_opaque]]
    transparent = scores[has_one_opaque][lends[has_one_opaque]]
    hits = int((opaque < transparent).sum())
    count = int(has_one_opaque.sum())
    low, high = share_interval(hits, count) if count else (np.nan, np.nan)
    return {
        "one_opaque_words": count,
        "opaque_side_found": hits / (count or np.nan),
        "low": low,
        "high": high,
        "always_second": float(lends[has_one_opaque, 0].sum() / (count or np.nan)),
        "character_auc": _auc(lends, scores),
    }


def _on_pku(measure: str) -> dict[str, float]:
    lending = pku_lending().loc[lambda rows: held_out(rows.index)]
    sides = [_SIDES.get(measure, "{}_" + measure).format(side) for side in ("c1", "c2")]
    measured = words(lending.index.tolist())
    lends = lending.to_numpy()
    scores = measured[measure].to_numpy()
    sides_agree = lends[:, 0] == lends[:, 1]
    return on_characters(measured[sides].to_numpy(), lends) | {
        "opaque_word_auc": _auc(lends[sides_agree, 0], scores[sides_agree]),
        "words": int(np.isfinite(scores).sum()),
    }


def _on_structure(source: str) -> dict[str, float]:
    rows = pku_rows()
    formations = rows["formation"].groupby(rows["word"])
    agreed = formations.first()[formations.nunique() == 1].loc[lambda s: held_out(s.index)]
    names = {chinese: code for code, chinese in STRUCTURES.items()} | dict.fromkeys(
        ["前缀", "后缀"], "affixed"
    )
    theirs = agreed[~agreed.isin(["00", "01", "10"])].map(names).fillna("other")
    ours = words(theirs.index.tolist()).set_axis(theirs.index)
    kept = (ours["score_source"] == source) | (source == "all")
    return {
        "words": int(kept.sum()),
        "accuracy": (ours["word_structure"] == theirs)[kept].mean(),
        "commonest_class": theirs[kept].value_counts(normalize=True).iloc[0],
    }


def _on_senses(method: SenseMethod) -> dict[str, float]:
    """Over the held-out words that every method covers, for characters with several senses."""
    from sklearn.metrics import adjusted_rand_score

    file = "MorWrd/valid.csv"
    reading = Reading(separator="comma", header=False)
    rows = parse_table(data_set("pku-morphology").read(file), file, reading).frame.to_numpy()
    labelled = [(masked.replace("～", c), c, sense) for masked, sense, c in rows[:, :3]]
    table = pd.DataFrame(labelled, columns=["word", "character", "sense"]).drop_duplicates()
    table = table.drop_duplicates(["word", "character"], keep=False)
    rubrics = "".join(path.read_text(encoding="utf-8") for path in _SENSE_RUBRICS)
    unseen = [word for word in held_out(pd.Index(table["word"])) if word not in rubrics]
    table = table[table["word"].isin(unseen)]
    space = open_model(PAPERS_MODEL).measures.space
    scores = []
    sizes = []
    for character, family in table.groupby("character"):
        for way in ("translation", "labelled", method):
            groups = character_senses(space, str(character), way)
            senses = {word: label for label, group in groups.items() for word in group}
            family = family[family["word"].isin(senses)]
        if 1 < family["sense"].nunique() < len(family):
            scores.append(adjusted_rand_score(family["sense"], family["word"].map(senses)))
            sizes.append(len(family))
    mean = float(np.average(scores, weights=sizes))
    return {"characters": len(sizes), "words": sum(sizes), "adjusted_rand": mean}


def _label_cells(options: Options) -> Iterator[Cell]:
    agreements = about_lexicon()["agreement"]
    keys = [{"compared": kind, "field": name} for kind, row in agreements.items() for name in row]
    return _cells(lambda kind, name: agreements[kind][name], keys, options)


_ITEMS = [
    {"items": items, "measure": measure}
    for items in ("shared", "own")
    for measure in (*MEASURES, *SIDE_MEASURES)
]
_SOURCES = [{"score_source": source} for source in ("all", "rated", "estimated")]
RATINGS = described(
    "ratings", partial(_cells, _on_sememe, _ITEMS), lambda c: c[c["measure"].isin(MEASURES)]
)
OPAQUE = described(
    "opaque-characters", partial(_cells, _on_pku, [{"measure": m} for m in MEASURES])
)
STRUCTURE = described("structure", partial(_cells, _on_structure, _SOURCES))
SENSES = described(
    "senses", partial(_cells, _on_senses, [{"method": m} for m in get_args(SenseMethod)])
)
LABELS = described("labels", _label_cells)
