"""Which column of a table plays which role: as chosen, by its heading, or by its content."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentrep_core.data.headings import ROLES, TEXT_ROLES, heading_key, heading_parts, role_headed
from sentrep_core.data.rows import MISSING, NUMBER
from sentrep_core.data.table import Table
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences, term
from sentrep_core.text.script import has_han, to_simplified

_ALSO_CALLED = {"subject": "rater"}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_BRACKETED = re.compile(r"\[\s*([^\s,\[\]]*)\s*\]")
_FEW_VALUES = 12


def _unbracketed(cell: str) -> str:
    """PsychoPy writes a trial's one time as the list [0.596], and no answer as []."""
    bracketed = _BRACKETED.fullmatch(cell)
    return bracketed[1] if bracketed else cell


def _sample(table: Table, column: str) -> list[str]:
    """Of the filled cells, since an experiment's file may fill a column in every third row."""
    cells = table.frame[column].to_numpy()
    filled = cells[cells != ""]
    spread = map(_unbracketed, filled[:: max(1, len(filled) // 1000)])
    return [cell for cell in spread if cell.casefold() not in MISSING]


def is_numeric(table: Table, column: str) -> bool:
    cells = _sample(table, column)
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > 0.6 * len(cells)


def _marks_thousands(cells: Sequence[str]) -> bool:
    """1,250 is a large count beside 340, and a small rating beside 4."""
    are_grouped = all(_THOUSANDS.fullmatch(cell) for cell in cells if "," in cell)
    return are_grouped and any(re.fullmatch(r"\d\d+|.*\..*|.*,.*,.*", cell) for cell in cells)


def numbers(table: Table, column: str, strict: bool = True) -> "pd.Series[float]":
    """A column as numbers, with NaN for a cell that is empty or says NA.

    Any other text is refused, or else comes as infinity.
    """
    narrow = table.frame[column].str.normalize("NFKC")  # A Chinese keyboard types ４．６.
    cells = [_unbracketed(cell) for cell in narrow]
    has_thousands = table.reading.separator != "semicolon" and _marks_thousands(cells)
    values = []
    for row, cell in zip(narrow.index, cells, strict=True):
        try:
            missing = cell.casefold() in MISSING
            value = np.nan if missing else float(cell.replace(",", "" if has_thousands else "."))
        except ValueError:
            value = np.inf
        if strict and np.isinf(value):
            name, line = table.origin(row)
            raise InputError(
                msg(
                    "{name}, line {line}: {cell} in {column} is not a number.",
                    name=name,
                    line=line,
                    cell=cell[:30],
                    column=column,
                )
            )
        values.append(np.inf if np.isinf(value) else value)
    return pd.Series(values, index=narrow.index, dtype=float)


def column_named(table: Table, name: str) -> str:
    """By its heading, in any letter case, or by its position from 1."""
    columns: list[str] = list(table.frame.columns)
    if name in columns:
        return name
    for column in columns:
        if heading_key(column) == heading_key(name):
            return column
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise InputError(
        msg(
            "{name} has no column {column}. It has: {columns}.",
            name=table.name,
            column=name,
            columns=", ".join(columns[:30]),
        )
    )


def all_by_heading(columns: Sequence[str], role: str) -> list[str]:
    """The likeliest first."""
    keys = ROLES.get(_ALSO_CALLED.get(role, role), role).split()
    found = [column for column in columns if heading_key(column) in keys]
    if role == "time" and not found:  # E-Prime's Probe.RT, and PsychoPy's answer.rt.
        return [column for column in columns if "rt" in heading_parts(column)]
    return sorted(found, key=lambda column: keys.index(heading_key(column)))


def by_heading(columns: Sequence[str], role: str) -> str | None:
    found = all_by_heading(columns, role)
    return found[0] if found else None


def is_row_number(table: Table, column: str) -> bool:
    cells = table.frame[column].tolist()[:50]
    counting = ([str(start + step) for step in range(len(cells))] for start in (0, 1))
    # A few ratings may be 1, 2, 3 by chance, unless they stand first and other numbers follow.
    first, *others = table.frame.columns
    is_enough = len(cells) > 5 or (column == first and any(is_numeric(table, c) for c in others))
    return by_heading([column], "id") is not None or (is_enough and cells in counting)


def _repeats(table: Table, column: str) -> bool:
    cells = _sample(table, column)
    return len(set(cells)) <= len(cells) / 2


def _holds_kinds(table: Table, column: str) -> bool:
    """A few values over and over. An experiment's words repeat too, but are many."""
    return _repeats(table, column) and len(set(_sample(table, column))) <= _FEW_VALUES


def _mean_length(table: Table, column: str) -> float:
    return float(np.mean([len(cell) for cell in _sample(table, column)] or [0]))


def is_label_beside(table: Table, column: str, text: str) -> bool:
    """Whether a column holds classes for another's texts, and not second sentences."""
    length = _mean_length(table, column)
    is_chinese = any(map(has_han, _sample(table, column)))
    is_text_chinese = any(map(has_han, _sample(table, text)))
    return (
        (is_text_chinese and not is_chinese)
        or length < min(0.4 * _mean_length(table, text), 30)
        or (length <= 10 and table.frame[column].nunique() <= len(table.frame) / 4)
    )


def _text_columns(table: Table, free: list[str], count: int, short: bool) -> list[str]:
    """Narrow the candidates down, for as long as enough are left."""
    candidates = [c for c in free if not is_numeric(table, c) or len(table.frame.columns) == 1]
    longest = max((_mean_length(table, column) for column in candidates), default=0)
    for keep in (
        lambda column: any(map(has_han, _sample(table, column))),
        lambda column: _mean_length(table, column) <= 5 if short else True,
        lambda column: not short or role_headed(column) != "prime",
        lambda column: not (_holds_kinds if short else _repeats)(table, column),
        lambda column: short or _mean_length(table, column) > longest / 2,
    ):
        kept = list(filter(keep, candidates))
        if len(kept) >= count:
            candidates = kept
    return candidates


def _by_content(table: Table, role: str, free: list[str], wanted: int) -> list[str]:
    """The candidates for a role. `wanted` counts the sentence roles that are still open."""
    if role == "rating":
        return [column for column in free if is_numeric(table, column)]
    if role == "label":
        repeating = [column for column in free if _repeats(table, column)]
        return repeating or [column for column in free if _mean_length(table, column) <= 20]
    if role not in TEXT_ROLES:
        return []
    texts = _text_columns(table, free, wanted, short=role == "word")
    spellings = {tuple(map(to_simplified, _sample(table, column)[:50])) for column in texts}
    if wanted == 1 and len(spellings) == 1:  # The same words in two scripts.
        return texts[:1]
    words = by_heading(texts, "word")
    if role == "text" and len(texts) > 1 and words:
        return [words]
    if len(texts) == wanted:
        return texts[:1]
    return texts if len(texts) > wanted else []


def _could_hold(table: Table, role: str, free: list[str]) -> list[str]:
    """A heading such as item or word may stand over numbers, or over English glosses."""
    if role not in TEXT_ROLES or len(free) == 1:
        return free
    texts = [column for column in free if not is_numeric(table, column)]
    chinese = [column for column in texts if any(map(has_han, _sample(table, column)))]
    rivals = [
        column
        for column in chinese
        if role_headed(column) == role or not (role_headed(column) or _repeats(table, column))
    ]
    return chinese if rivals and role in ("word", "text") else texts or free


def _unclear(table: Table, role: str, candidates: list[str], required: Sequence[str]) -> InputError:
    if candidates:
        listed = ", ".join(candidates[:12])
        cause = msg("more than one could be {role}: {columns}", role=term(role), columns=listed)
    else:
        cause = msg("none looks like {role}", role=term(role))
    example = candidates[0] if candidates else "NAME"
    advice = [msg("Choose one, as with --column {role}={column}.", role=role, column=example)]
    if not table.reading.header:
        advice.append(msg("Or add a header ({headings}).", headings=", ".join(required)))
        if len(required) == 1:
            advice.append(msg("If each line is one item, set the separator to none."))
    if len(table.sheets) > 1:
        sheet = table.reading.sheet
        sheets = ", ".join(table.sheets)
        advice.append(msg("This was the sheet {sheet}, of {sheets}.", sheet=sheet, sheets=sheets))
    return InputError(
        msg(
            "Of the columns of {name} ({columns}), {cause}. {advice}",
            name=table.name,
            columns=", ".join(table.frame.columns[:12]),
            cause=cause,
            advice=sentences(advice),
        )
    )


def find_columns(
    table: Table, required: Sequence[str], optional: Sequence[str] = ()
) -> dict[str, str]:
    """Role to column. An optional role is left out when no column clearly plays it."""
    roles = [*required, *optional]
    chosen = table.reading.columns
    if unknown := [role for role in chosen if role not in roles]:
        raise InputError(
            msg(
                "No column is needed as {role} here, only {roles}.",
                role=unknown[0],
                roles=", ".join(roles),
            )
        )
    assigned = {role: column_named(table, name) for role, name in chosen.items() if name}
    if len(set(assigned.values())) < len(assigned):
        raise InputError(
            msg("One column of {name} cannot play two roles. Choose another.", name=table.name)
        )
    roles = [role for role in roles if role in required or role not in chosen]

    def free() -> list[str]:
        return [column for column in table.frame.columns if column not in assigned.values()]

    for role in roles:
        if role not in assigned and by_heading(free(), role):
            column = by_heading(_could_hold(table, role, free()), role)
            if column:
                assigned[role] = column
    for role in roles:
        if role in assigned:
            continue
        wanted = 2 if role == "sentence1" and "sentence2" not in assigned else 1
        is_forced = len(free()) == 1 and role in required
        candidates = [c for c in free() if is_forced or not is_row_number(table, c)]
        candidates = _by_content(table, role, candidates, wanted)
        if len(candidates) == 1:
            assigned[role] = candidates[0]
        elif role in required:
            raise _unclear(table, role, candidates, required)
    return assigned


def rival_notes(table: Table, columns: dict[str, str]) -> list[str]:
    """Where a column was taken by its heading, and another's heading and cells fit as well."""
    notes: list[str] = []
    free = [column for column in table.frame.columns if column not in columns.values()]
    for role, taken in columns.items():
        rivals = all_by_heading(free, role)
        if role in table.reading.columns or not rivals:
            continue
        spelling = list(map(to_simplified, _sample(table, taken)))
        for rival in _could_hold(table, role, [taken, *rivals]):
            cells = list(map(to_simplified, _sample(table, rival)))
            if cells and cells != spelling:
                notes.append(
                    msg(
                        "Both {taken} and {rival} could be the {role}. Took {taken}.",
                        taken=taken,
                        rival=rival,
                        role=term(role),
                    )
                )
    return notes
