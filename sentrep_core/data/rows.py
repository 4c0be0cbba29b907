"""A file's rows of cells, each with its line number, from delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from sentrep_core.data.headings import roles_headed
from sentrep_core.data.limits import OWN
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han

Row = tuple[int, list[str]]

SEPARATORS = {
    "tab": "\t",
    "bars": "|||",
    "bang": "_!_",
    "semicolon": ";",
    "comma": ",",
    "space": " ",
    "markdown": "|",
    "fasttext": "__label__",
    "none": "",
}
LABEL = re.compile(r"__label__([^\s,]+)")
_TOUTIAO = ["id", "code", "label", "text", "keywords"]
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)*|\.\d+)([eE][-+]?\d+)?")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."})
_QUOTED = re.compile(r'"((?:[^"]|"")*)"', re.DOTALL)

QUOTED_HEADINGS = re.compile(r'\s*"[^"\n]*"( "[^"\n]*")+ *\n')
"""How R's write.table begins."""

csv.field_size_limit(OWN.file_bytes)


def unquote(cell: str) -> str:
    match = _QUOTED.fullmatch(cell.strip())
    return match.group(1).replace('""', '"') if match else cell


def _line_by_line(text: str, mark: str) -> list[Row]:
    rows: list[Row] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            rows.append((number, []))
            continue
        cells = line.split(mark) if mark else [line]
        rows.append((number, [unquote(cell) for cell in cells]))
    return rows


def _with_quoting(text: str, mark: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=mark, strict=True, skipinitialspace=True)
    rows = []
    start = 1
    try:
        for cells in reader:
            rows.append((start, cells if len(cells) != 1 or not cells[0].isspace() else []))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            msg(
                '{name}, line {line}: a cell opens with a quote mark (") that does not close at '
                "the cell's end. Put the whole cell in quotes and double the marks inside it.",
                name=name,
                line=start,
            )
        ) from None
    return rows


def _has_row_names(rows: Sequence[list[str]], are_quoted: bool) -> bool:
    """R starts each row with a name, by default its number, and gives that column no heading."""
    if len(rows) < 2:
        return False
    header, *body = rows
    last = len(header) - 1 if header[-1] == "" else len(header)  # Lines may end in a separator.
    names = {cells[0] for cells in body}
    return (
        all(len(cells) == len(header) + 1 for cells in body)
        and any(cells[last] for cells in body)
        and len(names) == len(body)
        and (are_quoted or all(map(str.isdecimal, names)))
    )


def delimited_rows(text: str, separator: str, name: str, is_csv: bool = False) -> list[Row]:
    rows = _split(text, separator, name, is_csv)
    filled = [cells for _, cells in rows if cells]
    are_quoted = bool(re.match(r'\s*".*"\n"', text))
    # An extra comma is more likely to be a sentence's own.
    could_be_rs = are_quoted or separator in ("tab", "space")
    if could_be_rs and _has_row_names(filled, are_quoted):
        filled[0].insert(0, "index")
    return rows


def _swallowed_cells(rows: list[Row]) -> bool:
    """Whether a stray quote mark made one cell of several."""
    usual = Counter(len(cells) for _, cells in rows if cells).most_common(1)[0][0]
    return any(
        "\t" in cell and ("\n" in cell or len(cells) < usual) for _, cells in rows for cell in cells
    )


def _toutiao_rows(text: str) -> list[Row]:
    rows = [(0, _TOUTIAO)]
    for number, line in enumerate(text.split("\n"), start=1):
        rows.append((number, line.split(SEPARATORS["bang"], 4) if line else []))
    return rows


def _split(text: str, separator: str, name: str, is_csv: bool) -> list[Row]:
    mark = SEPARATORS[separator]
    if separator == "fasttext":
        return _fasttext_rows(text)
    if separator == "markdown":
        return _piped_rows(text)
    if separator == "space" and QUOTED_HEADINGS.match(text):
        return _with_quoting(text, mark, name)
    if separator == "space":
        return _spaced_rows(text)
    if separator == "bang" and re.match(r"\s*\d+_!_\d+(_!_.*?){3}(\n|$)", text):
        return _toutiao_rows(text)
    if separator in ("comma", "semicolon"):
        return _with_quoting(text, mark, name)
    if '"' in text and (separator == "tab" or (separator == "none" and is_csv)):
        # Quotes may hold line breaks here, but a stray one must not swallow the rows after it.
        try:
            rows = _with_quoting(text, mark or "\0", name)
        except InputError:
            return _line_by_line(text, mark)
        if not _swallowed_cells(rows):
            return rows
    return _line_by_line(text, mark)


def _fasttext_rows(text: str) -> list[Row]:
    """A label may stand anywhere in its line. Several are joined."""
    rows = [(0, ["text", "label"])]
    for number, line in enumerate(text.split("\n"), start=1):
        rest = LABEL.sub(" ", line).strip().removeprefix(", ")
        rows.append((number, [rest, " ".join(LABEL.findall(line))] if line.strip() else []))
    return rows


def _first_chinese(cells: list[str]) -> int:
    return next((index for index, cell in enumerate(cells) if has_han(cell)), 0)


def _spaced_layout(rows: list[list[str]]) -> tuple[int, bool]:
    """How many columns there are, and whether it is the first that holds any further spaces."""
    if roles_headed(rows[0]):
        return len(rows[1] if _has_row_names(rows, are_quoted=False) else rows[0]), False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if count >= 0.9 * len(rows):
        return width, False
    start = Counter(map(_first_chinese, rows)).most_common(1)[0][0]
    tails = [row[start + 1 :] for row in rows]
    is_word = sum(bool(tail) and not has_han("".join(tail)) for tail in tails) > len(rows) / 2
    has_gloss = is_word and not all(NUMBER.fullmatch(row[-1]) for row in rows)
    if has_gloss:
        return start + 2, False
    return max(start + 1, 2), start == 0


def _spaced_rows(text: str) -> list[Row]:
    """Where lines have different numbers of spaces, one cell holds the rest of its line."""
    lines = text.split("\n")
    sample = [cells for cells in map(str.split, lines[:500]) if len(cells) > 1]
    width, is_rest_first = _spaced_layout(sample or [[""]])
    split = str.rsplit if is_rest_first else str.split
    return [
        (number, list(map(unquote, split(line.strip(), None, width - 1))))
        for number, line in enumerate(lines, start=1)
    ]


def _piped_rows(text: str) -> list[Row]:
    """A Markdown table, whose rule counts as an empty line."""
    rows: list[Row] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if re.fullmatch(r"[-+=:|\s]*", line):
            rows.append((number, []))
            continue
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        rows.append((number, [cell.replace("\\|", "|") for cell in cells]))
    return rows
