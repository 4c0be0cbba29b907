"""The one table reader, behind every upload and command. Every cell stays text."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from statistics import median

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data import formats
from sentrep_core.data.decoding import decode
from sentrep_core.data.header import find_start
from sentrep_core.data.headings import role_headed, roles_headed
from sentrep_core.data.margins import set_aside
from sentrep_core.data.rows import MAX_BYTES, MAX_CELL, MAX_ROWS, Row, delimited_rows
from sentrep_core.data.separators import find_separator
from sentrep_core.errors import InputError
from sentrep_core.files import read_input
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import visible

_FENCED = re.compile(r"((?:.*\n){0,4}?```\w*\n)((?s:.*))\n```\s*(?:\n.*){0,4}")
_ABOUT = re.compile(
    "[说說]明|[备備][注註]|封面|read ?me|notes?$|cover|about|instructions", re.IGNORECASE
)
_ACCENTED = re.compile("[A-Za-z][\u0300-\u036f]+")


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
        facts = [
            "1 row" if len(self.frame) == 1 else f"{len(self.frame):,} rows",
            f"sheet {how.sheet}" * bool(self.sheets),
            how.encoding,
            how.separator and f"separator: {how.separator}",
            "with header" if how.header else "no header",
        ]
        return "; ".join(filter(None, facts)) + "."


def name_lines(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:5]))
    if lines[5:]:
        return f"lines {shown} and {len(lines) - 5} more"
    return f"lines {shown}" if lines[1:] else f"line {shown}"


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
        [cells for _, cells in body],
        index=pd.Index([line for line, _ in body], name="line"),
        columns=column_names(header, width),
        dtype=object,
    )
    used = [bool(header and header[at]) or frame.iloc[:, at].any() for at in range(width)]
    return frame.loc[:, used] if any(used) else frame


def _text_rows(
    content: bytes, name: str, reading: Reading, required: Sequence[str]
) -> tuple[list[Row], Reading]:
    text, encoding = decode(content, name, reading.encoding)
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a")
    # Not NFC throughout, which would also replace the compatibility forms of Chinese characters.
    text = _ACCENTED.sub(lambda match: unicodedata.normalize("NFC", match.group()), text)
    if fenced := _FENCED.fullmatch(text):  # As a chat program gives a table.
        text = "\n" * fenced[1].count("\n") + fenced[2]
    if skipped := reading.skip_lines:
        text = "\n" * skipped + "".join(text.split("\n", skipped)[skipped:])
    reading = reading.model_copy(update={"encoding": encoding})
    if not reading.separator and (rows := formats.json_rows(text, name)) is not None:
        return rows, reading
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"{name} has over {MAX_ROWS:,} lines. Split it.")
    is_csv = name.lower().endswith(".csv")
    separator = reading.separator or find_separator(text, name, required, is_csv)
    return delimited_rows(text, separator, name, is_csv), reading.model_copy(
        update={"separator": separator}
    )


def _table(
    raw: list[Row], name: str, reading: Reading, required: Sequence[str], digest: str
) -> Table:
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
    start, has_header = (0, True) if rows[0][0] == 0 else find_start(rows, reading, required)
    header, body = rows[start][1] if has_header else [], rows[start + has_header :]
    if not body:
        raise InputError(f"{name} has a header ({', '.join(header)[:80]}) and no rows under it.")
    notes = []
    if start:
        notes.append(f"Passed over {name_lines([line for line, _ in rows[:start]])} as a title.")
    notes += [
        f"Set aside as {kind}: {name_lines(at)}."
        for kind, at in set_aside(body, has_header).items()
    ]
    if twice := [cell for cell, count in Counter(filter(role_headed, header)).items() if count > 1]:
        notes.append(f"Several columns are headed {twice[0]}. The later ones get a number.")
    if inside := [line for line in empty if body[0][0] < line < body[-1][0]]:
        notes.append(f"Left out as empty: {name_lines(inside)}.")
    is_doubtful = roles_headed(header) < 1 + (not "".join(header).isascii())
    if header and is_doubtful and reading.header is None and rows[0][0]:
        notes.append(f"Took {', '.join(filter(None, header))[:80]} as the header.")
    if reading.separator and (long := [n for n, cells in body if "\n" in "".join(cells)]):
        notes.append(f"A quoted cell runs on to the next line from {name_lines(long)}.")
    skipped = rows[start][0] - 1 if start else reading.skip_lines or 0
    reading = reading.model_copy(update={"header": has_header, "skip_lines": skipped})
    return Table(name, _frame(header, body, name), reading, notes, [], digest)


def _fit(table: Table, required: Sequence[str]) -> tuple[bool, ...]:
    """How well a sheet suits: it has the columns, in Chinese, and is no page of notes."""
    from sentrep_core.data.columns import find_columns

    chosen = {role: name for role, name in table.reading.columns.items() if role in required}
    try:
        roles = find_columns(table.choosing(chosen), required)
    except InputError:
        return (False,)
    columns = list(roles.values()) or table.frame.columns.tolist()
    cells = table.frame[columns].head(50).to_numpy().ravel().tolist()
    has_shape = (
        median(map(len, cells)) <= 6 if "word" in required else bool(required or columns[1:])
    )
    is_about = bool(_ABOUT.search(table.reading.sheet))
    return True, has_han("".join(cells)), not is_about, has_shape, len(table.frame) > 1


def _best_sheet(
    content: bytes, name: str, reading: Reading, required: Sequence[str], digest: str
) -> Table:
    tables, problems, names = [], [], list[str]()
    for sheet, rows, names in formats.sheets(content, name, reading.sheet):
        how = reading.model_copy(update={"sheet": sheet, "encoding": "", "separator": ""})
        try:
            tables.append(replace(_table(rows, name, how, required, digest), sheets=names))
        except InputError as error:
            problems.append(error)
        if tables and all(_fit(tables[-1], required)):
            break
    if not tables:
        raise problems[0] if problems else InputError(f"{name} has no sheet of cells.")
    best = max(tables, key=lambda table: _fit(table, required))
    if names[1:]:
        best.notes.append(f"Read the sheet {best.reading.sheet}, of {', '.join(names[:10])}.")
    return best


def _of_classes(files: Mapping[PurePosixPath, bytes], name: str, reading: Reading) -> Table:
    rows, encoding, notes = formats.class_rows(files, name, reading.encoding)
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()
    table = _table(rows, name, reading.model_copy(update={"encoding": encoding}), (), digest)
    return replace(table, notes=table.notes + notes)


def parse_table(
    content: bytes, name: str, reading: Reading | None = None, required: Sequence[str] = ()
) -> Table:
    """The `required` roles help to tell a header, a separator and a sheet."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES >> 20} MB. Split it.")
    formats.refuse_known_others(content, name)
    reading, digest = reading or Reading(), hashlib.sha256(content).hexdigest()
    if formats.is_workbook(content, name):
        return _best_sheet(content, name, reading, required, digest)
    if formats.is_zip(content):
        (path, inside), *others = (files := formats.zip_files(content, name)).items() or [
            (None, b"")
        ]
        if (
            others
            or path is None
            or (formats.is_zip(inside) and not formats.is_workbook(inside, name))
        ):
            return _of_classes(files, name, reading)
        return replace(parse_table(inside, path.name, reading, required), name=name)
    if content.startswith(b"PAR1"):
        return _table(formats.parquet_rows(content, name), name, reading, required, digest)
    rows, reading = _text_rows(content, name, reading, required)
    return _table(rows, name, reading, required, digest)


def read_table(path: Path, reading: Reading | None = None, required: Sequence[str] = ()) -> Table:
    """A file, or a folder with a subfolder of texts for each class."""
    if os.path.isdir(path):
        return _of_classes(formats.folder_files(path), path.resolve().name, reading or Reading())
    return parse_table(read_input(path, MAX_BYTES + 1), path.name, reading, required)
