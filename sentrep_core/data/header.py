"""Where a table's data starts and ends: its title lines, its header, its units and its totals."""

import re
from collections import Counter
from collections.abc import Sequence
from math import isclose

from sentrep_core.config import Reading
from sentrep_core.data.headings import TEXT_ROLES, is_heading, role_headed, roles_headed
from sentrep_core.data.rows import MISSING, NUMBER, Row
from sentrep_core.text.script import has_han

_UNIT = re.compile(
    r"[(\[（].*[)\]）]|ms|msec|s|sec|%|z|n|units?|count|score|points|text|per million|log(10)?"
    r"|\d+\s*(-|–|~|to)\s*\d+|单位.*|毫秒|秒|次|分|个|画|岁",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|sd|合计|总计|小计|总和|总数"
    r"|平均[值分数]?|均值|合計|總計|小計|總和|标准差|標準差)[:：]?",
    re.IGNORECASE,
)


def _kind(cell: str) -> str:
    if cell.casefold() in MISSING:
        return ""
    return "number" if NUMBER.fullmatch(cell) else "han" if has_han(cell) else "other"


def _column_kinds(body: list[list[str]], width: int) -> list[str]:
    kinds = []
    for at in range(width):
        counts = Counter(filter(None, (_kind(row[at]) for row in body if at < len(row))))
        is_numeric = counts["number"] >= 0.75 * max(counts.total(), 1)
        kinds.append("number" if is_numeric else "han" if counts["han"] else "other" * bool(counts))
    return kinds


def _is_header(
    cells: list[str], body: list[list[str]], pinned: set[str], roles: Sequence[str]
) -> bool:
    """A row that could be data is a header only if it names a column that is needed."""
    if not pinned.isdisjoint(cells):
        return True
    columns = list(zip(cells, _column_kinds(body, len(cells)), strict=True))
    recurs = [any(row[at : at + 1] == [cell] for row in body) for at, cell in enumerate(cells)]
    fitting = ("han",) if any(kind == "han" for _, kind in columns) else ("other", "")
    wanted = set(roles) & set(TEXT_ROLES) or set(TEXT_ROLES)
    names_text = any(
        is_heading(cell)
        and (
            (kind == "han" and cell.isascii()) or (role_headed(cell) in wanted and kind in fitting)
        )
        for cell, kind in columns
    )
    votes = [
        kind == "number" and _kind(cell) != "number"
        for (cell, kind), is_repeated in zip(columns, recurs, strict=True)
        if _kind(cell) and (kind == "number" or is_repeated)
    ]
    is_short = all(len(cell) < 40 and not re.search("[。？！?!]", cell) for cell in cells)
    is_english = any(
        cell.isascii() and is_heading(cell) and not again
        for cell, again in zip(cells, recurs, strict=True)
    )
    if (names_text and is_short and (is_english or not votes or any(votes))) or (
        is_english and len(cells) == 1
    ):
        return True
    if votes and len(cells) > 1:
        return sum(votes) > len(votes) / 2 or (any(votes) and roles_headed(cells) > 0)
    are_names = all(
        re.fullmatch(r"[A-Za-z_][\w .-]{0,30}", cell, re.ASCII) for cell in cells if cell
    )
    is_over_chinese = any(cell and kind == "han" for cell, kind in columns)
    return len(cells) > 1 and are_names and (is_over_chinese or roles_headed(cells) > 1)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_surely_header(cells: list[str], body: list[list[str]]) -> bool:
    """Whatever stands above it: it has a heading that we know, and differs from its columns."""
    columns = list(zip(map(_kind, cells), _column_kinds(body, len(cells)), strict=True))
    if _filled(cells) == 1:
        is_over_a_list = all(_filled(row) <= 1 for row in body)
        return is_over_a_list and ("other", "han") in columns and roles_headed(cells) > 0
    differs = any(
        (own, below) == ("other", "han") or (own not in ("", below) and below == "number")
        for own, below in columns
    )
    is_numbered = {"sentence1", "sentence2"} <= set(map(role_headed, cells))
    return (differs and roles_headed(cells) > 0) or is_numbered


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
            len("".join(cells)) > 3 if usual == 1 else _filled(cells) <= max(1, usual // 3)
        )
        if not could_be_title or (usual == 1 and at >= 2):
            break
    if reading.skip_lines is None and usual > 1:
        return next(at for at, cells in enumerate(top) if len(cells) > 1), bool(reading.header)
    return 0, bool(reading.header)


def is_units(cells: list[str], body: list[list[str]]) -> bool:
    """Of the row under a header."""
    filled = [
        (cell, kind)
        for cell, kind in zip(cells, _column_kinds(body, len(cells)), strict=True)
        if _kind(cell)
    ]
    is_over_numbers = any(kind == "number" for _, kind in filled)
    return is_over_numbers and all(_UNIT.fullmatch(cell) for cell, _ in filled)


def _sums_up(cell: str, column: list[str]) -> bool:
    try:
        total, *values = (
            float(c.replace(",", ".")) for c in (cell, *column) if _kind(c) == "number"
        )
    except ValueError:
        return False
    # A word such as 平均 may well be rated as the mean is, so a rounded mean must have decimals.
    decimals = len(re.split("[.,]", cell + ".")[1])
    is_mean = (
        bool(values and decimals) and abs(total - sum(values) / len(values)) <= 0.5 * 10**-decimals
    )
    return len(values) > 1 and (is_mean or isclose(total, sum(values), rel_tol=1e-4))


def is_total(cells: list[str], body: list[list[str]]) -> bool:
    """Of a last row. 合计 and 平均 are words too, so more than the label must say so."""
    labels = [cell for cell in cells if _kind(cell) in ("han", "other")]
    if len(labels) != 1 or not _TOTAL.fullmatch(labels[0]) or not body:
        return False
    kinds, at = _column_kinds(body[-200:], len(cells)), cells.index(labels[0])
    if "number" not in map(_kind, cells):
        return False
    lacks_a_text = any(
        not cell and kind == "han" and all(_filled(r[i : i + 1]) for r in body)
        for i, (cell, kind) in enumerate(zip(cells, kinds, strict=True))
    )
    return (
        kinds[at] != _kind(labels[0])
        or labels[0][-1] in ":："
        or lacks_a_text
        or any(
            _kind(cell) == "number" and _sums_up(cell, ["".join(row[i : i + 1]) for row in body])
            for i, cell in enumerate(cells)
        )
    )
