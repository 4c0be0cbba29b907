from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, chip, notice, row_of, say, section, verbatim
from pages._ui.translation import name_of, tr
from pages._ui.words import ABOUT_THE_SCORE, STRUCTURE_LABELS, download_buttons
from pages._word.family import family
from sentrep_core import api
from sentrep_core.errors import InputError
from sentrep_core.runs.guide import guide_summary
from sentrep_core.runs.model import Model
from sentrep_core.text import dictionary
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.table import RARE_BELOW, describe_word, word_neighbours

MEASURES = {
    "dictionary_transparency": "The dictionary formula",
    "gloss": "Gloss agreement",
    "cosine": "Cosine",
    "caoss": "Learned composition (CAOSS)",
}
PARTS = {"": "The whole word", "c1_": "First constituent", "c2_": "Second constituent"}


def cautions(row: "pd.Series[Any]") -> None:
    merged = [
        f"{c} for {'/'.join(forms)}"
        for c in dict.fromkeys(row["form"])
        if len(forms := dictionary.traditional_forms(c)) > 1
    ]
    texts = {
        "name": "It is a name, and a name's characters may be chosen for their sound.",
        "loanword": "It is a loan, written for its sound.",
        "single morpheme": "It is a single morpheme, so it has no real constituents.",
        "abbreviation": "It is short for a longer expression.",
        "figurative": "Its commonest sense is figurative.",
        "several senses": "It has several senses, and the score is for the commonest.",
        "rare": f"It occurs under {RARE_BELOW} times in the corpus, so its vector is shaky.",
        "merged form": f"Simplified writes {', and '.join(merged)}.",
        "merged word": f"It stands for several Traditional words: {row['traditional']}.",
    }
    if row["flags"]:
        notice(" ".join(texts[flag] for flag in row["flags"].split("; ")))


def scores(model: Model, row: "pd.Series[Any]", in_zhuyin: bool) -> None:
    readings, at = row["zhuyin" if in_zhuyin else "pinyin"].split(), len(row["c1"])
    texts = {"": row["form"], "c1_": row["c1"], "c2_": row["c2"]}
    spans = {"": slice(None), "c1_": slice(at), "c2_": slice(at, None)}
    for column, (part, text) in zip(st.columns(3, border=True), texts.items(), strict=True):
        with column:
            reading = " ".join(readings[spans[part]]) * (len(readings) == len(row["form"]))
            st.html(row_of([chip(text, over=reading, style="sr-large")]))
            name, digit = f"{part}transparency", row[f"{part}rating" if part else "predictability"]
            st.metric(
                tr(PARTS[part]),
                "–" if pd.isna(digit) else f"{row[name]:+.2f}",
                help=tr(CODEBOOK[name]),
            )
            if pd.notna(digit):
                source = "Rated" if row["score_source"] == "rated" else "Estimated"
                st.progress(digit / 9, f"{tr(source)} {tr(f'{digit:.0f} of 9')}")
                aside(f"90% interval: {row[f'{name}_low']:+.1f} to {row[f'{name}_high']:+.1f}")
            verbatim(dictionary.gloss(text, 4), "sr-quiet")
    strokes = f"{row['c1_strokes']:.0f} + {row['c2_strokes']:.0f}"
    facts = {
        "Structure": STRUCTURE_LABELS.get(row["word_structure"]),
        "Part of speech": row["part_of_speech"],
        "Strokes": pd.notna(row["strokes"]) and strokes,
        "Radicals": row["radicals"],
        "Traditional": row["traditional"],
    }
    verbatim(" · ".join(f"{tr(name)}: {name_of(value)}" for name, value in facts.items() if value))
    rows = [(label, *(row[f"{part}{name}"] for part in PARTS)) for name, label in MEASURES.items()]
    rows.append(
        ("The paper's ratio, and gate weights", *row[["contribution_ratio", "c1_gate", "c2_gate"]])
    )
    with st.expander(tr("The other measures")):
        table = pd.DataFrame(rows, columns=["measure", "whole word", "first", "second"])
        show_table(table, "The other measures", placeholder="–")
        aside(guide_summary(model.run))


def neighbours(model: Model, row: "pd.Series[str]") -> None:
    section(
        "What it means, and what its parts suggest",
        "The nearest words to each skip-gram vector. For a transparent word, the two lists are "
        "on one subject.",
    )
    titles = ("The word's own, atomic vector", "Composed from its constituents")
    sides = zip(
        st.columns(2),
        titles,
        word_neighbours(model.measures.space, row["word"], len(row["c1"])),
        strict=True,
    )
    for side, (column, title, near) in enumerate(sides, start=1):
        with column:
            st.markdown(f"**{tr(title)}**")
            if near.empty:
                aside("The model has no such vector for this word.")
                continue
            show_table(near, title)
            download_csv(near, f"neighbours-{side}")


with frame("word"):
    left, middle, right = st.columns([4, 3, 4])
    with middle:
        reading = controls.choice("Reading", "reading", {"pinyin": "Pinyin", "zhuyin": "Zhuyin"})
    with left:
        word = controls.text(
            "A word", "word", "花生", help="A bar sets the boundary: 出租|车", resets=["character"]
        )
    with right:
        model = pick_model("words")
    measured = api.words([word], model=model)
    word_row = measured.iloc[0]
    if not word_row["form"]:
        raise InputError("Type one word.")
    say(describe_word(word_row))
    cautions(word_row)
    if not word_row["c1"]:
        verbatim(f"{word_row[reading]}  {word_row['english']}", "sr-quiet")
    if word_row["c1"]:
        scores(model, word_row, reading == "zhuyin")
        caption(
            f"Scores are in standard deviations from the mean two-character word. {ABOUT_THE_SCORE}"
        )
        with st.container(horizontal=True):
            link("people", "How far to trust it")
            link(
                "map",
                "Its three vectors on a map",
                view="vectors",
                word=word_row["form"],
                model=model.run.name,
            )
        neighbours(model, word_row)
    family(model, word_row)
    download_buttons(model, measured, "word")
