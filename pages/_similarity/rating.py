"""A pair's predicted rating and its cosine, and what they mean."""

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, say
from pages._ui.translation import tr
from sentrep_core.explain.alignment import place_among_rated
from sentrep_core.explain.rating import rating_features
from sentrep_core.messages import msg
from sentrep_core.runs.model import Model

PARTS = {
    "start": msg("A usual pair"),
    "cosine": msg("The cosine"),
    "words": msg("How well the words match"),
    "characters": msg("Shared characters"),
    "length": msg("The sentences' length"),
    "number": msg("A different number"),
    "limit": msg("Kept from 0 to 5"),
    "reversal": msg("A denial or a reversal"),
    "sameness": msg("The very same words"),
}


def _among_rated(model: Model, similarity: float) -> None:
    reference = model.run.table("analyses/rating-reference")
    for source, bands in () if reference is None else reference.groupby("source", sort=False):
        below, band = place_among_rated(bands, similarity)
        aside(
            msg(
                "This cosine is higher than {below:.0%} of the {count:,} rated validation pairs "
                "in {source}. People gave pairs with such a cosine {rating:.1f} on average (the "
                "middle half: {rating_low:.1f} to {rating_high:.1f}).",
                below=below,
                count=bands["pairs"].sum(),
                source=source,
                rating=band["rating"],
                rating_low=band["rating_low"],
                rating_high=band["rating_high"],
            )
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
            st.metric(tr(msg("Predicted rating, 0 to 5")), f"{parts.sum():z.1f}", width=170)
        st.metric(tr(msg("Similarity (cosine)")), f"{cosine:.3f}", width=150)
        with st.container(gap="xsmall"):
            if scale:
                say(
                    msg(
                        "0 is unrelated, and 5 is the same meaning. The rating is usually off by "
                        "{error:.1f}. It adds up the cosine, how well the words match, shared "
                        "characters, length and numbers, with weights fitted to {pairs:,} rated "
                        "pairs ({sources}).",
                        error=scale.error,
                        pairs=scale.pairs,
                        sources=scale.sources,
                    )
                )
            else:
                aside(
                    msg(
                        "This model predicts no rating. That takes a mixed model and rated pairs, "
                        "in its validation or through: sentrep runs calibrate"
                    )
                )
                _among_rated(model, cosine)
    if parts is None or parts.isna().any():
        return
    with st.expander(tr(msg("What the rating is built from"))):
        caption(
            msg(
                "The bars add up to the rating. Each says how far this pair is above or below a "
                "usual one."
            )
        )
        shown = parts[(parts != 0)].rename(PARTS).rename(tr)
        chart = charts.bars(
            shown.index.tolist(), shown.tolist(), msg("Points"), "+.2f", charts.STRENGTH
        )
        charts.draw(chart, msg("The parts of the rating"))
        _among_rated(model, cosine)
        download_csv(pd.DataFrame({"part": parts.index, "points": parts}), f"rating-parts-{side}")
