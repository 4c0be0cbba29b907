"""The frame of every page: its settings, the menu, and messages in place of tracebacks."""

import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages._ui import address
from pages._ui.fonts import font_face_css, font_folder
from pages._ui.text import notice
from pages._ui.translation import LANGUAGES, current_language, nearest_language, tr
from pages._ui.visitor import cookie_script
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.messages import msg
from sentrep_core.paths import is_classroom


class Page(NamedTuple):
    group: str
    title: str
    icon: str
    question: str


_LISTED = tomllib.loads(Path(__file__).with_name("pages.toml").read_text(encoding="utf-8"))
PAGES = {
    name: Page(msg(group), msg(title), icon, msg(question))
    for name, (group, title, icon, question) in _LISTED.items()
}
_FOLDED = (msg("Run a study"), msg("Models and results"))


def offered_pages() -> dict[str, Page]:
    return {name: page for name, page in PAGES.items() if name != "train" or not is_classroom()}


def _language_query() -> dict[str, str]:
    """A chosen language goes with every link."""
    return {"lang": current_language()} if "lang" in address.current().values else {}


def link(name: str, label: str = "", **query: str) -> None:
    page = PAGES[name]
    st.page_link(
        f"pages/{name}.py",
        label=tr(label or page.title),
        icon=f":material/{page.icon}:",
        query_params=query | _language_query(),
    )


def _menu(current: str) -> None:
    with st.sidebar:
        st.page_link(
            "app.py", label="**sentrep**", icon=":material/home:", query_params=_language_query()
        )
        pages = offered_pages()
        for group in dict.fromkeys(page.group for page in pages.values()):
            names = [name for name, page in pages.items() if page.group == group]
            if group not in _FOLDED:
                st.html(f'<div class="sr-job">{tr(group)}</div>')
            with st.expander(tr(group), current in names) if group in _FOLDED else nullcontext():
                for name in names:
                    link(name)


def _language_switch() -> None:
    st.session_state["_switch"] = current_language()
    st.segmented_control(
        tr(msg("Language")),
        list(LANGUAGES),
        required=True,
        format_func=LANGUAGES.__getitem__,
        key="_switch",
        on_change=lambda: address.put(lang=st.session_state["_switch"]),
        label_visibility="collapsed",
    )


def _streamlits_words() -> str:
    """Streamlit has no translations, so CSS puts ours in place of its few words."""
    words = {
        "[data-testid=stFileUploaderDropzone] > span button p": msg("Upload"),
        "[data-testid=stFileUploaderDropzoneInstructions] span": msg("Or drop a file here"),
        "[data-testid=stTextInput] [data-testid=InputInstructions]": msg("Press Enter to apply"),
        "[data-testid=stNumberInput] [data-testid=InputInstructions]": msg("Press Enter to apply"),
        "[data-testid=stTextArea] [data-testid=InputInstructions]": msg(
            "Press Ctrl+Enter to apply"
        ),
    }
    return "".join(
        f"{place}{{visibility:hidden;font-size:0}}"
        f"{place}::after{{content:'{tr(text)}';visibility:visible;font-size:0.85rem}}"
        for place, text in words.items()
        if current_language() != "en"
    )


@st.cache_resource(show_spinner=False)
def _load_torch() -> None:
    import threadpoolctl
    import torch

    # Threads that spin while they wait for a core, behind the browser or a job, are slower.
    threads = max((os.cpu_count() or 1) // 2, 1)
    torch.set_num_threads(threads)
    threadpoolctl.threadpool_limits(threads, "blas")


def wait_for_torch() -> None:
    """Also before SciPy or scikit-learn, which fail while another thread is importing torch."""
    with st.spinner(tr(msg("Loading the models"))):
        _load_torch()


@contextmanager
def messages() -> Iterator[None]:
    """Show bad input as a message, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        notice(error.message, "error")
    except OSError as error:
        place = error.filename if error.filename and not is_classroom() else msg("a file")
        notice(disk_problem(error, place), "error")


@contextmanager
def frame(name: str = "") -> Iterator[None]:
    """The page of that name, or the home page, which waits for torch where it first needs it."""
    remarks = address.follow(name)
    asked = address.current().values.get("lang", [st.context.locale or "en"])[-1]
    st.session_state["_language"] = nearest_language(asked)
    title = tr(PAGES[name].title) if name else "sentrep"
    st.set_page_config(
        f"{title} · sentrep" if name else title,
        layout="wide",
        initial_sidebar_state="collapsed" if name == "lesson" else 260,
    )
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    faces = font_face_css()
    st.html(f"<style>{faces}{style}{_streamlits_words()}</style>")
    # The browser goes by this for the characters' regional shapes, and for reading aloud.
    scripts = [f"document.documentElement.lang = '{current_language()}'"]
    if is_classroom():
        scripts.append(cookie_script())
    st.html(f"<script>{'; '.join(scripts)}</script>", unsafe_allow_javascript=True)
    _menu(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        _language_switch()
    if name:
        question = st.container(horizontal=True, vertical_alignment="center", key="question")
        question.markdown(tr(PAGES[name].question), width="stretch")
        st.session_state["_corner"] = question
    with st.container():  # Always there, so that a notice moves nothing below it.
        for remark in remarks:
            notice(remark, "warning")
    if name:
        wait_for_torch()
    with messages():
        yield
    font_folder()  # Last, since the first time takes a moment.
    if font_face_css() != faces:
        st.html(f"<style>{font_face_css()}</style>")


def corner() -> DeltaGenerator:
    """Beside the page's question: the place for what few visitors change."""
    row: DeltaGenerator = st.session_state["_corner"]
    return row.container(horizontal=True, vertical_alignment="center", width="content")


@contextmanager
def progress(text: str) -> Iterator[Callable[[int, int], None]]:
    place = st.empty()

    def update(done: int, total: int) -> None:
        place.progress(done / max(total, 1), tr(text))

    update(0, 1)
    try:
        yield update
    finally:
        place.empty()
