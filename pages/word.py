from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, chip, notice, row_of, say, section, verbatim
from pages._ui.translation import tr, tr_term
from pages._ui.words import ABOUT_THE_SCORE, STRUCTURE_LABELS, download_buttons
from pages._word.family import family
from sentrep_core import api
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.runs.guide import guide_summary
from sentrep_core.runs.model import Model
from sentrep_core.text import dictionary
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.description import describe_word
from sentrep_core.words.relatives import word_neighbours
from sentrep_core.words.table import RARE_BELOW

MEASURES = {
    "dictionary_transparency": msg("The dictionary formula"),
    "gloss": msg("Gloss agreement"),
    "cosine": msg("Cosine"),
    "caoss": msg("Learned composition (CAOSS)"),
}
PARTS = {
    "": msg("The whole word"),
    "c1_": msg("First constituent"),
    "c2_": msg("Second constituent"),
}


def cautions(row: "pd.Series[Any]") -> None:
    merged = [
        msg("{c} for {forms}", c=c, forms="/".join(forms))
        for c in dict.fromkeys(row["form"])
        if len(forms := dictionary.traditional_forms(c)) > 1
    ]
    texts = {
        "name": msg("It is a name, and a name's characters may be chosen for their sound."),
        "loanword": msg("It is a loan, written for its sound."),
        msg("single morpheme"): msg("It is a single morpheme, so it has no real constituents."),
        "abbreviation": msg("It is short for a longer expression."),
        "figurative": msg("Its commonest sense is figurative."),
        msg("several senses"): msg("It has several senses, and the score is for the commonest."),
        "rare": msg(
            "It occurs under {rare_below} times in the corpus, so its vector is shaky.",
            rare_below=RARE_BELOW,
        ),
        msg("merged form"): msg("Simplified writes {merged}.", merged=term(", and ".join(merged))),
        msg("merged word"): msg(
            "It stands for several Traditional words: {traditional}.",
            traditional=row["traditional"],
        ),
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
                source = msg("Rated") if row["score_source"] == "rated" else msg("Estimated")
                st.progress(digit / 9, f"{tr(source)} {tr(f'{digit:.0f} of 9')}")
                aside(
                    msg(
                        "90% interval: {row:+.1f} to {row2:+.1f}",
                        row=row[f"{name}_low"],
                        row2=row[f"{name}_high"],
                    )
                )
            verbatim(dictionary.gloss(text, 4), "sr-quiet")
    strokes = f"{row['c1_strokes']:.0f} + {row['c2_strokes']:.0f}"
    facts = {
        msg("Structure"): STRUCTURE_LABELS.get(row["word_structure"]),
        msg("Part of speech"): row["part_of_speech"],
        msg("Strokes"): pd.notna(row["strokes"]) and strokes,
        msg("Radicals"): row["radicals"],
        msg("Traditional"): row["traditional"],
    }
    verbatim(" · ".join(f"{tr(name)}: {tr_term(value)}" for name, value in facts.items() if value))
    rows = [(label, *(row[f"{part}{name}"] for part in PARTS)) for name, label in MEASURES.items()]
    rows.append(
        (
            msg("The paper's ratio, and gate weights"),
            *row[["contribution_ratio", "c1_gate", "c2_gate"]],
        )
    )
    with st.expander(tr(msg("The other measures"))):
        table = pd.DataFrame(rows, columns=["measure", msg("whole word"), "first", "second"])
        show_table(table, msg("The other measures"), placeholder="–")
        aside(guide_summary(model.run))


def neighbours(model: Model, row: "pd.Series[str]") -> None:
    section(
        msg("What it means, and what its parts suggest"),
        msg(
            "The nearest words to each skip-gram vector. For a transparent word, the two lists "
            "are on one subject."
        ),
    )
    titles = (msg("The word's own, atomic vector"), msg("Composed from its constituents"))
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
                aside(msg("The model has no such vector for this word."))
                continue
            show_table(near, title)
            download_csv(near, f"neighbours-{side}")


with frame("word"):
    left, middle, right = st.columns([4, 3, 4])
    with middle:
        reading = controls.choice(
            msg("Reading"), "reading", {"pinyin": msg("Pinyin"), "zhuyin": msg("Zhuyin")}
        )
    with left:
        word = controls.text(
            msg("A word"),
            "word",
            "花生",
            help=msg("A bar sets the boundary: 出租|车"),
            resets=["character"],
        )
    with right:
        model = pick_model("words")
    measured = api.words([word], model=model)
    word_row = measured.iloc[0]
    if not word_row["form"]:
        raise InputError(msg("Type one word."))
    say(describe_word(word_row))
    cautions(word_row)
    if not word_row["c1"]:
        verbatim(f"{word_row[reading]}  {word_row['english']}", "sr-quiet")
    if word_row["c1"]:
        scores(model, word_row, reading == "zhuyin")
        caption(
            msg(
                "Scores are in standard deviations from the mean two-character word. "
                "{about_the_score}",
                about_the_score=term(ABOUT_THE_SCORE),
            )
        )
        with st.container(horizontal=True):
            link("people", msg("How far to trust it"))
            link(
                "map",
                msg("Its three vectors on a map"),
                view="vectors",
                word=word_row["form"],
                model=model.run.name,
            )
        neighbours(model, word_row)
    family(model, word_row)
    download_buttons(model, measured, "word")
