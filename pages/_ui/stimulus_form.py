"""The Stimulus builder: the pool of words, and the design that the user asks for."""

import re
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui import controls
from pages._ui.models import remembered
from pages._ui.text import aside, notice
from pages._ui.upload import has_upload, only_rows, upload_table
from pages._ui.words import source_filter, structure_filter
from sentrep_core import api
from sentrep_core.api import Design, Model

LAYOUTS: dict[api.Layout, str] = {
    "two-way": "Transparent against opaque",
    "four-way": "Four-way, by constituent",
}


def word_pool(model: Model) -> tuple[api.Pool, str]:
    """And what identifies it."""
    is_used = has_upload("candidates") or has_upload("norms")
    left, right = st.expander("Use your own word list or norms", is_used).columns(2, gap="medium")
    with left:
        words = upload_table("Your own candidates, such as MELD-SCH", "candidates", ["word"])
        words = words and only_rows(words, "candidates")
    with right:
        norms = upload_table("More to match on, such as SUBTLEX-CH", "norms", ["word"])
        norms = norms and only_rows(norms, "norms")
    key = repr([model.run.stamp, words and words.key, norms and norms.key])
    pool = remembered(key, "Measuring the words", partial(api.stimulus_pool, model, words, norms))
    if pool.notes:
        notice("\n".join(pool.notes), "warning")
    return pool, key


def tolerances(row: DeltaGenerator, pool: api.Pool) -> dict[str, float]:
    options, start = pool.matchable, list(pool.tolerances())
    with row:
        columns = controls.several(
            "Match on", "match", options, start,
            help="log_frequency is log10 of the count in the pretraining corpus.",
        )  # fmt: skip
    limits = {}
    with st.container(horizontal=True):
        for column in columns:
            with st.container(width=190, gap="xxsmall"):
                aside(f"{column}, within")
                start_at = pool.tolerances({column: None})[column]
                limits[column] = controls.number(
                    "Tolerance", f"within-{column}", start_at, 0.0,
                    step=0.05 if start_at % 1 else 1.0, label_visibility="collapsed",
                )  # fmt: skip
    return limits


def design_form(pool: api.Pool) -> Design:
    with st.container(horizontal=True, gap="medium"):
        layout = controls.choice("Design", "design", LAYOUTS)
        sets = controls.number("Matched sets", "sets", Design.sets, 1, 500, width=140)
        seed = controls.number("Seed", "seed", 0, 0, 10**6, width=140)
    row = st.container(horizontal=True, gap="medium")
    with row:
        cuts = controls.slider(
            "Opaque up to, and transparent from, percentile", "cuts", api.USUAL_CUTS[layout], 1, 99,
            width=300,
        )  # fmt: skip
    within = tolerances(row, pool)
    with st.expander("Exclusions"):
        with st.container(horizontal=True):
            lengths = controls.several(
                "Lengths to use", "length", [2, 3, 4], Design.lengths, as_buttons=True
            )
            kinds = controls.several(
                "Parts of speech",
                "pos",
                sorted(set(pool.words["part_of_speech"].unique()) - {""}),
                placeholder="Any",
            )
            flags = controls.several(
                "Leave out words flagged as", "flags", api.FLAGS, Design.excluded_flags
            )
        with st.container(horizontal=True):
            structures, sources = structure_filter(), source_filter(Design.sources)
        excluded = controls.text(
            "Words to leave out, or characters that no word may contain", "exclude", height=90
        )
        both = controls.toggle("Only words with both a vector and a gloss", "both", True)
        repeat = controls.toggle("Let a character occur more than once", "repeat")
    barred = tuple(filter(None, re.split(r"[\s,，、;；]+", excluded)))
    return Design(
        sets,
        layout,
        cuts,
        within,
        repeat,
        barred,
        flags,
        seed,
        lengths,
        kinds,
        both,
        structures,
        sources,
    )
