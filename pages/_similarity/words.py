"""The words of a pair: those that differ, and what each does to the rating and to the cosine."""

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.text import chip, notice, row_of, section
from sentrep_core.explain import Difference, PairExplanation, differences_between, rating_effects
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model
from sentrep_core.text import COMPOSED, SKIPPED, cut

STYLES = {COMPOSED: "sr-composed", SKIPPED: "sr-skipped"}
DIFFERENCES = {
    "negation": msg("a negation"),
    "opposite": msg("a pair of opposites"),
    "number": msg("a number"),
    "order": msg("the order of words"),
}
Marked = list[list[str]]
"""The words to outline in the first sentence, and in the second."""


def _in_words(difference: Difference) -> str:
    first = " ".join(difference.first)
    second = " ".join(difference.second)
    # Only a negation can be on one side alone. "None" there would read as the negator 无.
    if not second:
        return msg("Only the first sentence has a negator here: {words}.", words=first)
    if not first:
        return msg("Only the second sentence has a negator here: {words}.", words=second)
    return msg(
        "The sentences differ in {kind}: {first} in the first, {second} in the second.",
        kind=DIFFERENCES[difference.kind],
        first=first,
        second=second,
    )


def say_differences(first: str, second: str, cosine: float, as_spaced: bool) -> Marked:
    found = differences_between(cut(first, as_spaced), cut(second, as_spaced), cosine)
    caution = msg("So they may disagree, however high the cosine. The words are outlined below.")
    for difference in found:
        notice(sentences([_in_words(difference), caution]), "warning")
    return [[word for d in found for word in d.first], [word for d in found for word in d.second]]


def _chips(words: pd.DataFrame, column: str, form: str, marked: Marked) -> None:
    largest = words[column].abs().max()
    for (_sentence, rows), named in zip(words.groupby("sentence"), marked, strict=True):
        chips = []
        for row in rows.to_dict("records"):
            style = STYLES.get(row["status"], "")
            if any(word in row["form"] or row["form"] in word for word in named):
                style += " sr-differs"
            effect = "–" if pd.isna(row[column]) else format(row[column], form)
            chips.append(chip(row["word"], effect, charts.signed_tint(row[column], largest), style))
        st.html(row_of(chips))


def word_effects(model: Model, explanation: PairExplanation, marked: Marked) -> pd.DataFrame:
    """Returns the words, with the effects that were drawn."""
    words = explanation.words
    regressor = model.rating_regressor()
    if regressor:
        words = words.assign(rating_effect=rating_effects(model.network, regressor, words))
        section(
            msg("Which words change the rating"),
            msg(
                "Orange words lower the rating and green words raise it, by the points shown. "
                "Words that both sentences have get no figure."
            ),
        )
        _chips(words, "rating_effect", "+z.1f", marked)
    section(
        msg("How much each word moves the cosine"),
        msg(
            "Green words raise the cosine and orange ones lower it, by the amount that it would "
            "change without them. A dashed word is unknown and built from its characters. A "
            "struck one is left out."
        ),
    )
    _chips(words, "effect", "+z.2f", [[], []] if regressor else marked)
    return words
