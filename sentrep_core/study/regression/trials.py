"""From a table of responses to the trials that are fitted. Each row left out is counted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from sentrep_core.data.columns import column_named, is_numeric, numbers
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import clauses, comma_list, msg, term
from sentrep_core.study.regression import roles
from sentrep_core.study.regression.question import ORDERINGS, Filter, Question

OutcomeKind = Literal["times", "binary", "other"]


@dataclass(frozen=True, eq=False)
class Trials:
    """All are indexed by the row's position in the table, from 0."""

    units: pd.DataFrame
    """The word, and the subject if there is a column for it."""
    predictors: pd.DataFrame
    """Floats, after any log, or text for categories."""
    observed: "pd.Series[float]"
    outcome: "pd.Series[float]"
    """What is fitted: the observed values, their log or their inverse."""
    is_binary: bool
    left_out: pd.DataFrame
    notes: list[str]
    """What was done to the rows, for the results paragraph."""
    warnings: list[str]


class _Sieve:
    """The rows that are still in. A row is counted under the first reason that it meets."""

    def __init__(self, size: int) -> None:
        self.kept = np.ones(size, dtype=bool)
        self.counts: dict[str, int] = {}

    def drop(self, reason: str, rows: Any) -> None:
        leaving = self.kept & np.asarray(rows, dtype=bool)
        if leaving.any():
            self.counts[reason] = self.counts.get(reason, 0) + int(leaving.sum())
            self.kept &= ~leaving

    @property
    def summary(self) -> str:
        counts = [
            msg("{count:,} ({reason})", count=count, reason=reason)
            for reason, count in self.counts.items()
        ]
        return comma_list(counts) or term("none")


def _is_ours(given: Input, measured: pd.DataFrame, name: str, ours_first: bool) -> bool:
    return name in measured and (ours_first or name not in given.table.frame)


def with_our_names_marked(given: Input, measured: pd.DataFrame, asked: Question) -> Question:
    """So that messages translate the names of our measures, and never a user's headings."""

    def marked(name: str, ours_first: bool) -> str:
        return term(name) if _is_ours(given, measured, name, ours_first) else name

    return replace(
        asked,
        outcome=marked(asked.outcome, ours_first=False),
        measures=[marked(name, ours_first=True) for name in asked.measures],
        controls=[marked(name, ours_first=False) for name in asked.controls],
        interaction=marked(asked.interaction, ours_first=asked.interaction in asked.measures),
    )


def _own_column(given: Input, name: str) -> str:
    try:
        return column_named(given.table, name)
    except InputError:
        table = given.table.name
        columns = ", ".join(given.table.frame.columns[:30])
        raise InputError(
            msg(
                "{table} has no column {name}, nor is that one of sentrep's measures. It has: "
                "{columns}.",
                table=table,
                name=name,
                columns=columns,
            )
        ) from None


def _values(
    given: Input,
    measured: pd.DataFrame,
    name: str,
    ours_first: bool = False,
    as_text: bool = False,
) -> "pd.Series[Any]":
    """Floats or text, with NaN for a gap. A cell that is no number, among numbers, is infinity."""
    cells: pd.Series[Any]
    if _is_ours(given, measured, name, ours_first):
        cells = measured[name]
        if pd.api.types.is_numeric_dtype(cells):
            cells = cells.astype(float)
    else:
        column = _own_column(given, name)
        cells = given.table.frame[column]
        if is_numeric(given.table, column):
            read = numbers(given.table, column, strict=False)
            cells = cells.where(read.notna()) if as_text else read
    if as_text and cells.dtype.kind == "f":
        cells = cells.map("{:g}".format, na_action="ignore")
    if cells.dtype.kind != "f":
        cells = cells.where(cells != "").astype(object)
    return cells.reset_index(drop=True)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _passes(given: Input, measured: pd.DataFrame, rule: Filter) -> "pd.Series[bool]":
    name = rule.column
    values = _values(given, measured, name)
    is_numbers = values.dtype.kind == "f"
    if rule.comparison in ORDERINGS:
        text = rule.values[0]
        if not is_numbers:
            raise InputError(
                msg("{name} does not hold numbers, so it cannot be above or below one.", name=name)
            )
        if math.isnan(_number(text)):
            raise InputError(
                msg(
                    "{name} can be compared with a number, and {text} is not one.",
                    name=name,
                    text=text,
                )
            )
        passes: pd.Series[bool] = ORDERINGS[rule.comparison](values, _number(text))
        return passes & (values != np.inf)
    cells = values.fillna("")
    if not _is_ours(given, measured, name, ours_first=False):
        cells = given.table.frame[_own_column(given, name)].reset_index(drop=True)
    is_equal = pd.Series(False, values.index)
    for value in rule.values:
        has_it = cells == value
        if is_numbers:
            has_it |= values == _number(value)  # 1 is 1.0.
        if not has_it.any() and not (is_numbers and math.isfinite(_number(value))):
            raise InputError(
                msg(
                    "No row of {table} has {cell} in {column}.",
                    table=given.table.name,
                    cell=value,
                    column=name,
                )
            )
        is_equal |= has_it
    return is_equal if rule.comparison == "=" else ~is_equal


