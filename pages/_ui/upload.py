"""Uploading a table: how it was read, overruling that, and choosing its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages._ui import controls
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice
from sentrep_core.config import Reading, validated
from sentrep_core.data.catalogue import catalogue
from sentrep_core.data.columns import find_columns, is_numeric, with_roles
from sentrep_core.data.decoding import ENCODINGS
from sentrep_core.data.rows import SEPARATORS, is_workbook
from sentrep_core.data.tables import Table, parse_table
from sentrep_core.errors import InputError
from sentrep_core.paths import is_classroom

_FOUND = "as found"
_ROLE_NAMES = {"sentence1": "first sentence", "sentence2": "second sentence"}


@dataclass(frozen=True)
class Upload:
    table: Table
    columns: dict[str, str]
    reading: Reading
    """What reads the file in the same way again."""

    def cells(self, role: str) -> list[str]:
        return self.table.frame[self.columns[role]].tolist()

    @property
    def key(self) -> str:
        return f"{self.table.sha256}{self.reading}"


def _overrule(key: str) -> Reading:
    with st.container(horizontal=True):
        encoding = st.selectbox(
            "Encoding", [_FOUND, *ENCODINGS], key=f"{key}-encoding", persist_state="session"
        )
        separator = st.selectbox(
            "Separator", [_FOUND, *SEPARATORS], key=f"{key}-separator", persist_state="session"
        )
        header = st.selectbox(
            "Has a header", [_FOUND, "yes", "no"], key=f"{key}-header", persist_state="session"
        )
        skip = st.number_input(
            "Title lines",
            0,
            100,
            None,
            key=f"{key}-skip",
            placeholder=_FOUND,
            persist_state="session",
        )
    chosen = {"encoding": encoding, "separator": separator, "header": header, "skip_lines": skip}
    return validated(Reading, {name: v for name, v in chosen.items() if v not in (_FOUND, None)})


def _choose_columns(
    table: Table, key: str, required: Sequence[str], optional: Sequence[str]
) -> Upload:
    names: list[str] = list(table.frame.columns)
    try:
        guessed = find_columns(table, required, optional)
    except InputError:
        guessed = {}
    chosen = {}
    with st.container(horizontal=True):
        for role in [*required, *optional]:
            label = f"Column of the {_ROLE_NAMES.get(role, role)}" + " (optional)" * (
                role in optional
            )
            options = names if role in required else [*names, ""]
            start = guessed.get(role, None if role in required else "")
            chosen[role] = st.selectbox(
                label,
                options,
                None if start is None else options.index(start),
                lambda name: name or "(none)",
                key=f"{key}-{role}-{names}-{required}",
                width=260,
                persist_state="session",
            )
    if missing := [_ROLE_NAMES.get(role, role) for role in required if chosen[role] is None]:
        advice = (
            "Choose it above."
            if len(names) >= len(required)
            else f"It needs {len(required)} columns."
        )
        raise InputError(
            f"It is not clear which column of {table.name} holds the {missing[0]}. {advice}"
        )
    table = replace(
        table,
        reading=table.reading.model_copy(
            update={"columns": {r: c or "" for r, c in chosen.items()}}
        ),
    )
    return Upload(*with_roles(table, required, optional), table.reading)


def has_upload(key: str) -> bool:
    return st.session_state.get(f"_kept-{key}") is not None


def _file(label: str, key: str) -> UploadedFile | None:
    """Streamlit drops an upload when its view is left, so the latest is kept until removed."""
    kept = f"_kept-{key}"
    file = st.file_uploader(
        label,
        key=key,
        help="CSV, TSV, xlsx, JSON Lines or a plain list.",
        on_change=lambda: st.session_state.update({kept: st.session_state[key]}),
    )
    if file is None and has_upload(key):
        earlier: UploadedFile = st.session_state[kept]
        with st.container(horizontal=True, vertical_alignment="center"):
            aside(f"Still using {earlier.name}.")
            st.button("Remove it", f"{key}-remove", on_click=st.session_state.pop, args=(kept,))
        return earlier
    return file


def upload_table(
    label: str, key: str, required: Sequence[str], optional: Sequence[str] = ()
) -> Upload | None:
    if (file := _file(label, key)) is None:
        return None
    key, content, name = f"{key}-{file.file_id}", file.getvalue(), file.name

    def read(how: Reading) -> Table:
        return remembered(
            (key, repr(how)),
            "Reading the file",
            lambda _: parse_table(content, name, how, required),
        )

    with (details := st.expander("How the file was read, and a preview")):
        reading = _overrule(key)
    # Before the chosen sheet is read, so that the box stays when that one is empty.
    if is_workbook(content) and len((first := read(Reading())).sheets) > 1:
        at = first.sheets.index(first.reading.sheet)
        sheet = st.selectbox(
            "Sheet", first.sheets, at, key=f"{key}-sheet", width=260, persist_state="session"
        )
        if sheet != first.reading.sheet:  # Or the same sheet would be read twice.
            reading = reading.model_copy(update={"sheet": sheet})
    table = read(reading)
    with details:
        show_table(table.frame.head(8), "The file's first rows", hide_index=False)
    aside(f"{table.described} A link to this page does not hold the file.")
    if table.notes:
        notice(" ".join(table.notes))
    return _choose_columns(table, key, required, optional)


def typed_or_uploaded(
    label: str, example: str, role: str, file_key: str, optional: Sequence[str] = ()
) -> Upload:
    """A list from a box, unless a file is given."""
    left, right = st.columns(2)
    with right:
        upload = upload_table("Or a table", file_key, [role], optional)
    with left:
        typed = controls.text(label, "items", example, 130, disabled=upload is not None)
    if upload is not None:
        return upload
    if not typed.strip():
        raise InputError("Type something, or give a file.")
    table = parse_table(
        typed.encode("utf-8", "replace"),
        "The list",
        Reading(separator="none", header=False, skip_lines=0, encoding="utf-8"),
    )
    return Upload(
        replace(table, frame=table.frame.set_axis([role], axis=1)), {role: role}, table.reading
    )


def numeric_columns(upload: Upload) -> list[str]:
    """Apart from the columns that have a role."""
    free = [str(column) for column in upload.table.frame if column not in upload.columns.values()]
    return [column for column in free if is_numeric(upload.table, column)]


def only_rows(upload: Upload, key: str) -> Upload:
    """Let the user keep some rows, such as the real words of a lexical decision study."""
    frame = upload.table.frame
    kinds = [
        str(c)
        for c in frame
        if c not in upload.columns.values()
        and 1 < frame[c].iloc[:: len(frame) // 2000 + 1].nunique() <= 12
    ]
    if not kinds:
        return upload
    with st.container(horizontal=True):
        column = st.selectbox(
            "Use only the rows where (optional)",
            kinds,
            None,
            key=f"{key}-where",
            placeholder="All rows",
            persist_state="session",
            width=260,
        )
        if column is None:
            return upload
        values = sorted(frame[column].unique())[:100]
        kept = st.multiselect(
            "is one of",
            values,
            values[:1],
            key=f"{key}-is-{column}",
            width=260,
            persist_state="session",
        )
    if not kept:
        raise InputError("Choose which values to keep.")
    rows = frame[frame[column].isin(kept)]
    aside(f"That keeps {len(rows):,} of {len(frame):,} rows.")
    return replace(
        upload,
        table=replace(upload.table, frame=rows, sha256=f"{upload.table.sha256}{column}{kept}"),
    )


def at_hand(name: str) -> bool:
    """A public data set's terms, and a button that fetches it if it is not here yet."""
    source = catalogue()[name]
    aside(f"{source.title}.\nSource: {source.citation}\nTerms: {source.terms}")
    if not source.is_at_hand and is_classroom():
        notice(f"{name} is not on the computer that serves the app.")
    elif not source.is_at_hand and st.button(
        "Download it", icon=":material/download:", type="primary"
    ):
        with st.spinner("Downloading", show_time=True):
            source.download()
        st.rerun()
    return source.is_at_hand
