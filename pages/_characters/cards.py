"""A card for each word: its characters' weights, and its two parts."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.text import chip, notice, row_of
from pages._ui.translation import tr
from sentrep_core.messages import msg
from sentrep_core.runs import Model
from sentrep_core.text import COMPOSED, KNOWN, SKIPPED, dictionary
from sentrep_core.words import GUIDED, KEPT_OUT, UNRATED

GUIDE = {
    GUIDED: msg("Its rating guided the gate."),
    KEPT_OUT: msg("Its rating was kept out of the guide."),
    UNRATED: msg("It has no rating."),
}


def typed_characters(weights: pd.DataFrame) -> list[str]:
    """Each row's character as it was typed. The column `character` has the Simplified one."""
    places = zip(
        weights["word"], weights["position"].astype(int), weights["character"], strict=True
    )
    # A very long word is cut short in the table, so its last characters are missing from it.
    return [word[position - 1 : position] or read for word, position, read in places]


def share_bar(ratio: float) -> str:
    parts = ((1 - ratio, charts.ATOMIC, "white"), (ratio, charts.COMPOSITIONAL, "black"))
    cells = (
        f'<span style="width:{share:.1%};background:{fill};color:{ink}">{share:.0%}</span>'
        for share, fill, ink in parts
    )
    return f'<div class="sr-bar">{"".join(cells)}</div>'


def character_chips(
    word: "pd.Series[Any]", weights: pd.DataFrame, scale: tuple[float, float]
) -> list[str]:
    """`scale` has the weights that get the palest shade and the deepest."""
    if word["status"] == SKIPPED:
        return [chip(word["word"], style="sr-large sr-skipped", over=" ", under=" ")]
    palest, deepest = scale
    by_position = dict(zip(weights["position"], weights["gate_weight"], strict=True))
    characters = zip(word["word"], dictionary.syllables(word["form"]), strict=True)
    chips = []
    for position, (character, syllable) in enumerate(characters, start=1):
        weight = by_position.get(position)
        if weight is None:
            strength = 0.0
            under = "–"
        else:
            strength = 0.08 + 0.8 * (weight - palest) / (deepest - palest)
            under = f"{weight:.2f}"
        shade = charts.tint(charts.STRENGTH, strength)
        chips.append(chip(character, under, shade, "sr-large", syllable or " "))
    return chips


def provenance(word: "pd.Series[Any]") -> str:
    """What the model had to go on for this word."""
    if word["status"] == SKIPPED:
        return msg("No vector, so left out.")
    if word["status"] == COMPOSED:
        return msg("Unknown, so built from its characters alone.")
    if word["status"] == KNOWN and len(word["word"]) > 1 and word["guide"] in GUIDE:
        return GUIDE[word["guide"]]
    if not word["is_trained"]:
        return msg("Not seen in training, so extrapolated.")
    if count := int(word["training_count"]):
        return msg("Seen {count:,}× in training.", count=count)
    return msg("Seen in training, outside the main data.")


def card(word: "pd.Series[Any]", weights: pd.DataFrame, scale: tuple[float, float]) -> str:
    characters = row_of(character_chips(word, weights, scale), "sr-tight")
    ratio = word["contribution_ratio"]
    bar = share_bar(float(ratio)) if pd.notna(ratio) else ""
    gloss = escape(dictionary.short_gloss(word["form"], word["word"]))
    return (
        f'<div class="sr-card">{characters}{bar}<p lang="en">{gloss}</p>'
        f'<p class="sr-quiet">{tr(provenance(word))}</p></div>'
    )


def shade_scale(model: Model, weights: "pd.Series[float]") -> tuple[float, float]:
    # A guided gate has a fixed scale, so a plain word is not shown as if one side were opaque.
    if model.run.record.settings.get("guide"):
        return 0.1, 1.1
    reach = max(weights.std(ddof=0) * 2, 0.1)
    return weights.mean() - reach, weights.mean() + reach


def cards(model: Model, numbers: pd.DataFrame) -> None:
    weights = numbers.dropna(subset="position")
    scale = shade_scale(model, weights["gate_weight"])
    st.html(
        row_of(
            card(word, weights[weights["item"] == word["item"]], scale)
            for _, word in numbers.drop_duplicates("item").iterrows()
        )
    )
    if not model.mixed.has_gate:
        notice(msg("This model has no gate, so the characters of a word all have the same weight."))
