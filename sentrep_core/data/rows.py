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
    return [
        (number, [unquote(cell) for cell in (line.split(mark) if mark else [line])])
        if line.strip()
        else (number, [])
        for number, line in enumerate(text.split("\n"), start=1)
    ]


def _with_quoting(text: str, mark: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=mark, strict=True, skipinitialspace=True)
    rows, start = [], 1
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
        rows = [
            (n, line.split(mark, 4) if line else []) for n, line in enumerate(text.split("\n"), 1)
        ]
        return [(0, _TOUTIAO), *rows]
    if separator in ("comma", "semicolon"):
        return _with_quoting(text, mark, name)
    if '"' in text and (separator == "tab" or (separator == "none" and is_csv)):
        # Quotes may hold line breaks here, but a stray one must not swallow the rows after it.
        try:
            rows = _with_quoting(text, mark or "\0", name)
        except InputError:
            return _line_by_line(text, mark)
        usual = Counter(len(cells) for _, cells in rows if cells).most_common(1)[0][0]
        if not any(
            "\t" in cell and ("\n" in cell or len(cells) < usual)
            for _, cells in rows
            for cell in cells
        ):
            return rows
    return _line_by_line(text, mark)


def _fasttext_rows(text: str) -> list[Row]:
    """A label may stand anywhere in its line. Several are joined."""
    rows = [(0, ["text", "label"])]
    for number, line in enumerate(text.split("\n"), start=1):
        rest = LABEL.sub(" ", line).strip().removeprefix(", ")
        rows.append((number, [rest, " ".join(LABEL.findall(line))] if line.strip() else []))
    return rows


def _spaced_rows(text: str) -> list[Row]:
    """Where lines have different numbers of spaces, one cell holds the rest of its line."""
    lines = text.split("\n")
    split = str.split
    rows = [cells for line in lines[:500] if (cells := line.split())[1:]] or [[""]]
    width, share = Counter(map(len, rows)).most_common(1)[0]
    if roles_headed(rows[0]):
        width = len(rows[1] if _has_row_names(rows, are_quoted=False) else rows[0])
    elif share < 0.9 * len(rows):
        starts = Counter(next((at for at, c in enumerate(row) if has_han(c)), 0) for row in rows)
        start = starts.most_common(1)[0][0]
        is_word = 2 * sum(
            not has_han("".join(row[start + 1 :])) and len(row) > start + 1 for row in rows
        ) > len(rows)
        has_gloss = is_word and not all(NUMBER.fullmatch(row[-1]) for row in rows)
        width = start + 2 if has_gloss else max(start + 1, 2)
        split = str.rsplit if not start and not has_gloss else split
    return [
        (n, list(map(unquote, split(line.strip(), None, width - 1))))
        for n, line in enumerate(lines, 1)
    ]


def _piped_rows(text: str) -> list[Row]:
    """A Markdown table, whose rule counts as an empty line."""
    lines = ["" if re.fullmatch(r"[-+=:|\s]*", line) else line.strip() for line in text.split("\n")]
    cells = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
    return [
        (n, [c.replace("\\|", "|") for c in row] if row != [""] else [])
        for n, row in enumerate(cells, 1)
    ]
