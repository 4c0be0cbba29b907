"""Where a table starts: how many title lines it has, and whether a header follows them."""

import re
from collections import Counter

from sentrep_core.config import Reading
from sentrep_core.data.headings import is_heading, roles_headed
from sentrep_core.data.rows import MISSING, NUMBER, Row
from sentrep_core.text.script import has_han


def _looks_like_header(cells: list[str], body: list[list[str]], pinned: set[str]) -> bool:
    known = [cell for cell in cells if is_heading(cell) or cell in pinned]
    if len(cells) == 1 or any(cell.isascii() or cell in pinned for cell in known):
        return bool(known)
    votes = []
    for at, cell in enumerate(cells):
        below = [row[at] for row in body if at < len(row) and row[at].casefold() not in MISSING]
        if not below or cell.casefold() in MISSING:
            continue
        if sum(bool(NUMBER.fullmatch(value)) for value in below) >= 0.9 * len(below):
            votes.append(not NUMBER.fullmatch(cell))
        elif cell in below:
            votes.append(False)
    if votes:
        return sum(votes) > len(votes) / 2 or (any(votes) and bool(known))
    all_names = all(re.fullmatch(r"[A-Za-z_][\w .-]{0,30}", cell, re.ASCII) for cell in cells)
    return bool(known) or (all_names and any(has_han("".join(row)) for row in body))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_surely_header(cells: list[str], body: list[list[str]]) -> bool:
    """Whatever stands above it: two headings, one over numbers, or an English one over Chinese."""
    if _filled(cells) == 1:
        is_over_a_list = all(_filled(row) <= 1 for row in body) and has_han(str(body[:5]))
        return is_over_a_list and "".join(cells).isascii() and roles_headed(cells) > 0
    is_over_numbers = any(
        not NUMBER.fullmatch(cell) and all(NUMBER.fullmatch("".join(r[at : at + 1])) for r in body)
        for at, cell in enumerate(cells)
        if body and cell.casefold() not in MISSING
    )
    return roles_headed(cells) + is_over_numbers > 1


def find_start(rows: list[Row], reading: Reading) -> tuple[int, bool]:
    """How many title lines to pass over, and whether a header follows them."""
    top = [cells for _, cells in rows[:200]]
    usual = Counter(map(_filled, top[len(top) // 2 :])).most_common(1)[0][0]
    pinned = {name for name in reading.columns.values() if not name.isdigit()}
    is_open = reading.skip_lines is None and reading.header is not False
    if is_open and roles_headed(top[0]) == 0 and pinned.isdisjoint(top[0]):
        for at, cells in enumerate(top[1:6], start=1):
            if _is_surely_header(cells, top[at + 1 : at + 6]):
                return at, True
    for at, cells in enumerate(top[: 1 if reading.skip_lines is not None else 20]):
        is_narrow = _filled(cells) == 1 < usual
        if not is_narrow and _looks_like_header(cells, top[at + 1 :], pinned):
            return at, reading.header is not False
        could_be_title = (
            len("".join(cells)) > 3 if usual == 1 else _filled(cells) <= max(1, usual // 3)
        )
        if not could_be_title or (usual == 1 and at >= 2):
            break
    if reading.skip_lines is None and usual > 1:
        return next(at for at, cells in enumerate(top) if len(cells) > 1), bool(reading.header)
    return 0, bool(reading.header)
