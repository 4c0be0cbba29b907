"""The fixed effects: predictors and their interactions, as columns of numbers."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core import messages
from sentrep_core.errors import InputError
from sentrep_core.messages import Message, comma_list, msg
from sentrep_core.study.regression.limits import check_shape
from sentrep_core.study.regression.question import Question

MOST_CATEGORIES = 30


def _product_name(first: str, second: str) -> str:
    return msg("{first} × {second}", first=first, second=second)


@dataclass(frozen=True, eq=False)
class Term:
    parts: tuple[str, ...]
    """One predictor, or the two that interact."""
    columns: pd.DataFrame
    labels: Sequence[str]
    """The columns' names again, as messages, which a table's headings cannot hold."""
    levels: Sequence[str] = ()
    """Of a category, with the baseline first."""

    @property
    def name(self) -> str:
        return reduce(_product_name, self.parts)

    @property
    def width(self) -> int:
        return self.columns.shape[1]


def column_names(terms: Iterable[Term]) -> list[str]:
    return [label for term in terms for label in term.labels]


def matrix(terms: Iterable[Term]) -> pd.DataFrame:
    """Without the intercept."""
    return pd.concat([term.columns for term in terms], axis=1)


def _main_effect(name: str, values: "pd.Series[Any]", baseline: str | None) -> Term:
    count = values.nunique()
    if count < 2:
        raise InputError(
            msg("{name} is the same in every row that is used. Take it out.", name=name)
        )
    if values.dtype.kind == "f":
        return Term((name,), values.to_frame(name), [name])
    if count > MOST_CATEGORIES:
        raise InputError(
            msg(
                "{name} has {count:,} categories. The most is {most_categories}.",
                name=name,
                count=count,
                most_categories=MOST_CATEGORIES,
            )
        )
    levels = sorted(set(values))
    if isinstance(name, Message):  # One of our measures, so its levels are our codes.
        levels = [messages.term(level) for level in levels]
    if baseline:
        if baseline not in levels:
            choices = comma_list(levels)
            raise InputError(
                msg(
                    "No row that is used has {baseline} in {name}. There are: {choices}.",
                    baseline=baseline,
                    name=name,
                    choices=choices,
                )
            )
        levels.insert(0, levels.pop(levels.index(baseline)))
    # Simple coding. A coefficient is a level's difference from the baseline, as with dummies, but
    # the other terms hold for the mean of the levels.
    columns = {}
    for level in levels[1:]:
        label = msg("{predictor}[{level}]", predictor=name, level=level)
        columns[label] = (values == level) - 1 / count
    return Term((name,), pd.DataFrame(columns), list(columns), levels)


def _centred(term: Term) -> pd.DataFrame:
    return term.columns if term.levels else term.columns - term.columns.mean()


def _interaction(first: Term, second: Term) -> Term:
    """Centred, so that each main effect is the one at the other's mean."""
    left = _centred(first)
    right = _centred(second)
    columns = {
        _product_name(left_label, right_label): left[left_label] * right[right_label]
        for left_label, right_label in itertools.product(first.labels, second.labels)
    }
    return Term((*first.parts, *second.parts), pd.DataFrame(columns), list(columns))


def fixed_terms(predictors: pd.DataFrame, asked: Question) -> list[Term]:
    """The controls, then the measures, then the interactions."""
    main = {
        name: _main_effect(name, predictors[name], asked.baselines.get(name))
        for name in asked.predictors
    }
    pairs = []
    if asked.interaction:
        partner = main[asked.interaction]
        pairs = [(main[name], partner) for name in asked.measures if name != asked.interaction]
    rows = len(predictors)
    width = 1 + sum(term.width for term in main.values())
    width += sum(first.width * second.width for first, second in pairs)
    check_shape(rows, width)
    if rows < width + 5:
        raise InputError(
            msg(
                "Only {rows} rows are left, which is too few for {width} terms.",
                rows=rows,
                width=width,
            )
        )
    terms = [*main.values(), *itertools.starmap(_interaction, pairs)]
    names = [msg("Intercept"), *column_names(terms)]
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                msg(
                    "Two terms would be called {name}. Give that column another heading.", name=name
                )
            )
    return terms


def variance_inflation(x: pd.DataFrame) -> "pd.Series[float]":
    """Of each column. One that the others fix is refused."""
    correlations = x.corr().fillna(0).to_numpy()  # A product may be the same in every row.
    for count, name in enumerate(x, start=1):
        if np.linalg.matrix_rank(correlations[:count, :count], 1e-10) < count:
            raise InputError(
                msg("{name} follows exactly from the other predictors. Take one out.", name=name)
            )
    return pd.Series(np.diag(np.linalg.inv(correlations)), x.columns)
