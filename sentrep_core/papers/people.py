"""The word measures against people: transparency judgements, and character senses."""

import hashlib
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from sentrep_core.analysis.agreement import agreement
from sentrep_core.analysis.words import measure_words
from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.ratings import pku_lending, rating_set
from sentrep_core.data.tables import parse_table
from sentrep_core.lexicon import formula, glosses
from sentrep_core.lexicon.codebook import MEASURES, SIDE_MEASURES
from sentrep_core.lexicon.senses import Method, character_senses
from sentrep_core.metrics import share_interval
from sentrep_core.models import MixedEncoder
from sentrep_core.papers.cells import Cell, Claim, Options, described
from sentrep_core.papers.verdicts import NOT_SEEN, SEEN
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import network_of

_WEIGHTS = np.linspace(0, 1, 21)
_FOLDS = 10


@cache
def _encoder() -> MixedEncoder:
    return network_of(MIXED_MODEL).mixed


def _basis() -> list[Any]:
    stored = hashlib.sha256((glosses.FOLDER / "splits.parquet").read_bytes()).hexdigest()
    return [find_run(MIXED_MODEL).stamp, stored, formula.GLOSS_WEIGHT]


@cache
def _on_sememe(same_items: bool) -> pd.DataFrame:
    ratings = rating_set("sememe-scd")["rating"]
    measured = measure_words(_encoder(), ratings.index.tolist())
    return agreement(measured, ratings.tolist(), [*MEASURES, *SIDE_MEASURES], same_items).set_index(
        "measure"
    )


def _sememe_row(measure: str, same_items: bool) -> dict[str, Any]:
    return {str(key): value for key, value in _on_sememe(same_items).loc[measure].items()}


def _sememe_cells(options: Options) -> Iterator[Cell]:
    basis = _basis()
    for items in ("shared", "own"):
        for measure in (*MEASURES, *SIDE_MEASURES):
            yield Cell(
                {"items": items, "measure": measure},
                basis,
                partial(_sememe_row, measure, items == "shared"),
            )


def _auc(is_transparent: np.ndarray, scores: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    known = np.isfinite(scores)
    return float(roc_auc_score(is_transparent[known], scores[known]))


@cache
def _pku_measured() -> tuple[pd.DataFrame, np.ndarray]:
    lends = pku_lending()
    return measure_words(_encoder(), lends.index.tolist()), lends.to_numpy()


def _cross_validated() -> tuple[np.ndarray, float]:
    """Each word's scores under the weight that best tells opaque characters in the other folds."""
    measured, lends = _pku_measured()
    scorer, names = (
        formula.scorer_of(_encoder().pretrained),
        ["transparency", "c1_transparency", "c2_transparency"],
    )
    tried = np.stack([scorer.scores(measured, weight)[names].to_numpy() for weight in _WEIGHTS])
    folds = np.random.default_rng(0).permutation(len(measured)) % _FOLDS

    def best(rows: np.ndarray) -> int:
        return int(
            np.argmax([_auc(lends[rows].ravel(), scores[rows, 1:].ravel()) for scores in tried])
        )

    chosen = np.array([best(folds != fold) for fold in range(_FOLDS)])
    return tried[chosen[folds], np.arange(len(measured))], float(
        _WEIGHTS[best(folds >= 0)].round(2)
    )


def _on_pku(measure: str) -> dict[str, float]:
    measured, lends = _pku_measured()
    results: dict[str, float] = {}
    if measure == "transparency, cross-validated":
        scores, results["best_weight"] = _cross_validated()
    else:
        side = "gate" if measure == "contribution_ratio" else measure
        scores = measured[[measure, f"c1_{side}", f"c2_{side}"]].to_numpy()
    one = (lends.sum(axis=1) == 1) & np.isfinite(scores[:, 1:]).all(axis=1)
    hits = int((scores[one, 1:][~lends[one]] < scores[one, 1:][lends[one]]).sum())
    low, high = share_interval(hits, int(one.sum()))
    whole = lends[:, 0] == lends[:, 1]
    return results | {
        "one_opaque_words": int(one.sum()), "opaque_side_found": hits / one.sum(), "low": low,
        "high": high, "always_second": float(lends[one, 0].mean()),
        "opaque_word_auc": _auc(lends[whole, 0], scores[whole, 0]),
    }  # fmt: skip


def _pku_cells(options: Options) -> Iterator[Cell]:
    for measure in ("transparency, cross-validated", *MEASURES):
        yield Cell({"measure": measure}, _basis(), partial(_on_pku, measure))


def _senses(method: Method) -> dict[str, float]:
    """Over the words that both methods cover, for characters with several labelled senses."""
    from sklearn.metrics import adjusted_rand_score

    file, reading = "MorWrd/valid.csv", Reading(separator="comma", header=False)
    rows = parse_table(data_set("pku-morphology").read(file), file, reading).frame.to_numpy()
    labelled = [(masked.replace("～", c), c, sense) for masked, sense, c in rows[:, :3]]
    table = pd.DataFrame(labelled, columns=["word", "character", "sense"]).drop_duplicates()
    table = table.drop_duplicates(["word", "character"], keep=False)
    lexicon, scores, sizes = formula.scorer_of(_encoder().pretrained).lexicon, [], []
    for character, words in table.groupby("character"):
        senses: dict[str, dict[str, str]] = {}
        for way in get_args(Method):
            groups = character_senses(lexicon, str(character), way)
            senses[way] = {word: label for label, group in groups.items() for word in group}
        covered = words[words["word"].isin(senses["cluster"].keys() & senses["translation"].keys())]
        if 1 < covered["sense"].nunique() < len(covered):
            scores.append(
                adjusted_rand_score(covered["sense"], covered["word"].map(senses[method]))
            )
            sizes.append(len(covered))
    return {
        "characters": len(sizes),
        "words": sum(sizes),
        "adjusted_rand": float(np.average(scores, weights=sizes)),
    }


def _sense_cells(options: Options) -> Iterator[Cell]:
    for method in get_args(Method):
        yield Cell({"method": method}, _basis(), partial(_senses, method))


def _ratio_claim(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    row = cells.query("items == 'own' and measure == 'contribution_ratio'").iloc[0]
    claim = "Wang et al.: max-pooling's contribution ratio encodes a word's transparency."
    evidence = "Its Spearman with people is {spearman:+.2f} ({low:+.2f} to {high:+.2f})."
    return [Claim(claim, SEEN if row["low"] > 0 else NOT_SEEN, evidence.format_map(row))]


RATINGS = described(
    "ratings", _sememe_cells, lambda c: c[c["measure"].isin(MEASURES)], _ratio_claim
)
OPAQUE = described("opaque-characters", _pku_cells)
SENSES = described("senses", _sense_cells)