def _read_outcome(
    given: Input, measured: pd.DataFrame, name: str
) -> "tuple[pd.Series[float], OutcomeKind]":
    values = _values(given, measured, name)
    is_own = not _is_ours(given, measured, name, ours_first=False)
    if is_own and (values.dtype.kind != "f" or values.nunique() <= 4):  # 0, 1, -1 and text.
        answers = roles.zeros_and_ones(given, _own_column(given, name))
        if answers is not None:
            return answers.reset_index(drop=True), "binary"
    if values.dtype.kind != "f":
        raise InputError(
            msg("{name} must hold numbers, or words for right and wrong answers.", name=name)
        )
    return values, "times" if roles.is_times(name, values[np.isfinite(values)]) else "other"


def _drop_pseudowords(sieve: _Sieve, given: Input, measured: pd.DataFrame, asked: Question) -> None:
    """By the table's own marks, or else by the word lists."""
    marks = roles.marked_pseudowords(given)
    for column, is_marked in marks.items():
        is_lexicality = given.table.frame[column][sieve.kept].nunique() <= 2
        if column in asked.predictors and is_lexicality:
            return  # Words are being compared with pseudowords.
        if asked.filters and is_marked[sieve.kept].all():
            return  # They were asked for.
    for is_marked in marks.values():
        sieve.drop(msg("pseudoword"), is_marked)
    if not marks:
        sieve.drop(msg("in no word list, so taken as a pseudoword"), roles.unlisted_words(measured))


def _drop_marked(
    sieve: _Sieve, given: Input, asked: Question, heading: str, mark: str, reason: str
) -> None:
    """Rows that are marked as our own lists mark them, unless a filter asks for them."""
    for column, is_marked in roles.marked_rows(given, heading, mark).items():
        spellings = set(given.table.frame[column][is_marked])
        is_named = any(
            rule.comparison == "=" and rule.column == column and spellings & set(rule.values)
            for rule in asked.filters
        )
        are_all_that_was_chosen = asked.filters and is_marked[sieve.kept].all()
        if not is_named and not are_all_that_was_chosen:
            sieve.drop(reason, is_marked)


def _correctness(given: Input, asked: Question) -> "tuple[str, pd.Series[float] | None]":
    if asked.accuracy:
        column = column_named(given.table, asked.accuracy)
        values = roles.correctness(given, column)
        if values is None:
            raise InputError(
                msg(
                    "{column} does not say which answers were right and which wrong.", column=column
                )
            )
        return column, values
    candidates = roles.accuracy_columns(given, asked.outcome)
    if len(candidates) > 1:
        names = comma_list(candidates)
        raise InputError(
            msg(
                "More than one column could mark the wrong answers: {names}. Choose the accuracy "
                "column, or keep the errors.",
                names=names,
            )
        )
    if not candidates:
        return "", None
    return candidates[0], roles.correctness(given, candidates[0])


def _drop_errors(sieve: _Sieve, given: Input, asked: Question) -> list[str]:
    column, is_right = _correctness(given, asked)
    if is_right is None or column in asked.predictors:
        return []
    if asked.filters and not (is_right[sieve.kept] == 1).any():
        return []  # The errors were asked for.
    if "no-answers" not in asked.keep:
        sieve.drop(msg("no answer"), is_right.isna())
    sieve.drop(msg("wrong answer"), is_right == 0)
    return [msg("Only answers that {column} marks as right were analysed.", column=column)]


