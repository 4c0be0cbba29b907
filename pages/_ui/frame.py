"""The frame of every page: its settings, the menu, and messages in place of tracebacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from pages._ui import address
from pages._ui.fonts import font_face_css, font_folder
from pages._ui.text import notice
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.paths import is_classroom


class Page(NamedTuple):
    group: str
    title: str
    icon: str
    question: str


PAGES = {
    "characters": Page(
        "Words", "Character weights", "tune", "Which character carries a word's meaning?"
    ),
    "transparency": Page(
        "Words",
        "Transparency",
        "scatter_plot",
        "Which words mean what their characters say, across the vocabulary?",
    ),
    "word": Page(
        "Words",
        "Word view",
        "search",
        "How transparent is this word, and in which sense is each character used?",
    ),
    "people": Page(
        "Words",
        "Check against people",
        "groups",
        "How well do these measures agree with ratings and reaction times?",
    ),
    "stimuli": Page(
        "Words",
        "Stimulus builder",
        "checklist",
        "Which transparent and opaque words are matched for an experiment?",
    ),
    "similarity": Page(
        "Sentences",
        "Sentence similarity",
        "compare_arrows",
        "How alike are two sentences, and which words decide it?",
    ),
    "classify": Page(
        "Sentences",
        "Classify texts",
        "label",
        "Which topic or class does each of my texts belong to?",
    ),
    "ngrams": Page(
        "Glyphs",
        "N-gram detectors",
        "filter_center_focus",
        "What does each detector fire on, and why did the model choose this topic?",
    ),
    "scripts": Page(
        "Glyphs",
        "Simplified and Traditional",
        "translate",
        "Does a model that reads images mind which script it is given?",
    ),
    "results": Page(
        "The papers", "Results", "fact_check", "Do the two papers' claims hold when they are rerun?"
    ),
    "map": Page(
        "Your models",
        "Map",
        "bubble_chart",
        "Which words or sentences does a model put close together?",
    ),
    "train": Page(
        "Your models",
        "Training",
        "model_training",
        "What does a model learn from my own spreadsheet?",
    ),
    "runs": Page(
        "Your models", "Runs", "list_alt", "Which of my models is best, and where does it go wrong?"
    ),
}


def offered_pages() -> dict[str, Page]:
    return {name: page for name, page in PAGES.items() if name != "train" or not is_classroom()}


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
        notice(disk_problem(error, error.filename or "a file"), "error")


@contextmanager
def frame(name: str = "") -> Iterator[None]:
    """The page of that name, or the home page."""
    title = PAGES[name].title if name else "sentrep"
    st.set_page_config(
        f"{title} · sentrep" if name else title, layout="wide", initial_sidebar_state=260
    )
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    st.html(f"<style>{font_face_css()}{style}</style>")
    _menu()
    st.title(title, anchor=False)
    if name:
        st.write(PAGES[name].question)
    with st.container():  # Always there, so that a notice moves nothing below it.
        address.follow(name)
    with messages():
        yield
    font_folder()  # Last, since the first time takes a moment.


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
