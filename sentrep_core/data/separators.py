"""What stands between a text file's cells, if anything."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from sentrep_core.data.headings import is_heading, role_headed, roles_headed
from sentrep_core.data.rows import LABEL, NUMBER, QUOTED_HEADINGS, SEPARATORS, unquote
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han

_IN_PROSE = ("comma", "semicolon")


def _has_header(rows: list[list[str]]) -> bool:
    """A line with a heading that we know, over lines that are split too."""
    for index, row in enumerate(rows[:20]):
        if row[1:] and any(is_heading(unquote(cell)) for cell in row):
            below = [len(other) > 1 for other in rows[index + 1 :]]
            if roles_headed(row) > 1 or 2 * sum(below) >= len(below):
                return True
    return False


def _has_a_field(rows: list[list[str]]) -> bool:
    """Whether some column holds numbers, codes or labels, and not a clause of a sentence."""
    is_chinese = any(has_han("".join(row)) for row in rows)
    is_prose = has_han if is_chinese else re.compile(r"\S\s+\S").search
    columns = zip(*(row for row in rows if len(row) > 1), strict=False)
    return any(
        len(set(column)) <= len(column) / 2 or not any(map(is_prose, column)) for column in columns
    )


def _score(separator: str, lines: list[str], may_be_prose: bool) -> float:
    mark = SEPARATORS[separator]
    if separator in _IN_PROSE:
        rows = list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    else:
        rows = [line.split(mark) for line in lines]
    widths = [len(cells) for cells in rows]
    first = next((index for index, width in enumerate(widths) if width > 1), None)
    if first is None:
        return 0
    if any(is_heading(unquote(line)) for line in lines[: min(first, 20)]):
        # One heading makes a list, though each item may have a separator after it.
        is_trailing = all(row[1:] and not "".join(row[1:]).strip() for row in rows[first:])
        return 1 if is_trailing else 0
    bonus = 4 if _has_header(rows) else 0
    if separator not in _IN_PROSE:
        splits_most = sum(width > 1 for width in widths) >= len(widths) / 2
        return bonus + 3 if splits_most else bonus
    titles = min(first, 5, len(widths) // 3)
    commonest = Counter(width for width in widths if width > 1).most_common(1)[0][1]
    share = commonest / (len(widths) - titles)
    is_table = share >= 0.75 and (not may_be_prose or _has_a_field(rows))
    return bonus + share if is_table else bonus


def _are_labels(cells: Sequence[str]) -> bool:
    return 1 < len(set(cells)) <= len(cells) / 2


def _is_spaced(lines: list[str], roles: Sequence[str]) -> bool:
    """A space may also mark a word's boundary or a segmentation, so a column must show itself."""
    rows = [cells for cells in map(str.split, lines) if len(cells) > 1]
    if not rows or len(rows) < 0.7 * len(lines) or is_heading(lines[0].strip()):
        return False
    is_even = sum(len(cells) == len(rows[-1]) for cells in rows) >= 0.9 * len(rows)
    if any(roles_headed(cells) > max(1, len(cells) / 2) for cells in rows[:3]):
        return True
    body = rows[1:] if len(rows) > 3 else rows  # The first may be a header.
    firsts = [cells[0] for cells in body]
    lasts = [cells[-1] for cells in body]
    if "word" in roles:
        mixed = sum(any(map(has_han, cells)) and not all(map(has_han, cells)) for cells in body)
        is_tagged = all(re.fullmatch(".{1,2}[词詞]|[名动動形副量]", cell) for cell in lasts)
        return (
            mixed >= 0.7 * len(body)
            or is_tagged
            or (len(rows[0]) < 9 and role_headed(rows[0][0]) == "word")
        )
    if any(_are_labels(ends) and not has_han("".join(ends)) for ends in (firsts, lasts)):
        return has_han("".join(lines)) or all(map(NUMBER.fullmatch, firsts))
    if "text" in roles:
        return (
            is_even
            and len(rows[-1]) == 2
            and (_are_labels(firsts) or _are_labels(lasts))
            and len(rows) > 7
        )
    is_pair = len(rows[-1]) == 2 and (
        "sentence1" in roles or _are_labels(firsts) or _are_labels(lasts)
    )
    return is_even and (is_pair or all(map(NUMBER.fullmatch, lasts)))


def find_separator(text: str, name: str, roles: Sequence[str], is_csv: bool) -> str:
    """The separator that gives most rows one width. A heading that we know settles it."""
    if QUOTED_HEADINGS.match(text):
        return "space"
    lines = list(islice(filter(str.strip, io.StringIO(text)), 500))
    are_labelled = sum(bool(LABEL.search(line)) for line in lines) > len(lines) / 2
    if are_labelled and not _has_header([re.split("[\t,]", line) for line in lines]):
        return "fasttext"
    if any(re.fullmatch(r"\|?\s*:?-{2,}[-:|\s]*\|[-:|\s]*", line.strip()) for line in lines[1:8]):
        return "markdown"
    # The commas of 爱 ài to love, to like belong to its gloss.
    heads = [re.split("[,;\t]", line)[0] for line in lines]
    if "word" in roles and "\t" not in "".join(lines) and not is_csv and _is_spaced(heads, roles):
        return "space"
    may_be_prose = [*roles] == ["text"] and not is_csv
    candidates = ("tab", "bars", "bang", "semicolon", "comma")  # The earlier wins a tie.
    scores = {separator: _score(separator, lines, may_be_prose) for separator in candidates}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    parts = lines[0].strip().split("，") if lines else []
    is_over_numbers = parts[1:] and NUMBER.fullmatch(lines[-1].strip().split("，")[-1])
    if roles_headed(parts) > (0 if is_over_numbers else max(1, len(parts) / 2)):
        raise InputError(
            msg(
                "The columns of {name} are separated by full-width commas, which also occur in "
                "text. Separate them with tabs or ASCII commas.",
                name=name,
            )
        )
    return "space" if _is_spaced(lines, roles) else "none"
