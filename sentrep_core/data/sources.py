"""What a function is given, be it a list, a DataFrame or a path, as a table with its columns."""

import hashlib
import html
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data.columns import find_columns, is_numeric, numbers, rival_notes
from sentrep_core.data.export import beside_input
from sentrep_core.data.one_table import column_names
from sentrep_core.data.surveys import turned_survey
from sentrep_core.data.table import Table
from sentrep_core.data.tables import read_table
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import visible

_ELEMENT = re.compile(r"<\w[^<>]*>.*</\w+>", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")


@dataclass(frozen=True, eq=False)
class Input:
    table: Table
    columns: dict[str, str]
    """The column that plays each role."""
    given: pd.DataFrame
    """What results go beside: a caller's own DataFrame, or the table with its roles named."""

    def cells(self, role: str) -> list[str]:
        return self.table.frame[self.columns[role]].tolist()

    def own_columns(self, table: pd.DataFrame) -> list[str]:
        """Of a table from `beside`: the user's, apart from those that play a role."""
        given = table.columns[: len(self.given.columns)]  # `beside` may have renamed some.
        return [str(name) for name in given if name not in self.columns]

    def beside(self, results: pd.DataFrame) -> pd.DataFrame:
        return beside_input(self.given, results)

    def numbers(self, column: str) -> "pd.Series[float]":
        return numbers(self.table, column)

    @property
    def numeric_columns(self) -> list[str]:
        """Apart from those that have a role."""
        free = [
            column for column in self.table.frame.columns if column not in self.columns.values()
        ]
        return [column for column in free if is_numeric(self.table, column)]

    def where(self, column: str, values: Sequence[str]) -> "Input":
        kept = self.table.frame[column].isin(values).to_numpy()
        if not kept.any():
            raise InputError(
                msg(
                    "No row of {name} has {values} in {column}.",
                    name=self.table.name,
                    values=", ".join(values),
                    column=column,
                )
            )
        digest = f"{self.table.sha256}{column}{values}"
        table = replace(self.table, frame=self.table.frame[kept], sha256=digest)
        return Input(table, self.columns, self.given[kept])

    @property
    def key(self) -> str:
        """Changes when the content or the way of reading it does."""
        return f"{self.table.sha256}{self.table.reading}"


Source = str | os.PathLike[str] | pd.DataFrame | Iterable[Any] | Table | Input


def is_path(source: object) -> bool:
    """A string is one text, unless it names a file or ends as a file's name does."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    suffix = os.path.splitext(source)[1]
    return os.path.exists(source) or (suffix[1:].isalpha() and suffix.isascii())


def _as_frame(source: Any) -> pd.DataFrame:
    if not isinstance(source, Iterable):
        raise InputError(
            msg("Give a list, a DataFrame or a path, not {kind}.", kind=type(source).__name__)
        )
    if isinstance(source, pd.DataFrame | pd.Series | dict):
        return pd.DataFrame(source)
    return pd.DataFrame([source] if isinstance(source, str) else list(source))


def table_of(source: Any, reading: Reading | None = None, required: Sequence[str] = ()) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, Input):
        return source.table
    if is_path(source):
        return read_table(Path(source), reading, required)
    frame = _as_frame(source)
    headings = [name if isinstance(name, str) else "" for name in frame]
    width = max(len(headings), len(required), 1) if frame.empty else len(headings)
    names = column_names(headings, width)
    rows = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    cells = [[visible(str(cell)).strip() for cell in row] for row in rows]
    text = pd.DataFrame(cells, pd.RangeIndex(1, len(frame) + 1, name="line"), names, dtype=object)
    chosen = reading.columns if reading else {}
    if not any(headings) and not chosen and len(names) == len(required):
        chosen = dict(zip(required, names, strict=True))
    digest = hashlib.sha256(repr([names, cells]).encode()).hexdigest()
    return Table(
        msg("the table"), text, Reading(header=any(headings), columns=chosen), [], [], digest
    )


def _shown_word(cell: str) -> str:
    """jsPsych records a stimulus as the HTML that showed it."""
    if not _ELEMENT.match(cell):
        return cell
    text = html.unescape(_TAG.sub("", cell)).strip()
    return text if has_han(text) else cell


def open_input(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    reading: Reading | None = None,
) -> Input:
    if isinstance(source, Input):
        return source
    table = table_of(source, reading, required)
    survey = turned_survey(table) if "word" in required else None
    table = survey or table
    columns = find_columns(table, required, optional)
    if isinstance(source, pd.DataFrame | pd.Series) and survey is None:
        given = pd.DataFrame(source).set_axis(table.frame.columns, axis=1)
    else:
        given = table.frame.reset_index(drop=True)
    if not table.reading.header:
        given = given.rename(columns={column: role for role, column in columns.items()})
    frame = table.frame.copy(deep=False)
    if "word" in columns:
        frame[columns["word"]] = frame[columns["word"]].map(_shown_word).astype(object)
    notes = table.notes + rival_notes(table, columns)
    return Input(replace(table, frame=frame, notes=notes), columns, given)
