"""The Sentence similarity page: a file of pairs, and its scores against its ratings."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_figure
from pages._ui.models import remembered, side_by_side
from pages._ui.tables import show_table
from pages._ui.text import caption, example, notice, section
from pages._ui.translation import tr
from pages._ui.upload import upload_table
from sentrep_core import api
from sentrep_core.data import Input
from sentrep_core.messages import msg
from sentrep_core.models import score_answers, worst_errors
from sentrep_core.runs import Model

_LEADING = ("predicted_rating", "similarity", "differences")


def against_ratings(answers: pd.DataFrame, score: str, side: int, figures: DeltaGenerator) -> None:
    """The `similarity` of the answers is the named score."""
    import altair as alt  # Here, so that the first view opens sooner.

    both = answers.dropna(subset=["similarity", "rating"])
    correlations = score_answers(both)
    if pd.isna(correlations["pearson"]):
        notice(msg("A correlation needs three or more scored pairs, whose ratings differ."))
        return
    with figures:
        st.metric(tr(msg("Pearson")), f"{correlations['pearson']:.3f}")
        st.metric(tr(msg("Spearman")), f"{correlations['spearman']:.3f}")
        st.metric(tr(msg("Pairs with both numbers")), f"{len(both):,}")
        st.metric(tr(msg("The score compared")), tr(score))
    shown = both.sample(min(len(both), 3000), random_state=0)
    caption(
        msg(
            "Each dot is one of {count:,} pairs. The nearer they lie to a rising line, the better "
            "the model agrees with people.",
            count=len(shown),
        )
    )
    scatter = (
        alt.Chart(shown[["sentence1", "sentence2", "rating", "similarity"]])
        .mark_circle(opacity=0.5, color=charts.STRENGTH)
        .encode(
            x=alt.X("rating:Q", title=tr(msg("People's rating")), scale=alt.Scale(zero=False)),
            y=alt.Y("similarity:Q", title=tr(score), scale=alt.Scale(zero=False)),
            tooltip=charts.tooltips(
                "sentence1:N",
                "sentence2:N",
                "rating:Q",
                "similarity:Q",
            ),
        )
    )
    charts.draw(scatter, msg("Similarity against rating"))
    with st.container(horizontal=True):
        download_figure(lambda: scatter, f"similarity-{side}")
    section(
        msg("The worst misses"),
        msg(
            "The gap is in percentile points. Above zero, the model finds the pair more alike "
            "than people do."
        ),
    )
    show_table(
        worst_errors(both, 20).drop(columns="note"),
        msg("The worst misses"),
        decimals=3,
        hide_index=False,
    )


def score_file(model: Model, upload: Input, as_spaced: bool, side: int) -> None:
    first = upload.cells("sentence1")
    second = upload.cells("sentence2")
    result = remembered(
        (upload.key, model.run.stamp, as_spaced),
        msg("Scoring the pairs"),
        lambda progress: api.similarity(
            upload, model=model, as_spaced=as_spaced, progress=progress
        ),
    )
    unscored = int(result["similarity"].isna().sum())
    if unscored:
        notice(
            msg(
                "{unscored:,} of {count:,} pairs have no score. The note column says why.",
                unscored=unscored,
                count=len(result),
            ),
            "warning",
        )
    for note in model.encoder.cut_note(first + second):
        notice(note, "warning")
    figures = st.container(horizontal=True)
    scored = result.set_axis(upload.table.frame.index)
    show_table(
        scored.head(5000),
        msg("The scored pairs"),
        as_given=upload.own_columns(scored),
        column_order=list(dict.fromkeys([*_LEADING, *scored.columns])),
        decimals=3,
        hide_index=False,
        height=min(250, 38 + 35 * len(scored)),
    )
    download_csv(scored, f"similarity-{side}", msg("All {count:,} scores (CSV)", count=len(scored)))
    if "rating" in upload.columns:
        ratings = upload.numbers(upload.columns["rating"])
        answers = pd.DataFrame({"sentence1": first, "sentence2": second, "rating": ratings})
        column = "predicted_rating" if result["predicted_rating"].notna().any() else "similarity"
        answers = answers.assign(
            similarity=result[column].to_numpy(), note=result["note"].to_numpy()
        )
        against_ratings(
            answers,
            msg("Cosine") if column == "similarity" else msg("Predicted rating"),
            side,
            figures,
        )


def file_of_pairs(models: list[Model]) -> None:
    upload = upload_table(
        msg("A table with two sentences in each row, and perhaps a rating"),
        "pairs",
        ["sentence1", "sentence2"],
        ["rating"],
    )
    as_spaced = controls.spacing_switch()
    if upload is None:
        example("sentence1,sentence2,rating\n他在看书,他正在阅读,4.6\n他在看书,今天下雨了,0.2")
        return
    side_by_side(models, lambda model, side: score_file(model, upload, as_spaced, side))
