"""Glyph images and highlighted texts, as HTML."""

import base64
import io
from html import escape

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image

from pages._ui import charts
from pages._ui.text import chip, language, row_of
from pages._ui.translation import tr_term
from sentrep_core.explain.highlights import TextExplanation, glyph_images
from sentrep_core.messages import msg, term
from sentrep_core.metrics import Floats
from sentrep_core.models.predictions import NO_TOPIC, UNSURE, doubts
from sentrep_core.runs.model import Model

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
    st.html(
        row_of(
            (tile(ink(image), zoom=zoom) for image in glyph_images(model.glyph, units)), "sr-tight"
        )
    )


def highlighted(explanation: TextExplanation, large: bool = True) -> None:
    shares = explanation.by_unit()
    deciding = {
        at
        for start, end in explanation.deciding()[["start", "end"]].to_numpy()
        for at in range(start, end)
    }
    style = "sr-large" if large and len(explanation.units) <= 40 else ""
    st.html(
        row_of(
            (
                chip(
                    unit,
                    background=charts.signed_tint(share, abs(shares).max()),
                    style=style + " sr-marked" * (at in deciding),
                )
                for at, (unit, share) in enumerate(zip(explanation.units, shares, strict=True))
            ),
            "sr-tight",
        )
    )


def verdict(explanation: TextExplanation) -> str:
    """The predicted topic, unless the model has its doubts."""
    (first, top), (second, close) = explanation.probabilities.nlargest(2).items()
    doubt = doubts(top, len(explanation.probabilities))
    if doubt == NO_TOPIC:
        return msg(
            "This fits none of the model's topics. The nearest is {first}, at only {top:.0%}.",
            first=term(first),
            top=top,
        )
    if doubt == UNSURE:
        return msg(
            "Predicted: {first}, {top:.0%}. The model is unsure: {second} has {close:.0%}.",
            first=term(first),
            top=top,
            second=term(second),
            close=close,
        )
    return msg("Predicted: {first}, {top:.0%}.", first=term(first), top=top)


def probability_bars(explanation: TextExplanation, most: int = 10) -> None:
    likeliest = explanation.probabilities.nlargest(most)
    chart = charts.bars(
        list(map(tr_term, likeliest.index)),
        likeliest.tolist(),
        msg("Probability"),
        ".0%",
        domain=(0, 1.15),
    )
    charts.draw(chart, msg("The probability of each topic"))
