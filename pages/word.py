import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_both, download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model
from pages._ui.tables import show_table
from pages._ui.text import aside, chip, notice, row_of, say, section
from pages._ui.words import ABOUT_THE_SCORE, take_away
from sentrep_core import api
from sentrep_core.api import InputError, Model
from sentrep_core.papers.people import SENSES

METHODS: dict[api.SenseMethod, str] = {"translation": "Translation", "cluster": "Cluster"}
FAMILY_SHOWN = 24


def cautions(row: "pd.Series[str]") -> None:
    merged = [
        f"{c} for {' and '.join(forms)}"
        for c in dict.fromkeys(row["form"])
        if len(forms := api.dictionary.traditional_forms(c)) > 1
    ]
    texts = {
        "name": "It is a name, and a name's characters may be chosen for their sound.",
        "several senses": "It has several senses, and the score blends them.",
        "rare": (f"It occurs under {api.RARE_BELOW} times in the corpus, so its vector is shaky."),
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
            st.html(row_of([chip(text, over=api.dictionary.pinyin(text), style="sr-large")]))
            score, place = float(row[f"{part}transparency"]), float(row[f"{part}percentile"])
            label = {"": "The whole word", "c1_": "First constituent", "c2_": "Second constituent"}[
                part
            ]
            st.metric(
                label, "–" if pd.isna(score) else f"{score:+.2f}", help=api.CODEBOOK["transparency"]
            )
            if pd.notna(place):
                st.progress(place / 100, f"Percentile {place:.0f}, from opaque to transparent")
            aside(api.dictionary.gloss(text, 4))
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


def neighbours(model: Model, row: "pd.Series[str]") -> None:
    section(
        "What it means, and what its parts suggest",
        "The nearest words to each pretrained vector. For a transparent word, the two lists are "
        "on one subject.",
    )
    titles = ("The word's own, atomic vector", "Composed from its constituents")
    sides = zip(
        st.columns(2), titles, api.word_neighbours(model, *row[["form", "c1", "c2"]]), strict=True
    )
    for side, (column, title, near) in enumerate(sides, start=1):
        with column:
            st.markdown(f"**{title}**")
            if near.empty:
                aside("The model has no such vector for this word.")
                continue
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


def family(model: Model, row: "pd.Series[str]") -> None:
    section("A character's family")
    with st.container(horizontal=True):
        options = list(dict.fromkeys([*filter(None, (row["c1"], row["c2"])), *row["form"]]))
        character = controls.select("Constituent", "character", options, width=160)
        method = controls.choice("Senses by", "senses", METHODS)
        count = controls.number(
            "Clusters", "clusters", 3, 2, 8, disabled=method != "cluster", width=140
        )
    words, table = api.family_table(model, character, method, count)
    if words.empty:
        notice(f"No scored word of the vocabulary has {character} as a constituent.")
        return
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
    download_both(words, lambda: alt.hconcat(*drawn), "family")
    if len(table):
        st.caption(
            "Its senses. The translation method gives each word the nearest of the character's "
            "English meanings. The cluster method groups the words' vectors with k-means."
        )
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
        model = pick_model("words")
    measured = api.words([word], model=model)
    word_row = measured.iloc[0]
    if not word_row["form"]:
        raise InputError("Type one word.")
    say(api.explanation(word_row))
    cautions(word_row)
    if word_row["c1"]:
        scores(word_row)
        st.caption(
            f"Scores are in standard deviations from the mean two-character word. {ABOUT_THE_SCORE}"
        )
        with st.container(horizontal=True):
            link("people", "How far to trust it")
            link(
                "map", "Its three vectors on a map", view="vectors", word=word_row["form"],
                model=model.run.name,
            )  # fmt: skip
        neighbours(model, word_row)
    family(model, word_row)
    take_away(model, measured, "word")