def _trim(
    sieve: _Sieve, observed: "pd.Series[float]", units: pd.DataFrame, asked: Question
) -> list[str]:
    """On the scale observed: first by the bounds, then by what is left of each subject."""
    notes: list[str] = []
    outcome = asked.outcome
    if asked.bounds is not None:
        low, high = asked.bounds
        sieve.drop(msg("below the lower bound"), observed < low)
        sieve.drop(msg("above the upper bound"), observed > high)
        if math.isfinite(low):
            notes.append(
                msg("Values of {outcome} below {low:g} were trimmed.", outcome=outcome, low=low)
            )
        if math.isfinite(high):
            notes.append(
                msg("Values of {outcome} above {high:g} were trimmed.", outcome=outcome, high=high)
            )
    if asked.trim_sd is not None:
        limit = asked.trim_sd
        left = observed.where(sieve.kept)
        if "subject" in units:
            by_subject = left.groupby(units["subject"])
            distances = (left - by_subject.transform("mean")) / by_subject.transform("std")
            sieve.drop(msg("too far from the subject's mean"), distances.abs() > limit)
            notes.append(
                msg(
                    "Values more than {limit:g} SD from their subject's mean were trimmed.",
                    limit=limit,
                )
            )
        else:
            sieve.drop(
                msg("too far from the mean"), (left - left.mean()).abs() > limit * left.std()
            )
            notes.append(
                msg("Values more than {limit:g} SD from the mean were trimmed.", limit=limit)
            )
    return notes


def _check_log(name: str, values: "pd.Series[Any]") -> None:
    if values.dtype.kind != "f":
        raise InputError(
            msg("{name} does not hold numbers, so its log cannot be taken.", name=name)
        )
    if values.min() < 0:
        raise InputError(
            msg("{name} has values below zero, so its log cannot be taken.", name=name)
        )


def _transformed(
    observed: "pd.Series[float]", asked: Question
) -> "tuple[pd.Series[float], list[str]]":
    name = asked.outcome
    if asked.inverse:
        if observed.min() < 0:
            raise InputError(
                msg("{name} has values below zero, so -1000/RT cannot be taken.", name=name)
            )
        return -1000 / observed, [msg("The outcome was -1000/{name}.", name=name)]
    if name in asked.logged:
        _check_log(name, observed)
        return observed.apply(np.log10), [msg("The log10 was taken of {name}.", name=name)]
    return observed, []


def _take_logs(predictors: pd.DataFrame, asked: Question) -> tuple[pd.DataFrame, list[str]]:
    logged = predictors.copy()
    notes: list[str] = []
    for name in asked.predictors:
        if name not in asked.logged:
            continue
        _check_log(name, predictors[name])
        if predictors[name].min() == 0:  # A count may be 0.
            logged[name] = np.log10(predictors[name] + 1)
            notes.append(
                msg(
                    "The log10 was taken of {name}, after adding 1 because it has zeros.", name=name
                )
            )
        else:
            logged[name] = np.log10(predictors[name])
            notes.append(msg("The log10 was taken of {name}.", name=name))
    return logged, notes


def _doubts(
    observed: "pd.Series[float]", kind: OutcomeKind, measured: pd.DataFrame, name: str
) -> list[str]:
    warnings: list[str] = []
    if kind == "other" and observed.isin([0, 1]).mean() > 0.9:
        warnings.append(
            msg(
                "{name} is mostly 0 and 1, but has other values too, so the fit is linear. Empty "
                "those for a logistic one.",
                name=name,
            )
        )
    elif kind == "other" and observed.max() > 1 and not roles.is_signed(name, observed):
        count = int((observed <= 0).sum())
        if count:
            warnings.append(
                msg(
                    "{name} was not taken for times, so its {count:,} values of 0 or below are in "
                    "the fit. If they stand for no answer, filter them out.",
                    name=name,
                    count=count,
                )
            )
    count = int(roles.unlisted_words(measured).sum())
    if count:
        warnings.append(
            msg(
                "{count:,} rows have a word that the lexicon lacks, so a rough score. Leave out "
                "any pseudowords.",
                count=count,
            )
        )
    return warnings


