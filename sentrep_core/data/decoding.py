"""Bytes to text, for the encodings that Chinese files come in."""

import chardet

from sentrep_core.errors import InputError
from sentrep_core.messages import msg

ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5")
_EXAMPLES = ", ".join(ENCODINGS)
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


def codec_for(encoding: str) -> str:
    codec = _SUPERSETS.get(encoding.lower(), encoding)
    try:
        "".encode(codec)
    except (LookupError, ValueError):
        raise InputError(
            msg(
                "There is no encoding called {encoding}. Name one such as {examples}.",
                encoding=encoding,
                examples=_EXAMPLES,
            )
        ) from None
    return codec


def not_text(name: str, encoding: str) -> InputError:
    return InputError(
        msg(
            "{name} is not {encoding} text throughout. It may be damaged, or mix two encodings. "
            "Save it as UTF-8, or name its encoding, such as {examples}.",
            name=name,
            encoding=encoding,
            examples=_EXAMPLES,
        )
    )


def decode(content: bytes, name: str, encoding: str = "") -> tuple[str, str]:
    """The text, and the encoding that was used."""
    encoding = encoding or likely_encoding(content)
    try:
        text = content.decode(codec_for(encoding))
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            msg(
                "{name}, line {line}: these bytes are not {encoding} text. It may be damaged, or "
                "mix two encodings. Save it as UTF-8 or xlsx, or name its encoding, such as "
                "{examples}.",
                name=name,
                line=line,
                encoding=encoding,
                examples=_EXAMPLES,
            )
        ) from None
    if "\0" in text:
        raise InputError(
            msg(
                "{name} has NUL bytes, so it is not {encoding} text. Save it as UTF-8 or xlsx, or "
                "name its encoding, such as {examples}.",
                name=name,
                encoding=encoding,
                examples=_EXAMPLES,
            )
        )
    return text.removeprefix("\ufeff"), encoding
