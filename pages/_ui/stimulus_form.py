"""The Stimulus builder: the pool of words, and the design that the user asks for."""

import re
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui.controls import choice
from pages._ui.models import remembered
from pages._ui.text import aside, notice
from pages._ui.upload import Upload, has_upload, numeric_columns, only_rows, upload_table
from pages._ui.vocabulary import measured_vocabulary
from pages._ui.words import (
    measured_upload,
)
from sentrep_core.analysis import stimuli
from sentrep_core.analysis.predictions import Progress
from sentrep_core.analysis.stimuli import Design, Layout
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
