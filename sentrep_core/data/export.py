"""Tables out, in forms that Excel and R read without harm."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.files import write_output

ADDED_LATER = [
    "score_source", "word_structure", "predictability", "zhuyin", "traditional", "radicals",
    *(f"{part}{name}" for part in ("", "c1_", "c2_")
      for name in ("dictionary_transparency", "transparency_low", "transparency_high", "strokes")),
    "c1_rating", "c2_rating", "differences", "predicted_rating",
]  # fmt: skip
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Not 007, nor a code so long that a spreadsheet would round it.
_QUANTITY = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?", re.ASCII)


def beside_input(given: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The input's columns, then ours. One whose name we also write is kept as input_<name>.

    Programs may rely on an input column whose name we only took later, so there ours gives way.
    """
    later = given.columns.intersection(results.columns).intersection(ADDED_LATER)
    results = results.rename(columns={name: f"sentrep_{name}" for name in later})
    taken = {*given.columns, *results.columns}
    renamed = {}
    for column in given.columns.intersection(results.columns):
        name = column
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        renamed[column] = name
    return pd.concat([given.rename(columns=renamed), results.set_axis(given.index)], axis=1)


def _number(value: Any) -> str:
    """Seven digits suit our measures, but would turn a user's 20240101 into 2.02401e+07."""
    return f"{value:.{7 if abs(value) < 1e5 else 15}g}"


def csv_text(frame: pd.DataFrame) -> str:
    return frame.to_csv(index=False, lineterminator="\n", float_format=_number)


def _guard(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE.fullmatch(cell):
        return f"'{cell}"
    return cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """With the mark that Excel needs to see UTF-8, and ' before text that it would run."""
    guarded = frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = frame[column].astype(object).map(_guard)
    guarded.columns = guarded.columns.map(_guard)
    return csv_text(guarded).encode("utf-8-sig")


def _as_numbers(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """The reader keeps every cell as text, but a workbook's column of ratings must add up."""
    if cells.map(lambda c: isinstance(c, str) and bool(not c or _QUANTITY.fullmatch(c))).all():
        return cells.map(lambda cell: float(cell) if cell else None)
    return cells


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    for title, frame in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        values = frame.apply(lambda c: c if is_numeric_dtype(c) else _as_numbers(c)).astype(object)
        values = values.where(values.notna(), None)
        for row in [tuple(frame.columns), *values.itertuples(index=False)]:
            cells: list[Any] = list(row)
            for at, value in enumerate(row):
                if isinstance(value, str):
                    cells[at] = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
                    cells[at].data_type = "s"  # Or openpyxl stores =… as a formula.
            sheet.append(cells)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_table(path: Path, frame: pd.DataFrame) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    write_output(path, xlsx_bytes({"sentrep": frame}) if is_workbook else csv_bytes(frame))
