"""What sentrep says to its users: a gettext id, with named arguments.

A message is a `str` that reads as English, so commands, files and stored runs take it as it is.
It also keeps its id and its arguments, so that a page can show it in the visitor's language. That
is lost in `+`, `join` and f-strings: combine messages with the functions at the end instead.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from gettext import NullTranslations

_HAN = "[\u4e00-\u9fff]"


class Message(str):
    id: str
    context: str
    arguments: Mapping[str, object]


def _filled(template: str, arguments: Mapping[str, object]) -> str:
    return template.format_map(arguments) if arguments else template


def _message(id: str, context: str, arguments: Mapping[str, object]) -> Message:
    message = Message(_filled(id, arguments))
    message.id = id
    message.context = context
    message.arguments = arguments
    return message


def msg(id: str, /, **arguments: object) -> Message:
    """An argument is copied as it is, since it may be the user's text, unless it is a message."""
    return _message(id, "", arguments)


def term(code: str) -> Message:
    """One of our own codes, such as a heading or a flag. Never give it a user's text.

    The id of a message with no arguments is such a code too, as when a table's cell holds it.
    """
    return code if isinstance(code, Message) else _message(code, "term", {})


def translate(text: str, catalogue: NullTranslations) -> str:
    """Only a message changes. Any other text stays as it is, whatever it says."""
    if not isinstance(text, Message) or not text.id:
        return text
    if text.context and catalogue.pgettext(text.context, text.id) != text.id:
        return catalogue.pgettext(text.context, text.id)
    arguments = {
        name: translate(value, catalogue) if isinstance(value, str) else value
        for name, value in text.arguments.items()
    }
    template = catalogue.gettext(text.id)
    for name, value in arguments.items():
        if isinstance(text.arguments[name], Message):
            template = _closed_up(template, name, str(value))
    return _filled(template, arguments)


def _closed_up(template: str, name: str, value: str) -> str:
    """Chinese has spaces around a name in Latin letters, but none around a word of its own."""
    field = re.escape(f"{{{name}}}")
    if re.match(_HAN, value):
        template = re.sub(f"(?<={_HAN}) (?={field})", "", template)
    if re.match(_HAN, value[-1:]):
        template = re.sub(f"(?<={field}) (?={_HAN})", "", template)
    return template


def _joined(parts: Iterable[str], join: Callable[[str, str], Message]) -> str:
    parts = [part for part in parts if part]
    if len(parts) < 2:
        return parts[0] if parts else ""
    middle = len(parts) // 2  # By halves, so that a long list does not nest deeply.
    return join(_joined(parts[:middle], join), _joined(parts[middle:], join))


def sentences(parts: Iterable[str]) -> str:
    """Chinese has no space between them. Here and below, empty parts are left out."""
    return _joined(parts, lambda first, second: msg("{first} {second}", first=first, second=second))


def clauses(parts: Iterable[str]) -> str:
    return _joined(
        parts, lambda first, second: msg("{first}; {second}", first=first, second=second)
    )


def comma_list(parts: Iterable[str]) -> str:
    return _joined(
        parts, lambda first, second: msg("{first}, {second}", first=first, second=second)
    )


def lines_of(parts: Iterable[str]) -> str:
    return _joined(
        parts, lambda first, second: msg("{first}\n{second}", first=first, second=second)
    )
