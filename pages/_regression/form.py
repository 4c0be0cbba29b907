"""The controls that put a question to an uploaded table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.translation import tr, tr_term
from sentrep_core import study
from sentrep_core.data import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.words import MEASURES, SIDE_MEASURES

USUAL_CONTROLS = ["zipf", "strokes"]
OUR_CONTROLS = [
    *USUAL_CONTROLS,
    "log_frequency",
    "c1_frequency",
    "c2_frequency",
    "length",
    "log_family_size",
    "word_structure",
    "part_of_speech",
]
_SCALES = {"raw": msg("As it is"), "log": msg("Its log"), "inverse": "-1000/RT"}
_KEEPABLE = {
    "no-answers": msg("Times of 0 or below"),
    "pseudowords": msg("Pseudowords"),
    "fillers": msg("Fillers"),
    "errors": msg("Wrong answers"),
}
_GROUPINGS = {
    "each": msg("Subject and word, where they repeat"),
    "subject": msg("Subject alone"),
    "word": msg("Word alone"),
    "none": msg("None"),
}
_SLOPES = {True: msg("For all that is tested"), False: msg("None")}
_MOST_LISTED = 300


class Form:
    """Its choices belong to one file, and outlast a look at another view or page."""

    def __init__(self, upload: Input, measured: pd.DataFrame) -> None:
        self.upload = upload
        self.measured = measured
        self.cells = upload.table.frame
        self.own = [str(name) for name in self.cells if name not in upload.columns.values()]
        self.numeric = upload.numeric_columns

    def ask(
        self, widget: Callable[..., Any], label: str, name: str, *arguments: Any, **looks: Any
    ) -> Any:
        key = f"_regression-{self.upload.table.sha256[:12]}-{name}"
        return controls.file_control(
            widget, label, key, *arguments, persist_state="session", **looks
        )

    def shown(self, column: str) -> str:
        return column if column in self.cells else tr_term(column)

    def one_column(
        self, label: str, name: str, options: Sequence[str], start: int | None = None, **looks: Any
    ) -> str:
        chosen = self.ask(st.selectbox, label, name, options, start, self.shown, width=220, **looks)
        return str(chosen or "")

    def columns(
        self, label: str, name: str, options: Sequence[str], start: Sequence[str] = (), **looks: Any
    ) -> list[str]:
        distinct = list(dict.fromkeys(options))
        return list(self.ask(st.multiselect, label, name, distinct, start, self.shown, **looks))

    def number(self, label: str, name: str, **looks: Any) -> float | None:
        value: float | None = self.ask(
            st.number_input, label, name, value=None, format="%g", width=220, **looks
        )
        return value

    def levels(self, column: str) -> list[str]:
        cells = self.cells[column] if column in self.cells else self.measured[column].dropna()
        return sorted(set(cells.astype(str)) - {""})

    def is_text(self, column: str) -> bool:
        if column in self.cells:
            return column not in self.numeric
        return not pd.api.types.is_numeric_dtype(self.measured[column])


def _filter(form: Form, number: int) -> tuple[str, study.Filter | None]:
    """The column chosen, and the filter once it has a value. Until then every row passes."""
    label = msg("Use only the rows where") if number == 0 else msg("And where")
    columns = list(form.cells.columns)
    column = form.one_column(label, f"where{number}", columns, placeholder=msg("All rows"))
    if not column:
        return "", None
    name = f"where{number}-{column}"
    levels = form.levels(column)
    if form.is_text(column):
        comparisons = ["=", "!="]
        start = 0
    else:
        comparisons = list(study.COMPARISONS)
        start = 0 if len(levels) <= 12 else comparisons.index(">")
    comparison = form.ask(
        st.selectbox, msg("Comparison"), f"{name}-how", comparisons, start, width=110
    )
    if comparison in ("=", "!="):
        values = form.ask(
            st.multiselect,
            msg("Any of"),
            f"{name}-values",
            levels[:_MOST_LISTED],
            accept_new_options=len(levels) > _MOST_LISTED,
            width=330,
        )
    else:
        limit = form.number(msg("Number"), f"{name}-limit")
        values = [] if limit is None else [f"{limit:.15g}"]
    return column, study.Filter(column, comparison, values) if values else None


def _filters(form: Form) -> list[study.Filter]:
    """A line a filter, and an empty line under the last. A cleared line leaves the later ones."""
    key = f"_regression-{form.upload.table.sha256[:12]}-filters"
    filters = []
    number = 0
    last_used = -1
    while number <= max(last_used + 1, st.session_state.get(key, -1)):
        with st.container(horizontal=True):
            column, rule = _filter(form, number)
        if column:
            last_used = number
        if rule is not None:
            filters.append(rule)
        number += 1
    st.session_state[key] = last_used
    return filters


def _bounds(form: Form) -> tuple[float, float] | None:
    low = form.number(msg("Trim below"), "low", step=50.0)
    high = form.number(msg("Trim above"), "high", step=50.0)
    if low is None and high is None:
        return None
    if low is None:
        low = -math.inf
    if high is None:
        high = math.inf
    return low, high


def _baselines(form: Form, predictors: Sequence[str]) -> dict[str, str]:
    coded = form.columns(
        msg("Take as categories"),
        "categories",
        [name for name in predictors if name in form.numeric],
        placeholder=msg("Only columns of text"),
        help=msg("For conditions that are written as 1, 2 and 3."),
    )
    baselines = {}
    for column in predictors:
        if column in coded or form.is_text(column):
            # A label is Markdown, so the heading goes in the options.
            level = form.ask(
                st.selectbox,
                msg("Compare the other levels with"),
                f"baseline-{column}",
                form.levels(column)[:_MOST_LISTED],
                None,
                lambda level, column=column: f"{form.shown(column)}: {level}",
                placeholder=msg("The first level of {column}", column=form.shown(column)),
                width=260,
            )
            baselines[column] = level or ""
    return baselines


def _with_choice_of_rows(
    asked: study.Question, form: Form, other_columns: Sequence[str]
) -> study.Question:
    with st.expander(tr(msg("Rows: filters and trimming"))):
        filters = _filters(form)
        with st.container(horizontal=True):
            bounds = _bounds(form)
            trim_sd = form.number(msg("Trim at SDs within a subject"), "sd", step=0.5)
        with st.container(horizontal=True):
            accuracy = form.one_column(
                msg("Accuracy column"), "accuracy", other_columns, placeholder=msg("By its heading")
            )
            keep = form.ask(
                st.multiselect,
                msg("Keep in the fit"),
                "keep",
                study.KEEPABLE,
                format_func=lambda code: tr(_KEEPABLE[code]),
                placeholder=msg("Neither missing answers, pseudowords, fillers nor errors"),
            )
    return replace(
        asked, filters=filters, keep=keep, accuracy=accuracy, bounds=bounds, trim_sd=trim_sd
    )


def _with_choice_of_model(
    asked: study.Question, form: Form, predictors: Sequence[str]
) -> study.Question:
    with st.expander(tr(msg("Model: contrasts and random effects"))):
        with st.container(horizontal=True):
            baselines = _baselines(form, predictors)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            random = form.ask(
                st.selectbox,
                msg("Random intercepts by"),
                "random",
                list(_GROUPINGS),
                0,
                lambda code: tr(_GROUPINGS[code]),
                width=330,
            )
            slopes = form.ask(
                st.selectbox,
                msg("Random slopes"),
                "slopes",
                list(_SLOPES),
                0,
                lambda has_slopes: tr(_SLOPES[has_slopes]),
                width=330,
                help=msg("They guard against false positives, so a reviewer will expect them."),
            )
    groupings = None if random == "each" else [random]
    return replace(asked, baselines=baselines, random=groupings, slopes=slopes)


def question(upload: Input, measured: pd.DataFrame) -> study.Question:
    form = Form(upload, measured)
    if not form.own:
        raise InputError(msg("{name} has no column of times or accuracy.", name=upload.table.name))
    with st.container(horizontal=True):
        likely = form.own.index(study.likely_outcome(upload))
        outcome = form.one_column(msg("Outcome"), "outcome", form.own, likely)
        others = [name for name in form.own if name != outcome]
        measures = form.columns(
            msg("Measures"),
            "measures",
            [*others, *MEASURES, *SIDE_MEASURES],
            ["transparency"],
            help=msg("What to test: our measures, or your own columns, such as the condition."),
        )
        held_fixed = form.columns(
            msg("Controls"),
            "controls",
            [*OUR_CONTROLS, *others],
            USUAL_CONTROLS,
            help=msg(
                "Zipf frequency is for everyday language, and log frequency is from the model's "
                "corpus. Your own columns come after ours."
            ),
        )
    predictors = list(dict.fromkeys([*held_fixed, *measures]))
    with st.container(horizontal=True):
        scale = form.ask(
            st.selectbox,
            msg("Fit the outcome"),
            "scale",
            list(_SCALES),
            0,
            lambda code: tr(_SCALES[code]),
            width=220,
        )
        interaction = form.one_column(
            msg("Interaction with"),
            "interaction",
            predictors,
            placeholder=msg("None"),
            help=msg(
                "Does the effect differ between rare and frequent words, or between two groups?"
            ),
        )
        numeric = [name for name in predictors if not form.is_text(name)]
        logged = form.columns(msg("Take the log of"), "logged", numeric, placeholder=msg("Nothing"))
    asked = study.Question(
        outcome=outcome,
        measures=measures,
        controls=held_fixed,
        interaction=interaction,
        logged=[outcome, *logged] if scale == "log" else logged,
        inverse=scale == "inverse",
    )
    asked = _with_choice_of_rows(asked, form, others)
    return _with_choice_of_model(asked, form, predictors)
