"""A pair's predicted rating and its cosine, and what they mean."""

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, say
from pages._ui.translation import tr
from sentrep_core.explain.alignment import place_among_rated
from sentrep_core.explain.rating import rating_features
from sentrep_core.runs.model import Model

PARTS = {
    "start": "A usual pair",
    "cosine": "The cosine",
    "words": "How well the words match",
    "characters": "Shared characters",
    "length": "The sentences' length",
    "number": "A different number",
    "limit": "Kept from 0 to 5",
    "reversal": "A denial or a reversal",
    "sameness": "The very same words",
}


def _among_rated(model: Model, similarity: float) -> None:
    reference = model.run.table("analyses/rating-reference")
    for source, bands in () if reference is None else reference.groupby("source", sort=False):
        below, band = place_among_rated(bands, similarity)
        aside(
            f"This cosine is higher than {below:.0%} of the {bands['pairs'].sum():,} rated "
            f"validation pairs in {source}. People gave pairs with such a cosine "
            f"{band['rating']:.1f} on average (the middle half: {band['rating_low']:.1f} to "
            f"{band['rating_high']:.1f})."
        )


def headline(
    model: Model, pair: tuple[str, str], cosine: float, as_spaced: bool, side: int
) -> None:
    scale = model.rating_regressor()
    parts = (
        scale and scale.parts(rating_features(model.network, pair[:1], pair[1:], as_spaced)).iloc[0]
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if parts is not None:
            st.metric(tr("Predicted rating, 0 to 5"), f"{parts.sum():z.1f}", width=170)
        st.metric(tr("Similarity (cosine)"), f"{cosine:.3f}", width=150)
        with st.container(gap="xsmall"):
            if scale:
                say(
                    f"0 is unrelated, and 5 is the same meaning. The rating is usually off by "
                    f"{scale.error:.1f}. It adds up the cosine, how well the words match, shared "
                    f"characters, length and numbers, with weights fitted to "
                    f"{scale.pairs:,} rated pairs ({scale.sources})."
                )
            else:
                aside(
                    "This model predicts no rating. That takes a mixed model and rated pairs, in "
                    "its validation or through: sentrep runs calibrate"
                )
                _among_rated(model, cosine)
    if parts is None or parts.isna().any():
        return
    with st.expander(tr("What the rating is built from")):
        caption(
            "The bars add up to the rating. Each says how far this pair is above or below a "
            "usual one."
        )
        shown = parts[(parts != 0)].rename(PARTS).rename(tr)
        chart = charts.bars(shown.index.tolist(), shown.tolist(), "Points", "+.2f", charts.STRENGTH)
        charts.draw(chart, "The parts of the rating")
        _among_rated(model, cosine)
        download_csv(pd.DataFrame({"part": parts.index, "points": parts}), f"rating-parts-{side}")
