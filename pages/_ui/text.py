"""Users' text on a page. It goes in as escaped HTML, because Markdown cannot be turned off."""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

from sentrep_core import api


def language(text: str) -> str:
    """Without it, browsers may pick Japanese shapes."""
    return "zh-Hant" if api.is_traditional(text) else "zh-Hans"


def _block(text: str, style: str, role: str = "") -> None:
    attributes = f'class="sr-text {style}" lang="{language(text)}"' + f' role="{role}"' * bool(role)
    st.html(f"<div {attributes}>{escape(text)}</div>")


def section(title: str, how_to_read: str = "") -> None:
    """Neither may hold a user's text, since both are Markdown."""
    st.subheader(title, anchor=False)
    if how_to_read:
        st.caption(how_to_read)


def say(text: str) -> None:
    _block(text, "")


def aside(text: str) -> None:
    _block(text, "sr-quiet")


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> None:
    _block(text, f"sr-notice sr-{kind}", "alert" if kind == "error" else "status")


def reading_note(note: str) -> None:
    """What an encoder says of how it read a text, if anything."""
    if note:
        notice(note[0].upper() + note[1:], "warning")


def chip(text: str, under: str = "", background: str = "", style: str = "", over: str = "") -> str:
    above, below = (f"<small>{escape(small)}</small>" if small else "" for small in (over, under))
    return (
        f'<span class="sr-chip {style}" style="background:{background or "none"}" '
        f'lang="{language(text)}">{above}{escape(text)}{below}</span>'
    )


def row_of(items: Iterable[str], style: str = "") -> str:
    """`items` are HTML already."""
    return f'<div class="sr-row {style}">{"".join(items)}</div>'
