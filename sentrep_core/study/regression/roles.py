"""What a table of responses holds: times, right and wrong answers, and marks on pseudowords."""

import re
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.data.columns import by_heading, is_numeric, is_row_number, numbers
from sentrep_core.data.headings import heading_key
from sentrep_core.data.sources import Input
from sentrep_core.text.dictionary import jieba_words
from sentrep_core.text.script import has_han
from sentrep_core.words.lexicon import shipped

_YES = ["true", "yes", "是"]
_NO = ["false", "no", "否"]
_RIGHT = ["correct", "right", "hit", "对", "正确", "答对", "√", "✓"]
_WRONG = ["incorrect", "wrong", "error", "miss", "错", "错误", "答错", "不正确", "×", "✗"]
_PSEUDOWORD = ["pseudoword", "pseudo", "nonword", "假词", "非词", "伪词"]

_ACCURACY_HEADING = re.compile(r"(correct|corr|accuracy|acc|正确|正确率|正确与否|正误|对错)$")
_ERROR_HEADING = re.compile(r"(incorrect|wrong|error|err|错误|错误率)$")
_LEXICALITY_HEADING = re.compile(r"isword|lexicality|isreal|real|realword|真假词|是否真词")
_TIME_WORDS = {"rt", "rts", "zrt", "logrt", "meanrt", "time", "latency", "duration"}
_TIME_IN_CHINESE = re.compile("反应时|时间|时长|潜伏期")


def _keys(given: Input, column: str) -> "pd.Series[str]":
    """The cells, whatever their letter case, script and hyphens."""
    cells = given.table.frame[column]
    return cells.map({cell: heading_key(cell) for cell in cells.unique()})


def zeros_and_ones(given: Input, column: str) -> "pd.Series[float] | None":
    """A column of two answers, in numbers or in words, or None if it is something else.

    A blank, -1 or another word, such as timeout, is no answer, and comes as NaN.
    """
    if is_numeric(given.table, column):
        values = numbers(given.table, column, strict=False).replace([-1, np.inf], np.nan)
        is_binary = values.count() > 0 and values.dropna().isin([0, 1]).all()
        return values if is_binary else None
    codes = dict.fromkeys([*_YES, *_RIGHT, "1"], 1.0) | dict.fromkeys([*_NO, *_WRONG, "0"], 0.0)
    keys = _keys(given, column)
    values = keys.map(codes).astype(float).mask(given.table.frame[column] == "-1")
    return values if values.count() > (keys != "").sum() / 2 else None


def correctness(given: Input, column: str) -> "pd.Series[float] | None":
    """1 for a right answer, also where the column counts errors."""
    values = zeros_and_ones(given, column)
    if values is None:
        return None
    is_in_words = _keys(given, column).isin([*_RIGHT, *_WRONG]).any()
    if _ERROR_HEADING.search(heading_key(column)) and not is_in_words:
        return 1 - values
    return values


def accuracy_columns(given: Input, outcome: str) -> list[str]:
    """Those that could mark the outcome's wrong answers. Probe.ACC goes with Probe.RT."""
    found = []
    for column in map(str, given.table.frame):
        key = heading_key(column)
        if column != outcome and (_ACCURACY_HEADING.search(key) or _ERROR_HEADING.search(key)):
            values = correctness(given, column)
            # E-Prime and PsychoPy write 0 throughout for a screen that has no right answer.
            if values is not None and (values == 1).any():
                found.append(column)
    screen = outcome.rpartition(".")[0]
    of_that_screen = [column for column in found if column.rpartition(".")[0] == screen]
    # OpenSesame repeats `correct` under the name of each item.
    distinct = {
        tuple(given.table.frame[column]): column for column in reversed(of_that_screen or found)
    }
    return [column for column in found if column in distinct.values()]


def has_time_heading(column: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)
    is_english = not _TIME_WORDS.isdisjoint(word.lower() for word in words)
    is_chinese = _TIME_IN_CHINESE.search(heading_key(column)) is not None
    return is_english or is_chinese or by_heading([column], "time") is not None


def is_times(column: str, values: "pd.Series[float]") -> bool:
    """By the heading, or by values that can hardly be anything but milliseconds."""
    return has_time_heading(column) or bool(values[values > 0].quantile(0.1) >= 100)


def is_signed(column: str, values: "pd.Series[float]") -> bool:
    """Whether zero and below are values, as in standardised times, rather than a few codes."""
    below_zero = values[values < 0].nunique()
    if heading_key(column).startswith("z") and below_zero > 0:
        return True
    return below_zero > max(2, 0.02 * values.nunique())


def likely_outcome(given: Input) -> str:
    free = [str(name) for name in given.table.frame if name not in given.columns.values()]
    numeric = [name for name in given.numeric_columns if not is_row_number(given.table, name)]
    times = [name for name in numeric if has_time_heading(name)]
    return by_heading(free, "time") or (times or numeric or free)[-1]


def marked_pseudowords(given: Input) -> "dict[str, pd.Series[bool]]":
    """Each column that says which words are made up, with the rows that it marks."""
    marks = {}
    for column in map(str, given.table.frame):
        if column in given.columns.values():
            continue
        is_marked = None
        if _LEXICALITY_HEADING.fullmatch(heading_key(column)):
            is_real = zeros_and_ones(given, column)
            if is_real is not None:
                is_marked = is_real == 0
        if is_marked is None and not is_numeric(given.table, column):
            is_named = _keys(given, column).isin(_PSEUDOWORD)
            # A column of answers, or of kinds of prime, differs between the rows of one word.
            words = given.table.frame[given.columns["word"]]
            if is_named.any() and is_named.groupby(words.to_numpy()).nunique().max() == 1:
                is_marked = is_named
        if is_marked is not None:
            marks[column] = is_marked
    return marks


def marked_rows(given: Input, heading: str, mark: str) -> "dict[str, pd.Series[bool]]":
    """The column of that heading, if there is one, with the rows that have the mark."""
    return {
        column: _keys(given, column) == mark
        for column in map(str, given.table.frame)
        if heading_key(column) == heading
    }


def unlisted_words(measured: pd.DataFrame) -> "pd.Series[Any]":
    """Strings of characters that are in no word list, and not in the model's corpus either."""
    forms = measured["form"]
    is_unlisted = (forms.str.len() > 1) & ~(measured["corpus_count"] > 0)
    doubtful = {form for form in forms[is_unlisted].unique() if has_han(form)}
    doubtful = {form for form in doubtful if form not in shipped().index}
    if doubtful:
        doubtful -= set(jieba_words().tolist())
    return forms.isin(doubtful)
