"""The N-gram detectors page: one typed text."""

import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, class_name, notice, reading_note, say, section
from pages._ui.translation import current_language, tr
from sentrep_core.explain import (
    TextExplanation,
    blanked,
    explain_text,
    look_alikes,
    ngram_gloss,
    replaced,
    spans_of,
    topic_probabilities,
)
from sentrep_core.messages import msg, sentences
from sentrep_core.models import NO_TOPIC, doubts
from sentrep_core.runs import Model

EXAMPLE = "考研复试名单下周公布"
MOST_IMAGES = 60
MOST_CHOICES = 200
MOST_WINDOWS = 300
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
        direction = controls.choice(
            msg("Direction"), "direction", controls.coded(explanation.directions[n])
        )
    ordered = explanation.detectors_by_peak(n, direction)
    shown = ordered["detector"].tolist()
    if ordered["fires"].any():
        shown = ordered.loc[ordered["fires"], "detector"].tolist()
        aside(
            msg(
                "{count} of these {total} detectors fire on this text. The rest are silent.",
                count=len(shown),
                total=len(ordered),
            )
        )
    activations = explanation.activations[n]
    windows = explanation.ngrams(n)
    figure = charts.heatmap(
        activations[:MOST_WINDOWS, shown].T,
        [str(detector + 1) for detector in shown],
        windows[:MOST_WINDOWS],
        "activation",
    )
    charts.plot(
        figure.update_yaxes(tickfont_size=11, title=tr(msg("Detector"))),
        msg("Detector by position"),
        min(120 + 14 * len(shown), 800),
    )
    if len(windows) > MOST_WINDOWS:
        aside(
            msg(
                "These are the first {count} windows. The download has them all.",
                count=MOST_WINDOWS,
            )
        )
    by_detector = {
        f"detector_{detector + 1}": activations[:, detector]
        for detector in sorted(ordered["detector"])
    }
    table = pd.DataFrame({"start": range(1, len(windows) + 1), "ngram": windows, **by_detector})
    download_csv(table, "activations")


def _report(model: Model, explanation: TextExplanation, units: list[str]) -> None:
    """What the model makes of the text once it is changed to these units."""
    before = explanation.probabilities
    after = topic_probabilities(model.network, units)
    glyphs.strip(model, units[:MOST_IMAGES], zoom=1)
    change = msg(
        "The probability of {topic} goes from {before:.1%} to {after:.1%}.",
        topic=class_name(model.run, explanation.topic),
        before=before[explanation.topic],
        after=after[explanation.topic],
    )
    new_topic = class_name(model.run, str(after.idxmax()))
    if doubts(after.max(), len(after)) == NO_TOPIC:
        answer = msg("The model cannot tell the topic of what is left.")
    elif after.idxmax() == before.idxmax():
        answer = msg("The model still says {topic}.", topic=new_topic)
    else:
        answer = msg("The model now says {topic}.", topic=new_topic)
    notice(sentences([change, answer]))


def _blank_out(model: Model, explanation: TextExplanation) -> None:
    offered = pd.concat([explanation.deciding(), explanation.windows.head(MOST_CHOICES)])
    spans = {}
    labels = {}
    for (start, end), ngram in zip(spans_of(offered), offered["ngram"], strict=True):
        code = f"{start + 1}-{end}"
        if code not in spans:
            spans[code] = (start, end)
            labels[code] = msg("{text} (at {position})", text=ngram, position=start + 1)
    chosen = controls.multiselect(msg("Blank out"), "blank", labels, list(spans)[:1])
    _report(model, explanation, blanked(explanation.units, [spans[code] for code in chosen]))


def _swap(model: Model, explanation: TextExplanation) -> None:
    units = explanation.units
    strongest_first = np.argsort(-explanation.by_unit(), kind="stable")[:MOST_CHOICES]
    positions = {
        place + 1: msg("{text} (at {position})", text=units[place], position=place + 1)
        for place in strongest_first
        if units[place].strip()
    }
    with st.container(horizontal=True):
        place = controls.select(msg("Swap"), "swap", positions, resets=["alike"]) - 1
        offered = look_alikes(model.glyph, units[place]) or [units[place]]
        replacement = controls.select(msg("for a look-alike"), "alike", offered)
    _report(model, explanation, replaced(units, place, replacement))


def _images(model: Model, units: list[str]) -> None:
    caption(msg("What the model sees: only these images, never the characters' codes."))
    glyphs.strip(model, units[:MOST_IMAGES])
    if len(units) > MOST_IMAGES:
        aside(
            msg(
                "These are the first {count} of {total} images.",
                count=MOST_IMAGES,
                total=len(units),
            )
        )


def _deciding_ngrams(model: Model, explanation: TextExplanation) -> None:
    aside(
        msg(
            "Green counts for {topic} and orange against it. The deciding n-grams are underlined.",
            topic=class_name(model.run, explanation.topic),
        )
    )
    glyphs.highlighted(explanation)
    for window in explanation.deciding().to_dict("records"):
        rest = blanked(explanation.units, [(window["start"], window["end"])])
        ngram = window["ngram"]
        gloss = ngram_gloss(ngram) if current_language() == "en" else ""
        if gloss:
            ngram = f"{ngram} ({gloss})"
        say(
            msg(
                "{ngram} adds {contribution:.2f} to the score. Blanking it, which changes its "
                "neighbours too, takes the probability from {before:.0%} to {probability:.0%}.",
                ngram=ngram,
                contribution=window["contribution"],
                before=explanation.probabilities[explanation.topic],
                probability=topic_probabilities(model.network, rest)[explanation.topic],
            )
        )
    windows = explanation.windows
    download_csv(
        windows.assign(start=windows["start"] + 1, topic=explanation.topic), "ngram-contributions"
    )


def show(model: Model) -> None:
    left, right = st.columns([3, 1])
    with left:
        text = text_box()
    with right:
        topic = controls.select(
            msg("Topic to explain"),
            "topic",
            {label: class_name(model.run, label) for label in model.run.record.labels},
            None,
            OF_THE_TEXT,
            placeholder=msg("The predicted one"),
        )
    explanation = explain_text(model.network, text, topic)
    reading_note(explanation.note)
    left, right = st.columns([2, 1])
    with left:
        _images(model, explanation.units)
        _deciding_ngrams(model, explanation)
    with right:
        notice(glyphs.verdict(model.run, explanation))
        glyphs.probability_bars(model.run, explanation)
    section(msg("What if the text were different?"))
    left, right = st.columns(2, border=True)
    with left:
        _blank_out(model, explanation)
    with right:
        _swap(model, explanation)
    _detector_map(explanation)
