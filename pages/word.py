import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import frame, link
from pages._ui.models import pick_mixed
from pages._ui.tables import show_table
from pages._ui.text import aside, chip, notice, row_of, say
from pages._ui.words import ABOUT_THE_SCORE, take_away
from sentrep_core.analysis import senses
from sentrep_core.analysis.codebook import CODEBOOK
from sentrep_core.analysis.lexicon import Lexicon
from sentrep_core.analysis.transparency import scorer_of
from sentrep_core.analysis.words import RARE_BELOW, explanation, family_table, measure_words
from sentrep_core.errors import InputError
from sentrep_core.experiments.people import SENSES
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.text import dictionary

METHODS: dict[senses.Method, str] = {"translation": "Translation", "cluster": "Cluster"}
FAMILY_SHOWN = 24


def cautions(row: "pd.Series[str]") -> None:
    merged = [
        f"{c} for {' and '.join(forms)}"
        for c in dict.fromkeys(row["form"])
        if len(forms := dictionary.traditional_forms(c)) > 1
    ]
    texts = {
        "name": "It is a name, and a name's characters may be chosen for their sound.",
        "several senses": "It has several senses, and the score blends them.",
        "rare": (
            f"It occurs under {RARE_BELOW} times in the corpus, so its vector, and the score, are "
            "shaky."
        ),
        "merged form": (
            f"Simplified writes {', and '.join(merged)}. The score cannot tell them apart."
        ),
    }
    if row["flags"]:
        notice("\n".join(texts[flag] for flag in row["flags"].split("; ")), "warning")


def scores(row: "pd.Series[str]") -> None:
    for column, part, text in zip(
        st.columns(3, border=True),
        ("", "c1_", "c2_"),
        (row["form"], row["c1"], row["c2"]),
        strict=True,
    ):
        with column:
            st.html(row_of([chip(text, over=dictionary.pinyin(text), style="sr-large")]))
            score, place = float(row[f"{part}transparency"]), float(row[f"{part}percentile"])
            label = {"": "The whole word", "c1_": "First constituent", "c2_": "Second constituent"}[
                part
            ]
            st.metric(
                label, "–" if pd.isna(score) else f"{score:+.2f}", help=CODEBOOK["transparency"]
            )
            if pd.notna(place):
                st.progress(place / 100, f"Percentile {place:.0f}, from opaque to transparent")
            aside(dictionary.gloss(text, 4))
    measures = {
        "Gloss agreement": "gloss",
        "Cosine": "cosine",
        "Learned composition (CAOSS)": "caoss",
    }
    table = pd.DataFrame(
        [
            (label, *(row[f"{part}{name}"] for part in ("", "c1_", "c2_")))
            for label, name in measures.items()
        ]
        + [
            (
                "The paper's ratio, and gate weights",
                row["contribution_ratio"],
                row["c1_gate"],
                row["c2_gate"],
            )
        ],
        columns=["measure", "whole word", "first", "second"],
    )
    with st.expander("Every measure"):
        show_table(table, "Every measure", placeholder="–")


def neighbours(lexicon: Lexicon, row: "pd.Series[str]") -> None:
    st.subheader("What it means, and what its parts suggest", anchor=False)
    st.caption(
        "The nearest words to each pretrained vector. For a transparent word, the two lists are "
        "on one subject."
    )
    titles = ("The word's own, atomic vector", "Composed from its constituents")
    units = [row["form"], row["c1"], row["c2"]]
    vectors = [lexicon.vectors(units[:1])[0], lexicon.vectors(units[1:], compose=True).sum(axis=0)]
    sides = zip(st.columns(2), titles, lexicon.neighbours(np.stack(vectors), 8, units), strict=True)
    for side, (column, title, near) in enumerate(sides, start=1):
        with column:
            st.markdown(f"**{title}**")
            if near.empty:
                aside("The model has no such vector for this word.")
                continue
            near["english"] = near["word"].map(dictionary.short_gloss)
            show_table(near, title)
            download_csv(near, f"neighbours-{side}")


