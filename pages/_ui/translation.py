"""The visitor's language. `sentrep_core/messages.py` says what a message is."""

import io
import re
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from functools import cache
from gettext import GNUTranslations
from pathlib import Path
from typing import TypeVar

import streamlit as st
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from streamlit.runtime.scriptrunner import get_script_run_ctx

from sentrep_core.messages import term, translate

T = TypeVar("T")
LANGUAGES = {"en": "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文"}
FOLDER = Path(__file__).with_name("locale")
_DOWNLOAD_LANGUAGE: ContextVar[str] = ContextVar("language", default="")


def nearest_language(locale: str) -> str:
    """Our language for a tag such as zh-TW, zh_Hans_HK or en-GB."""
    parts = re.split("[-_]", locale.lower())
    if parts[0] not in ("zh", "yue"):
        return "en"
    is_traditional = "hans" not in parts and not {"hant", "tw", "hk", "mo"}.isdisjoint(parts)
    return "zh-Hant" if is_traditional else "zh-Hans"


def current_language() -> str:
    if _DOWNLOAD_LANGUAGE.get():
        return _DOWNLOAD_LANGUAGE.get()
    if get_script_run_ctx(suppress_warning=True) is None:
        return "en"
    return str(st.session_state.get("_language", "en"))


def in_language(work: Callable[[], T]) -> Callable[[], T]:
    """For work that runs later, outside the visitor's session, as a download does."""
    context = copy_context()
    context.run(_DOWNLOAD_LANGUAGE.set, current_language())
    return lambda: context.copy().run(work)


@cache
def catalogue(language: str) -> GNUTranslations:
    """Compiled here, so that the .po files are the only ones to keep."""
    compiled = io.BytesIO()
    with (FOLDER / f"{language.replace('-', '_')}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return GNUTranslations(compiled)


def tr(text: str) -> str:
    """A message in the visitor's language. Any other text stays as it is."""
    return translate(text, catalogue(current_language()))


def tr_term(code: str) -> str:
    """One of our own codes in the visitor's language."""
    return tr(term(code))


def with_english(text: str) -> str:
    """For a paragraph that may go into a paper in either language."""
    return "\n\n".join(dict.fromkeys([tr(text), translate(text, catalogue("en"))]))
