import re
from functools import partial

import altair as alt
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui import charts
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import choice, frame
from pages._ui.models import pick_mixed, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice
from pages._ui.upload import Upload, has_upload, numeric_columns, only_rows, upload_table
from pages._ui.vocabulary import measured_vocabulary
from pages._ui.words import (
    ABOUT_THE_SCORE,
    measured_upload,
    take_away,
    word_table,
)
from sentrep_core.analysis import stimuli
from sentrep_core.analysis.predictions import Progress
from sentrep_core.analysis.stimuli import Design, Layout, Stimuli
from sentrep_core.analysis.words import FLAGS
from sentrep_core.data.columns import numbers
from sentrep_core.errors import InputError
from sentrep_core.runs.model import Model

LAYOUTS: dict[str, Layout] = {
    "Transparent against opaque": "two-way",
    "Four-way, by constituent": "four-way",
}
TOLERANCES = {
    "log_frequency": 0.15,
    "length": 0.0,
    "log_family_size": 0.15,
    "c1_family": 15.0,
    "c2_family": 15.0,
}
FIRST = [
    "set",
    "condition",
    "word",
    "pinyin",
    "english",
    "percentile",
    "c1_percentile",
    "c2_percentile",
]


def number_columns(upload: Upload, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
    """A column with a word among its numbers is left out, with the reason."""
    found, problems, columns = {}, [], numeric_columns(upload)
    for done, column in enumerate(columns, start=1):
        try:
            found[column] = numbers(upload.table, column)
        except InputError as error:
            problems.append(str(error))
        progress(done, len(columns))
    return pd.DataFrame(found, upload.table.frame.index), problems


def word_pool(model: Model) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The measured words, the user's own columns among them, and what identifies this pool."""
    is_used = has_upload("candidates") or has_upload("norms")
    left, right = st.expander("Use your own word list or norms", is_used).columns(2, gap="medium")
    with left:
        words = upload_table("Your own candidates, such as MELD-SCH", "candidates", ["word"])
        words = words and only_rows(words, "candidates")
    with right:
        norms = upload_table(
            "More to match on, such as SUBTLEX-CH",
            "norms",
            ["word"],
        )
        norms = norms and only_rows(norms, "norms")
    pool = measured_upload(model, words) if words else measured_vocabulary(model)
    own: list[str] = []
    for upload in filter(None, (words, norms)):
        values, problems = remembered(
            ("numbers", upload.key), "Reading the numbers", partial(number_columns, upload)
        )
        if problems:
            notice("\n".join(["These columns cannot be matched on:", *problems]), "warning")
        joined = stimuli.with_norms(pool, upload.cells("word"), values)
        own += list(joined.columns[len(pool.columns) :])
        pool = joined
    return pool, own, [model.run.stamp, *(upload.key for upload in filter(None, (words, norms)))]


def tolerances(row: DeltaGenerator, pool: pd.DataFrame, own: list[str]) -> dict[str, float]:
    options = [column for column in [*TOLERANCES, *own] if pool[column].notna().any()]
    start = [column for column in list(TOLERANCES)[:3] if column in options]
    columns = row.multiselect(
        "Match on",
        options,
        start,
        key="match",
        bind="query-params",
        help="log_frequency is log10 of the count in the pretraining corpus.",
    )
    found = {}
    with st.container(horizontal=True):
        for column in columns:
            with st.container(width=190, gap="xxsmall"):
                aside(f"{column}, within")
                start_at = TOLERANCES.get(column, stimuli.usual_tolerance(pool[column]))
                found[column] = st.number_input(
                    "Tolerance",
                    0.0,
                    None,
                    start_at,
                    0.05 if start_at % 1 else 1.0,
                    key=f"within-{column}",
                    bind="query-params",
                    label_visibility="collapsed",
                )
    return found


def design_form(pool: pd.DataFrame, own: list[str]) -> tuple[pd.DataFrame, Design]:
    with st.container(horizontal=True, gap="medium"):
        layout = LAYOUTS[choice("Design", LAYOUTS, "design")]
        sets = st.number_input(
            "Matched sets", 1, 500, 40, key="sets", bind="query-params", width=140
        )
        seed = st.number_input("Seed", 0, 10**6, 0, key="seed", bind="query-params", width=140)
    row = st.container(horizontal=True, gap="medium")
    low, high = row.slider(
        "Opaque up to, and transparent from, percentile",
        1,
        99,
        (15, 85),
        key="cuts",
        bind="query-params",
        width=300,
    )
    within = tolerances(row, pool, own)
    with st.expander("Exclusions"):
        with st.container(horizontal=True):
            lengths = st.pills(
                "Lengths to use",
                [2, 3, 4],
                selection_mode="multi",
                default=[2],
                key="length",
                bind="query-params",
            )
            kinds = st.multiselect(
                "Parts of speech",
                sorted(set(pool["part_of_speech"].unique()) - {""}),
                key="pos",
                bind="query-params",
                placeholder="Any",
            )
            flags = st.multiselect(
                "Leave out words flagged as",
                FLAGS,
                ["name", "rare"],
                key="flags",
                bind="query-params",
            )
        excluded = st.text_area(
            "Words to leave out, or characters that no word may contain",
            key="exclude",
            bind="query-params",
        )
        both = st.toggle(
            "Only words with both a vector and a gloss", True, key="both", bind="query-params"
        )
        repeat = st.toggle(
            "Let a character occur more than once", key="repeat", bind="query-params"
        )
    kept = pool["length"].isin(lengths or range(99)) & (
        pool["part_of_speech"].isin(kinds) | (not kinds)
    )
    kept &= (pool["evidence"] == "vectors and glosses") | (not both)
    aside(
        f"{kept.sum():,} of {len(pool):,} words have the length, part of speech and evidence "
        "chosen under Exclusions."
    )
    if not kept.any():
        raise InputError("No word is left. Loosen the choices under Exclusions.")
    return pool[kept], Design(
        sets,
        layout,
        low,
        high,
        within,
        repeat,
        tuple(filter(None, re.split(r"[\s,，、;；]+", excluded))),
        tuple(flags),
        seed,
    )


def balance_figure(items: pd.DataFrame, columns: list[str]) -> alt.FacetChart:
    long = pd.concat(
        items[["word", "condition"]].assign(variable=column, value=items[column])
        for column in columns
        if items[column].nunique() > 1 or column == columns[0]
    ).reset_index(drop=True)
    long["jitter"] = 24 * (long.index * 0.618 % 1 - 0.5)
    base = alt.Chart().encode(
        x=alt.X(
            "condition:N", sort=None, title=None, axis=alt.Axis(labelAngle=0, labelFlush=False)
        ),
        y=alt.Y("value:Q", title=None, scale=alt.Scale(zero=False)),
    )
    layers = alt.LayerChart(
        data=long,
        width=190,
        height=190,
        layer=[
            base.mark_circle(
                color=charts.STRENGTH, opacity=0.8, xOffset=alt.ExprRef("datum.jitter")
            ).encode(tooltip=["word:N", "value:Q"]),
            base.mark_tick(color=charts.NEUTRAL, thickness=3, size=34).encode(
                y=alt.Y("mean(value):Q", title=None)
            ),
        ],
    )
    chart: alt.FacetChart = layers.facet(
        alt.Facet("variable:N", sort=columns, title=None), columns=4
    ).resolve_scale(y="independent", x="independent")
    return chart


def show(model: Model, found: Stimuli, design: Design) -> None:
    scores = (
        ["transparency"] if design.layout == "two-way" else ["c1_transparency", "c2_transparency"]
    )
    columns = [*scores, *design.tolerances]
    ahead = list(dict.fromkeys([*FIRST, *columns]))
    items = found.items[[*ahead, *found.items.columns.difference(ahead, sort=False)]]
    st.caption(
        "Words with the same set number are matched. Read the list before you use it: a score is "
        f"an estimate. {ABOUT_THE_SCORE}"
    )
    word_table(items[ahead], "The stimuli")
    st.subheader("Balance", anchor=False)
    st.caption(
        "Each dot is a word and each bar a mean. The conditions should differ in transparency "
        "and in nothing else. p is from a one-way ANOVA."
    )
    figure, table = balance_figure(items, columns), stimuli.balance(items, columns)
    charts.draw(figure, "Each variable in each condition", width="content")
    show_table(table, "The balance table", decimals=3, placeholder="–")
    with st.container(horizontal=True):
        download_csv(table, "balance")
        download_figure(lambda: figure, "balance")
    take_away(model, items, "stimuli", {"balance": table}, stimuli.described(found, design))


with frame("stimuli"):
    chosen, _ = pick_mixed()
    candidates, uploaded, source = word_pool(chosen)
    candidates, asked = design_form(candidates, uploaded)
    built = remembered(
        ("stimuli", *source, hash(tuple(candidates.index)), repr(asked)),
        "Matching",
        lambda _: stimuli.build_stimuli(candidates, asked),
    )
    st.subheader(f"{built.sets} matched sets", anchor=False)
    aside(
        " ".join(
            [
                *built.notes,
                "Candidates: "
                + ", ".join(f"{count:,} {name}" for name, count in built.candidates.items())
                + ".",
            ]
        )
    )
    if built.sets < asked.sets:
        notice(stimuli.shortfall(built, asked), "warning")
        show_table(
            built.relaxed, "How many sets there would be without each constraint", width="content"
        )
    if built.sets:
        show(chosen, built, asked)
