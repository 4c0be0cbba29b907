"""The Word view: what the word means, and each constituent's sense and rating in it."""

from typing import Any

import pandas as pd
import streamlit as st

from pages._ui.text import aside, chip, row_of, say
from pages._ui.translation import tr
from pages._ui.words import gloss_language, rating_shade
from sentrep_core.messages import msg, sentences
from sentrep_core.text import dictionary
from sentrep_core.words import (
    constituents,
    describe_level,
    describe_second_meaning,
    describe_senses,
    describe_word,
    second_meanings,
    with_second_meaning,
)


def _chips(row: "pd.Series[Any]", reading: str) -> None:
    syllables = reading.split()
    if len(syllables) != len(row["form"]):  # They could not be shared between the constituents.
        syllables = []
    boundary = len(row["c1"])
    readings = (syllables[:boundary], syllables[boundary:])
    chips = []
    for part, own_syllables in zip(constituents(row), readings, strict=False):
        under = ""
        if pd.notna(part.rating):
            under = tr(msg("{rating:.1f} of 9", rating=part.rating))
        shade = rating_shade(part.rating)
        chips.append(chip(part.text, under, shade, "sr-large", " ".join(own_syllables)))
    if chips:
        st.html(row_of(chips), width="content")


def _meaning(row: "pd.Series[Any]", reading: str, senses: str, verdict: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        _chips(row, reading)
        with st.container():
            say(senses)
            say(verdict)


def _on_taiwans_reading(row: "pd.Series[Any]", reading: str) -> str:
    pinyin = dictionary.in_taiwan(row["form"], row["pinyin"])
    if pinyin == row["pinyin"]:
        return ""
    zhuyin = dictionary.as_zhuyin(row["form"], pinyin.split())
    return msg("In Taiwan it is read {reading}.", reading=pinyin if reading == "pinyin" else zhuyin)


def meanings(row: "pd.Series[Any]", reading: str) -> None:
    """Side by side, where the word has a second. `reading` is pinyin or zhuyin."""
    others = second_meanings(row["form"])
    first, *rest = st.columns(1 + len(others), border=True)
    with first:
        if rest:
            aside(msg("The commonest meaning"))
        senses = describe_senses(row, gloss_language(), reading)
        senses = sentences([senses, _on_taiwans_reading(row, reading)])
        _meaning(row, row[reading], senses, describe_word(row))
    for column, (_, other) in zip(rest, others.iterrows(), strict=True):
        second = with_second_meaning(row, other)
        with column:
            aside(msg("Another meaning"))
            senses = describe_second_meaning(second, gloss_language())
            _meaning(second, second["pinyin"], senses, describe_level(second))
