"""The page's vetting, settings and uploads outlast the menu, a reload and a restart."""

from html import escape
from urllib.parse import urlencode

import streamlit as st
from streamlit.proto.Common_pb2 import FileURLs
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec

from pages._stimuli.vetting import steps_in
from pages._ui import address
from pages._ui.text import aside
from pages._ui.translation import tr
from pages._ui.visitor import visitor
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.messages import comma_list, msg
from sentrep_core.paths import is_classroom
from sentrep_core.study import KeptWork, Listed, Upload, Work

_UPLOADS = {part: f"_kept-{part}" for part in ("candidates", "norms", "design")}
"""Where `pages/_ui/upload.py` holds each in the session."""
_AFRESH = "new"


def _files() -> dict[str, UploadedFile]:
    return {part: file for part, key in _UPLOADS.items() if (file := st.session_state.get(key))}


def _on_the_page() -> Work:
    files = _files()
    values = address.current().values
    # The controls under an upload have keys that begin with its own.
    prefixes = tuple(f"{part}-" for part in files)
    controls = [key for key in map(str, st.session_state) if key.startswith(prefixes)]
    choices = [key for key in sorted(controls) if not key.endswith(("-remove", "/language"))]
    return Work(
        values={name: values[name] for name in sorted(values.keys() - {"lang", address.WORK})},
        uploads={part: Upload(id=file.file_id, name=file.name) for part, file in files.items()},
        choices={key: st.session_state[key] for key in choices},
    )


def _put_on_the_page(work: Work, kept: KeptWork) -> None:
    """A setting in the link comes first, since it may have been edited there."""
    address.current().values = work.values | address.current().values
    for key in _UPLOADS.values():
        st.session_state.pop(key, None)
    for part, upload in work.uploads.items():
        record = UploadedFileRec(upload.id, upload.name, "", kept.content(upload))
        st.session_state[_UPLOADS[part]] = UploadedFile(record, FileURLs())
    st.session_state.update(work.choices)


def _arrive(kept: KeptWork) -> list[str]:
    """A link names its work if it cannot hold it. The menu's link stands for the work in hand."""
    here = address.current()
    name = here.values.pop(address.WORK, [""])[-1]
    if name == _AFRESH:
        _put_on_the_page(Work(), kept)
        if not here.is_step_back:
            kept.put_aside()
    elif name and (work := kept.find(name)):
        _put_on_the_page(work, kept)
    elif name:
        # Half of the vetting would bring rejected words back under the locks.
        address.put(exclude=None, lock=None)
        return [
            msg(
                "This link's vetting and files are not kept here, so only its settings are used. "
                "To pass a design on, send its design.json."
            )
        ]
    elif here.values.keys() <= {"lang"}:
        if not here.is_step_back:
            st.session_state["_resumed"] = kept.latest()
        if work := kept.find(st.session_state.get("_resumed", "")):
            _put_on_the_page(work, kept)
            here.notes["is_resumed"] = True
    return []


def _is_worth_keeping(work: Work) -> bool:
    return bool(work.uploads) or steps_in(work.values) > 0


def _carries_on(work: Work, before: Work) -> bool:
    """If much went at once, it may have been a slip, so what there was stays listed."""
    has_its_files = all(work.uploads.get(part) == file for part, file in before.uploads.items())
    has_its_design = work.uploads.get("design") == before.uploads.get("design")
    return has_its_files and has_its_design and steps_in(work.values) >= steps_in(before.values) - 1


def _follow_new_files(before: Work) -> None:
    uploads = _on_the_page().uploads
    if uploads.get("design") != before.uploads.get("design"):
        address.put(exclude=None, lock=None, vet=None)  # They were of other words.
    if uploads.get("candidates") != before.uploads.get("candidates") and steps_in(before.values):
        address.put(script=None)  # Vetting was holding it.


def _keep(kept: KeptWork) -> None:
    here = address.current()
    before: Work | None = here.notes.get("work")
    if before:
        _follow_new_files(before)
    work = _on_the_page()
    here.notes["work"] = work
    here.values.pop(address.WORK, None)
    if not _is_worth_keeping(work):
        if before and _is_worth_keeping(before):
            kept.put_aside()
        return
    is_only_a_look = work == before or (here.is_new and here.is_step_back)
    if not (is_only_a_look and kept.find(work.name)):
        contents = {part: file.getvalue() for part, file in _files().items()}
        kept.keep(work, contents, before.name if before and _carries_on(work, before) else "")
    here.notes["is_kept"] = True
    if work.uploads or not address.fits_in_a_link():
        here.values[address.WORK] = [work.name]


def restore_and_keep() -> list[str]:
    """Before the page's slow work, which the next click would interrupt."""
    kept = KeptWork(visitor())
    remarks = []
    address.current().notes["is_kept"] = False
    try:
        if address.current().is_new:
            remarks = _arrive(kept)
        _keep(kept)
    except InputError as error:
        cause = error.message
    except OSError as error:
        cause = disk_problem(error, msg("a file") if is_classroom() else kept.folder)
    else:
        return remarks
    unkept = msg("Your work is not being kept, so save the design. {cause}", cause=cause)
    return [*remarks, unkept]


def _link(label: str, name: str) -> None:
    """A plain link, since only a new visit empties the boxes for files."""
    query = {"lang": address.current().values.get("lang", []), address.WORK: [name]}
    target = escape(urlencode(query, doseq=True))
    style = "color: inherit; font-size: 0.875rem"
    st.html(f'<a href="?{target}" style="{style}">{escape(tr(label))}</a>', width="content")


def _described(listed: Listed) -> str:
    steps = msg(
        "{when:%Y-%m-%d %H:%M}, changes and locks: {count}",
        when=listed.changed,
        count=steps_in(listed.work.values),
    )
    return comma_list([steps, *(upload.name for upload in listed.work.uploads.values())])


def _earlier_work(kept: KeptWork, in_hand: str) -> None:
    earlier = [listed for listed in kept.listed() if listed.work.name != in_hand]
    if not earlier:
        return
    with st.popover(tr(msg("Earlier work")), type="tertiary"):
        for listed in earlier:
            _link(_described(listed), listed.work.name)
        st.button(tr(msg("Delete all of these")), on_click=kept.delete_all_but, args=(in_hand,))


def show_kept_work() -> None:
    notes = address.current().notes
    work: Work = notes.get("work", Work())
    with st.container(horizontal=True, vertical_alignment="center"):
        if notes["is_kept"] and notes.get("is_resumed"):
            aside(msg("This is the work that you left. Each change is kept."))
        elif notes["is_kept"]:
            aside(msg("Your vetting, settings and files are kept for your next visit."))
        if _is_worth_keeping(work):
            _link(msg("Start afresh"), _AFRESH)
        _earlier_work(KeptWork(visitor()), work.name)