def family_chart(words: pd.DataFrame, title: str) -> alt.LayerChart:
    x = alt.X("score:Q", title=title, scale=alt.Scale(domain=[-3, 4.5], clamp=True))
    y = alt.Y(
        "word:N",
        scale=charts.in_order(words["word"]),
        title=None,
        axis=charts.label_axis(words["word"]),
    )
    scale = alt.Scale(
        scheme=charts.TRANSPARENCY_SCHEME, domain=charts.TRANSPARENCY_RANGE, clamp=True
    )
    bars = alt.Chart(mark="bar").encode(
        x=x,
        y=y,
        color=alt.Color("score:Q", scale=scale, legend=None),
        tooltip=["word:N", "english:N", "sense:N", alt.Tooltip("score:Q", format=".2f")],
    )
    text = alt.MarkDef("text", align="left", dx=5, limit=190, color=charts.NEUTRAL)
    labels = alt.Chart(mark=text).encode(x="start:Q", y=y, text="sense:N")
    start = words["score"].clip(lower=0).mask(words["score"] > 1.5, -3)
    shown = words[["word", "score", "english", "sense"]].assign(start=start)
    return alt.LayerChart(data=shown, layer=[bars, labels], height=alt.Step(23))


def family(encoder: MixedEncoder, lexicon: Lexicon, row: "pd.Series[str]") -> None:
    st.subheader("A character's family", anchor=False)
    with st.container(horizontal=True):
        options = list(dict.fromkeys([*filter(None, (row["c1"], row["c2"])), *row["form"]]))
        character = controls.select("Constituent", "character", options, width=160)
        method = controls.choice("Senses by", "senses", METHODS)
        count = controls.number(
            "Clusters", "clusters", 3, 2, 8, disabled=method != "cluster", width=140
        )
    words = family_table(encoder, character)
    if words.empty:
        notice(f"No scored word of the vocabulary has {character} as a constituent.")
        return
    groups = (
        senses.character_senses(lexicon, character, method, count) if len(character) == 1 else {}
    )
    words["sense"] = (
        words["word"]
        .map({word: label for label, members in groups.items() for word in members})
        .fillna("")
    )
    st.caption(
        "Its commonest words, from where it keeps its meaning (top) to where it loses it. Beside "
        "each bar is the sense that the word is taken to use."
    )
    drawn = []
    for column, position in zip(st.columns(2), ("first", "second"), strict=True):
        side = words[words["position"] == position]
        commonest = (
            side["corpus_count"].fillna(0).rank(ascending=False, method="first") <= FAMILY_SHOWN
        )
        if len(side := side[commonest | (side["word"] == row["form"])]):
            drawn.append(family_chart(side, f"Transparency as the {position} constituent"))
            with column:
                charts.draw(drawn[-1], f"The family with this constituent {position}")
    with st.container(horizontal=True):
        download_csv(words, "family")
        download_figure(lambda: alt.hconcat(*drawn), "family")
    if groups:
        st.caption(
            "Its senses. The translation method gives each word the nearest of the character's "
            "English meanings. The cluster method groups the words' vectors with k-means."
        )
        table = senses.sense_table(lexicon, groups)
        show_table(table, "The character's senses")
        download_csv(table, "senses")
        checked = SENSES.stored().set_index("method")
        aside(
            f"Against Peking University's sense labels for {checked['words'][method]:,} words, "
            f"this method's adjusted Rand index is {checked['adjusted_rand'][method]:.2f}, where "
            "0 is chance and 1 is full agreement (sentrep reproduce senses)."
        )


with frame("word"):
    left, right = st.columns(2)
    with left:
        word = controls.text(
            "A word. A bar sets the boundary: 出租|车", "word", "花生", resets=["character"]
        )
    with right:
        model, mixed = pick_mixed()
    measured = measure_words(mixed, [word.strip()])
    found, vectors = measured.iloc[0], scorer_of(mixed.pretrained).lexicon
    if not found["form"]:
        raise InputError("Type one word.")
    say(explanation(found))
    cautions(found)
    if found["c1"]:
        scores(found)
        st.caption(
            f"Scores are in standard deviations from the mean two-character word. {ABOUT_THE_SCORE}"
        )
        with st.container(horizontal=True):
            link("people", "How far to trust it")
            link(
                "map",
                "Its three vectors on a map",
                view="vectors",
                word=found["form"],
                model=model.run.name,
            )
        neighbours(vectors, found)
    family(mixed, vectors, found)
    take_away(model, measured, "word")
