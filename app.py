"""The home page: the two jobs, each with an example to type into."""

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


def study_words() -> None:
    word = controls.text(msg("Type a word"), "word", "花生", max_chars=40)
    row = api.words([word], model=usual_model(MIXED_MODEL)).iloc[0]
    if not row["form"]:
        raise InputError(msg("Type one word."))
    sides = [(row[side], row[f"{side}_rating"]) for side in ("c1", "c2")]
    st.html(
        row_of(
            chip(
                part,
                tr(msg("{rating:.0f} of 9", rating=rating)),
                charts.tint(charts.STRENGTH, rating / 11),
                "sr-large",
            )
            for part, rating in sides
            if rating >= 0
        )
    )
    say(describe_word(row))
    aside(msg("A pinker character lends more of its meaning to the word."))
    link("word", f"**{tr('Look closer at this word')}**", word=word)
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
    is_own = "text" in address.current().values
    link(
        "lesson", f"**{tr('Give the ten-minute lesson')}**", **{"headlines": text} if is_own else {}
    )
    link("ngrams", PAGES["ngrams"].question, **{"text": text} if is_own else {})


JOBS = {
    msg("Study words"): (
        msg("How much of a word's meaning comes from its characters?"),
        study_words,
    ),
    msg("Demonstrate detectors"): (
        msg("How does a network tell a headline's topic?"),
        demonstrate_detectors,
    ),
}

with frame():
    say(
        msg(
            "Look inside two small models of Chinese. Your text stays on the computer that runs "
            "the app."
        )
    )
    for column, (job, (question, show)) in zip(
        st.columns(2, border=True), JOBS.items(), strict=True
    ):
        with column, messages():
            section(job, question)
            show()
    caption(
        msg(
            "The models follow Wang, Zhang and Zong's mixed character-word model, and Liu, Wang "
            "and Yin's 3D-ConvLM. Pinyin and glosses are from CC-CEDICT (CC BY-SA). The Chinese "
            "interface is model-written."
        )
    )
