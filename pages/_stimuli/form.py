"""The Stimulus builder: the pool of words, and the design that the user asks for."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._stimuli.vetting import exclusions, locks
from pages._ui import controls
from pages._ui.models import remembered
from pages._ui.text import aside, notice
from pages._ui.translation import tr
from pages._ui.upload import has_upload, kept_file, only_rows, upload_table
from pages._ui.words import source_filter, structure_filter
from sentrep_core.config import validated
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.runs.model import Model
from sentrep_core.study.design import USUAL_CUTS, Design, Factor
from sentrep_core.study.drawing import saved_pool, stimulus_pool
from sentrep_core.study.pool import Pool
from sentrep_core.study.saved_design import SavedDesign, read_design
from sentrep_core.words.selection import FLAGS

LAYOUTS: dict[str, str] = {
    "two-way": msg("Transparent against opaque"),
    "four-way": msg("Four-way, by constituent"),
    "factorial": msg("My own factors"),
}


def _files() -> tuple[Input | None, Input | None, SavedDesign | None]:
    is_used = any(map(has_upload, ("candidates", "norms", "design")))
    with st.expander(tr(msg("Use your own word list, norms or saved design")), is_used):
        left, right = st.columns(2, gap="medium")
        with left:
            words = upload_table(
                msg("Your own candidates, such as MELD-SCH"), "candidates", ["word"]
            )
            words = words and only_rows(words, "candidates")
        with right:
            norms = upload_table(msg("More to match on, such as SUBTLEX-CH"), "norms", ["word"])
            norms = norms and only_rows(norms, "norms")
        file = kept_file(
            msg("A saved design"), "design", msg("The design.json that this page gave you.")
        )
    return words, norms, read_design(file.getvalue(), file.name) if file else None


def _factors(pool: Pool) -> list[str]:
    start = ["transparency", "log_frequency"]
    columns = controls.multiselect(
        msg("Factors to cross"), "factor", controls.coded(pool.columns), start, max_selections=4
    )
    if not columns:
        raise InputError(msg("Choose a factor."))
    factors = []
    with st.container(horizontal=True, gap="medium"):
        for column in columns:
            values = pool.words[column].dropna()
            with st.container(width=300, gap="xxsmall"):
                if values.dtype.kind in "if":
                    aside(
                        msg("{column}: low up to, and high from, percentile", column=term(column))
                    )
                    usual = Factor.parse(column).cuts
                    low, high = controls.slider(
                        msg("Percentiles"),
                        f"cuts-{column}",
                        usual,
                        1,
                        99,
                        label_visibility="collapsed",
                    )
                    factors.append(f"{column}:{low}:{high}")
                else:
                    aside(msg("{column}: its levels", column=term(column)))
                    common = [level for level in values.value_counts().index[:50] if level]
                    levels = controls.multiselect(
                        msg("Levels"),
                        f"levels-{column}",
                        controls.coded(common),
                        common[:2],
                        label_visibility="collapsed",
                    )
                    factors.append(f"{column}={'|'.join(levels)}")
    return factors


def _tolerances(row: DeltaGenerator, pool: Pool, factors: list[str]) -> dict[str, float]:
    crossed = [Factor.parse(factor).column for factor in factors]
    options, start = (
        [c for c in pool.columns if c not in crossed],
        list(pool.tolerances(None, factors)),
    )
    with row:
        columns = controls.multiselect(
            msg("Match on"),
            "match",
            controls.coded(options),
            start,
            help=msg("log_frequency is log10 of the count in the pretraining corpus."),
        )
    limits = {}
    with st.container(horizontal=True):
        for column in columns:
            if pool.words[column].dtype.kind not in "if":  # A category must be equal.
                limits[column] = 0.0
                continue
            with st.container(width=190, gap="xxsmall"):
                aside(msg("{column}, within", column=term(column)))
                start_at = pool.tolerances({column: None})[column]
                limits[column] = controls.number(
                    msg("Tolerance"),
                    f"within-{column}",
                    start_at,
                    0.0,
                    step=0.05 if start_at % 1 else 1.0,
                    label_visibility="collapsed",
                )
    return limits


def _excluded() -> list[str]:
    controls.text(
        msg("Words to replace, characters that no word may contain, or swaps such as 马虎=粗心"),
        "exclude",
        height=90,
    )
    return exclusions()


def _filters(pool: Pool) -> dict[str, Any]:
    usual, kinds = Design(), sorted(set(pool.words["part_of_speech"].unique()) - {""})
    asked: dict[str, Any] = {}
    with st.container(horizontal=True):
        asked["lengths"] = controls.multiselect(
            msg("Lengths to use"), "length", [2, 3, 4], usual.lengths, as_buttons=True
        )
        asked["parts_of_speech"] = controls.multiselect(
            msg("Parts of speech"), "pos", controls.coded(kinds), placeholder=msg("Any")
        )
        asked["excluded_flags"] = controls.multiselect(
            msg("Leave out words flagged as"), "flags", controls.coded(FLAGS), usual.excluded_flags
        )
    with st.container(horizontal=True):
        asked |= {"structures": structure_filter(), "sources": source_filter(usual.sources)}
    return asked | {
        "excluded": _excluded(),
        "both_kinds": controls.toggle(
            msg("Only words with both a vector and a gloss"), "both", True
        ),
        "repeat_characters": controls.toggle(msg("Let a character occur more than once"), "repeat"),
    }


def _design(pool: Pool) -> Design:
    asked: dict[str, Any] = {"locked": locks(), "factors": []}
    with st.container(horizontal=True, gap="medium"):
        layout = controls.choice(msg("Design"), "design", LAYOUTS)
        asked["sets"] = controls.number(msg("Matched sets"), "sets", 40, 1, 500, width=140)
        asked["seed"] = controls.number(msg("Seed"), "seed", 0, 0, 10**6, width=140)
    if layout == "factorial":
        asked["factors"] = _factors(pool)
    with (row := st.container(horizontal=True, gap="medium")):
        if layout != "factorial":
            label = msg("Opaque up to, and transparent from, percentile")
            cuts = controls.slider(label, "cuts", USUAL_CUTS[layout], 1, 99, width=300)
            asked |= {"layout": layout, "cuts": cuts}
    asked["tolerances"] = _tolerances(row, pool, asked["factors"])
    left, right = st.columns(2)
    with left.expander(tr(msg("Exclusions"))):
        asked |= _filters(pool)
    with right.expander(tr(msg("Fillers, pseudowords and lists"))), st.container(horizontal=True):
        for name, label in {"fillers": msg("Fillers"), "pseudowords": msg("Pseudowords")}.items():
            asked[name] = controls.number(label, name, 0, 0, 2000, width=140)
        asked["lists"] = controls.number(
            msg("Lists"), "lists", 0, 0, 200, width=140, help=msg("0 is one for each condition.")
        )
        asked["rotate"] = controls.toggle(
            msg("A list has one word of each set, in a Latin square"), "rotate", True
        )
    return validated(Design, asked)


def design_and_pool(model: Model) -> tuple[Design, Pool, str]:
    """And what identifies the pool."""
    words, norms, saved = _files()
    key = repr([model.run.stamp, words and words.key, norms and norms.key, saved and saved.design])
    if saved and not words and not norms:
        pool = remembered(
            key, msg("Measuring the words"), partial(saved_pool, model.measures, saved)
        )
    else:
        pool = remembered(
            key, msg("Measuring the words"), partial(stimulus_pool, model.measures, words, norms)
        )
    if saved is None:
        return _design(pool), pool, key
    notice(msg("These are the saved design's settings. Remove its file to choose others."))
    with st.expander(tr(msg("Exclusions"))):
        return saved.vetted(_excluded(), locks()), pool, key
