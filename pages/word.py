from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, chip, language, notice, row_of, section, verbatim
from pages._ui.translation import tr, tr_term
from pages._ui.words import HEAD_LABELS, STRUCTURE_LABELS, download_buttons, one_word
from pages._word.family import family
from pages._word.meanings import meanings
from sentrep_core import api
from sentrep_core.messages import lines_of, msg, sentences
from sentrep_core.runs import Model, guide_summary
from sentrep_core.text import to_traditional
from sentrep_core.words import CODEBOOK, constituents, word_cautions, word_neighbours, written_form

MEASURES = {
    "dictionary_transparency": msg("Dictionary transparency"),
    "gloss": msg("Gloss agreement"),
    "cosine": msg("Cosine"),
    "caoss": msg("Learned composition (CAOSS)"),
}
PARTS = {
    "": msg("The whole word"),
    "c1_": msg("First constituent"),
    "c2_": msg("Second constituent"),
}


def score_card(row: "pd.Series[Any]", part: str, text: str) -> None:
    """`part` is one of PARTS, which begins the names of its columns."""
    column = f"{part}transparency"
    rating = row[f"{part}rating" if part else "predictability"]
    score = "–" if pd.isna(rating) else f"{row[column]:+.2f}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric(tr(PARTS[part]), score, help=tr(CODEBOOK[column]))
        st.html(row_of([chip(text)]), width="content")
    if pd.isna(rating):
        return
    if row["score_source"] == "rated":
        label = msg("Rated {rating:.1f} of 9", rating=rating)
    else:
        label = msg("Estimated {rating:.1f} of 9", rating=rating)
    low = row[f"{column}_low"]
    high = row[f"{column}_high"]
    aside(lines_of([label, msg("90% interval: {low:+.1f} to {high:+.1f}", low=low, high=high)]))


def score_cards(row: "pd.Series[Any]") -> None:
    caption(
        msg(
            "A score of 0 is the mean of two-character words, and 1 is one standard deviation. A "
            "constituent's score takes 30% from the whole word's rating."
        )
    )
    texts = [written_form(row), *(part.text for part in constituents(row))]
    for column, part, text in zip(st.columns(3, border=True), PARTS, texts, strict=True):
        with column:
            score_card(row, part, text)


def facts(row: "pd.Series[Any]") -> None:
    strokes = ""
    if pd.notna(row["strokes"]):
        strokes = f"{row['strokes']:.0f}"
        if row["c1"]:
            strokes = f"{row['c1_strokes']:.0f} + {row['c2_strokes']:.0f}"
    by_label = {
        msg("Structure"): STRUCTURE_LABELS.get(row["word_structure"], ""),
        msg("Head"): "" if row["word_structure"] == "other" else HEAD_LABELS.get(row["head"], ""),
        msg("Motivation"): tr_term(row["link"]),
        msg("Part of speech"): tr_term(row["part_of_speech"]),
        msg("Strokes"): strokes,
        msg("Radicals"): row["radicals"],
        msg("Traditional"): row["traditional"] if written_form(row) == row["form"] else "",
        msg("In English"): row["english"],
    }
    lines = (
        msg("{label}: {fact}", label=label, fact=fact) for label, fact in by_label.items() if fact
    )
    verbatim(" · ".join(map(tr, lines)))


def other_measures(model: Model, row: "pd.Series[Any]") -> None:
    rows = [
        (label, row[name], row[f"c1_{name}"], row[f"c2_{name}"]) for name, label in MEASURES.items()
    ]
    label = msg("The paper's ratio, and gate weights")
    rows.append((label, row["contribution_ratio"], row["c1_gate"], row["c2_gate"]))
    table = pd.DataFrame(rows, columns=["measure", "whole word", "c1", "c2"])
    with st.expander(tr(msg("The other measures"))):
        show_table(table, msg("The other measures"), placeholder="–")
        aside(
            sentences(
                [
                    msg("A gate weight is how much the model takes from a character."),
                    guide_summary(model.run),
                ]
            )
        )


def neighbours(model: Model, row: "pd.Series[str]") -> None:
    section(
        msg("What it means, and what its parts suggest"),
        msg(
            "The nearest words to each skip-gram vector. For a transparent word, the two lists "
            "are on one subject."
        ),
    )
    titles = (msg("The word's own, atomic vector"), msg("Composed from its constituents"))
    tables = word_neighbours(model.measures.space, row["word"], len(row["c1"]))
    sides = zip(st.columns(2), titles, tables, strict=True)
    for side, (column, title, near) in enumerate(sides, start=1):
        with column:
            st.markdown(f"**{tr(title)}**")
            if near.empty:
                aside(msg("The model has no such vector for this word."))
                continue
            is_traditional = language(written_form(row)) == "zh-Hant"
            spelled = near["word"].map(to_traditional) if is_traditional else near["word"]
            show_table(near.assign(word=spelled), title)
            download_csv(near, f"neighbours-{side}")


with frame("word"):
    left, right = st.columns(2)
    with right:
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
    model = pick_model("words")
    measured = api.words([one_word(word)], model=model)
    word_row = measured.iloc[0]
    meanings(word_row, reading)
    if cautions := word_cautions(word_row):
        notice(cautions)
    aside(
        msg(
            "A rating, from 0 to 9, is how much of its meaning a character lends to the word. The "
            "ratings and senses are model-labelled, not human norms."
        )
    )
    if word_row["c1"]:
        score_cards(word_row)
        facts(word_row)
        other_measures(model, word_row)
        with st.container(horizontal=True):
            link("people", msg("How far to trust it"))
            link(
                "map",
                msg("Its three vectors on a map"),
                view="vectors",
                word=word_row["form"],
                model=model.run.name,
            )
    else:
        facts(word_row)
    family(model, word_row)
    if word_row["c1"]:
        neighbours(model, word_row)
    download_buttons(model, measured, "word")
