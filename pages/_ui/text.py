"""Users' text on a page. It goes in as escaped HTML, because Markdown cannot be turned off."""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

from pages._ui.translation import current_language, tr
from sentrep_core.messages import msg, term
from sentrep_core.runs import Run
from sentrep_core.text import is_traditional, to_traditional

_TAIWANS_WORDS = {
    "芯片": "晶片",
    "国足": "中华队",
    "考研成功": "考上研究所",
    "考研复试分数线": "大学入学考试成绩",
    "考研复试": "研究所招生考试",
    "地铁旁精装两居月底开盘": "捷运旁两房预售屋月底开卖",
    "楼市": "房市",
    "醉驾": "酒驾",
    "网游": "线上游戏",
}


def language(text: str) -> str:
    """Without it, browsers may pick Japanese shapes."""
    if is_traditional(text):
        return "zh-Hant"
    if current_language() == "zh-Hant" and to_traditional(text) == text:
        return "zh-Hant"
    return "zh-Hans"


def in_script(example: str) -> str:
    """Our own texts are written in Simplified characters."""
    return to_traditional(example) if current_language() == "zh-Hant" else example


def as_example(example: str) -> str:
    """In the visitor's script, and with Taiwan's words where the mainland's would read oddly."""
    if current_language() == "zh-Hant":
        for mainland, taiwan in _TAIWANS_WORDS.items():
            example = example.replace(mainland, taiwan)
    return in_script(example).replace("公佈", "公布")


def _block(text: str, style: str, more: str = "") -> None:
    attributes = f'class="sr-text {style}" lang="{language(text)}" {more}'
    st.html(f"<div {attributes}>{escape(text)}</div>")


def section(title: str, how_to_read: str = "") -> None:
    """Neither may hold a user's text, since both are Markdown."""
    st.subheader(tr(title), anchor=False)
    if how_to_read:
        caption(how_to_read)


def caption(text: str) -> None:
    st.caption(tr(text))


def verbatim(text: str, style: str = "") -> None:
    """A name, a gloss or anything else that is not a message of ours, and is never translated."""
    _block(text, style, 'translate="no"')


def say(text: str) -> None:
    _block(tr(text), "")


def aside(text: str) -> None:
    _block(tr(text), "sr-quiet")


def example(content: str, label: str = msg("For example:")) -> None:
    verbatim(f"{tr(label)}\n{content}", "sr-quiet")


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> None:
    _block(tr(text), f"sr-notice sr-{kind}", f'role="{"alert" if kind == "error" else "status"}"')


def reading_note(note: str) -> None:
    """What an encoder says of how it read a text, if anything."""
    if note := tr(note):
        notice(note[0].upper() + note[1:], "warning")


def chip(text: str, under: str = "", background: str = "", style: str = "", over: str = "") -> str:
    above = f"<small>{escape(over)}</small>" if over else ""
    below = f"<small>{escape(under)}</small>" if under else ""
    return (
        f'<span class="sr-chip {style}" style="background:{background or "none"}" '
        f'lang="{language(text)}">{above}{escape(text)}{below}</span>'
    )


def row_of(items: Iterable[str], style: str = "") -> str:
    """`items` are HTML already."""
    return f'<div class="sr-row {style}">{"".join(items)}</div>'


def class_name(run: Run, label: str) -> str:
    """Only the shipped models' topics are ours to translate."""
    return term(label) if run.is_shipped else label
