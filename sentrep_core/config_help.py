"""What a user is told about a setting: what it means, and why a value is refused."""

import difflib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sentrep_core.config import Settings
from sentrep_core.errors import InputError, message_of
from sentrep_core.messages import msg, sentences

SettingsT = TypeVar("SettingsT", bound=Settings)


_REASONS = {
    "greater_than": msg("it should be greater than {bound}"),
    "greater_than_equal": msg("it should be greater than or equal to {bound}"),
    "less_than": msg("it should be less than {bound}"),
    "less_than_equal": msg("it should be less than or equal to {bound}"),
    "finite_number": msg("it should be a finite number"),
    "int_type": msg("it should be a whole number"),
    "int_parsing": msg("it should be a whole number"),
    "int_from_float": msg("it should be a whole number"),
    "float_type": msg("it should be a number"),
    "float_parsing": msg("it should be a number"),
    "bool_type": msg("it should be true or false"),
    "bool_parsing": msg("it should be true or false"),
    "string_type": msg("it should be text"),
    "list_type": msg("it should be a list"),
    "tuple_type": msg("it should be a list"),
    "dict_type": msg("it should be pairs of a name and a value"),
    "too_short": msg("its length should be at least {bound}"),
    "too_long": msg("its length should be at most {bound}"),
    "missing": msg("a value is missing"),
}
"""By pydantic's type of error."""
_RANGES = {
    ("minimum", "maximum"): msg("From {low}, up to {high}."),
    ("minimum", "exclusiveMaximum"): msg("From {low}, below {high}."),
    ("exclusiveMinimum", "maximum"): msg("Above {low}, up to {high}."),
    ("exclusiveMinimum", "exclusiveMaximum"): msg("Above {low}, below {high}."),
}
"""By the bounds that a setting's JSON schema has."""


def _reason(problem: ErrorDetails) -> str:
    context = problem.get("ctx", {})
    if problem["type"] == "value_error":
        return message_of(context["error"])
    if problem["type"] == "literal_error":
        choices, _, last = context["expected"].rpartition(" or ")
        if not choices:
            return msg("it should be {choice}", choice=last)
        return msg("it should be {choices} or {last}", choices=choices, last=last)
    if problem["type"] not in _REASONS:
        return problem["msg"]
    reason = _REASONS[problem["type"]]
    for name in ("gt", "ge", "lt", "le", "min_length", "max_length"):
        if name in context:
            bound = f"{context[name]:.15g}"
            return msg(reason.id, bound=bound)
    return reason


def _no_such_setting(kind: type[Settings], name: str) -> str:
    near = difflib.get_close_matches(name, kind.model_fields, n=1)
    if near:
        hint = msg("Did you mean {setting}?", setting=near[0])
    else:
        hint = msg("They are: {settings}.", settings=", ".join(kind.model_fields))
    return msg("There is no setting called {setting}. {hint}", setting=name, hint=hint)


def validated(kind: type[SettingsT], values: Mapping[str, Any]) -> SettingsT:
    try:
        return kind.model_validate(dict(values))
    except ValidationError as error:
        problem = error.errors()[0]
    if not problem["loc"]:  # The settings do not fit together.
        raise InputError(_reason(problem))
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        raise InputError(_no_such_setting(kind, name))
    raise InputError(
        msg(
            "The setting {setting} cannot be {given}: {reason}.",
            setting=name,
            given=problem["input"],
            reason=_reason(problem),
        )
    )


def _range_of(schema: Mapping[str, Any]) -> str:
    for (low, high), wording in _RANGES.items():
        if low in schema and high in schema:
            least = f"{schema[low]:,.12g}"
            most = f"{schema[high]:,.12g}"
            return msg(wording.id, low=least, high=most)
    return ""


@cache
def setting_help(kind: type[Settings], name: str) -> str:
    """A setting's meaning, and its range if it has both bounds."""
    schema = kind.model_json_schema()["properties"][name]
    if "items" in schema:  # A list.
        schema = schema["items"]
    elif "anyOf" in schema:  # It may be unset.
        schema = schema["anyOf"][0]
    return sentences([kind.model_fields[name].description or "", _range_of(schema)])


def as_toml(config: Settings) -> str:
    def written(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{written(k)} = {written(v)}" for k, v in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    lines = []
    for name, value in config.model_dump().items():
        meaning = setting_help(type(config), name)
        setting = f"# {name} =" if value is None else f"{name} = {written(value)}"
        lines.append(f"{setting}  # {meaning}" if meaning else setting)
    return "\n".join(lines) + "\n"
