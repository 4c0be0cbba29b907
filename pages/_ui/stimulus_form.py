"""The Stimulus builder: the pool of words, and the design that the user asks for."""

import re
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui import controls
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

LAYOUTS: dict[Layout, str] = {
    "two-way": "Transparent against opaque",
    "four-way": "Four-way, by constituent",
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
    with row:
        columns = controls.several(
            "Match on",
            "match",
            options,
            start,
            help="log_frequency is log10 of the count in the pretraining corpus.",
        )
    found = {}
    with st.container(horizontal=True):
        for column in columns:
            with st.container(width=190, gap="xxsmall"):
                aside(f"{column}, within")
                start_at = TOLERANCES.get(column, stimuli.usual_tolerance(pool[column]))
                found[column] = controls.number(
                    "Tolerance",
                    f"within-{column}",
                    start_at,
                    0.0,
                    step=0.05 if start_at % 1 else 1.0,
                    label_visibility="collapsed",
                )
    return found


def design_form(pool: pd.DataFrame, own: list[str]) -> tuple[pd.DataFrame, Design]:
    with st.container(horizontal=True, gap="medium"):
        layout = controls.choice("Design", "design", LAYOUTS)
        sets = controls.number("Matched sets", "sets", 40, 1, 500, width=140)
        seed = controls.number("Seed", "seed", 0, 0, 10**6, width=140)
    row = st.container(horizontal=True, gap="medium")
    with row:
        low, high = controls.slider(
            "Opaque up to, and transparent from, percentile", "cuts", (15, 85), 1, 99, width=300
        )
    within = tolerances(row, pool, own)
    with st.expander("Exclusions"):
        with st.container(horizontal=True):
            lengths = controls.several("Lengths to use", "length", [2, 3, 4], [2], as_buttons=True)
            kinds = controls.several(
                "Parts of speech",
                "pos",
                sorted(set(pool["part_of_speech"].unique()) - {""}),
                placeholder="Any",
            )
            flags = controls.several("Leave out words flagged as", "flags", FLAGS, ["name", "rare"])
        excluded = controls.text(
            "Words to leave out, or characters that no word may contain", "exclude", height=90
        )
        both = controls.toggle("Only words with both a vector and a gloss", "both", True)
        repeat = controls.toggle("Let a character occur more than once", "repeat")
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
