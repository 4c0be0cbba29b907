"""Glyph images and highlighted texts, as HTML."""

import base64
import io
from html import escape

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image

from pages._ui import charts
from pages._ui.text import chip, class_name, language, row_of
from pages._ui.topics import shown_topic
from sentrep_core.explain import TextExplanation, glyph_images, spans_of
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.models import NO_TOPIC, UNSURE, doubts
from sentrep_core.runs import Model, Run

Pixels = NDArray[np.uint8]


def _rgb(colour: str) -> Pixels:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def ink(bitmap: Pixels) -> Pixels:
    return 255 - bitmap


def signed(values: Floats, largest: float) -> Pixels:
    """Green above zero and orange below, on white."""
    strength = np.clip(abs(values) / max(largest, 1e-9), 0, 1)[..., None]
    colour = np.where(values[..., None] > 0, _rgb(charts.RAISES), _rgb(charts.LOWERS))
    mixed: Pixels = (255 * (1 - strength) + colour * strength).astype(np.uint8)
    return mixed


def differences(first: Pixels, second: Pixels) -> Pixels:
    """Ink that the two share in light grey, and ink that only one has in colour."""
    differing = (abs(first.astype(int) - second) / 255)[..., None]
    paper = 255 - 0.25 * np.minimum(first, second)[..., None]
    mixed: Pixels = (paper * (1 - differing) + _rgb(charts.STRONGEST) * differing).astype(np.uint8)
    return mixed


def tile(pixels: Pixels, under: str = "", zoom: int = 2) -> str:
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    image = f'<img src="{source}" width="{pixels.shape[1] * zoom}" alt="{escape(under)}">'
    return f'<div class="sr-tile" lang="{language(under)}">{image}{escape(under)}</div>'


def strip(model: Model, units: list[str], zoom: int = 2) -> None:
    tiles = [tile(ink(image), zoom=zoom) for image in glyph_images(model.glyph, units)]
    st.html(row_of(tiles, "sr-tight"))


def highlighted(explanation: TextExplanation, large: bool = True) -> None:
    shares = explanation.by_unit()
    largest = abs(shares).max()
    deciding = spans_of(explanation.deciding())
    size = "sr-large" if large and len(explanation.units) <= 40 else ""
    chips = []
    for place, unit in enumerate(explanation.units):
        is_deciding = any(start <= place < end for start, end in deciding)
        style = f"{size} sr-marked" if is_deciding else size
        chips.append(chip(unit, background=charts.signed_tint(shares[place], largest), style=style))
    st.html(row_of(chips, "sr-tight"))


def two_likeliest(run: Run, explanation: TextExplanation) -> list[tuple[str, float]]:
    """The name and the probability of each."""
    likeliest = explanation.probabilities.nlargest(2)
    return [(class_name(run, str(label)), chance) for label, chance in likeliest.items()]


def verdict(run: Run, explanation: TextExplanation) -> str:
    """The predicted topic, unless the model has its doubts."""
    (topic, probability), (runner_up, its_probability) = two_likeliest(run, explanation)
    doubt = doubts(probability, len(explanation.probabilities))
    if doubt == NO_TOPIC:
        return msg(
            "The model cannot tell the topic. The nearest is {topic}, at only {probability:.0%}.",
            topic=topic,
            probability=probability,
        )
    if doubt == UNSURE:
        return msg(
            "Predicted: {topic}, {probability:.0%}. The model is unsure: {runner_up} has "
            "{its_probability:.0%}.",
            topic=topic,
            probability=probability,
            runner_up=runner_up,
            its_probability=its_probability,
        )
    return msg("Predicted: {topic}, {probability:.0%}.", topic=topic, probability=probability)


def probability_bars(run: Run, explanation: TextExplanation, most: int = 10) -> None:
    likeliest = explanation.probabilities.nlargest(most)
    chart = charts.bars(
        [shown_topic(run, label) for label in likeliest.index],
        likeliest.tolist(),
        msg("Probability"),
        ".0%",
        domain=(0, 1.15),
    )
    charts.draw(chart, msg("The probability of each topic"))
