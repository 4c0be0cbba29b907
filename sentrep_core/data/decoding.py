"""Bytes to text, for the encodings that Chinese files come in."""

import codecs
from functools import cache

from sentrep_core.errors import InputError
from sentrep_core.text.dictionary import character_counts, is_headword
from sentrep_core.text.script import to_simplified

ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}  # fmt: skip
_SUPERSETS = {"big5": "cp950", "gbk": "gb18030", "gb2312": "gb18030"}
_SAMPLE = 20_000
_IN_A_WORD = 1.5
_LEAST_LEAD = 0.8
"""Summed over the characters. With less, a very short file could be in either encoding."""


@cache
def _commonness() -> dict[str, float]:
    ranked = [character for character, _ in character_counts().most_common(5000)]
    worth = {character: 1 - rank / 7000 for rank, character in enumerate(ranked)}
    return worth | dict.fromkeys("，。、；：？！“”‘’（）《》「」—…·～　", 1.0)


def _plausibility(text: str) -> float:
    """How common the characters outside ASCII are. A wrong decoding gives rare ones."""
    text = to_simplified(text[:_SAMPLE])
    worth = {at: _commonness().get(c, 0) for at, c in enumerate(text) if not c.isascii()}
    for at in worth:  # 螳 and 螂 are rare, but a wrong decoding seldom spells a word.
        if at + 1 in worth and is_headword(text[at : at + 2]):
            worth[at] = worth[at + 1] = _IN_A_WORD
    return sum(worth.values()) / max(len(worth), 1)


def _strict(content: bytes, encoding: str) -> str | None:
    try:
        text = content.decode(_SUPERSETS.get(encoding.lower(), encoding))
    except UnicodeError:
        return None
    return None if "\0" in text else text.removeprefix("\ufeff")


def _decode_as(content: bytes, encoding: str, name: str) -> str:
    try:
        text = content.decode(_SUPERSETS.get(encoding.lower(), encoding))
    except LookupError:
        known = ", ".join(ENCODINGS)
        raise InputError(f"There is no encoding called {encoding}. Try {known}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: these bytes are not {encoding} text.") from None
    if "\0" in text:
        raise InputError(f"{name} has NUL bytes, so it is not {encoding} text.")
    return text.removeprefix("\ufeff")


def decode(content: bytes, name: str, encoding: str = "") -> tuple[str, str]:
    """The text and its encoding: a byte order mark, then strict UTF-8, then the likeliest."""
    encoding = encoding or next((e for mark, e in _MARKS.items() if content.startswith(mark)), "")
    if encoding:
        return _decode_as(content, encoding, name), encoding
    if (text := _strict(content, "utf-8")) is not None:
        # A word or two in GB18030 can be valid UTF-8 by chance: 学校 reads as ѧУ.
        is_doubtful = len(text) < 200 and "\x7f" < max(text, default="") < "\u0800"
        other = _strict(content, "gb18030") if is_doubtful else None
        if other and _plausibility(other) == _IN_A_WORD:
            return other, "gb18030"
        return text, "utf-8"
    lenient = content[: 4 * _SAMPLE].decode("utf-8", "replace")
    if b"\0" not in content and _plausibility(lenient) > 0.6:
        return _decode_as(content, "utf-8", name), "utf-8"  # Names the damaged line.
    # Big5 decodes without error as GB18030, so success alone proves nothing.
    candidates = ("utf-16-le", "utf-16-be") if b"\0" in content else ("gb18030", "big5")
    scored = [
        (1.0 if text.isascii() else _plausibility(text), text, candidate)
        for candidate in candidates
        if (text := _strict(content, candidate)) is not None
    ]
    score, text, encoding = max(scored, default=(0.0, "", ""))
    if score < 0.3:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16, GB18030 or Big5. "
            "Save it as UTF-8 or xlsx, or name its encoding."
        )
    rival_score, rival, rival_encoding = min(scored)
    one, other = ("".join(c for c in t[:_SAMPLE] if not c.isascii()) for t in (text, rival))
    if one != other and (score - rival_score) * len(one) < _LEAST_LEAD:
        raise InputError(
            f"{name} could be {encoding} ({one[:6]}) or {rival_encoding} ({other[:6]}). Name its "
            "encoding, or save it as UTF-8."
        )
    return text, encoding
