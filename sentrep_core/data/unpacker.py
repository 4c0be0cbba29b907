"""A script that turns a workbook or a Parquet file into rows of text. `packed.py` runs it.

The file is its standard input. It writes a line of JSON for each sheet, or for a problem. It
imports nothing of ours, so that it starts in a few hundredths of a second.
"""

import io
import json
import re
import sys
import zipfile
from collections.abc import Iterable
from typing import Any

CELL_BYTES = 8
"""What a cell counts for beside its text, so that millions of empty ones are not free."""
_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|Err:\d{3}")
_XLSX_ERROR = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=["'])e(?=["'])""")
_ODS_ERROR = re.compile(rb'(office:string-value="" )?calcext:value-type="error"')


def as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float):  # A workbook has no whole numbers, and shows 15 digits.
        return "" if value != value else f"{value:.15g}"
    return "" if value is None else str(value)


def _send(**message: Any) -> None:
    print(json.dumps(message), flush=True)


class _Room:
    """The bytes that are left for all the sheets together, and the rows that each may have."""

    def __init__(self, size: int, rows: int) -> None:
        self.size = size
        self.rows = rows

    def check_rows(self, count: int) -> None:
        if count > self.rows:
            _send(problem="rows")
            sys.exit()

    def take(self, values: Iterable[object]) -> list[str]:
        cells = [as_text(value) for value in values]
        self.size -= sum(map(len, cells)) + CELL_BYTES * len(cells)
        if self.size < 0:
            _send(problem="size")
            sys.exit()
        return cells


def _with_errors_as_text(content: bytes) -> bytes:
    """calamine gives an error cell as an empty one, so mark it as text first."""
    if not content.startswith(b"PK"):
        return content
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(rewritten, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name == "content.xml":
                part = _ODS_ERROR.sub(b"", part)
            elif name.endswith(".xml") and (b't="e"' in part or b"t='e'" in part):
                part = _XLSX_ERROR.sub(rb"\1str", part)
            target.writestr(name, part)
    return rewritten.getvalue()


def _fill_merged(sheet: Any, rows: list[list[str]], room: _Room) -> None:
    """A cell that is merged down a column holds for each of its rows. One across is a title."""
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        column = left - sheet.start[1]
        if left != right or top >= len(rows) or not 0 <= column < len(rows[top]):
            continue
        for cells in rows[top + 1 : bottom + 1]:
            if cells:
                cells[column] = room.take([rows[top][column]])[0]


def _send_sheet(sheet: Any, room: _Room) -> None:
    rows: list[list[str]] = []
    error_lines = []
    filled = 0
    try:
        for values in sheet.iter_rows() if sheet.start else []:
            if values.count("") == len(values):
                rows.append([])
                continue
            room.check_rows(filled)
            filled += 1
            cells = room.take(values)
            if any(map(_ERROR.fullmatch, cells)):
                error_lines.append(len(rows) + 1)
                cells = ["" if _ERROR.fullmatch(cell) else cell for cell in cells]
            rows.append(cells)
    except BaseException as error:  # A panic in Rust is no Exception, and cannot be imported.
        if not isinstance(error, OverflowError) and type(error).__name__ != "PanicException":
            raise
        _send(problem="date", line=len(rows) + 1)
        sys.exit()
    if rows:
        _fill_merged(sheet, rows, room)
    _send(sheet=sheet.name, rows=rows, error_lines=error_lines)


def _send_workbook(content: bytes, wanted: str, room: _Room) -> None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(_with_errors_as_text(content)))
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    names = [page.name for page in pages]
    shown = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
    _send(names=names)
    for name in [wanted] if wanted else shown or names:
        _send_sheet(book.get_sheet_by_name(name), room)


def _send_parquet(content: bytes, room: _Room) -> None:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    columns = [name for name in file.schema_arrow.names if not name.startswith("__index")]
    room.check_rows(file.metadata.num_rows)
    rows = [columns]
    for batch in file.iter_batches(1024, columns=columns, use_threads=False):
        values = [column.to_pylist() for column in batch.columns]
        rows.extend(room.take(row) for row in zip(*values, strict=True))
    _send(sheet="", rows=rows, error_lines=[])


def main() -> None:
    asked = json.loads(sys.argv[1])
    content = sys.stdin.buffer.read()
    room = _Room(asked["bytes"], asked["rows"])
    try:
        if content.startswith(b"PAR1"):
            _send_parquet(content, room)
        else:
            _send_workbook(content, asked["sheet"], room)
    except MemoryError:
        raise
    except Exception as error:  # Each parser raises whatever it happens to meet.
        _send(problem="damaged", cause=str(error)[:200])


if __name__ == "__main__":
    main()
