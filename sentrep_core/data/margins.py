"""A table's lines that are no data: units under its header, and totals and notes at its end."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from math import isclose

from sentrep_core.data.header import column_kinds, is_import_line, kind_of
from sentrep_core.data.rows import Row

_UNIT = re.compile(
    r"[(\[（].*[)\]）]|ms|msec|s|sec|%|z|n|units?|count|score|points|text|per million|log(10)?"
    r"|单位.*|毫秒|秒|次|分|个|画|岁",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|m|mean|average|avg|median|sd|[合总總小共][计計]|[总總][和数數]"
    r"|平均[值分数數]?|均值|标准差|標準差)[:：]?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"([备備]?[注註]|[说說]明|(资料|資料|数据)?[来來]源|notes?|source)\s*[:：]", re.IGNORECASE
)
Cells = list[str]


def _is_units(cells: Cells, body: list[Cells]) -> bool:
    """With no item of its own, it has words where the rows have numbers."""
    if "-" in cells and set(cells) <= {"", "-"}:  # A dash for each column that has no unit.
        return True
    kinds = column_kinds(body, len(cells))
    columns = [(cell, kind) for cell, kind in zip(cells, kinds, strict=True) if kind_of(cell)]
    over_numbers = [cell for cell, kind in columns if kind == "number"]
    has_no_item = all(kind == "number" or _UNIT.fullmatch(cell) for cell, kind in columns)
    return has_no_item and bool(over_numbers) and "number" not in map(kind_of, over_numbers)


def _readings(cell: str, column: Cells) -> Iterator[list[float]]:
    for comma in (".", ""):
        with suppress(ValueError):
            yield [float(c.replace(",", comma)) for c in (cell, *column) if kind_of(c) == "number"]


def _sums_up(cell: str, column: Cells) -> bool:
    """Whether the cell is its column's sum or mean."""
    decimals = len(re.split("[.,]", cell + ".")[1])
    for total, *values in _readings(cell, column):
        if len(values) < 2:
            continue
        if isclose(total, sum(values), rel_tol=1e-4):
            return True
        # The word 平均 may well be rated 4 where the mean rating is 4.
        is_telling = decimals > 0 or total > 10
        if is_telling and abs(total - sum(values) / len(values)) <= 0.5 * 10**-decimals:
            return True
    return False


def _label(cells: Cells) -> str:
    """Of what may be a line of totals."""
    words = [cell for cell in cells if kind_of(cell) and not cell[0].isdigit() and cell[0] != "-"]
    is_labelled = len(words) == 1 and _TOTAL.fullmatch(words[0]) and "number" in map(kind_of, cells)
    return words[0] if is_labelled else ""


def _is_total(cells: Cells, body: list[Cells]) -> bool:
    """合计 and 平均 are words too, so more than the label must say so."""
    label = _label(cells)
    kinds = column_kinds(body[-200:], len(cells))
    if kinds[cells.index(label)] != kind_of(label) or label[-1] in ":：":
        return True
    for index, (cell, kind) in enumerate(zip(cells, kinds, strict=True)):
        column = ["".join(row[index : index + 1]) for row in body]
        if kind_of(cell) == "number" and _sums_up(cell, column):
            return True
        if not cell and kind == "han" and all(column):  # It alone has no item.
            return True
    return False


def _ends_in_footnote(body: list[Row]) -> bool:
    if len(body) < 2:
        return False
    _, first = body[0]
    _, last = body[-1]
    return len(first) > 1 and not any(last[1:]) and bool(_FOOTNOTE.match(last[0]))


def _under_header(cells: Cells, header: Cells) -> Cells:
    """A heading that is merged over two lines stands in both, and is no item."""
    return ["" if header[index : index + 1] == [cell] else cell for index, cell in enumerate(cells)]


def set_aside(body: list[Row], header: Cells) -> dict[str, list[int]]:
    """Takes them out of the rows, and gives their lines by kind."""
    lines: dict[str, list[int]] = {"headings": [], "units": [], "totals": [], "a footnote": []}
    # Files that were pasted together repeat their header.
    is_heading = [is_import_line(cells) or (cells[1:] and cells == header) for _, cells in body]
    if not all(is_heading):
        lines["headings"] = [line for line, _ in compress(body, is_heading)]
        body[:] = [row for row, is_left in zip(body, is_heading, strict=True) if not is_left]
    below = [cells for _, cells in body[1:50]]
    if header and below and _is_units(_under_header(body[0][1], header), below):
        lines["units"].append(body.pop(0)[0])
    while _ends_in_footnote(body):
        lines["a footnote"].insert(0, body.pop()[0])
    end = len(body)
    while end > max(len(body) - 4, 1) and _label(body[end - 1][1]):
        end -= 1
    for index in range(end, len(body)):
        if _is_total(body[index][1], [cells for _, cells in body[:index]]):
            lines["totals"] = [line for line, _ in body[index:]]
            del body[index:]
            break
    return {kind: found for kind, found in lines.items() if found}
