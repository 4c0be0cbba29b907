"""A card for each word: its characters' weights, and its two parts."""

from html import escape

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.text import chip, notice, row_of
from pages._ui.translation import tr
from sentrep_core.messages import msg
from sentrep_core.runs.model import Model
from sentrep_core.text import dictionary
from sentrep_core.text.segment import COMPOSED, KNOWN, SKIPPED

GUIDE = {
    "guided": msg("Its rating guided the gate."),
    msg("kept out"): msg("Its rating was kept out of the guide."),
    msg("no rating"): msg("It has no rating."),
}


def share_bar(ratio: float) -> str:
    parts = ((1 - ratio, charts.ATOMIC, "white"), (ratio, charts.COMPOSITIONAL, "black"))
    cells = (
        f'<span style="width:{share:.1%};background:{fill};color:{ink}">{share:.0%}</span>'
        for share, fill, ink in parts
    )
    return f'<div class="sr-bar">{"".join(cells)}</div>'


def card(word: "pd.Series[str]", weights: pd.DataFrame, shades: tuple[float, float]) -> str:
    by_position = dict(zip(weights["position"], weights["gate_weight"], strict=True))
    characters = []
    for at, (typed, syllable) in enumerate(
        zip(word["word"], dictionary.syllables(word["form"]), strict=True), 1
    ):
        weight = by_position.get(at)
        strength = (
            0 if weight is None else 0.08 + 0.8 * (weight - shades[0]) / (shades[1] - shades[0])
        )
        under = "–" if weight is None else f"{weight:.2f}"
        characters.append(
            chip(typed, under, charts.tint(charts.STRENGTH, strength), "sr-large", syllable or " ")
        )
    if word["status"] == SKIPPED:
        characters, facts = (
            [chip(word["word"], style="sr-large sr-skipped", over=" ", under=" ")],
            msg("No vector, so left out."),
        )
    elif word["status"] == COMPOSED:
        facts = msg("Unknown, so built from its characters alone.")
    else:
        facts = msg("Not seen in training, so extrapolated.")
        if word["is_trained"]:
            count = int(word["training_count"])
            facts = (
                msg("Seen {count:,}× in training.", count=count)
                if count
                else msg("Seen in training, outside the main data.")
            )
    facts = (
        GUIDE.get(word["guide"], facts) if word["status"] == KNOWN and word["word"][1:] else facts
    )
    bar = (
        share_bar(float(word["contribution_ratio"])) if pd.notna(word["contribution_ratio"]) else ""
    )
    gloss = escape(dictionary.short_gloss(word["form"]))
    return (
        f'<div class="sr-card">{row_of(characters, "sr-tight")}{bar}<p lang="en">{gloss}</p><p '
        f'class="sr-quiet">{tr(facts)}</p></div>'
    )


def cards(model: Model, numbers: pd.DataFrame) -> None:
    weights = numbers.dropna(subset="position")
    middle, reach = weights["gate_weight"].mean(), max(weights["gate_weight"].std(ddof=0) * 2, 0.1)
    # A guided gate has a fixed scale, so a plain word is not shown as if one side were opaque.
    shades = (
        (0.1, 1.1) if model.run.record.settings.get("guide") else (middle - reach, middle + reach)
    )
    st.html(
        row_of(
            card(word, weights[weights["item"] == word["item"]], shades)
            for _, word in numbers.drop_duplicates("item").iterrows()
        )
    )
    if model.run.record.settings["word_layer"] not in ("gate", "mixed"):
        notice(msg("This model has no gate, so the characters of a word all have the same weight."))
