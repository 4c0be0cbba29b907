"""The shipped lexicon: model-labelled ratings, and estimates for other words. It needs no torch.

A word has three numbers, for the whole and for each constituent (`c1_`, `c2_`):
- the rating, which is the labellers' answer on the rubric's scale of 0 to 9 (for the whole word it
  is called `predictability`);
- the score, on that scale. The word's is its predictability, and a constituent's mixes its rating
  with that: see `as_scores` in `sentrep_research/recipes/lexicon.py`;
- the transparency, which users see. It is the score in standard deviations: see `standardised`.

`basis` says where the whole word's numbers come from, and `side_basis` the constituents'.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from math import log
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.text.script import has_han
from sentrep_core.words.facts import FACTS, FOLDER, strokes, unlisted_facts
from sentrep_core.words.rough import RoughEstimator

STRUCTURES = {
    "modifier-head": "定中",
    "adverbial": "状中",
    "coordinate": "联合",
    "verb-object": "述宾",
    "verb-complement": "述补",
    "subject-predicate": "主谓",
    "serial-verb": "连谓",
    "affixed": "附加",
    "reduplicated": "重叠",
    "single-morpheme": "单纯词",
    "other": "其他",
}
SCORES = ["score", "c1_score", "c2_score"]
RATINGS = ["predictability", "c1_rating", "c2_rating"]
OPAQUE_BELOW = 2.5
"""A rating under this says that the parts lend little or no meaning."""
PARTS = ("", "c1_", "c2_")
USUAL_BOUNDARY = -1
"""As a boundary: wherever the lexicon puts it. 0 is for a word that has none."""
_TWO_PLUS_ONE = log(8)
"""Most three-character words are a word and a suffix, so 大学|生 beats the commoner 学生."""


@cache
def shipped() -> pd.DataFrame:
    """By form. `basis` is rated or estimated, or empty for a word with no constituents."""
    table = pd.read_parquet(FOLDER / "words.parquet").set_index("form")
    # They are stored as whole hundredths, to keep the file small.
    return table.assign(**{name: table[name].astype(float) / 100 for name in SCORES + RATINGS})


@cache
def sense_inventory() -> pd.DataFrame:
    """By a sense's code, such as 花.2: its character, reading, Traditional form and glosses."""
    return pd.read_parquet(FOLDER / "senses.parquet").set_index("sense")


@cache
def about_lexicon() -> dict[str, Any]:
    """What the recipe measured: intervals, the labellings' agreement, the estimates' accuracy."""
    stored: dict[str, Any] = json.loads((FOLDER / "about.json").read_bytes())
    return stored


@cache
def _rough() -> RoughEstimator:
    table = shipped()
    needed = [*SCORES, *RATINGS, "boundary", "flags", "word_structure"]
    return RoughEstimator(table.loc[table["basis"] == "rated", needed], SCORES + RATINGS)


def _counts(forms: Sequence[str]) -> dict[str, float]:
    """Of the dictionary words that these begin or end with."""
    parts: set[str] = set()
    for form in forms:
        for boundary in range(1, len(form)):
            parts.update((form[:boundary], form[boundary:]))
    words = shipped()[["english", "count"]].reindex(list(parts))
    return words["count"][words["english"].fillna("") != ""].fillna(0).to_dict()  # type: ignore[return-value]


def likely_boundary(word: str, counts: Mapping[str, float]) -> int:
    """Where both sides are words, nearest the middle, and then with the commoner words.

    `counts` has the dictionary's words and no others.
    """

    if len(word) <= 2:
        return 1

    def merit(boundary: int) -> tuple[bool, int, float]:
        longer = [part for part in (word[:boundary], word[boundary:]) if len(part) > 1]
        are_words = all(part in counts for part in longer)
        off_centre = abs(len(word) - 2 * boundary)
        commonness = sum(log(1 + counts.get(part, 0)) for part in longer)
        if 2 * boundary > len(word):
            commonness += _TWO_PLUS_ONE
        return are_words, -off_centre, commonness

    return max(range(1, len(word)), key=merit)


def usual_boundaries(forms: Sequence[str]) -> list[int]:
    return [USUAL_BOUNDARY if len(form) > 1 and has_han(form) else 0 for form in forms]


@cache
def _reference(is_whole: bool) -> np.ndarray:
    """The rated two-character words' scores, sorted. The two constituents share one scale."""
    table = shipped()
    is_rated = ((table["basis"] == "rated") & (table.index.str.len() == 2)).to_numpy()
    columns = ["score"] if is_whole else ["c1_score", "c2_score"]
    return np.sort(table[columns].to_numpy()[is_rated].ravel())


def _interval(
    scores: np.ndarray, bases: "pd.Series[str]", is_whole: bool
) -> tuple[np.ndarray, np.ndarray]:
    """On the rubric's scale. Each basis has its own measured width at each level."""
    low = scores.copy()
    high = scores.copy()
    for basis, curves in about_lexicon()["intervals"].items():
        chosen = (bases == basis).to_numpy()
        levels, lows, highs = curves["whole" if is_whole else "constituent"]
        low[chosen] = np.interp(scores[chosen], levels, lows)
        high[chosen] = np.interp(scores[chosen], levels, highs)
    return np.minimum(low, scores), np.maximum(high, scores)


