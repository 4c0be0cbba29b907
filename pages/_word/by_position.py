"""The Word view: a constituent's words by its position, with the senses of the paper's methods."""

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv, download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice
from pages._ui.translation import tr
from pages._ui.words import categories
from pages._word.bars import commonest, rating_bars
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model
from sentrep_core.text import to_traditional
from sentrep_core.words import SenseMethod, family_table, select_words
from sentrep_research.papers.people import SENSES

HOW = {
    "translation": msg("Each word takes the nearest of the character's English meanings."),
    "cluster": msg("The words' vectors are grouped with k-means."),
}
_AXIS_TITLES = {
    "first": msg("Rating as the first constituent"),
    "second": msg("Rating as the second constituent"),
}
_DESCRIPTIONS = {
    "first": msg("The family with this constituent first"),
    "second": msg("The family with this constituent second"),
}
SHOWN = 24


def _chart(words: pd.DataFrame, title: str, shades: dict[str, str]) -> alt.LayerChart:
    shown = words[["word", "rating", "english", "category"]].assign(sense=words["sense"].map(tr))
    bars = rating_bars(shown, title, shades, highest=15)
    labels = bars.mark_text(align="left", dx=5, limit=100).encode(
        text="sense:N", color=alt.value(charts.NEUTRAL)
    )
    return alt.LayerChart(layer=[bars, labels], height=alt.Step(23))


def _charts_by_position(words: pd.DataFrame, form: str, colour: str, is_traditional: bool) -> None:
    category, shades = categories(words, colour)
    coloured = words.assign(category=category)
    drawn = []
    for column, position in zip(st.columns(2), ("first", "second"), strict=True):
        shown = commonest(coloured[coloured["position"] == position], "corpus_count", SHOWN, form)
        if shown.empty:
            continue
        if is_traditional:
            shown = shown.assign(word=shown["word"].map(to_traditional))
        chart = _chart(shown, _AXIS_TITLES[position], shades)
        drawn.append(chart)
        with column:
            charts.draw(chart, _DESCRIPTIONS[position])
    download_table_and_figure(words, lambda: alt.hconcat(*drawn), "family")


def _senses(senses: pd.DataFrame, method: SenseMethod) -> None:
    caption(msg("Its senses. {how}", how=HOW[method]))
    show_table(senses, msg("The character's senses"))
    download_csv(senses, "senses")
    checked = SENSES.stored().set_index("method")
    aside(
        msg(
            "Against Peking University's sense labels for {words:,} words, this method's adjusted "
            "Rand index is {adjusted_rand:.2f}, where 0 is chance and 1 is full agreement "
            "(sentrep reproduce senses).",
            words=checked["words"][method],
            adjusted_rand=checked["adjusted_rand"][method],
        )
    )


def family_by_position(
    model: Model,
    part: str,
    form: str,
    structures: list[str],
    colour: str,
    is_traditional: bool,
    method: SenseMethod,
    clusters: int,
) -> None:
    """Also for a constituent with no labelled senses, such as one of two characters."""
    words, senses = family_table(model.measures.space, model.measures, part, method, clusters)
    words = select_words(words, word_structure=structures)
    if words.empty:
        notice(msg("No such word of the vocabulary has {part} as a constituent.", part=part))
        return
    how_to_read = msg(
        "Its commonest words, from where it keeps its meaning (top) to where it loses it."
    )
    if senses.empty:
        caption(how_to_read)
    else:
        beside = msg("Beside each bar is the sense that the word is taken to use.")
        caption(sentences([how_to_read, beside]))
    _charts_by_position(words, form, colour, is_traditional)
    if not senses.empty:
        _senses(senses, method)
