"""Where a table's data starts: how many title lines it has, and whether a header follows."""

import re
from collections import Counter
from collections.abc import Sequence

from sentrep_core.config import Reading
from sentrep_core.data.headings import TEXT_ROLES, is_heading, role_headed, roles_headed
from sentrep_core.data.rows import MISSING, NUMBER, Row
from sentrep_core.text.script import has_han

_NAME = re.compile(r"(?![无無缺高中低]$|缺失|未知)[^\W\d]|%\w")
"""What could head a column of numbers, unlike 7-9, <1 or #DIV/0!."""
_TITLE = re.compile(r".{5}|.*[表单單词詞验驗\dA-Za-z]")


def kind_of(cell: str) -> str:
    if cell.casefold() in MISSING:
        return ""
    return "number" if NUMBER.fullmatch(cell) else "han" if has_han(cell) else "other"


def column_kinds(body: list[list[str]], width: int) -> list[str]:
    kinds = []
    for at in range(width):
        counts = Counter(filter(None, (kind_of(row[at]) for row in body if at < len(row))))
        is_numeric = counts["number"] >= 0.75 * max(counts.total(), 1)
        kinds.append("number" if is_numeric else "han" if counts["han"] else "other" * bool(counts))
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
    kinds = column_kinds(body, len(cells))
    columns = [
        (cell, kinds[at], ["".join(row[at : at + 1]) for row in body])
        for at, cell in enumerate(cells)
    ]
    # 句子 and 内容 are words, but 词语 is hardly a sentence.
    wanted = {"word"} if "word" in roles else set(TEXT_ROLES)
    named = [column[0] for column in columns if _heads(*column, wanted, "han" in kinds)]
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


def _is_surely_header(cells: list[str], body: list[list[str]]) -> bool:
    """Whatever stands above it: it has a heading that we know, and differs from its columns."""
    roles = set(map(role_headed, cells)) - {None}
    differs = any(
        (kind_of(cell), kind) == ("other", "han") or (kind == "number" and bool(_NAME.match(cell)))
        for cell, kind in zip(cells, column_kinds(body, len(cells)), strict=True)
        if kind_of(cell)
    )
    if _filled(cells) == 1:
        return (
            differs and all(_filled(row) <= 1 for row in body) and not roles.isdisjoint(TEXT_ROLES)
        )
    return (differs and bool(roles)) or {"sentence1", "sentence2"} <= roles


def find_start(rows: list[Row], reading: Reading, roles: Sequence[str] = ()) -> tuple[int, bool]:
    """How many title lines to pass over, and whether a header follows them."""
    top = [cells for _, cells in rows[:200]]
    usual = Counter(map(_filled, top[len(top) // 2 :])).most_common(1)[0][0]
    pinned = {name for name in reading.columns.values() if name and not name.isdigit()}
    is_open = reading.skip_lines is None and reading.header is not False
    if is_open and roles_headed(top[0]) == 0 and pinned.isdisjoint(top[0]):
        for at, cells in enumerate(top[1:6], start=1):
            if _is_surely_header(cells, top[at + 1 : at + 6]):
                return at, True
    for at, cells in enumerate(top[: 1 if reading.skip_lines is not None else 20]):
        is_narrow = _filled(cells) == 1 < usual and (len(cells) == 1 or bool(cells[0]) or usual > 2)
        if not is_narrow and _is_header(cells, top[at + 1 :], pinned, roles):
            return at, reading.header is not False
        could_be_title = (
            len("".join(cells)) > 3 and _TITLE.match("".join(cells))
            if usual == 1
            else _filled(cells) <= max(1, usual // 3)
        )
        if not could_be_title or (usual == 1 and at >= 2):
            break
    if reading.skip_lines is None and usual > 1:
        # With no header to end them, only lines that read as titles are passed over.
        ends = (at for at, cells in enumerate(top) if len(cells) > 1 or not _TITLE.match(cells[0]))
        return next(ends), bool(reading.header)
    return 0, bool(reading.header)
