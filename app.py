"""The home page: the two jobs, each with an example to type into."""

import pandas as pd
import streamlit as st

from pages._ui import address, charts, controls, glyphs
from pages._ui.frame import PAGES, frame, link, messages, wait_for_torch
from pages._ui.models import usual_model
from pages._ui.text import aside, caption, chip, notice, row_of, say, section
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import explain_text
from sentrep_core.explain.lesson import LONGEST_HEADLINE
from sentrep_core.messages import msg
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.words.description import describe_word


def bold(label: str) -> str:
    return f"**{tr(label)}**"


def study_words() -> None:
    word = controls.text(msg("Type a word"), "word", "花生", max_chars=40)
    row = api.words([word], model=usual_model(MIXED_MODEL)).iloc[0]
    if not row["form"]:
        raise InputError(msg("Type one word."))
    chips = []
    for side in ("c1", "c2"):
        rating = row[f"{side}_rating"]
        if pd.notna(rating):
            under = tr(msg("{rating:.0f} of 9", rating=rating))
            shade = charts.tint(charts.STRENGTH, rating / 11)
            chips.append(chip(row[side], under, shade, "sr-large"))
    st.html(row_of(chips))
    say(describe_word(row))
    aside(msg("A pinker character lends more of its meaning to the word."))
    link("word", bold(msg("Look closer at this word")), word=word)
    link("stimuli", PAGES["stimuli"].question)


def demonstrate_detectors() -> None:
    text = controls.text(
        msg("Type a headline"), "text", "女排逆转夺得冠军", max_chars=LONGEST_HEADLINE
    )
    wait_for_torch()
    model = usual_model(GLYPH_MODEL)
    explanation = explain_text(model.network, text)
    glyphs.highlighted(explanation, large=len(text) < 7)
    notice(glyphs.verdict(model.run, explanation))
    aside(msg("The model sees only images of the characters. The greener ones decided the topic."))
    lesson = bold(msg("Give the ten-minute lesson"))
    if "text" in address.current().values:  # The visitor's own headline goes with the links.
        link("lesson", lesson, headlines=text)
        link("ngrams", PAGES["ngrams"].question, text=text)
    else:
        link("lesson", lesson)
        link("ngrams", PAGES["ngrams"].question)


with frame():
    say(
        msg(
            "Look inside two small models of Chinese. Your text stays on the computer that runs "
            "the app."
        )
    )
    left, right = st.columns(2, border=True)
    with left, messages():
        section(msg("Study words"), msg("How much of a word's meaning comes from its characters?"))
        study_words()
    with right, messages():
        section(msg("Demonstrate detectors"), msg("How does a network tell a headline's topic?"))
        demonstrate_detectors()
    caption(
        msg(
            "The models follow Wang, Zhang and Zong's mixed character-word model, and Liu, Wang "
            "and Yin's 3D-ConvLM. Pinyin and glosses are from CC-CEDICT (CC BY-SA). The Chinese "
            "interface is model-written."
        )
    )
