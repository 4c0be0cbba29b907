"""The shipped lexicon: model-labelled ratings, and estimates for other words. It needs no torch.

It stores each score on the rubric's scale, 0 to 9. `standardised` puts them on the public one.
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
PARTS = ("", "c1_", "c2_")
USUAL_BOUNDARY = -1
"""As a boundary: wherever the lexicon puts it. 0 is for a word that has none."""
_TWO_PLUS_ONE = log(8)
"""Most three-character words are a word and a suffix, so 大学|生 beats the commoner 学生."""


@cache
def shipped() -> pd.DataFrame:
    """By form. `basis` is rated or estimated, or empty for a word with no constituents."""
    table = pd.read_parquet(FOLDER / "words.parquet").set_index("form")
    return table.assign(**{name: table[name].astype(float) / 100 for name in SCORES + RATINGS})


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
    parts = {part for f in forms for at in range(1, len(f)) for part in (f[:at], f[at:])}
    words = shipped()[["english", "count"]].reindex(list(parts))
    return words["count"][words["english"].fillna("") != ""].fillna(0).to_dict()  # type: ignore[return-value]


def likely_boundary(word: str, counts: Mapping[str, float]) -> int:
    """Where both sides are words, nearest the middle, and then with the commoner words.

    `counts` has the dictionary's words and no others.
    """

    def merit(at: int) -> tuple[bool, int, float]:
        longer = [part for part in (word[:at], word[at:]) if len(part) > 1]
        common = sum(log(1 + counts.get(part, 0)) for part in longer)
        lean = _TWO_PLUS_ONE * (2 * at > len(word))
        return all(part in counts for part in longer), -abs(len(word) - 2 * at), common + lean

    return 1 if len(word) <= 2 else max(range(1, len(word)), key=merit)


def usual_boundaries(forms: Sequence[str]) -> list[int]:
    return [USUAL_BOUNDARY if len(form) > 1 and has_han(form) else 0 for form in forms]


@cache
def _reference(is_whole: bool) -> np.ndarray:
    """The rated two-character words' scores, sorted. The two constituents share one scale."""
    table = shipped()
    is_rated = ((table["basis"] == "rated") & (table.index.str.len() == 2)).to_numpy()
    return np.sort(table[SCORES[:1] if is_whole else SCORES[1:]].to_numpy()[is_rated].ravel())


def standardised(rows: pd.DataFrame) -> pd.DataFrame:
    """Each score in standard deviations, with its percentile and its interval."""
    columns = {}
    for part, name in zip(PARTS, SCORES, strict=True):
        scores, reference = rows[name].to_numpy(float), _reference(not part)
        low, high, basis = scores.copy(), scores.copy(), rows[f"{part and 'side_'}basis"]
        for kind, curves in about_lexicon()["intervals"].items():
            chosen = (basis == kind).to_numpy()
            levels, lows, highs = curves["constituent" if part else "whole"]
            low[chosen] = np.interp(scores[chosen], levels, lows)
            high[chosen] = np.interp(scores[chosen], levels, highs)
        ends = {"": scores, "_low": np.minimum(low, scores), "_high": np.maximum(high, scores)}
        for end, values in ends.items():
            columns[f"{part}transparency{end}"] = (values - reference.mean()) / reference.std()
        below = 100 * np.searchsorted(reference, scores) / len(reference)
        columns[f"{part}percentile"] = np.where(np.isnan(scores), np.nan, below)
    return pd.DataFrame(columns, rows.index)


def look_up(forms: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
    """A row a form. A word or a boundary that the lexicon lacks gets a rough estimate."""
    rows = shipped().reindex(pd.Index(list(forms), dtype="str", name="form")).reset_index()
    asked = np.array(boundaries, int)
    is_new, usual = rows["basis"].isna().to_numpy(), rows["boundary"].fillna(0).to_numpy(int)
    places = np.where(asked == USUAL_BOUNDARY, usual, asked)
    if is_new.any():
        new = unlisted_facts(rows["form"][is_new].tolist(), shipped())
        rows.loc[is_new, FACTS] = new.set_axis(rows.index[is_new])
    unsplit = np.flatnonzero((usual == 0) & (asked == USUAL_BOUNDARY)).tolist()
    counts = _counts([forms[at] for at in unsplit]) if unsplit else {}
    places[unsplit] = [likely_boundary(forms[at], counts) for at in unsplit]
    splits = list(zip(forms, places.tolist(), strict=True))
    rows["c1"] = pd.Series([form[:at] for form, at in splits], dtype="str")
    rows["c2"] = pd.Series([form[at:] if at else "" for form, at in splits], dtype="str")
    rows = rows.assign(boundary=places, side_basis=rows["basis"])
    for part in PARTS:
        rows[f"{part}strokes"] = strokes(rows[part[:2] or "form"])
    rows.loc[places == 0, SCORES + RATINGS] = np.nan
    # A word with a letter in it has no strokes, and no rated constituents either.
    if (
        is_rough := (places != usual) & (places > 0) & ((usual > 0) | rows["strokes"].notna())
    ).any():
        rough = _rough().estimate(rows["c1"][is_rough], rows["c2"][is_rough])
        sides, whole = [*SCORES[1:], *RATINGS[1:]], ["score", "predictability", "word_structure"]
        rows.loc[is_rough, sides], rows.loc[is_rough, "side_basis"] = rough[sides], "rough"
        is_rough &= usual == 0
        rows.loc[is_rough, whole], rows.loc[is_rough, "basis"] = rough[whole], "rough"
    is_scored = rows["score"].notna()
    rows["basis"] = rows["basis"].where(is_scored, "")
    rows["score_source"] = rows["basis"].replace("rough", "estimated")
    rows["word_structure"] = rows["word_structure"].where(is_scored, "")
    return rows.join(standardised(rows))
