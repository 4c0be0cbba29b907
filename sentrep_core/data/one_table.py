"""From one file's text or sheets to its table: the header, the cells, and notes on them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data import formats, packed
from sentrep_core.data.columns import find_columns
from sentrep_core.data.decoding import decode
from sentrep_core.data.header import find_start
from sentrep_core.data.headings import FEWEST_ASKED, asked_words, role_headed, roles_headed
from sentrep_core.data.limits import MAX_CELL, Limits
from sentrep_core.data.margins import set_aside
from sentrep_core.data.rows import Row, delimited_rows
from sentrep_core.data.separators import find_separator
from sentrep_core.data.table import Table
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import visible

_FENCED = re.compile(r"((?:.*\n){0,4}?```\w*\n)((?s:.*))\n```\s*(?:\n.*){0,4}")
_ABOUT = re.compile(
    "[说說]明|[备備][注註]|封面|read ?me|notes?$|cover|about|instructions", re.IGNORECASE
)
_ACCENTED = re.compile("[A-Za-z][\u0300-\u036f]+")


class NoRowsError(InputError):
    pass


def name_lines(lines: Sequence[int]) -> str:
    shown = ", ".join(map(str, lines[:5]))
    if lines[5:]:
        return msg("lines {numbers} and {count} more", numbers=shown, count=len(lines) - 5)
    return (
        msg("lines {numbers}", numbers=shown) if lines[1:] else msg("line {numbers}", numbers=shown)
    )


def column_names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for index in range(width):
        name = (header[index] if index < len(header) else "") or f"column{index + 1}"
        if name in names:
            name = f"{name}_{index + 1}"
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def _frame(header: list[str], body: list[Row], name: str) -> pd.DataFrame:
    width = len(header) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    for line, cells in body:
        if any(cells[width:]):
            raise InputError(
                msg(
                    "{name}, line {line}: {count} cells where the table has {width}. Put a cell "
                    "that contains the separator in quotes, or choose another separator.",
                    name=name,
                    line=line,
                    count=len(cells),
                    width=width,
                )
            )
        longest = max(map(len, cells))
        if longest > MAX_CELL:
            raise InputError(
                msg(
                    "{name}, line {line}: a cell has {longest:,} characters. The limit is "
                    "{max_cell:,}.",
                    name=name,
                    line=line,
                    longest=longest,
                    max_cell=MAX_CELL,
                )
            )
        cells[width:] = []
        cells += [""] * (width - len(cells))
    frame = pd.DataFrame(
        [cells for _, cells in body],
        index=pd.Index([line for line, _ in body], name="line"),
        columns=column_names(header, width),
        dtype=object,
    )
    values = frame.to_numpy()
    used = [bool(header and header[index]) or any(values[:, index]) for index in range(width)]
    return frame.loc[:, used] if any(used) else frame


def text_rows(
    content: bytes, name: str, reading: Reading, required: Sequence[str], allowed: Limits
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
    rows = None if reading.separator else formats.json_rows(text, name, allowed)
    if rows is not None:
        return rows, reading
    allowed.check_shape(name, text.count("\n"), 1)
    rows = None if reading.separator else formats.ibex_rows(text, name, allowed)
    if rows is not None:
        return rows, reading
    is_csv = name.lower().endswith(".csv")
    separator = reading.separator or find_separator(text, name, required, is_csv)
    reading = reading.model_copy(update={"separator": separator})
    return delimited_rows(text, separator, name, is_csv), reading


def _filled_rows(raw: list[Row], skip_lines: int) -> tuple[list[Row], list[int]]:
    """With their cells trimmed, and the lines of the empty ones."""
    rows = []
    empty = []
    is_list = all(len(cells) <= 1 for _, cells in raw)
    for line, cells in raw:
        if 0 < line <= skip_lines:
            continue
        cells[:] = [visible(cell).strip() for cell in cells]
        if any(cells) or (cells and is_list):  # A lone "" is a cell that its writer meant.
            rows.append((line, cells))
        else:
            empty.append(line)
    return rows, empty


def _could_be_data(header: list[str]) -> bool:
    names_roles = roles_headed(header) >= (1 if "".join(header).isascii() else 2)
    # Data seldom numbers its cells, as a survey's headings do.
    asked = [heading for heading, word in asked_words(header).items() if heading != word]
    return not names_roles and len(asked) < FEWEST_ASKED


def table_of_rows(
    raw: list[Row],
    name: str,
    reading: Reading,
    required: Sequence[str],
    digest: str,
    allowed: Limits,
) -> Table:
    widths = [len(cells) for _, cells in raw if cells]
    allowed.check_shape(name, len(widths) - 1, max(widths, default=0))
    rows, empty = _filled_rows(raw, reading.skip_lines or 0)
    if not any(any(cells) for _, cells in rows):
        raise NoRowsError(msg("{name} is empty.", name=name))
    names_its_columns = rows[0][0] == 0
    if names_its_columns:
        start = 0
        has_header = True
    else:
        start, has_header = find_start(rows, reading, required)
    header = rows[start][1] if has_header else []
    body = rows[start + 1 :] if has_header else rows[start:]
    headings = ", ".join(filter(None, header))[:80]
    if not body:
        raise NoRowsError(
            msg(
                "{name} has a header ({headings}) and no rows under it.",
                name=name,
                headings=headings,
            )
        )
    notes: list[str] = []
    if start:
        titles = name_lines([line for line, _ in rows[:start]])
        notes.append(msg("Passed over {lines} as a title.", lines=titles))
    for kind, lines in set_aside(body, header).items():
        notes.append(msg("Set aside as {kind}: {lines}.", kind=term(kind), lines=name_lines(lines)))
    twice = [cell for cell, count in Counter(filter(role_headed, header)).items() if count > 1]
    if twice:
        notes.append(
            msg(
                "Several columns are headed {heading}. The later ones get a number.",
                heading=twice[0],
            )
        )
    first_line, _ = body[0]
    last_line, _ = body[-1]
    inside = [line for line in empty if first_line < line < last_line]
    if inside:
        notes.append(msg("Left out as empty: {lines}.", lines=name_lines(inside)))
    is_guessed = reading.header is None and not names_its_columns
    if header and is_guessed and _could_be_data(header):
        notes.append(msg("Took {headings} as the header.", headings=headings))
    running_on = [line for line, cells in body if "\n" in "".join(cells)]
    if reading.separator and running_on:
        notes.append(
            msg(
                "A quoted cell runs on to the next line from {lines}.", lines=name_lines(running_on)
            )
        )
    skipped = rows[start][0] - 1 if start else reading.skip_lines or 0
    reading = reading.model_copy(update={"header": has_header, "skip_lines": skipped})
    return Table(name, _frame(header, body, name), reading, notes, [], digest)


def _fit(table: Table, required: Sequence[str]) -> tuple[bool, ...]:
    """How well a sheet suits: it has the columns, in Chinese, and is no page of notes."""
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


def best_sheet(
    sheets: Iterable[packed.Sheet],
    name: str,
    reading: Reading,
    required: Sequence[str],
    digest: str,
    allowed: Limits,
) -> Table:
    tables = []
    problems = []
    for sheet in sheets:
        how = reading.model_copy(update={"sheet": sheet.name, "encoding": "", "separator": ""})
        try:
            table = table_of_rows(sheet.rows, name, how, required, digest, allowed)
        except InputError as error:
            problems.append(error)
            continue
        if sheet.error_lines:
            lines = name_lines(sheet.error_lines)
            table.notes.append(
                msg("Cells with an error such as #DIV/0! count as empty: {lines}.", lines=lines)
            )
        tables.append(replace(table, sheets=sheet.all_names))
        if all(_fit(table, required)):
            break
    if not tables:
        if not problems:
            raise InputError(msg("{name} has no sheet of cells.", name=name))
        # An empty sheet says less than what was wrong with another.
        raise min(problems, key=lambda problem: isinstance(problem, NoRowsError))
    best = max(tables, key=lambda table: _fit(table, required))
    if best.sheets[1:]:
        listed = ", ".join(best.sheets[:10])
        best.notes.append(
            msg("Read the sheet {sheet}, of {sheets}.", sheet=best.reading.sheet, sheets=listed)
        )
    return best
