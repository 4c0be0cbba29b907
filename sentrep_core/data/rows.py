"""A file's rows of cells, each with its line number, from delimited text, JSON Lines or xlsx."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections import Counter
from itertools import islice

from sentrep_core.errors import InputError

Row = tuple[int, list[str]]

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_ROWS = 2_000_000
MAX_CELL = 100_000

SEPARATORS = {"tab": "\t", "bars": "|||", "semicolon": ";", "comma": ",", "none": ""}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)*|\.\d+)([eE][-+]?\d+)?")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."})
_QUOTED = re.compile(r'"((?:[^"]|"")*)"', re.DOTALL)

csv.field_size_limit(MAX_BYTES)


def unquote(cell: str) -> str:
    match = _QUOTED.fullmatch(cell.strip())
    return match.group(1).replace('""', '"') if match else cell


def _line_by_line(text: str, mark: str) -> list[Row]:
    return [
        (number, [unquote(cell) for cell in (line.split(mark) if mark else [line])])
        if line.strip()
        else (number, [])
        for number, line in enumerate(text.split("\n"), start=1)
    ]


def _with_quoting(text: str, mark: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=mark, strict=True, skipinitialspace=True)
    rows, start = [], 1
    try:
        for cells in reader:
            rows.append((start, cells if len(cells) != 1 or not cells[0].isspace() else []))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{name}, line {start}: a cell opens with a quote mark (") that does not close at '
            "the cell's end. Put the whole cell in quotes and double the marks inside it."
        ) from None
    return rows


def delimited_rows(text: str, separator: str, name: str, is_csv: bool = False) -> list[Row]:
    mark = SEPARATORS[separator]
    if separator in ("comma", "semicolon"):
        return _with_quoting(text, mark, name)
    if '"' in text and (separator == "tab" or (separator == "none" and is_csv)):
        # Quotes may hold line breaks here, but a stray one must not swallow the rows after it.
        try:
            rows = _with_quoting(text, mark or "\0", name)
        except InputError:
            return _line_by_line(text, mark)
        usual = Counter(len(cells) for _, cells in rows if cells).most_common(1)[0][0]
        if not any(
            "\t" in cell and ("\n" in cell or len(cells) < usual)
            for _, cells in rows
            for cell in cells
        ):
            return rows
    return _line_by_line(text, mark)


def json_rows(text: str, name: str) -> list[Row]:
    """The keys as line 0, then a row for each line."""
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str)
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{name}, line {number}: JSON Lines needs one whole object a line.")
        records.append((number, record))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    return [(0, keys), *((n, [_as_text(record.get(key)) for key in keys]) for n, record in records)]


def _as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def sheet_rows(content: bytes, sheet: str, name: str) -> tuple[list[Row], str, list[str]]:
    """The rows of the sheet named, or of the first with two rows; its name; all the names."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles, which we do not read.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it.")
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            names = [page.title for page in book.worksheets]
            if sheet and sheet not in names:
                raise InputError(f"{name} has no sheet {sheet}. It has: {', '.join(names)}.")
            most, best = 0, (sheet or names[0], list[Row]())
            for title in [sheet] if sheet else names:
                book[title].reset_dimensions()  # Some programs record a wrong size.
                values = islice(book[title].iter_rows(values_only=True), MAX_ROWS + 2)
                rows = [(n, [_as_text(value) for value in row]) for n, row in enumerate(values, 1)]
                if (filled := sum(any(cells) for _, cells in rows)) > most:
                    most, best = min(filled, 2), (title, rows)
                if most == 2:
                    break
    except InputError:
        raise
    except Exception:  # openpyxl raises whatever its parser happens to meet.
        raise InputError(f"{name} is a zip archive, but not a whole xlsx workbook.") from None
    title, rows = best
    width = max((len(cells) for _, cells in rows), default=0)
    padded = [(n, cells + [""] * (width - len(cells)) if any(cells) else []) for n, cells in rows]
    return padded, title, names
