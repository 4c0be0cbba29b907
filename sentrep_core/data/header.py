"""Where a table's data starts: how many title lines it has, and whether a header follows."""

import re
from collections import Counter
from collections.abc import Sequence

from sentrep_core.config import Reading
from sentrep_core.data.headings import (
    FEWEST_ASKED,
    TEXT_ROLES,
    asked_words,
    is_heading,
    role_headed,
    roles_headed,
)
from sentrep_core.data.rows import MISSING, NUMBER, Row
from sentrep_core.text.script import has_han

_NAME = re.compile(r"(?![无無缺高中低]$|缺失|未知)[^\W\d]|%\w")
"""What could head a column of numbers, unlike 7-9, <1 or #DIV/0!."""
_TITLE = re.compile(r".{5}|.*[表单單词詞验驗\dA-Za-z]")


def kind_of(cell: str) -> str:
    if cell.casefold() in MISSING:
        return ""
    if NUMBER.fullmatch(cell):
        return "number"
    return "han" if has_han(cell) else "other"


def column_kinds(body: list[list[str]], width: int) -> list[str]:
    kinds = []
    for index in range(width):
        counts = Counter(filter(None, (kind_of(row[index]) for row in body if index < len(row))))
        is_numeric = counts["number"] >= 0.75 * max(counts.total(), 1)
        if is_numeric:
            kinds.append("number")
        elif counts["han"]:
            kinds.append("han")
        else:
            kinds.append("other" if counts else "")
    return kinds


def _heads(cell: str, kind: str, below: list[str], wanted: set[str], has_chinese: bool) -> bool:
    """Whether a heading that we know stands over a column that it cannot be a cell of, or names."""
    if not is_heading(cell) or cell in below:
        return False
    role = role_headed(cell)
    names_texts = role in wanted and (kind == "han" or (kind != "number" and not has_chinese))
    names_labels = role in ("label", "split", "rater") and 2 * len(set(below)) <= len(below)
    return names_texts or (bool(below) and (names_labels or kind not in ("", kind_of(cell))))


def _is_header(
    cells: list[str], body: list[list[str]], pinned: set[str], roles: Sequence[str]
) -> bool:
    """A row that could be data is a header only if it names a column that is needed."""
    if not pinned.isdisjoint(cells):
        return True
    if roles_headed(cells) > 1:  # Files that were pasted together repeat their header.
        body = [row for row in body if row != cells]
    kinds = column_kinds(body, len(cells))
    columns = [
        (cell, kinds[index], ["".join(row[index : index + 1]) for row in body])
        for index, cell in enumerate(cells)
    ]
    # 句子 and 内容 are words, but 词语 is hardly a sentence.
    wanted = {"word"} if "word" in roles else set(TEXT_ROLES)
    named = [
        cell for cell, kind, below in columns if _heads(cell, kind, below, wanted, "han" in kinds)
    ]
    if len(cells) == 1:
        return bool(named) and (role_headed(cells[0]) in TEXT_ROLES or not roles)
    votes = [
        kind == "number" and bool(_NAME.match(cell))
        for cell, kind, below in columns
        if kind_of(cell) and (kind == "number" or cell in below)
    ]
    is_short = all(len(cell) < 40 and not re.search("[。？！?!]", cell) for cell in cells)
    if named and is_short and (any(map(str.isascii, named)) or not votes or any(votes)):
        return True
    if votes:
        return sum(votes) > len(votes) / 2 or (any(votes) and roles_headed(cells) > 0)
    are_names = all(
        re.fullmatch(r"[A-Za-z_][\w .-]{0,30}", cell, re.ASCII) for cell in cells if cell
    )
    is_over_chinese = any(cell and kind == "han" for cell, kind, _ in columns)
    return are_names and (is_over_chinese or roles_headed(cells) > 1)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _known_headings(cells: list[str], body: list[list[str]]) -> int:
    """How many columns a line names, if it differs from them. A heading is not in its column."""
    kinds = column_kinds(body, len(cells))
    over_numbers = [cell for cell, kind in zip(cells, kinds, strict=True) if kind == "number"]
    asked = len(set(asked_words(over_numbers).values()))
    if asked >= FEWEST_ASKED:
        return asked
    headings = [
        cell
        for index, cell in enumerate(cells)
        if not any(row[index : index + 1] == [cell] for row in body)
    ]
    roles = set(map(role_headed, headings)) - {None}
    differs = any(
        (kind_of(cell), kind) == ("other", "han") or (kind == "number" and bool(_NAME.match(cell)))
        for cell, kind in zip(cells, kinds, strict=True)
        if kind_of(cell)
    )
    if _filled(cells) == 1:
        heads_a_list = all(_filled(row) <= 1 for row in body) and not roles.isdisjoint(TEXT_ROLES)
        return int(differs and heads_a_list)
    return len(roles) if differs or {"sentence1", "sentence2"} <= roles else 0


def _lower_header(top: list[list[str]]) -> int:
    """Of the next few lines, the one that names most columns, or 0. It is never a line of data."""
    has_rival = _filled(top[0]) > 1 and _is_header(top[0], top[1:], set(), ())
    best = 0
    most = _known_headings(top[0], top[1:])
    for index, cells in enumerate(top[1:6], start=1):
        is_full_rival = has_rival and _filled(top[0]) >= _filled(cells)
        if is_full_rival and "number" in map(kind_of, cells):
            continue
        # Enough lines that one of labels or units does not hide what the columns hold.
        body = [row for row in top[index + 1 : index + 21] if not is_import_line(row)]
        known = _known_headings(cells, body)
        if known > most:
            best = index
            most = known
    return best


def is_import_line(cells: list[str]) -> bool:
    """Qualtrics writes its own codes for the columns under their headings."""
    return cells[0].startswith('{"ImportId"')


def find_start(rows: list[Row], reading: Reading, roles: Sequence[str] = ()) -> tuple[int, bool]:
    """How many title lines to pass over, and whether a header follows them."""
    top = [cells for _, cells in rows[:200]]
    usual = Counter(map(_filled, top[len(top) // 2 :])).most_common(1)[0][0]
    pinned = {name for name in reading.columns.values() if name and not name.isdigit()}
    is_open = reading.skip_lines is None and reading.header is not False
    if is_open and roles_headed(top[0]) == 0 and pinned.isdisjoint(top[0]):
        lower = _lower_header(top)
        if lower:
            return lower, True
    searched = 20 if reading.skip_lines is None else 1
    for index, cells in enumerate(top[:searched]):
        is_narrow = _filled(cells) == 1 < usual and (len(cells) == 1 or bool(cells[0]) or usual > 2)
        if not is_narrow and _is_header(cells, top[index + 1 :], pinned, roles):
            return index, reading.header is not False
        if usual == 1:
            line = "".join(cells)
            could_be_title = len(line) > 3 and bool(_TITLE.match(line))
        else:
            could_be_title = _filled(cells) <= max(1, usual // 3)
        if not could_be_title or (usual == 1 and index >= 2):
            break
    if reading.skip_lines is None and usual > 1:
        # With no header to end them, only lines that read as titles are passed over.
        ends = (
            index for index, cells in enumerate(top) if len(cells) > 1 or not _TITLE.match(cells[0])
        )
        return next(ends), bool(reading.header)
    return 0, bool(reading.header)
