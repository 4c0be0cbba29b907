"""Tables out, in forms that Excel and R read without harm."""

import io
import re
import zipfile
from collections.abc import Mapping
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.files import write_output
from sentrep_core.messages import msg, term

_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CELL = 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NEGATIVE = re.compile(r"-(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Not 007, nor a code so long that a spreadsheet would round it.
_QUANTITY = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?", re.ASCII)


def printable(text: str) -> str:
    """With a space for each character that a workbook or a figure cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def beside_input(given: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The input's columns, then ours. One whose name we also write is kept as input_<name>."""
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


def _is_quantity(cell: object) -> bool:
    return isinstance(cell, str) and bool(not cell or _QUANTITY.fullmatch(cell))


def _decimals(cells: "pd.Series[Any]") -> int | None:
    """The reader keeps every cell as text, but a workbook's column of ratings must add up.

    None for a column that must stay text, since 1.10 as a number is 1.1. 0 is any decimals.
    """
    if not cells.map(_is_quantity).all():
        return None
    texts = set(cells) - {""}
    if any(sum(map(str.isdigit, text.lstrip("-0."))) > 15 for text in texts):
        return None
    places = {len(text.partition(".")[2]) for text in texts}
    if len(places) == 1 and "e" not in "".join(texts).lower():
        return places.pop()
    is_padded = any(re.search(r"\.\d+0$", text) for text in texts)
    return None if is_padded or len(set(map(float, texts))) < len(texts) else 0


def _longest_cell(frame: pd.DataFrame) -> int:
    longest = 0
    for _, cells in frame.select_dtypes(exclude="number").items():
        lengths = cells.str.len() if cells.dtype == "str" else cells.map(lambda c: len(str(c)))
        if pd.notna(lengths.max()):
            longest = max(longest, int(lengths.max()))
    return longest


def check_for_excel(frame: pd.DataFrame) -> None:
    for units, size, most in (
        (term("rows"), len(frame) + 1, _EXCEL_ROWS),
        (term("columns"), len(frame.columns), _EXCEL_COLUMNS),
        (msg("characters in a cell"), _longest_cell(frame), _EXCEL_CELL),
    ):
        if size > most:
            raise InputError(
                msg(
                    "Excel holds {most:,} {units}, and this table has {size:,}. Save it as CSV.",
                    most=most,
                    units=units,
                    size=size,
                )
            )


def _write_cells(book: Any, sheet: Any, column: int, cells: "pd.Series[Any]") -> None:
    decimals = 0 if is_numeric_dtype(cells) else _decimals(cells)
    style = book.add_format({"num_format": "0." + "0" * decimals}) if decimals else None
    for row, cell in enumerate(cells.tolist(), start=1):
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif cell is None or cell is pd.NA or cell != cell or cell == "":
            continue
        elif (decimals is not None or isinstance(cell, Real)) and isfinite(float(cell)):
            sheet.write_number(row, column, float(cell), style)
        else:  # As a string, so that =… is no formula.
            sheet.write_string(row, column, printable(str(cell)))


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for title, frame in sheets.items():
            check_for_excel(frame)
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, (name, cells) in enumerate(frame.items()):
                sheet.write_string(0, column, printable(str(name))[:_EXCEL_CELL])
                _write_cells(book, sheet, column, cells)
    return buffer.getvalue()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_table(path: Path, frame: pd.DataFrame) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    write_output(path, xlsx_bytes({"sentrep": frame}) if is_workbook else csv_bytes(frame))
