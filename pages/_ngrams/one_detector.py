"""The N-gram detectors page: what one detector responds to, and how it computes that."""

import numpy as np
import pandas as pd
import streamlit as st

from pages._ngrams.counts import raw_switch, stored_or_counted
from pages._ngrams.one_text import text_box
from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import link
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, reading_note, row_of, section
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.explain import (
    TextExplanation,
    explain_text,
    favourite_ngrams,
    glyph_images,
    ngram_gloss,
    pixel_kernel,
)
from sentrep_core.messages import msg, term
from sentrep_core.runs import Model
from sentrep_core.text import BLANK

MOST_WINDOWS = 40
NONE_READABLE = msg("Its strongest n-grams all hold punctuation, digits or Latin letters.")


def _step(tiles: list[str], sign: str) -> str:
    """Both are HTML already."""
    return f'{row_of(tiles, "sr-tight")}<span class="sr-sign">{sign}</span>'


def _step_through(
    model: Model, text: str, explanation: TextExplanation, n: int, detector: int
) -> None:
    section(msg("One window at a time"))
    try:
        kernel, bias = pixel_kernel(model.glyph, n, detector)
    except InputError as error:
        aside(error.message)
        link(
            "ngrams",
            msg("See kernels as images, with glyph-news-pixels"),
            model="glyph-news-pixels",
            view="detector",
            text=text,
        )
        return
    activations = explanation.activations[n][:, detector]
    start = int(activations.argmax())
    if len(activations) > 1:
        start = controls.slider(msg("Window"), "window", start + 1, 1, len(activations)) - 1
    padded = explanation.units + [BLANK] * n
    units = padded[start : start + len(kernel)]
    images = glyph_images(model.glyph, units)
    products = kernel * images / 255
    largest = float(np.quantile(abs(kernel), 0.98))
    caption(
        msg(
            "Each inked pixel is multiplied by the kernel's weight there: green adds and orange "
            "subtracts. The sum, floored at zero, is the activation."
        )
    )
    zoom = 4 if images.shape[1] == images.shape[2] else 2
    image_tiles = []
    kernel_tiles = []
    product_tiles = []
    for unit, image, weights, product in zip(units, images, kernel, products, strict=True):
        image_tiles.append(glyphs.tile(glyphs.ink(image), unit, zoom))
        kernel_tiles.append(glyphs.tile(glyphs.signed(weights, largest), tr(msg("kernel")), zoom))
        product_tiles.append(
            glyphs.tile(glyphs.signed(product, largest), f"{product.sum():+.2f}", zoom)
        )
    with_bias = tr(msg("with the bias {bias:+.2f}", bias=bias))
    steps = [
        _step(image_tiles, "×"),
        _step(kernel_tiles, "="),
        _step(product_tiles, f"{with_bias} → <b>{max(products.sum() + bias, 0):.2f}</b>"),
    ]
    st.html(row_of(steps))


def _along_the_text(explanation: TextExplanation, n: int, detector: int) -> None:
    caption(msg("Its response to each window of your text. A longer bar is a stronger response."))
    ngrams = explanation.ngrams(n)
    activations = explanation.activations[n][:MOST_WINDOWS, detector].tolist()
    labels = [f"{start}  {ngram}" for start, ngram in enumerate(ngrams[:MOST_WINDOWS], start=1)]
    charts.draw(
        charts.bars(labels, activations, msg("Activation"), colour=charts.STRENGTH),
        msg("The detector along the text"),
    )
    if len(ngrams) > MOST_WINDOWS:
        aside(msg("These are the first {count} windows.", count=MOST_WINDOWS))


def _favourites(by_detector: pd.DataFrame, n: int, number: int) -> None:
    own = by_detector[(by_detector["n"] == n) & (by_detector["detector"] == number)]
    raw = raw_switch()
    favourites = favourite_ngrams(own, raw)
    if favourites.empty and not own.empty:
        aside(NONE_READABLE)
        return
    favourites = favourites.assign(gloss=favourites["ngram"].map(ngram_gloss))
    if raw:
        caption(msg("The n-grams that excite it most in the texts counted."))
    else:
        caption(msg("The n-grams of Chinese characters that excite it most in the texts counted."))
    show_table(
        favourites[["ngram", "activation", "gloss"]].rename(columns={"gloss": "english"}),
        msg("Its strongest n-grams"),
    )
    download_csv(favourites, "detector-ngrams")


def show(model: Model) -> None:
    text = text_box()
    explanation = explain_text(model.network, text)
    reading_note(explanation.note)
    with st.container(horizontal=True):
        n = controls.choice("n", "n", list(explanation.directions), resets=["ngram", "window"])
        directions = explanation.directions[n]
        number = controls.number(
            msg("Detector"),
            "detector",
            None,
            1,
            len(directions),
            placeholder=msg("The most decisive"),
            width=220,
        )
    # Users number the detectors from 1, and the arrays from 0.
    detector = number - 1 if number else explanation.most_decisive(n)
    counts = stored_or_counted(model)
    section(
        msg(
            "{n}-gram detector {number}, reading {direction}",
            n=n,
            number=detector + 1,
            direction=term(directions[detector]),
        )
    )
    left, right = st.columns(2)
    with left:
        _along_the_text(explanation, n, detector)
    with right:
        _favourites(counts.tables.by_detector, n, detector + 1)
    _step_through(model, text, explanation, n, detector)
