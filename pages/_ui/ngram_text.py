"""The N-gram detectors page: one typed text."""

import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.text import aside, notice, reading_note, row_of, say
from sentrep_core.analysis import highlights
from sentrep_core.analysis.highlights import TextExplanation
from sentrep_core.analysis.ngrams import ngram_gloss
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.runs.model import Model

EXAMPLE = "考研复试名单下周公布"
MAX_SHOWN = 60
OF_THE_TEXT = ("blank", "swap", "alike", "window")
"""Choices that mean nothing for another text."""


def text_box() -> str:
    return controls.text("A headline, or any text", "text", EXAMPLE, resets=OF_THE_TEXT)


def _detector_map(encoder: GlyphEncoder, found: TextExplanation) -> None:
    st.subheader("Where each detector fires", anchor=False)
    st.caption(
        "A row is a detector and a column is a window of the text. A stronger cell is a stronger "
        "response. The rows are ordered by where they peak."
    )
    spans = [group.span for group in encoder.detectors]
    with st.container(horizontal=True):
        n = controls.choice("n", "n", spans)
        group = encoder.detectors[spans.index(n)]
        ways = list(dict.fromkeys(group.directions))
        way = controls.choice("Direction", "direction", ways)
    rows = np.flatnonzero(np.array(group.directions) == way)
    values = found.activations[spans.index(n)].T[rows]
    windows = [
        highlights.ngram_text(encoder, found.units[at : at + n]) for at in range(values.shape[1])
    ]
    order = np.lexsort((-values.max(axis=1), values.argmax(axis=1)))
    if len(firing := order[values[order].max(axis=1) > 0]):
        aside(
            f"{len(firing)} of these {len(order)} detectors fire on this text. The rest are silent."
        )
        order = firing
    figure = charts.heatmap(
        values[order, :300], [str(row + 1) for row in rows[order]], windows[:300], "activation"
    )
    charts.plot(
        figure.update_yaxes(tickfont_size=11, title="Detector"),
        "Detector by position",
        min(120 + 14 * len(order), 800),
    )
    if len(windows) > 300:
        aside("These are the first 300 windows. The download has them all.")
    table = pd.DataFrame({"start": range(1, len(windows) + 1), "ngram": windows})
    activations = pd.DataFrame(values.T, columns=[f"detector_{row + 1}" for row in rows])
    download_csv(pd.concat([table, activations], axis=1), "activations")


def _outcome(model: Model, found: TextExplanation, units: list[str]) -> dict[str, object]:
    after = pd.Series(model.network.probabilities([units])[0].numpy(), model.network.labels)
    return {"probability": after[found.topic], "topic": after.idxmax()}


def _report(encoder: GlyphEncoder, model: Model, found: TextExplanation, units: list[str]) -> None:
    outcome = _outcome(model, found, units)
    st.html(
        row_of(
            (glyphs.tile(glyphs.ink(encoder.image(unit)), zoom=1) for unit in units[:MAX_SHOWN]),
            "sr-tight",
        )
    )
    verdict = "still says" if outcome["topic"] == found.probabilities.idxmax() else "now says"
    notice(
        f"{found.topic} goes from {found.probabilities[found.topic]:.1%} to "
        f"{outcome['probability']:.1%}. The model {verdict} {outcome['topic']}."
    )


def _what_if(encoder: GlyphEncoder, model: Model, found: TextExplanation) -> None:
    st.subheader("What if the text were different?", anchor=False)
    left, right = st.columns(2, border=True)
    with left:
        ordered = pd.concat([found.deciding(), found.windows.head(200)]).drop_duplicates(
            ["start", "end"]
        )
        spans = {f"{a + 1}-{b}": (a, b) for a, b in ordered[["start", "end"]].to_numpy()}
        labels = {
            code: f"{ngram} (at {start + 1})"
            for (code, (start, _)), ngram in zip(spans.items(), ordered["ngram"], strict=True)
        }
        chosen = controls.several("Blank out", "blank", labels, list(spans)[:1])
        _report(
            encoder, model, found, highlights.blanked(found.units, map(spans.__getitem__, chosen))
        )
    with right:
        order = np.argsort(-found.by_unit(), kind="stable")[:200]
        places = {
            at + 1: f"{found.units[at]} (at {at + 1})" for at in order if found.units[at].strip()
        }
        with st.container(horizontal=True):
            at = controls.select("Swap", "swap", places, resets=["alike"]) - 1
            alike = highlights.look_alikes(encoder, found.units[at])
            other = controls.select("for a look-alike", "alike", alike or [found.units[at]])
        _report(
            encoder,
            model,
            found,
            [*found.units[:at], other, *found.units[at + 1 :]],
        )


def show(model: Model, encoder: GlyphEncoder) -> None:
    left, right = st.columns([3, 1])
    with left:
        text = text_box()
    with right:
        topics = model.network.labels
        topic = controls.select(
            "Topic to explain", "topic", topics, None, OF_THE_TEXT, placeholder="The predicted one"
        )
    found = highlights.explain_text(model.network, text, topic)
    reading_note(encoder.note(text))
    left, right = st.columns([2, 1])
    with left:
        st.caption("What the model sees: only these images, never the characters' codes.")
        st.html(
            row_of(
                (glyphs.tile(glyphs.ink(encoder.image(u))) for u in found.units[:MAX_SHOWN]),
                "sr-tight",
            )
        )
        if len(found.units) > MAX_SHOWN:
            aside(f"These are the first {MAX_SHOWN} of {len(found.units)} images.")
        aside(
            f"Green counts for {found.topic} and orange against it. The deciding n-grams are "
            "underlined."
        )
        glyphs.highlighted(found)
        deciding = found.deciding()
        outcomes = [
            _outcome(model, found, highlights.blanked(found.units, [span]))
            for span in deciding[["start", "end"]].to_numpy()
        ]
        for (_, row), outcome in zip(deciding.iterrows(), outcomes, strict=True):
            gloss = ngram_gloss(row["ngram"])
            say(
                f"{row['ngram']}{f' ({gloss})' * bool(gloss)} adds {row['contribution']:.2f} to "
                f"the score. Without it: {outcome['probability']:.0%}."
            )
        download_csv(
            found.windows.assign(start=found.windows["start"] + 1, topic=found.topic),
            "ngram-contributions",
        )
    with right:
        say(f"Predicted: {found.probabilities.idxmax()}")
        glyphs.probability_bars(found)
    _what_if(encoder, model, found)
    _detector_map(encoder, found)
