"""Word segmentation. A Simplified copy of the text is cut, and the words are shown as typed."""

import re
from dataclasses import dataclass

from sentrep_core.messages import msg
from sentrep_core.text.script import jieba_cut, to_simplified

KNOWN = "known"
COMPOSED = msg("built from its characters")
SKIPPED = msg("left out")
"""What a model makes of a token."""
INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u200c\u200e\u200f\u2060\ufeff\ud800-\udfff]")
WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_EMOJI_MODIFIER = re.compile("[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")


@dataclass(frozen=True)
class Token:
    typed: str
    form: str
    """What the model looks up: Simplified, with narrow letters and digits. As long as `typed`."""


def visible(text: str) -> str:
    """Drop the zero-width characters that text pasted from the web carries."""
    return INVISIBLE.sub("", text)


def normalise(text: str) -> str:
    """The form that vocabularies use. NFKC would also change punctuation and offsets."""
    narrow = WIDE.sub(lambda match: chr(ord(match.group()) - 0xFEE0), visible(text))
    return to_simplified(narrow)


def cut(text: str, as_spaced: bool = False) -> list[str]:
    """The words' forms. A space is always a boundary; with `as_spaced` it is the only one."""
    form = normalise(text)
    if as_spaced:
        return form.split()
    return " ".join(jieba_cut(form)).split()


def segment(text: str, as_spaced: bool = False) -> list[Token]:
    """The words of `cut`, each with its typed form, and with an emoji kept in one piece."""
    typed = "".join(visible(text).split())
    tokens: list[Token] = []
    start = 0
    for form in cut(text, as_spaced):
        token = Token(typed[start : start + len(form)], form)
        start += len(form)
        if tokens and (_EMOJI_MODIFIER.fullmatch(form) or _is_joined_emoji(tokens[-1], form)):
            last = tokens.pop()
            token = Token(last.typed + token.typed, last.form + form)
        tokens.append(token)
    return tokens


def _is_joined_emoji(previous: Token, form: str) -> bool:
    return previous.form.endswith("\u200d") and not form.isalnum()
