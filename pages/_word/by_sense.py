"""The Word view: a character's words, grouped by its model-labelled senses."""

from html import escape
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv, download_figure
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, row_of, say
from pages._ui.words import categories, gloss_language
from pages._word.bars import commonest, rating_bars
from sentrep_core.messages import msg
from sentrep_core.text import to_traditional
from sentrep_core.words import character_senses_table, gloss_in, labelled_family, select_words

_MOST_SENSES = 6
_MOST_WORDS = 8
_CHARTS_IN_A_ROW = 3


@st.cache_resource(max_entries=50, show_spinner=False)
def labelled_senses(character: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Its senses, the largest first, and its words."""
    senses = character_senses_table(character)
    return senses.sort_values("words", ascending=False, kind="stable"), labelled_family(character)


def _spelled(word: str, character: str, traditional: str) -> str:
    """In Traditional script, where the sense decides between 髮 and 發."""
    converted = to_traditional(word)
    if len(traditional) != 1:
        return converted
    pairs = zip(word, converted, strict=True)
    return "".join(traditional if old == character else new for old, new in pairs)


def _sense_table(senses: pd.DataFrame, character: str, is_traditional: bool) -> None:
    shown = senses[["gloss", "pinyin", "traditional", "words", "transparency", "examples"]]
    if is_traditional:
        examples = []
        for listed, traditional in zip(senses["examples"], senses["traditional"], strict=True):
            words = [_spelled(word, character, traditional) for word in listed.split()]
            examples.append(" ".join(words))
        shown = shown.assign(examples=examples)
    shown = shown.rename(columns={"gloss": "sense"})
    show_table(shown, msg("The character's senses"), height=min(320, 38 + 35 * len(shown)))


def _legend(shades: dict[str, str]) -> str:
    """One for all the charts."""
    keys = []
    for label, shade in shades.items():
        keys.append(f'<small><span style="color:{shade}">■</span> {escape(label)}</small>')
    return row_of(keys)


def _heading(sense: "pd.Series[Any]") -> str:
    return msg(
        "{pinyin} “{meaning}”\nWords: {count:,}. Mean transparency: {transparency:+.2f}",
        pinyin=sense["pinyin"],
        meaning=sense["gloss"],
        count=sense["words"],
        transparency=sense["transparency"],
    )


def family_by_sense(
    character: str, form: str, structures: list[str], colour: str, is_traditional: bool
) -> None:
    """`form` is the word in view, whose sense is drawn first."""
    stored, words = labelled_senses(character)
    glosses = zip(stored["meaning"], stored["meaning_zh"], strict=True)
    senses = stored.assign(gloss=[gloss_in(gloss_language(), *pair) for pair in glosses])
    caption(
        msg(
            "Each row is one of its senses, with the number of two-character words that use it, "
            "and the character's mean transparency in them."
        )
    )
    _sense_table(senses, character, is_traditional)

    own_senses = words["sense"][words["word"] == form]
    words = select_words(words, word_structure=structures)
    if words.empty:
        notice(msg("No such word of the vocabulary has {part} as a constituent.", part=character))
        return
    category, shades = categories(words, colour)
    coloured = words.assign(category=category)
    senses = senses[senses["sense"].isin(words["sense"])]
    is_own = senses["sense"].isin(own_senses)
    charted = pd.concat([senses[is_own], senses[~is_own]]).head(_MOST_SENSES)
    caption(
        msg(
            "Each sense's commonest words, beginning with this word's sense. A longer bar means "
            "that the character lends more of its meaning."
        )
    )
    st.html(_legend(shades))
    drawn = []
    for place, (_, sense) in enumerate(charted.iterrows()):
        if place % _CHARTS_IN_A_ROW == 0:
            columns = st.columns(_CHARTS_IN_A_ROW)
        members = coloured[coloured["sense"] == sense["sense"]]
        shown = commonest(members, "zipf", _MOST_WORDS, form)
        shown = shown[["word", "rating", "english", "category"]]
        if is_traditional:
            spelled = [_spelled(word, character, sense["traditional"]) for word in shown["word"]]
            shown = shown.assign(word=spelled)
        title = msg("The constituent's rating")
        drawn.append(rating_bars(shown, title, shades).properties(title=sense["gloss"], width=220))
        with columns[place % _CHARTS_IN_A_ROW]:
            say(_heading(sense))
            chart = rating_bars(shown, title, shades, has_legend=False)
            charts.draw(chart, msg("The words of one sense"))
    if len(charted) < len(senses):
        aside(
            msg(
                "{shown} of {count} senses are drawn. The download has every word.",
                shown=len(charted),
                count=len(senses),
            )
        )
    with st.container(horizontal=True):
        download_csv(stored, "senses", msg("The senses (CSV)"))
        download_csv(words, "family", msg("The family (CSV)"))
        download_figure(lambda: alt.concat(*drawn, columns=_CHARTS_IN_A_ROW), "family")
