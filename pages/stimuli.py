import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_both
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.stimulus_form import design_form, word_pool
from pages._ui.tables import show_table
from pages._ui.text import aside, notice, section
from pages._ui.words import ABOUT_THE_SCORE, COLOURINGS, LEADING, categories, take_away, word_table
from sentrep_core import api
from sentrep_core.api import Design, Model


def balance_figure(items: pd.DataFrame, columns: list[str], colour: str) -> alt.FacetChart:
    category, shades = categories(items, colour)
    long = pd.concat(
        items[["word", "condition"]].assign(category=category, variable=column, value=items[column])
        for column in columns
        if items[column].nunique() > 1 or column == columns[0]
    ).reset_index(drop=True)
    long["jitter"] = 24 * (long.index * 0.618 % 1 - 0.5)
    base = alt.Chart().encode(
        x=alt.X(
            "condition:N",
            scale=charts.in_order(items["condition"]),
            title=None,
            axis=alt.Axis(labelAngle=0, labelFlush=False),
        ),
        y=alt.Y("value:Q", title=None, scale=alt.Scale(zero=False)),
    )
    scale = alt.Scale(domain=list(shades), range=list(shades.values()))
    legend = alt.Legend(orient="bottom", title=None, columns=5)
    layers = alt.LayerChart(
        data=long,
        width=170,
        height=190,
        layer=[
            base.mark_circle(opacity=0.8, xOffset=alt.ExprRef("datum.jitter")).encode(
                tooltip=["word:N", "value:Q"],
                color=alt.Color("category:N", scale=scale, legend=legend),
            ),
            base.mark_tick(color=charts.NEUTRAL, thickness=3, size=34).encode(
                y=alt.Y("mean(value):Q", title=None)
            ),
        ],
    )
    chart: alt.FacetChart = layers.facet(
        alt.Facet("variable:N", sort=columns, title=None), columns=4
    ).resolve_scale(y="independent", x="independent")
    return chart


def show(model: Model, built: api.Stimuli, design: Design) -> None:
    items, columns = built.items, design.reported
    st.caption(
        "Words with the same set number are matched. Read the list before you use it. "
        f"{ABOUT_THE_SCORE}"
    )
    word_table(items, "The stimuli", ["set", "condition", *LEADING, *columns])
    section(
        "Balance",
        "Each dot is a word and each bar a mean. The conditions should differ in transparency "
        "and in nothing else. p is from a one-way ANOVA.",
    )
    colour = controls.select("Colour by", "colour", COLOURINGS, width=220)
    figure, table = balance_figure(items, columns, colour), api.balance(items, columns)
    charts.draw(figure, "Each variable in each condition", width="content")
    show_table(table, "The balance table", decimals=3, placeholder="–")
    download_both(table, lambda: figure, "balance")
    take_away(model, items, "stimuli", {"balance": table}, api.describe_design(built, design))


with frame("stimuli"):
    chosen = pick_model("words")
    pool, source = word_pool(chosen)
    asked = design_form(pool)
    built = remembered(
        (source, repr(asked)), "Matching", lambda _: api.build_stimuli(pool.words, asked)
    )
    section(f"{built.sets} matched sets")
    counts = ", ".join(f"{count:,} {name}" for name, count in built.candidates.items())
    aside(" ".join([*built.notes, f"Candidates: {counts}."]))
    if built.sets < asked.sets:
        notice(api.shortfall(built, asked), "warning")
        show_table(
            built.relaxed, "How many sets there would be without each constraint", width="content"
        )
    if built.sets:
        show(chosen, built, asked)