def standardised(rows: pd.DataFrame) -> pd.DataFrame:
    """Each score in standard deviations, with its percentile and its interval."""
    columns = {}
    for part in PARTS:
        is_whole = part == ""
        scores = rows[f"{part}score"].to_numpy(float)
        reference = _reference(is_whole)
        low, high = _interval(scores, rows["basis" if is_whole else "side_basis"], is_whole)
        for suffix, values in (("", scores), ("_low", low), ("_high", high)):
            columns[f"{part}transparency{suffix}"] = (values - reference.mean()) / reference.std()
        below = 100 * np.searchsorted(reference, scores) / len(reference)
        columns[f"{part}percentile"] = np.where(np.isnan(scores), np.nan, below)
    return pd.DataFrame(columns, rows.index)


def _settled_boundaries(
    forms: Sequence[str], asked: np.ndarray, listed_boundaries: np.ndarray
) -> np.ndarray:
    """The boundary that was asked for, or else the lexicon's, or else the likeliest."""
    boundaries = np.where(asked == USUAL_BOUNDARY, listed_boundaries, asked)
    unsplit = np.flatnonzero((asked == USUAL_BOUNDARY) & (listed_boundaries == 0)).tolist()
    if unsplit:
        unsplit_forms = [forms[row] for row in unsplit]
        counts = _counts(unsplit_forms)
        boundaries[unsplit] = [likely_boundary(form, counts) for form in unsplit_forms]
    return boundaries


def _add_constituents(rows: pd.DataFrame) -> None:
    splits = list(zip(rows["form"].tolist(), rows["boundary"].tolist(), strict=True))
    firsts = [form[:boundary] for form, boundary in splits]
    seconds = [form[boundary:] if boundary else "" for form, boundary in splits]
    rows["c1"] = pd.Series(firsts, dtype="str")
    rows["c2"] = pd.Series(seconds, dtype="str")
    rows["strokes"] = strokes(rows["form"])
    rows["c1_strokes"] = strokes(rows["c1"])
    rows["c2_strokes"] = strokes(rows["c2"])


def _add_senses(rows: pd.DataFrame, listed_boundaries: np.ndarray) -> None:
    """What is labelled of the constituents holds only at the lexicon's own boundary."""
    is_as_listed = (listed_boundaries > 0) & (rows["boundary"] == listed_boundaries)
    for name in ("c1_sense", "c2_sense", "head"):
        rows[name] = rows[name].where(is_as_listed, "")
    rows["link"] = rows["link"].fillna("")
    for side in ("c1", "c2"):
        senses = sense_inventory().reindex(rows[f"{side}_sense"]).set_axis(rows.index)
        rows[f"{side}_meaning"] = senses["meaning"].fillna("")
        rows[f"{side}_meaning_zh"] = senses["meaning_zh"].fillna("")


def _add_rough_estimates(rows: pd.DataFrame, listed_boundaries: np.ndarray) -> None:
    """For the constituents at a new boundary, and for the whole of a word that had none."""
    is_new_split = (rows["boundary"] > 0) & (rows["boundary"] != listed_boundaries)
    # A word with a letter in it has no strokes, and no rated constituents either.
    has_rough_sides = is_new_split & ((listed_boundaries > 0) | rows["strokes"].notna())
    if not has_rough_sides.any():
        return
    rough = _rough().estimate(rows["c1"][has_rough_sides], rows["c2"][has_rough_sides])
    of_sides = ["c1_score", "c2_score", "c1_rating", "c2_rating"]
    rows.loc[has_rough_sides, of_sides] = rough[of_sides]
    rows.loc[has_rough_sides, "side_basis"] = "rough"
    is_all_rough = has_rough_sides & (listed_boundaries == 0)
    of_whole = ["score", "predictability", "word_structure"]
    rows.loc[is_all_rough, of_whole] = rough[of_whole]
    rows.loc[is_all_rough, "basis"] = "rough"


def look_up(forms: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
    """A row a form. A word or a boundary that the lexicon lacks gets a rough estimate."""
    rows = shipped().reindex(pd.Index(list(forms), dtype="str", name="form")).reset_index()
    is_new = rows["basis"].isna().to_numpy()
    if is_new.any():
        facts = unlisted_facts(rows["form"][is_new].tolist(), shipped())
        rows.loc[is_new, FACTS] = facts.set_axis(rows.index[is_new])

    listed_boundaries = rows["boundary"].fillna(0).to_numpy(int)
    rows["boundary"] = _settled_boundaries(forms, np.array(boundaries, int), listed_boundaries)
    _add_constituents(rows)
    _add_senses(rows, listed_boundaries)
    rows["side_basis"] = rows["basis"]
    rows.loc[rows["boundary"] == 0, SCORES + RATINGS] = np.nan
    _add_rough_estimates(rows, listed_boundaries)

    is_scored = rows["score"].notna()
    rows["basis"] = rows["basis"].where(is_scored, "")
    rows["score_source"] = rows["basis"].replace("rough", "estimated")
    rows["word_structure"] = rows["word_structure"].where(is_scored, "")
    return rows.join(standardised(rows))
