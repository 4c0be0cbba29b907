"""The Stimulus builder: the pool of words, and the design that the user asks for."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._stimuli.vetting import exclusions, locks
from pages._ui import address, controls
from pages._ui.models import remembered
from pages._ui.text import aside, notice
from pages._ui.translation import current_language, tr
from pages._ui.upload import has_upload, kept_file, offer_data_set, only_rows, upload_table
from pages._ui.words import source_filter, structure_filter
from sentrep_core.config_help import validated
from sentrep_core.data import NORM_SETS, Input, norm_set
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.runs import Model
from sentrep_core.study import (
    SCRIPT_NAMES,
    USUAL_CUTS,
    Design,
    Factor,
    Layout,
    Pool,
    SavedDesign,
    column_label,
    level_label,
    read_design,
    saved_pool,
    script_of,
    stimulus_pool,
)
from sentrep_core.text import Script
from sentrep_core.words import FLAGS

LAYOUTS: dict[str, str] = {
    "two-way": msg("Transparent against opaque"),
    "four-way": msg("Four-way, by constituent"),
    "priming": msg("Priming"),
    "factorial": msg("My own factors"),
}


def _public_norms() -> Input | None:
    name = controls.select(
        msg("Or a public set of norms"), "norm-set", NORM_SETS, None, placeholder=msg("None")
    )
    if name is None or not offer_data_set(name):
        return None
    return remembered(("norms", name), msg("Reading the file"), lambda _: norm_set(name))


def _files() -> tuple[Input | None, Input | None, SavedDesign | None]:
    is_used = any(map(has_upload, ("candidates", "norms", "design")))
    is_used |= "norm-set" in address.current().values
    with st.expander(tr(msg("Use your own word list, norms or saved design")), is_used):
        words = upload_table(msg("Your own candidates, such as MELD-SCH"), "candidates", ["word"])
        words = words and only_rows(words, "candidates")
        norms = upload_table(msg("More to match on, such as SUBTLEX-CH"), "norms", ["word"])
        norms = only_rows(norms, "norms") if norms else _public_norms()
        file = kept_file(
            msg("A saved design"), "design", msg("The design.json that this page gave you.")
        )
    return words, norms, read_design(file.getvalue(), file.name) if file else None


def _labelled(columns: Iterable[str]) -> dict[str, str]:
    return {column: column_label(column) for column in columns}


def _numeric_factor(column: str) -> str:
    aside(msg("{column}: low up to, and high from, percentile", column=column_label(column)))
    usual = Factor.parse(column).cuts
    low, high = controls.slider(
        msg("Percentiles"), f"cuts-{column}", usual, 1, 99, label_visibility="collapsed"
    )
    return f"{column}:{low}:{high}"


def _categorical_factor(column: str, pool: Pool) -> str:
    aside(msg("{column}: its levels", column=column_label(column)))
    commonest = [level for level in pool.words[column].value_counts().index[:50] if level]
    levels = controls.multiselect(
        msg("Levels"),
        f"levels-{column}",
        {level: level_label(column, level) for level in commonest},
        commonest[:2],
        label_visibility="collapsed",
    )
    return f"{column}={'|'.join(levels)}"


def _factor_columns(pool: Pool, layout: str) -> list[str]:
    options = _labelled(pool.columns)
    if layout == "priming":
        label = msg("Divide the targets by (optional)")
        return controls.multiselect(label, "target-factor", options, max_selections=2, width=300)
    if layout != "factorial":
        return []
    usual = ["transparency", "zipf"]
    columns = controls.multiselect(
        msg("Factors to cross"), "factor", options, usual, max_selections=4
    )
    if not columns:
        raise InputError(msg("Choose a factor."))
    return columns


def _factors(pool: Pool, columns: list[str]) -> list[str]:
    """As `Factor.parse` takes them."""
    factors = []
    with st.container(horizontal=True, gap="medium"):
        for column in columns:
            with st.container(width=300, gap="xxsmall"):
                if pool.words[column].dtype.kind in "if":
                    factors.append(_numeric_factor(column))
                else:
                    factors.append(_categorical_factor(column, pool))
    return factors


def _tolerance(column: str, pool: Pool, usual: float) -> float:
    if pool.words[column].dtype.kind not in "if":
        return 0.0  # A category must be equal.
    with st.container(width=190, gap="xxsmall"):
        aside(msg("{column}, within", column=column_label(column)))
        limit: float = controls.number(
            msg("Tolerance"),
            f"within-{column}",
            usual,
            0.0,
            step=0.05 if usual % 1 else 1.0,
            label_visibility="collapsed",
        )
    return limit


def _matching(pool: Pool, factors: list[str], layout: Layout) -> dict[str, Any]:
    varied = [] if layout == "priming" else [Factor.parse(factor).column for factor in factors]
    usual = list(pool.tolerances(None, factors, layout))
    columns = controls.multiselect(
        msg("Match on"),
        "match",
        _labelled(column for column in pool.columns if column not in varied),
        usual,
        help=msg("A Zipf frequency of 3 is once in a million words, and 4 is ten times that."),
    )
    limits = pool.tolerances(dict.fromkeys(columns), factors, layout)
    with st.container(horizontal=True):
        tolerances = {column: _tolerance(column, pool, limits[column]) for column in columns}
    return {"tolerances": tolerances, "drop_opposed": set(columns) <= set(usual)}


def _excluded() -> list[str]:
    controls.text(
        msg("Words to replace, characters that no word may contain, or swaps such as 马虎=粗心"),
        "exclude",
        height=90,
    )
    return exclusions()


def _filters(pool: Pool) -> dict[str, Any]:
    usual = Design()
    parts_of_speech = sorted(
        {*pool.words["part_of_speech"].unique(), *usual.parts_of_speech} - {""}
    )
    asked: dict[str, Any] = {}
    with st.container(horizontal=True):
        asked["lengths"] = controls.multiselect(
            msg("Lengths to use"), "length", [2, 3, 4], usual.lengths, as_buttons=True
        )
        asked["parts_of_speech"] = controls.multiselect(
            msg("Parts of speech"),
            "pos",
            controls.coded(parts_of_speech),
            usual.parts_of_speech,
            placeholder=msg("Any"),
        )
        asked["excluded_flags"] = controls.multiselect(
            msg("Leave out words flagged as"), "flags", controls.coded(FLAGS), usual.excluded_flags
        )
    with st.container(horizontal=True):
        asked |= {"structures": structure_filter(), "sources": source_filter(usual.sources)}
        asked["least_zipf"] = controls.number(
            msg("Minimum Zipf frequency"),
            "min-zipf",
            usual.least_zipf,
            0.0,
            8.0,
            step=0.1,
            width=170,
        )
    return asked | {
        "excluded": _excluded(),
        "screened": controls.toggle(
            msg("Leave out words that are marked as unfit for a study"), "screen", True
        ),
        "both_kinds": controls.toggle(
            msg("Only words with both a vector and a gloss"), "both", True
        ),
        "repeat_characters": controls.toggle(msg("Let a character occur more than once"), "repeat"),
    }


def _script(candidates: Input | None) -> Script:
    usual: Script = "taiwan" if current_language() == "zh-Hant" else "simplified"
    if candidates:
        usual = script_of(candidates.cells("word"), usual)
    return controls.select(msg("Script"), "script", SCRIPT_NAMES, usual, width=190)


def _lists(layout: Layout) -> dict[str, Any]:
    asked: dict[str, Any] = {}
    with st.container(horizontal=True):
        asked["fillers"] = controls.number(msg("Fillers"), "fillers", 0, 0, 2000, width=140)
        pseudowords = controls.number(
            msg("Pseudowords"),
            "pseudowords",
            0,
            0,
            2000,
            width=140,
            help=msg("0 is as many as a list has words."),
        )
        asked["practice"] = controls.number(
            msg("Practice trials"), "practice", Design().practice, 0, 100, width=140
        )
        asked["lists"] = controls.number(
            msg("Lists"), "lists", 0, 0, 200, width=140, help=msg("0 is one for each condition.")
        )
    has_pseudowords = controls.toggle(
        msg("With pseudowords, for lexical decision"), "nonwords", True
    )
    asked["pseudowords"] = (pseudowords or None) if has_pseudowords else 0
    if layout != "priming":
        asked["rotate"] = controls.toggle(
            msg("A list has one word of each set, in a Latin square"), "rotate"
        )
    return asked


def _design(pool: Pool, candidates: Input | None, folds: Sequence[DeltaGenerator]) -> Design:
    asked: dict[str, Any] = {"locked": locks()}
    with st.container(horizontal=True):
        chosen = controls.choice(msg("Design"), "design", LAYOUTS)
        asked["sets"] = controls.number(msg("Matched sets"), "sets", 40, 1, 500, width=100)
        asked["seed"] = controls.number(msg("Seed"), "seed", 0, 0, 10**6, width=80)
        asked["script"] = _script(candidates)
    layout = cast(Layout, "two-way" if chosen == "factorial" else chosen)
    asked["layout"] = layout
    matching = folds[0].expander(tr(msg("What the words are matched on")))
    with matching if layout == "priming" else st.container():
        columns = _factor_columns(pool, chosen)
        asked["factors"] = _factors(pool, columns) if columns else []
    with matching:
        if chosen in ("two-way", "four-way"):
            label = msg("Percentile cut-offs for opaque and transparent words")
            asked["cuts"] = controls.slider(label, "cuts", USUAL_CUTS[layout], 1, 99)
        asked |= _matching(pool, asked["factors"], layout)
    with folds[1].expander(tr(msg("Exclusions"))):
        asked |= _filters(pool)
    with folds[2].expander(tr(msg("Fillers, pseudowords and lists"))):
        asked |= _lists(layout)
    return validated(Design, asked)


def design_and_pool(model: Model) -> tuple[Design, Pool, str]:
    """The third is a key that changes whenever the pool does."""
    top = st.container()
    with st.container(gap="xsmall"):
        folds = [*st.columns(2, gap="xsmall"), *st.columns(2, gap="xsmall")]
    with folds[3]:
        words, norms, saved = _files()
    key = repr([model.run.stamp, words and words.key, norms and norms.key, saved and saved.design])
    if saved and not words and not norms:
        make_pool = partial(saved_pool, model.measures, saved)
    else:
        make_pool = partial(stimulus_pool, model.measures, words, norms)
    pool = remembered(key, msg("Measuring the words"), make_pool)
    with top:
        if saved is None:
            return _design(pool, words, folds), pool, key
        notice(msg("These are the saved design's settings. Remove its file to choose others."))
    with folds[2].expander(tr(msg("Exclusions"))):
        return saved.vetted(_excluded(), locks()), pool, key
