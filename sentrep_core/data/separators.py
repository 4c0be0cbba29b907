"""What stands between a text file's cells, if anything."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from sentrep_core.data.headings import is_heading, roles_headed
from sentrep_core.data.rows import SEPARATORS, unquote
from sentrep_core.errors import InputError
from sentrep_core.text.script import has_han

_IN_PROSE = ("comma", "semicolon")


def _has_header(rows: list[list[str]]) -> bool:
    """A line with a heading that we know, over lines that are split too."""
    for at, row in enumerate(rows[:20]):
        if row[1:] and any(is_heading(unquote(cell)) for cell in row):
            below = [len(other) > 1 for other in rows[at + 1 :]]
            if roles_headed(row) > 1 or 2 * sum(below) >= len(below):
                return True
    return False


def _has_a_field(rows: list[list[str]]) -> bool:
    """Whether some column holds numbers, codes or labels, and not a clause of a sentence."""
    is_chinese = any(has_han("".join(row)) for row in rows)
    return any(
        len(set(column)) <= len(column) / 2
        or not any(map(has_han if is_chinese else re.compile(r"\S\s+\S").search, column))
        for column in zip(*(row for row in rows if row[1:]), strict=False)
    )


def _score(separator: str, lines: list[str], may_be_prose: bool) -> float:
    mark = SEPARATORS[separator]
    if separator in _IN_PROSE:
        rows = list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    else:
        rows = [line.split(mark) for line in lines]
    widths = [len(cells) for cells in rows]
    first = next((at for at, width in enumerate(widths) if width > 1), None)
    if first is None:
        return 0
    if any(is_heading(unquote(line)) for line in lines[: min(first, 20)]):
        # One heading makes a list, though each item may have a separator after it.
        return all(row[1:] and not "".join(row[1:]).strip() for row in rows[first:])
    bonus = 4 * _has_header(rows)
    if separator not in _IN_PROSE:
        return bonus + 3 * (sum(width > 1 for width in widths) >= len(widths) / 2)
    titles = min(first, 5, len(widths) // 3)
    commonest = Counter(width for width in widths if width > 1).most_common(1)[0][1]
    share = commonest / (len(widths) - titles)
    is_table = share >= 0.75 and (not may_be_prose or _has_a_field(rows))
    return bonus + share * is_table


def find_separator(text: str, name: str, may_be_prose: bool) -> str:
    """The separator that gives most rows one width. A heading that we know settles it."""
    lines = list(islice(filter(str.strip, io.StringIO(text)), 500))
    scores = {s: _score(s, lines, may_be_prose) for s, mark in SEPARATORS.items() if mark}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    for mark, called in (("，", "full-width commas"), (None, "spaces")):
        parts = lines[0].strip().split(mark) if lines else []
        if roles_headed(parts) > max(1, len(parts) / 2) and not is_heading(lines[0].strip()):
            raise InputError(
                f"The columns of {name} are separated by {called}, which also occur in text. "
                "Separate them with tabs or ASCII commas."
            )
    return "none"
