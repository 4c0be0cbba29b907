"""The frame of every page: its settings, the menu, and messages in place of tracebacks."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from pages._ui import address
from pages._ui.fonts import font_face_css, font_folder
from pages._ui.text import notice
from sentrep_core import api
from sentrep_core.api import InputError


class Page(NamedTuple):
    group: str
    title: str
    icon: str
    question: str


_LISTED = tomllib.loads(Path(__file__).with_name("pages.toml").read_text(encoding="utf-8"))
PAGES = {name: Page(*fields) for name, fields in _LISTED.items()}


def offered_pages() -> dict[str, Page]:
    return {name: page for name, page in PAGES.items() if name != "train" or not api.is_classroom()}


def link(name: str, label: str = "", **query: str) -> None:
    page = PAGES[name]
    st.page_link(
        f"pages/{name}.py",
        label=label or page.title,
        icon=f":material/{page.icon}:",
        query_params=query,
    )


def _menu() -> None:
    with st.sidebar:
        st.page_link("app.py", label="**sentrep**", icon=":material/home:")
        pages = offered_pages()
        for group in dict.fromkeys(page.group for page in pages.values()):
            st.html(f'<div class="sr-quiet" style="margin-top:0.7rem">{group}</div>')
            for name, page in pages.items():
                if page.group == group:
                    link(name)


@contextmanager
def messages() -> Iterator[None]:
    """Show bad input as a message, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        notice(str(error), "error")
    except OSError as error:
        notice(api.disk_problem(error, error.filename or "a file"), "error")


@contextmanager
def frame(name: str = "") -> Iterator[None]:
    """The page of that name, or the home page."""
    title = PAGES[name].title if name else "sentrep"
    st.set_page_config(
        f"{title} · sentrep" if name else title, layout="wide", initial_sidebar_state=260
    )
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    st.html(f"<style>{(faces := font_face_css())}{style}</style>")
    _menu()
    st.title(title, anchor=False)
    if name:
        st.write(PAGES[name].question)
    with st.container():  # Always there, so that a notice moves nothing below it.
        address.follow(name)
    with messages():
        yield
    font_folder()  # Last, since the first time takes a moment.
    if font_face_css() != faces:
        st.html(f"<style>{font_face_css()}</style>")
    api.warm_up(with_torch=name not in ("transparency", "word", "stimuli"))


@contextmanager
def progress(text: str) -> Iterator[Callable[[int, int], None]]:
    place = st.empty()

    def update(done: int, total: int) -> None:
        place.progress(done / max(total, 1), text)

    update(0, 1)
    try:
        yield update
    finally:
        place.empty()
