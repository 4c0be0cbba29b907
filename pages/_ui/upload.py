"""Uploading a table: how it was read, overruling that, and choosing its columns."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages._ui import controls
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice
from pages._ui.translation import tr, tr_term
from sentrep_core.config import Reading
from sentrep_core.config_help import validated
from sentrep_core.data import (
    ENCODINGS,
    SEPARATORS,
    Input,
    Table,
    find_columns,
    open_input,
    parse_tables,
    public_sets,
    rival_notes,
    turned_survey,
)
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences, term
from sentrep_core.paths import is_classroom

_FORMATS = msg(
    "CSV, TSV, a plain list, xlsx, xls, ods, JSON, Parquet, or a zip with a folder a class."
)
_SEVERAL = msg("One table, or one for each participant: choose them all at once, or give a zip.")
_FOUND = msg("as found")
_ROLE_NAMES = {"sentence1": msg("first sentence"), "sentence2": msg("second sentence")}


def _select(label: str, options: list[str], *start: Any, key: str, **looks: Any) -> Any:
    """What is chosen for a file lasts as long as the file does."""
    return controls.file_control(
        st.selectbox, label, key, options, *start, persist_state="session", width=260, **looks
    )


def _overrule(key: str) -> Reading:
    with st.container(horizontal=True):
        encoding = _select(msg("Encoding"), [_FOUND, *ENCODINGS], 0, tr_term, key=f"{key}-encoding")
        separator = _select(
            msg("Separator"), [_FOUND, *SEPARATORS], 0, tr_term, key=f"{key}-separator"
        )
        header = _select(
            msg("Has a header"), [_FOUND, "yes", "no"], 0, tr_term, key=f"{key}-header"
        )
        skip = st.number_input(
            tr(msg("Title lines")),
            0,
            100,
            None,
            key=f"{key}-skip",
            placeholder=tr(_FOUND),
            persist_state="session",
        )
    chosen = {"encoding": encoding, "separator": separator, "header": header, "skip_lines": skip}
    overruled = {name: value for name, value in chosen.items() if value not in (_FOUND, None)}
    return validated(Reading, overruled)


def _role_name(role: str) -> str:
    return _ROLE_NAMES.get(role) or term(role)


def _column_box(
    role: str, is_required: bool, names: list[str], guessed: str | None, key: str
) -> str | None:
    """None while a required role has no column, and "" for an optional role that has none."""
    if is_required:
        label = msg("Column of the {role}", role=_role_name(role))
        options = names
        start = names.index(guessed) if guessed else None
    else:
        label = msg("Column of the {role} (optional)", role=_role_name(role))
        options = [*names, ""]
        start = options.index(guessed or "")
    chosen: str | None = _select(
        label, options, start, lambda name: name or tr_term("(none)"), key=key
    )
    return chosen


def _choose_columns(
    table: Table, key: str, required: Sequence[str], optional: Sequence[str]
) -> Input:
    names: list[str] = list(table.frame.columns)
    try:
        guessed = find_columns(table, required, optional)
    except InputError:
        guessed = {}
    chosen: dict[str, str | None] = {}
    with st.container(horizontal=True):
        for role in [*required, *optional]:
            box_key = f"{key}-{role}-{names}-{required}"
            chosen[role] = _column_box(role, role in required, names, guessed.get(role), box_key)
    if all(chosen[role] == column for role, column in guessed.items()):
        for note in rival_notes(table, guessed):
            notice(note)
    missing = [role for role in required if chosen[role] is None]
    if missing:
        if len(names) >= len(required):
            advice = msg("Choose it above.")
        else:
            advice = msg("It needs {count} columns.", count=len(required))
        raise InputError(
            msg(
                "It is not clear which column of {name} holds the {role}. {advice}",
                name=table.name,
                role=_role_name(missing[0]),
                advice=advice,
            )
        )
    columns = {role: column or "" for role, column in chosen.items()}
    return open_input(table.choosing(columns), required, optional)


def has_upload(key: str) -> bool:
    return bool(st.session_state.get(f"_kept-{key}"))


def _as_list(uploaded: UploadedFile | list[UploadedFile] | None) -> list[UploadedFile]:
    if uploaded is None:
        return []
    return uploaded if isinstance(uploaded, list) else [uploaded]


def _kept_files(label: str, key: str, formats: str, several: bool) -> list[UploadedFile]:
    """Streamlit drops an upload when its view is left, so the latest is kept until removed."""
    kept = f"_kept-{key}"
    uploaded = st.file_uploader(
        tr(label),
        key=key,
        help=tr(formats),
        accept_multiple_files=several,
        on_change=lambda: st.session_state.update({kept: st.session_state[key]}),
    )
    files = _as_list(uploaded)
    if files or not has_upload(key):
        return files
    earlier = _as_list(st.session_state[kept])
    names = ", ".join(file.name for file in earlier)
    with st.container(horizontal=True, vertical_alignment="center"):
        aside(msg("Still using {names}.", names=names))
        st.button(
            tr(msg("Remove it")), f"{key}-remove", on_click=st.session_state.pop, args=(kept,)
        )
    return earlier


def kept_file(label: str, key: str, formats: str = _FORMATS) -> UploadedFile | None:
    files = _kept_files(label, key, formats, several=False)
    return files[0] if files else None


def upload_table(
    label: str, key: str, required: Sequence[str], optional: Sequence[str] = ()
) -> Input | None:
    """Where a subject is asked for, it takes a file for each participant too."""
    several = "subject" in (*required, *optional)
    files = _kept_files(label, key, _SEVERAL if several else _FORMATS, several)
    if not files:
        return None
    key = "-".join([key, *(file.file_id for file in files)])
    uploads = [(file.name, file.getvalue()) for file in files]

    def parse(how: Reading) -> Table:
        table = parse_tables(uploads, how, required)
        survey = turned_survey(table) if "word" in required else None
        return survey or table

    def read(how: Reading) -> Table:
        return remembered((key, repr(how)), msg("Reading the file"), lambda _: parse(how))

    details = st.expander(tr(msg("How the file was read, and a preview")))
    with details:
        reading = _overrule(key)
    # Before the chosen sheet is read, so that the box stays when that one is empty.
    could_be_workbook = len(uploads) == 1 and uploads[0][1].startswith((b"PK", b"\xd0\xcf"))
    first = read(Reading()) if could_be_workbook else None
    if first and len(first.sheets) > 1:
        at = first.sheets.index(first.reading.sheet)
        sheet = _select(msg("Sheet"), first.sheets, at, key=f"{key}-sheet")
        if sheet != first.reading.sheet:  # Or the same sheet would be read twice.
            reading = reading.model_copy(update={"sheet": sheet})
    table = read(reading)
    with details:
        show_table(
            table.frame.head(8),
            msg("The file's first rows"),
            as_given=table.frame,
            hide_index=False,
        )
    aside(
        msg(
            "{how_read} A link to this page does not hold the file.",
            how_read=table.described,
        )
    )
    if table.notes:
        notice(sentences(table.notes))
    return _choose_columns(table, key, required, optional)


def typed_or_uploaded(
    label: str, example: str, role: str, file_key: str, optional: Sequence[str] = ()
) -> Input:
    """A list from a box, unless a file is given."""
    left, right = st.columns(2)
    with right:
        upload = upload_table(msg("Or a table"), file_key, [role], optional)
    with left:
        typed = controls.text(label, "items", example, 130, disabled=upload is not None)
    if upload is not None:
        return upload
    if not typed.strip():
        raise InputError(msg("Type something, or give a file."))
    return open_input([line for line in typed.splitlines() if line.strip()], [role])


def only_rows(upload: Input, key: str) -> Input:
    """Let the user keep some rows, such as the real words of a lexical decision study."""
    frame = upload.table.frame
    sample = frame.iloc[:: len(frame) // 2000 + 1]
    free = [str(column) for column in frame if column not in upload.columns.values()]
    kinds = [column for column in free if 1 < sample[column].nunique() <= 12]
    if not kinds:
        return upload
    with st.container(horizontal=True):
        column = _select(
            msg("Use only the rows where (optional)"),
            kinds,
            None,
            key=f"{key}-where",
            placeholder=tr(msg("All rows")),
        )
        if column is None:
            return upload
        values = sorted(frame[column].unique())[:100]
        kept = st.multiselect(
            tr(msg("is one of")),
            values,
            values[:1],
            placeholder="–",
            key=f"{key}-is-{column}",
            width=260,
            persist_state="session",
        )
    if not kept:
        raise InputError(msg("Choose which values to keep."))
    upload = upload.where(column, kept)
    aside(msg("That keeps {kept:,} of {total:,} rows.", kept=len(upload.given), total=len(frame)))
    return upload


def offer_data_set(name: str) -> bool:
    """A public data set's terms, and a button that fetches it if it is not here yet."""
    source = public_sets()[name]
    aside(
        msg(
            "{title}\nSource: {citation}\nTerms: {terms}",
            title=msg(source.title),
            citation=msg(source.citation),
            terms=msg(source.terms),
        )
    )
    if not source.is_at_hand and is_classroom():
        notice(msg("{name} is not on the computer that serves the app.", name=name))
    elif not source.is_at_hand and st.button(
        tr(msg("Download it")), icon=":material/download:", type="primary"
    ):
        with st.spinner(tr(msg("Downloading")), show_time=True):
            source.download()
        st.rerun()
    return source.is_at_hand
