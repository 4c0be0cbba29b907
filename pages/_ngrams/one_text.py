"""The N-gram detectors page: one typed text."""

import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, notice, reading_note, say, section
from pages._ui.translation import current_language, tr
from sentrep_core.explain.highlights import (
    TextExplanation,
    blanked,
    explain_text,
    look_alikes,
    topic_probabilities,
)
from sentrep_core.explain.ngrams import ngram_gloss
from sentrep_core.messages import msg, term
from sentrep_core.models.predictions import NO_TOPIC, doubts
from sentrep_core.runs.model import Model

EXAMPLE = "考研复试名单下周公布"
MAX_SHOWN = 60
OF_THE_TEXT = ("blank", "swap", "alike", "window")
"""Choices that mean nothing for another text."""


def text_box() -> str:
    return controls.text(msg("A headline, or any text"), "text", EXAMPLE, resets=OF_THE_TEXT)


def _detector_map(explanation: TextExplanation) -> None:
    section(
        msg("Where each detector fires"),
        msg(
            "A row is a detector and a column is a window of the text. A stronger cell is a "
            "stronger response. The rows are ordered by where they peak."
        ),
    )
    with st.container(horizontal=True):
        n = controls.choice("n", "n", list(explanation.directions))
        way = controls.choice(
            msg("Direction"), "direction", controls.coded(explanation.directions[n])
        )
    rows = np.flatnonzero(np.array(explanation.directions[n]) == way)
    values, windows = explanation.activations[n].T[rows], explanation.ngrams(n)
    order = np.lexsort((-values.max(axis=1), values.argmax(axis=1)))
    if len(firing := order[values[order].max(axis=1) > 0]):
        aside(
            msg(
                "{count} of these {count2} detectors fire on this text. The rest are silent.",
                count=len(firing),
                count2=len(order),
            )
        )
        order = firing
    figure = charts.heatmap(
        values[order, :300], [str(row + 1) for row in rows[order]], windows[:300], "activation"
    )
    charts.plot(
        figure.update_yaxes(tickfont_size=11, title=tr(msg("Detector"))),
        msg("Detector by position"),
        min(120 + 14 * len(order), 800),
    )
    if len(windows) > 300:
        aside(msg("These are the first 300 windows. The download has them all."))
    table = pd.DataFrame({"start": range(1, len(windows) + 1), "ngram": windows})
    activations = pd.DataFrame(values.T, columns=[f"detector_{row + 1}" for row in rows])
    download_csv(pd.concat([table, activations], axis=1), "activations")


def _report(model: Model, explanation: TextExplanation, units: list[str]) -> None:
    before, after = explanation.probabilities, topic_probabilities(model.network, units)
    glyphs.strip(model, units[:MAX_SHOWN], zoom=1)
    topic, now = explanation.topic, after.idxmax()
    answer = (
        msg("The model still says {now}.", now=term(now))
        if now == before.idxmax()
        else msg("The model now says {now}.", now=term(now))
    )
    if doubts(after.max(), len(after)) == NO_TOPIC:
        answer = msg("What is left fits none of the topics.")
    notice(
        (
            msg(
                "{topic} goes from {before:.1%} to {after:.1%}.",
                topic=term(topic),
                before=before[topic],
                after=after[topic],
            )
            + " "
        )
        + answer
    )


def _what_if(model: Model, explanation: TextExplanation) -> None:
    section(msg("What if the text were different?"))
    left, right = st.columns(2, border=True)
    with left:
        ordered = pd.concat(
            [explanation.deciding(), explanation.windows.head(200)]
        ).drop_duplicates(["start", "end"])
        spans = {f"{a + 1}-{b}": (a, b) for a, b in ordered[["start", "end"]].to_numpy()}
        labels = {
            code: msg("{ngram} (at {start})", ngram=ngram, start=start + 1)
            for (code, (start, _)), ngram in zip(spans.items(), ordered["ngram"], strict=True)
        }
        chosen = controls.multiselect(msg("Blank out"), "blank", labels, list(spans)[:1])
        _report(model, explanation, blanked(explanation.units, map(spans.__getitem__, chosen)))
    with right:
        order = np.argsort(-explanation.by_unit(), kind="stable")[:200]
        places = {
            at + 1: msg("{units} (at {at})", units=explanation.units[at], at=at + 1)
            for at in order
            if explanation.units[at].strip()
        }
        with st.container(horizontal=True):
            at = controls.select(msg("Swap"), "swap", places, resets=["alike"]) - 1
            alike = look_alikes(model.glyph, explanation.units[at])
            other = controls.select(
                msg("for a look-alike"), "alike", alike or [explanation.units[at]]
            )
        _report(model, explanation, [*explanation.units[:at], other, *explanation.units[at + 1 :]])


def show(model: Model) -> None:
    left, right = st.columns([3, 1])
    with left:
        text = text_box()
    with right:
        topics = model.run.record.labels
        topic = controls.select(
            msg("Topic to explain"),
            "topic",
            controls.coded(topics),
            None,
            OF_THE_TEXT,
            placeholder=msg("The predicted one"),
        )
    explanation = explain_text(model.network, text, topic)
    reading_note(explanation.note)
    left, right = st.columns([2, 1])
    with left:
        caption(msg("What the model sees: only these images, never the characters' codes."))
        glyphs.strip(model, explanation.units[:MAX_SHOWN])
        if len(explanation.units) > MAX_SHOWN:
            aside(
                msg(
                    "These are the first {max_shown} of {count} images.",
                    max_shown=MAX_SHOWN,
                    count=len(explanation.units),
                )
            )
        aside(
            msg(
                "Green counts for {topic} and orange against it. The deciding n-grams are "
                "underlined.",
                topic=term(explanation.topic),
            )
        )
        glyphs.highlighted(explanation)
        for start, end, ngram, contribution in explanation.deciding().to_numpy():
            without = topic_probabilities(model.network, blanked(explanation.units, [(start, end)]))
            gloss = ngram_gloss(ngram) if current_language() == "en" else ""
            say(
                msg(
                    "{ngram}{value} adds {contribution:.2f} to the score. Without it: "
                    "{without:.0%}.",
                    ngram=ngram,
                    value=f" ({gloss})" * bool(gloss),
                    contribution=contribution,
                    without=without[explanation.topic],
                )
            )
        download_csv(
            explanation.windows.assign(
                start=explanation.windows["start"] + 1, topic=explanation.topic
            ),
            "ngram-contributions",
        )
    with right:
        notice(glyphs.verdict(explanation))
        glyphs.probability_bars(explanation)
    _what_if(model, explanation)
    _detector_map(explanation)
