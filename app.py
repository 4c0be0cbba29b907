"""The home page: the two jobs, each with an example to type into."""

import pandas as pd
import streamlit as st

from pages._ui import address, controls, glyphs
from pages._ui.frame import PAGES, frame, link, messages, wait_for_torch
from pages._ui.models import usual_model
from pages._ui.text import aside, caption, chip, notice, row_of, say, section
from pages._ui.translation import tr
from pages._ui.words import gloss_language, one_word, rating_shade
from sentrep_core.explain import LONGEST_HEADLINE, explain_text
from sentrep_core.messages import msg, sentences
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.words import constituents, describe_senses, describe_word, look_up_word


def bold(label: str) -> str:
    return f"**{tr(label)}**"


def study_words() -> None:
    word = controls.text(msg("Type a word"), "word", "花生")
    row = look_up_word(one_word(word))
    chips = []
    for part in constituents(row):
        if pd.notna(part.rating):
            under = tr(msg("{rating:.1f} of 9", rating=part.rating))
            chips.append(chip(part.text, under, rating_shade(part.rating), "sr-large"))
    st.html(row_of(chips))
    say(sentences([describe_senses(row, gloss_language()), describe_word(row)]))
    aside(
        msg(
            "A pinker character lends more of its meaning to the word. The ratings and senses are "
            "model-labelled."
        )
    )
    link("word", bold(msg("Look closer at this word")), word=row["word"])
    link("stimuli", msg("Build matched stimuli for an experiment"))
    link("transparency", msg("The contribution plot: characters against whole words"), view="gates")


def demonstrate_detectors() -> None:
    text = controls.text(
        msg("Type a headline"), "text", "女排逆转夺得冠军", max_chars=LONGEST_HEADLINE
    )
    wait_for_torch()
    model = usual_model(GLYPH_MODEL)
    explanation = explain_text(model.network, text)
    glyphs.highlighted(explanation, large=len(text) < 7)
    notice(glyphs.verdict(model.run, explanation))
    aside(
        msg(
            "The model sees only images of the characters. Green ones count for the topic, and "
            "orange ones against it."
        )
    )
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
            "and Yin's 3D-ConvLM. Pinyin and words' glosses are from CC-CEDICT (CC BY-SA). The "
            "Chinese interface is model-written."
        )
    )
