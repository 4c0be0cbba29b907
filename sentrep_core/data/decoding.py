"""Bytes to text, for the encodings that Chinese files come in."""

import chardet

from sentrep_core.errors import InputError

ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5")
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp950")
_SUPERSETS = {"big5": "cp950", "gbk": "gb18030", "gb2312": "gb18030"}


def likely_encoding(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_DETECTED,
        no_match_encoding="gb18030",
    )
    return (found["encoding"] or "utf-8").lower()


def decode(content: bytes, name: str, encoding: str = "") -> tuple[str, str]:
    """The text, and the encoding that was used."""
    encoding = encoding or likely_encoding(content)
    advice = f"Save it as UTF-8 or xlsx, or name its encoding, such as {', '.join(ENCODINGS)}."
    try:
        text = content.decode(_SUPERSETS.get(encoding.lower(), encoding))
    except LookupError:
        raise InputError(f"There is no encoding called {encoding}. {advice}") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: these bytes are not {encoding} text. It may be damaged, or mix "
            f"two encodings. {advice}"
        ) from None
    if "\0" in text:
        raise InputError(f"{name} has NUL bytes, so it is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff"), encoding
