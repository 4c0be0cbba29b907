"""The word measures against people: transparency judgements, structure, and character senses."""

import hashlib
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from sentrep_core.analysis.agreement import agreement
from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.ratings import pku_lending, pku_rows, rating_set
from sentrep_core.data.tables import parse_table
from sentrep_core.functions import words
from sentrep_core.lexicon.codebook import MEASURES, SIDE_MEASURES
from sentrep_core.lexicon.facts import FOLDER
from sentrep_core.lexicon.senses import Method, character_senses
from sentrep_core.lexicon.table import STRUCTURES, about
from sentrep_core.metrics import share_interval
from sentrep_core.papers.cells import Cell, Claim, Options, described
from sentrep_core.papers.verdicts import NOT_SEEN, SEEN
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import as_model
from sentrep_core.runs.words import measures_of

_IN_RUBRIC = Path(__file__).parents[1] / "recipes" / "labels" / "in-rubric.txt"
_SIDES = {"contribution_ratio": "{}_gate", "predictability": "{}_rating"}


def is_for_development(item: str) -> bool:
    """A quarter of pku-morphology's words. The figures are on the rest."""
    return hashlib.sha256(item.encode()).digest()[0] % 4 == 0


def _held_out(index: "pd.Index[str]") -> list[str]:
    examples = _IN_RUBRIC.read_text(encoding="utf-8").split()
    return [word for word in index.difference(examples) if not is_for_development(word)]


def _cells(compute: Any, keys: list[dict[str, str]], options: Options) -> Iterator[Cell]:
    lexicon = hashlib.sha256((FOLDER / "words.parquet").read_bytes()).hexdigest()
    for key in keys:
        yield Cell(key, [find_run(MIXED_MODEL).stamp, lexicon], partial(compute, *key.values()))


@cache
def _sememe(same_items: bool) -> pd.DataFrame:
    ratings = rating_set("sememe-scd")["rating"]
    measured = words(ratings.index.tolist())
    return agreement(measured, ratings.tolist(), [*MEASURES, *SIDE_MEASURES], same_items)


def _on_sememe(items: str, measure: str) -> dict[Any, Any]:
    return _sememe(items == "shared").set_index("measure").loc[measure].to_dict()


def _auc(is_transparent: np.ndarray, scores: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    known = np.isfinite(scores)
    return float(roc_auc_score(is_transparent[known], scores[known]))


def _on_pku(measure: str) -> dict[str, float]:
    lending = pku_lending().loc[lambda rows: _held_out(rows.index)]
    sides = [_SIDES.get(measure, "{}_" + measure).format(side) for side in ("c1", "c2")]
    scores, lends = words(lending.index.tolist())[[measure, *sides]].to_numpy(), lending.to_numpy()
    one = (lends.sum(axis=1) == 1) & np.isfinite(scores[:, 1:]).all(axis=1)
    opaque, other = scores[one, 1:][~lends[one]], scores[one, 1:][lends[one]]
    hits, whole = int((opaque < other).sum()), lends[:, 0] == lends[:, 1]
    low, high = share_interval(hits, int(one.sum()))
    return {
        "one_opaque_words": int(one.sum()), "opaque_side_found": hits / one.sum(), "low": low,
        "high": high, "always_second": float(lends[one, 0].mean()),
        "opaque_word_auc": _auc(lends[whole, 0], scores[whole, 0]),
        "character_auc": _auc(lends, scores[:, 1:]), "words": int(np.isfinite(scores[:, 0]).sum()),
    }  # fmt: skip


def _on_structure(source: str) -> dict[str, float]:
    rows = pku_rows()
    formations = rows["formation"].groupby(rows["word"])
    agreed = formations.first()[formations.nunique() == 1].loc[lambda s: _held_out(s.index)]
    names = {chinese: code for code, chinese in STRUCTURES.items()} | dict.fromkeys(
        ["前缀", "后缀"], "affixed"
    )
    theirs = agreed[~agreed.isin(["00", "01", "10"])].map(names).fillna("other")
    ours = words(theirs.index.tolist()).set_axis(theirs.index)
    kept = (ours["score_source"] == source) | (source == "all")
    return {
        "words": int(kept.sum()), "accuracy": (ours["word_structure"] == theirs)[kept].mean(),
        "commonest_class": theirs[kept].value_counts(normalize=True).iloc[0],
    }  # fmt: skip


def _on_senses(method: Method) -> dict[str, float]:
    """Over the words that both methods cover, for characters with several labelled senses."""
    from sklearn.metrics import adjusted_rand_score

    file, reading = "MorWrd/valid.csv", Reading(separator="comma", header=False)
    rows = parse_table(data_set("pku-morphology").read(file), file, reading).frame.to_numpy()
    labelled = [(masked.replace("～", c), c, sense) for masked, sense, c in rows[:, :3]]
    table = pd.DataFrame(labelled, columns=["word", "character", "sense"]).drop_duplicates()
    table = table.drop_duplicates(["word", "character"], keep=False)
    space, scores, sizes = measures_of(as_model(MIXED_MODEL)).space, [], []
    for character, family in table.groupby("character"):
        for way in ("translation", method):
            groups = character_senses(space, str(character), way)
            senses = {word: label for label, group in groups.items() for word in group}
            family = family[family["word"].isin(senses)]
        if 1 < family["sense"].nunique() < len(family):
            scores.append(adjusted_rand_score(family["sense"], family["word"].map(senses)))
            sizes.append(len(family))
    mean = float(np.average(scores, weights=sizes))
    return {"characters": len(sizes), "words": sum(sizes), "adjusted_rand": mean}


def _ratio_claim(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    row = cells.query("items == 'own' and measure == 'contribution_ratio'").iloc[0]
    claim = "Wang et al.: max-pooling's contribution ratio encodes a word's transparency."
    evidence = "Its Spearman with people is {spearman:+.2f} ({low:+.2f} to {high:+.2f})."
    return [Claim(claim, SEEN if row["low"] > 0 else NOT_SEEN, evidence.format_map(row))]


def _label_cells(options: Options) -> Iterator[Cell]:
    agreements = about()["agreement"]
    keys = [{"compared": kind, "field": name} for kind, row in agreements.items() for name in row]
    return _cells(lambda kind, name: agreements[kind][name], keys, options)


_ITEMS = [
    {"items": i, "measure": m} for i in ("shared", "own") for m in (*MEASURES, *SIDE_MEASURES)
]
_SOURCES = [{"score_source": source} for source in ("all", "rated", "estimated")]
RATINGS = described(
    "ratings",
    partial(_cells, _on_sememe, _ITEMS),
    lambda c: c[c["measure"].isin(MEASURES)],
    _ratio_claim,
)
OPAQUE = described(
    "opaque-characters", partial(_cells, _on_pku, [{"measure": m} for m in MEASURES])
)
STRUCTURE = described("structure", partial(_cells, _on_structure, _SOURCES))
SENSES = described("senses", partial(_cells, _on_senses, [{"method": m} for m in get_args(Method)]))
LABELS = described("labels", _label_cells)
