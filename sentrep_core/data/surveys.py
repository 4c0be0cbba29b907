"""A survey's export, with a row a rater and a column a word, turned into a row a word."""

import re
from dataclasses import replace
from statistics import median

import pandas as pd

from sentrep_core.data.columns import is_numeric, numbers
from sentrep_core.data.headings import FEWEST_ASKED, asked_words, role_headed
from sentrep_core.data.table import Table
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han

_ABOUT_THE_RATER = re.compile("[您你]|姓名|性[别別]|年[龄齡级級]|[学學][历歷]|[总總]分")
_LABELLED_ANSWER = r"^(\d+)(?![\d.,])\s*\D+$"
"""Such as 7（完全透明）."""
_SKIPPED = ["(空)", "(跳过)", "（空）", "（跳过）", "-99"]
_SKIPPED_BY_NUMBER = ["-2", "-3"]
"""Wenjuanxing's codes, unless the scale itself runs below zero."""


def _answers(table: Table, columns: list[str]) -> Table:
    frame = table.frame[columns].replace(_LABELLED_ANSWER, r"\1", regex=True)
    frame = frame.replace(_SKIPPED, "")
    if not frame.isin(["-1"]).any(axis=None):
        frame = frame.replace(_SKIPPED_BY_NUMBER, "")
    return replace(table, frame=frame.astype(object))


def _lists_words(table: Table, column: str) -> bool:
    cells = table.frame[column]
    is_word = cells.map(lambda cell: has_han(cell) and not re.search(r"\d", cell))
    return bool(is_word.mean() > 0.5 and cells.nunique() > len(cells) / 2)


def _rated_columns(answers: Table, words: dict[str, str]) -> list[str]:
    """The items, apart from what a survey records beside them: progress, age, time taken."""
    columns = [column for column in words if is_numeric(answers, column)]
    framed = [column for column in columns if column != words[column]]
    if len(framed) > len(columns) / 2:
        columns = framed
    tops = {
        column: pd.to_numeric(answers.frame[column], errors="coerce").max() for column in columns
    }
    usual_top = median(tops.values()) if tops else 0
    return [column for column in columns if tops[column] <= max(2.5 * usual_top, 7)]


def turned_survey(table: Table) -> Table | None:
    """None unless the words are in the headings, and in no column."""
    headings = list(table.frame.columns)
    roles = {role_headed(heading) for heading in headings}
    if table.reading.columns.get("word") or roles & {"word", "rating", "time"}:
        return None
    words = {
        heading: word
        for heading, word in asked_words(headings).items()
        if not _ABOUT_THE_RATER.match(word)
    }
    if len(words) < FEWEST_ASKED:
        return None
    answers = _answers(table, list(words))
    rated = _rated_columns(answers, words)
    if len(rated) < FEWEST_ASKED:
        return None
    others = [heading for heading in headings if heading not in rated]
    # Bare headings beside a column of words are raters' names.
    are_bare = sum(column in words.values() for column in rated) > len(rated) / 2
    could_list = [column for column in others if not _ABOUT_THE_RATER.search(column)]
    if are_bare and any(_lists_words(table, column) for column in could_list):
        return None

    values = pd.DataFrame({column: numbers(answers, column) for column in rated})
    frame = values.map(lambda value: "" if pd.isna(value) else f"{value:.15g}").T
    frame.columns = pd.Index([f"rater{number}" for number in range(1, len(values) + 1)])
    frame.insert(0, "word", [words[column] for column in rated])
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="line")
    word_count = len(rated)
    rater_count = len(values)
    notes = [
        *table.notes,
        msg(
            "Read it as a survey of {word_count:,} words, a column each, by {rater_count:,} "
            "raters.",
            word_count=word_count,
            rater_count=rater_count,
        ),
    ]
    if others:
        listed = ", ".join(others)
        notes.append(msg("These columns are not ratings of a word: {columns}.", columns=listed))
    return replace(table, frame=frame.astype(object), notes=notes, origins={})
