"""What stands between a text file's cells, if anything."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from sentrep_core.data.headings import is_heading, roles_headed
from sentrep_core.data.rows import LABEL, NUMBER, SEPARATORS, unquote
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


def _is_spaced(lines: list[str], may_be_prose: bool) -> bool:
    """A space also marks a word's boundary, or a segmentation, so a column must be no Chinese."""
    rows = [cells for line in lines if len(cells := line.split()) > 1]
    if len(rows) < 0.75 * len(lines) or not rows or is_heading(lines[0].strip()):
        return False
    if any(roles_headed(cells) > max(1, len(cells) / 2) for cells in rows[:3]):
        return True
    body, width = rows[len(rows) > 2 :], Counter(map(len, rows)).most_common(1)[0][0]
    is_even = sum(len(cells) == width for cells in rows) >= 0.9 * len(rows)
    if not is_even:
        return not may_be_prose and all(has_han(c[0]) and not has_han("".join(c[1:])) for c in body)
    columns = list(zip(*(cells for cells in body if len(cells) == width), strict=True))
    has_numbers = any(all(map(NUMBER.fullmatch, column)) for column in columns)
    if may_be_prose:
        has_labels = width == 2 and any(1 < len(set(c)) <= len(c) / 4 for c in columns)
        return len(rows) > 2 and width <= 3 and (has_numbers or has_labels)
    return has_numbers or {has_han("".join(column)) for column in columns} == {True, False}


def find_separator(text: str, name: str, may_be_prose: bool) -> str:
    """The separator that gives most rows one width. A heading that we know settles it."""
    lines = list(islice(filter(str.strip, io.StringIO(text)), 500))
    if 2 * sum(bool(LABEL.search(line)) for line in lines) > len(lines) and not _has_header(
        [re.split("[\t,]", line) for line in lines]
    ):
        return "fasttext"
    if any(re.fullmatch(r"\|?\s*:?-{2,}[-:|\s]*\|[-:|\s]*", line.strip()) for line in lines[1:8]):
        return "markdown"
    scores = {s: _score(s, lines, may_be_prose) for s in ("tab", "bars", "bang", *_IN_PROSE[::-1])}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    parts = lines[0].strip().split("，") if lines else []
    if roles_headed(parts) > max(1, len(parts) / 2):
        raise InputError(
            f"The columns of {name} are separated by full-width commas, which also occur in text. "
            "Separate them with tabs or ASCII commas."
        )
    return "space" if _is_spaced(lines, may_be_prose) else "none"
