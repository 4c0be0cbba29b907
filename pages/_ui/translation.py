"""English into the visitor's language, at the last moment.

Commands, CSV notes and stored runs all hold English, so a message's English wording is its code,
and its arguments are read back out of it. In a catalogue, {0} copies an argument, which may be the
user's text, and {0:t} translates it. Headings, flags and other codes are entries with the context
"term". `python -m tools.translations` brings the catalogues in step with the source.
"""

import re
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")
LANGUAGES = {"en": "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文"}
FOLDER = Path(__file__).with_name("locale")
FIELD = re.compile(r"\{(\d+)(:t)?\}")
_BREAK = re.compile(r"((?<=[.?!]) +|\s*\n\s*|; | · )")
_JOINS = {" ": "", "; ": "；"}
_LISTS = {"; ": "；", r", (?=\d)": "、", ", and |, | and ": "、", "/": "/"}
_KNOWN = attrgetter("known")
_MOST_PARTS = 24
_KEPT: ContextVar[str] = ContextVar("language", default="")


def nearest_language(locale: str) -> str:
    """Our language for a tag such as zh-TW, zh_Hans_HK or en-GB."""
    parts = re.split("[-_]", locale.lower())
    if parts[0] not in ("zh", "yue"):
        return "en"
    is_traditional = "hans" not in parts and not {"hant", "tw", "hk", "mo"}.isdisjoint(parts)
    return "zh-Hant" if is_traditional else "zh-Hans"


def current_language() -> str:
    in_session = get_script_run_ctx(suppress_warning=True) and st.session_state.get("_language")
    return _KEPT.get() or in_session or "en"


def in_language(work: Callable[[], T]) -> Callable[[], T]:
    """For work that runs later, outside the visitor's session, as a download does."""
    (context := copy_context()).run(_KEPT.set, current_language())
    return lambda: context.copy().run(work)


class Outcome(NamedTuple):
    known: int
    """How many characters of the English the catalogue accounts for."""
    text: str


class Template:
    def __init__(self, english: str, translation: str) -> None:
        self.pieces, self.translation = FIELD.split(english)[::3], translation
        self.ours = {int(field[1]) for field in FIELD.finditer(translation) if field[2]}
        # So few letters could be anybody's text, so more is asked of the arguments.
        self.is_slight = len("".join(self.pieces).replace(" ", "")) < 8

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        word = r"(\S+?(?:, \d+)*)" if self.is_slight else "(.*?)"
        gaps = ["(.*?)" if at in self.ours else word for at in range(len(self.pieces) - 1)]
        parts = zip(self.pieces, [*gaps, ""], strict=True)
        return re.compile("".join(re.escape(piece) + gap for piece, gap in parts), re.DOTALL)


class Catalogue:
    def __init__(self, language: str) -> None:
        from babel.messages.pofile import read_po

        with (FOLDER / f"{language.replace('-', '_')}.po").open("rb") as file:
            entries = [entry for entry in read_po(file) if entry.id and entry.string]
        self.terms = {str(e.id): str(e.string) for e in entries if e.context}
        self.sentences = {str(e.id): str(e.string) for e in entries if not e.context}
        both = (self.terms | self.sentences).items()
        self.templates = [Template(*entry) for entry in both if FIELD.search(entry[0])]
        self.translate, self.term = map(lru_cache(4000), (self._translate, self._term))

    def _term(self, code: str) -> Outcome:
        """Of a code, a message, or a list of either, with or without figures."""
        if code in self.terms:
            return Outcome(len(code), self.terms[code])
        options = [self.translate(code)]
        for between, join in _LISTS.items():
            if 1 < len(items := re.split(between, code)) < _MOST_PARTS:
                known, texts = zip(*map(self.term, items), strict=True)
                options.append(Outcome(sum(known), join.join(texts)))
        if counted := re.fullmatch(r"([\d,]+) (.+)", code):
            rest = self.term(counted[2])
            options.append(Outcome(rest.known, f"{rest.text} {counted[1]}"))
        if (measured := re.fullmatch(r"(.+?)((?: <)? [\d.]+)", code)) and measured[1] in self.terms:
            options.append(Outcome(len(code), self.terms[measured[1]] + measured[2]))
        return max(options, key=_KNOWN)

    def _filled(self, template: Template, text: str) -> Outcome:
        if not (match := template.pattern.fullmatch(text)):
            return Outcome(0, text)
        arguments = [
            self.term(argument.strip()) if at in template.ours else Outcome(0, argument)
            for at, argument in enumerate(match.groups())
        ]
        known = sum(argument.known for argument in arguments)
        if template.is_slight and template.ours and not known and len(text.split()) > 4:
            return Outcome(0, text)
        filled = FIELD.sub(lambda field: arguments[int(field[1])].text, template.translation)
        return Outcome(known + sum(map(len, template.pieces)), filled)

    def _message(self, text: str, templates: list[Template]) -> Outcome:
        if text in self.sentences:
            return Outcome(len(text), self.sentences[text])
        if text.islower() and text[-1] == "." and text[:-1] in self.sentences:  # A list's last.
            return Outcome(len(text), f"{self.sentences[text[:-1]]}。")
        return max([Outcome(0, text), *(self._filled(t, text) for t in templates)], key=_KNOWN)

    def _translate(self, text: str) -> Outcome:
        """A text may be several messages in a row, so it is cut where most of it is known."""
        if text in self.sentences:
            return self._message(text, [])
        templates = [t for t in self.templates if all(map(text.__contains__, t.pieces))]
        parts, best = _BREAK.split(text), {-1: Outcome(0, "")}
        for end in range(1, len(parts) + 1, 2):
            options = []
            for start in range(max(end - 1 - 2 * _MOST_PARTS, 0), end, 2):
                head, join = best[start - 1], parts[start - 1] if start else ""
                tail = self._message("".join(parts[start:end]), templates)
                if tail.known or start == end - 1:
                    join = _JOINS.get(join, join) if head.known else join
                    options.append(Outcome(head.known + tail.known, head.text + join + tail.text))
            best[end] = max(options, key=_KNOWN)
        return best[len(parts)]


catalogue = cache(Catalogue)


def tr(text: str) -> str:
    """Of our own messages. Whatever is not one stays as it is."""
    return (
        text
        if (language := current_language()) == "en"
        else catalogue(language).translate(text).text
    )


def term(code: object) -> str:
    """Of a heading, a flag or another code of ours, or of a list of them."""
    return (
        str(code)
        if (language := current_language()) == "en"
        else catalogue(language).term(str(code)).text
    )


def name_of(code: object) -> str:
    """Of a heading or a class, which may be the user's own, so only an exact code changes."""
    is_english = (language := current_language()) == "en"
    return str(code) if is_english else catalogue(language).terms.get(str(code), str(code))


def with_english(text: str) -> str:
    """For a paragraph that may go into a paper in either language."""
    return "\n\n".join(dict.fromkeys([tr(text), text]))