def _apply_filters(
    sieve: _Sieve, given: Input, measured: pd.DataFrame, filters: Sequence[Filter]
) -> list[str]:
    if not filters:
        return []
    for rule in filters:
        sieve.drop(msg("not among the chosen rows"), ~_passes(given, measured, rule))
    rules = clauses(f"{rule.column} {rule.comparison} {'|'.join(rule.values)}" for rule in filters)
    if not sieve.kept.any():
        raise InputError(msg("No row of {table} has {rules}.", table=given.table.name, rules=rules))
    return [msg("Only rows with {rules} were used.", rules=rules)]


def _drop_non_responses(
    sieve: _Sieve, observed: "pd.Series[float]", kind: OutcomeKind, asked: Question
) -> None:
    name = asked.outcome
    if kind == "other":
        sieve.drop(msg("no {column}", column=name), observed.isna())
    else:
        sieve.drop(msg("no answer"), observed.isna())
    sieve.drop(msg("{column} is not a number", column=name), np.isinf(observed))
    if kind == "times" and "no-answers" not in asked.keep and not roles.is_signed(name, observed):
        sieve.drop(msg("no answer"), observed <= 0)


def clean_trials(given: Input, measured: pd.DataFrame, asked: Question) -> Trials:
    """`measured` has a row for each row of `given`."""
    name = asked.outcome
    measured = measured.reset_index(drop=True)
    observed, kind = _read_outcome(given, measured, name)
    is_transformed = asked.inverse or name in asked.logged
    if kind == "binary" and (is_transformed or asked.bounds or asked.trim_sd):
        raise InputError(
            msg("{name} has only two values, so it cannot be trimmed or transformed.", name=name)
        )
    predictors = pd.DataFrame(
        {
            column: _values(
                given, measured, column, column in asked.measures, column in asked.baselines
            )
            for column in asked.predictors
        }
    )
    units = pd.DataFrame({"word": measured["form"]})
    if "subject" in given.columns:
        units.insert(0, "subject", given.cells("subject"))

    sieve = _Sieve(len(units))
    notes = _apply_filters(sieve, given, measured, asked.filters)
    for unit in units.columns:
        sieve.drop(msg("no {column}", column=term(unit)), units[unit] == "")
    _drop_marked(sieve, given, asked, "block", "practice", msg("practice trial"))
    if "pseudowords" not in asked.keep:
        _drop_pseudowords(sieve, given, measured, asked)
    if "fillers" not in asked.keep:
        _drop_marked(sieve, given, asked, "condition", "filler", msg("filler"))
    _drop_non_responses(sieve, observed, kind, asked)
    if (kind == "times" or asked.accuracy) and "errors" not in asked.keep:
        notes += _drop_errors(sieve, given, asked)
    if is_transformed:
        sieve.drop(msg("{column} is 0", column=name), observed == 0)
    notes += _trim(sieve, observed, units, asked)
    for column in asked.predictors:
        values = predictors[column]
        sieve.drop(msg("no {column}", column=column), values.isna())
        sieve.drop(msg("{column} is not a number", column=column), values.isin([np.inf]))

    observed = observed[sieve.kept]
    left_out = sieve.summary
    if observed.nunique() < 2:
        count = len(observed)
        raise InputError(
            msg(
                "{name} does not vary in the {count} usable rows. Left out: {left_out}.",
                name=name,
                count=count,
                left_out=left_out,
            )
        )
    if set(observed) == {0, 1}:  # A filter may have taken a third code out.
        kind = "binary"
    outcome, on_outcome = _transformed(observed, asked)
    predictors, on_predictors = _take_logs(predictors[sieve.kept], asked)
    return Trials(
        units=units[sieve.kept],
        predictors=predictors,
        observed=observed,
        outcome=outcome,
        is_binary=kind == "binary",
        left_out=pd.DataFrame(list(sieve.counts.items()), columns=["reason", "rows"]),
        notes=[
            *notes,
            msg("Rows left out: {left_out}.", left_out=left_out),
            *on_outcome,
            *on_predictors,
        ],
        warnings=_doubts(observed, kind, measured[sieve.kept], name),
    )
