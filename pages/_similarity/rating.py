"""A pair's predicted rating and its cosine, and what they mean."""

import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, say
from pages._ui.translation import tr
from sentrep_core.explain import (
    SENTENCES,
    WORDS,
    WRITTEN,
    KindRegressor,
    features_of,
    place_among_rated,
)
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model

PARTS = {
    "start": msg("A usual pair"),
    "cosine": msg("The cosine"),
    "words": msg("How well the words match"),
    "unshared": msg("The words that only one has"),
    "characters": msg("Shared characters"),
    "length": msg("The sentences' length"),
    "form": msg("Pronouns and questions"),
    "negation": msg("A negator"),
    "opposite": msg("Opposites"),
    "number": msg("A different number"),
    "order": msg("Who does what"),
    "limit": msg("Kept from 0 to 5"),
    "reversal": msg("A denial or a reversal"),
    "restatement": msg("Two reversals that cancel"),
    "sameness": msg("The very same words"),
}
KINDS = {
    WORDS: msg("single words"),
    SENTENCES: msg("sentences"),
    "everyday": msg("everyday sentences"),
    "requests": msg("short requests and remarks"),
    WRITTEN: msg("news and other written sentences"),
}
_SOURCES = {"wang-similarity": msg("Wang et al.'s set"), "stsb-zh": msg("Chinese STS-B")}
_LEAST_SHOWN = 0.005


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
                source=_SOURCES.get(str(source), source),
                rating=band["rating"],
                rating_low=band["rating_low"],
                rating_high=band["rating_high"],
            )
        )


def _scale(version: int) -> str:
    if version == 1:
        return msg(
            "A rating of 0 is unrelated, and 5 is the same meaning. This one goes largely by "
            "shared characters, so on everyday sentences it errs more than is stated here."
        )
    return msg(
        "A rating of 0 is unrelated, 1 is the same topic or a contradiction, and 5 is the same "
        "meaning."
    )


def _how_far_off(kind: KindRegressor) -> str:
    name = KINDS.get(kind.kind, KINDS[SENTENCES])
    if pd.isna(kind.error):
        return msg("Its error on {kind} has not been measured.", kind=name)
    return msg("On {kind}, it is usually off by {error:.1f}.", kind=name, error=kind.error)


def _draw_parts(parts: "pd.Series[float]") -> None:
    caption(
        msg(
            "The bars add up to the rating. Each says how far this pair is above or below a "
            "usual one."
        )
    )
    shown = parts[parts.abs() >= _LEAST_SHOWN]
    labels = [tr(PARTS[part]) for part in shown.index]
    chart = charts.bars(labels, shown.tolist(), msg("Points"), "+.2f", charts.STRENGTH)
    charts.draw(chart, msg("The parts of the rating"))


def _fitted_to(model: Model, kind: KindRegressor) -> str:
    if model.run.record.recipe:
        return msg(
            "The rating of such pairs was fitted to {pairs:,} rated pairs, many of them "
            "model-labelled.",
            pairs=kind.pairs,
        )
    return msg(
        "The rating of such pairs was fitted to {pairs:,} rated pairs ({sources}).",
        pairs=kind.pairs,
        sources=kind.sources,
    )


def _cosine_alone(model: Model, cosine: float) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric(tr(msg("Similarity (cosine)")), f"{cosine:.3f}", width=150)
        with st.container(gap="xsmall"):
            aside(
                msg(
                    "This model predicts no rating. That takes a mixed model and rated pairs, "
                    "in its validation or through: sentrep runs calibrate"
                )
            )
            _among_rated(model, cosine)


def headline(
    model: Model, pair: tuple[str, str], cosine: float, as_spaced: bool, side: int
) -> None:
    regressor = model.rating_regressor()
    if regressor is None:
        _cosine_alone(model, cosine)
        return
    features = features_of(model.network, pair[:1], pair[1:], as_spaced, regressor.version)
    rating = regressor.predict(features)[0]
    kind = regressor.kinds_of(features)[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric(tr(msg("Predicted rating, 0 to 5")), f"{rating:z.1f}", width=170)
        st.metric(tr(msg("Similarity (cosine)")), f"{cosine:.3f}", width=150)
        with st.container(gap="xsmall"):
            say(sentences([_scale(regressor.version), _how_far_off(kind)]))
    if pd.isna(rating):
        return
    with st.expander(tr(msg("What the rating is built from"))):
        parts = regressor.parts(features).iloc[0]
        _draw_parts(parts)
        aside(_fitted_to(model, kind))
        aside(msg("The cosine alone overlooks negation and the words that only one sentence has."))
        _among_rated(model, cosine)
        download_csv(pd.DataFrame({"part": parts.index, "points": parts}), f"rating-parts-{side}")
