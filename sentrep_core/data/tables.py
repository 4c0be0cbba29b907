"""The one table reader, behind every upload and command. Every cell stays text."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data import rows as sources
from sentrep_core.data.decoding import decode
from sentrep_core.data.header import find_start
from sentrep_core.data.headings import roles_headed
from sentrep_core.data.rows import MAX_BYTES, MAX_CELL, MAX_ROWS, Row
from sentrep_core.data.separators import find_separator
from sentrep_core.errors import InputError
from sentrep_core.files import read_input
from sentrep_core.text.segment import visible

_ACCENTED = re.compile("[A-Za-z][\u0300-\u036f]+")
_OTHER_FORMATS = {b"\xd0\xcf\x11\xe0": "an old Excel or Word file", b"%PDF-": "a PDF",
                  b"\x1f\x8b": "compressed", b"\x89PNG": "an image"}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Indexed by each row's line in the file."""
    reading: Reading
    """How the file was read, with every guess filled in."""
    notes: list[str]
    sheets: list[str]
    sha256: str

    def choosing(self, columns: dict[str, str]) -> "Table":
        return replace(self, reading=self.reading.model_copy(update={"columns": columns}))

    @property
    def described(self) -> str:
        how = self.reading
        form = f"separator: {how.separator}" if how.separator else "JSON Lines"
        form = f"sheet {how.sheet}" if self.sheets else f"{how.encoding}; {form}"
        return f"{len(self.frame):,} rows; {form}; {'with' if how.header else 'no'} header."


def name_lines(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:5])) + (f" and {len(lines) - 5} more" if lines[5:] else "")
    return f"line{'s' * (len(lines) > 1)} {shown}"


def column_names(header: list[str], width: int) -> list[str]:
    names: list[str] = []
    for at in range(width):
        name = wanted = (header[at] if at < len(header) else "") or f"column{at + 1}"
        while name in names:
            name = f"{wanted}_{len(names) + 1}" if name == wanted else f"{name}_"
        names.append(name)
    return names


def _frame(header: list[str], body: list[Row], name: str) -> pd.DataFrame:
    width = len(header) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    for line, cells in body:
        if any(cells[width:]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells where the table has {width}. "
                "Put a cell that contains the separator in quotes, or choose another separator."
            )
        if (longest := max(map(len, cells))) > MAX_CELL:
            raise InputError(
                f"{name}, line {line}: a cell has {longest:,} characters. The limit is "
                f"{MAX_CELL:,}."
            )
        cells[width:] = []
        cells += [""] * (width - len(cells))
    frame = pd.DataFrame(
        [cells for _, cells in body], index=pd.Index([line for line, _ in body], name="line"),
        columns=column_names(header, width), dtype=object,
    )  # fmt: skip
    used = [bool(header and header[at]) or frame.iloc[:, at].any() for at in range(width)]
    return frame.loc[:, used] if any(used) else frame


def _source_rows(
    content: bytes, name: str, reading: Reading, is_of_texts: bool
) -> tuple[list[Row], Reading, list[str]]:
    for start, kind in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise InputError(f"{name} is {kind}. Save the table as xlsx or CSV.")
    if sources.is_workbook(content):
        rows, sheet, sheets = sources.sheet_rows(content, reading.sheet, name)
        return rows, reading.model_copy(update={"sheet": sheet}), sheets
    text, encoding = decode(content, name, reading.encoding)
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    # Not NFC throughout, which would also replace the compatibility forms of Chinese characters.
    text = _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match.group()), text)
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"{name} has over {MAX_ROWS:,} lines. Split it.")
    if skipped := reading.skip_lines:
        text = "\n" * skipped + "".join(text.split("\n", skipped)[skipped:])
    guessed: dict[str, object] = {"encoding": encoding}
    if not reading.separator and re.match(r'\s*(\[\s*)?\{\s*"', text):
        return (
            sources.json_rows(text, name),
            reading.model_copy(update=guessed | {"header": True}),
            [],
        )
    is_csv = name.lower().endswith(".csv")
    separator = reading.separator or find_separator(text, name, is_of_texts and not is_csv)
    rows = sources.delimited_rows(text, separator, name, is_csv)
    return rows, reading.model_copy(update=guessed | {"separator": separator}), []


def parse_table(
    content: bytes, name: str, reading: Reading | None = None, required: Sequence[str] = ()
) -> Table:
    """Where a text is the one `required` role, a line's commas may belong to its sentence."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES >> 20} MB. Split it.")
    raw, reading, sheets = _source_rows(
        content, name, reading or Reading(), [*required] == ["text"]
    )
    rows, empty, is_list = [], [], all(len(cells) <= 1 for _, cells in raw)
    for line, cells in raw:
        cells = [visible(cell).strip() for cell in cells]
        if 0 < line <= (reading.skip_lines or 0):
            continue
        if any(cells) or (cells and is_list):  # A lone "" is a cell that its writer meant.
            rows.append((line, cells))
        else:
            empty.append(line)
    if not any(any(cells) for _, cells in rows):
        raise InputError(f"{name} is empty.")
    start, has_header = (0, True) if rows[0][0] == 0 else find_start(rows, reading)
    header, body = rows[start][1] if has_header else [], rows[start + has_header :]
    if not body:
        raise InputError(f"{name} has a header ({', '.join(header)[:80]}) and no rows under it.")
    notes = []
    if start:
        notes.append(f"Passed over {name_lines([line for line, _ in rows[:start]])} as a title.")
    if inside := [line for line in empty if body[0][0] < line < body[-1][0]]:
        notes.append(f"Left out as empty: {name_lines(inside)}.")
    if roles_headed(header) < 2 and not "".join(header).isascii():
        notes.append(f"Took {', '.join(filter(None, header))[:80]} as the header.")
    if reading.separator and (long := [n for n, cells in body if "\n" in "".join(cells)]):
        notes.append(f"A quoted cell runs on to the next line from {name_lines(long)}.")
    if len(sheets) > 1:
        notes.append(f"Read the sheet {reading.sheet}, of {len(sheets)}.")
    skipped = rows[start][0] - 1 if start else reading.skip_lines or 0
    reading = reading.model_copy(update={"header": has_header, "skip_lines": skipped})
    frame = _frame(header, body, name)
    return Table(name, frame, reading, notes, sheets, hashlib.sha256(content).hexdigest())


def read_table(path: Path, reading: Reading | None = None, required: Sequence[str] = ()) -> Table:
    return parse_table(read_input(path, MAX_BYTES + 1), path.name, reading, required)
