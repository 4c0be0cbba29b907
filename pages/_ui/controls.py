"""Controls whose values the page's address holds. An option is a code, shown by its label."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import inf, isfinite
from typing import Any, TypeVar

import streamlit as st

from pages._ui import address
from pages._ui.text import as_example, notice
from pages._ui.translation import current_language, tr
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.paths import is_classroom

_MOST_IN_A_CLASSROOM = 10_000
T = TypeVar("T")
Number = TypeVar("Number", int, float)
Options = Mapping[T, str] | Iterable[T]


def _control(
    widget: Callable[..., Any],
    name: str,
    default: T,
    parse: Callable[[list[str]], T],
    resets: Sequence[str] = (),
    then: Callable[[T, T], None] | None = None,
    labels: object = None,
) -> T:
    """A change returns the controls in `resets` to their defaults, and calls then(old, new)."""
    value = default
    key = address.key(name)
    given = address.current().values.get(name)
    if given is not None:
        try:
            value = parse(given)
        except (KeyError, ValueError):
            if address.current().is_new and name not in ("model", "second"):  # Those say more.
                notice(
                    msg(
                        "The link has {name}={given}, which does not apply here.",
                        name=name,
                        given=given[-1][:40],
                    )
                )
    # The browser holds a choice by its label, so it must be told when one code gets another.
    has_new_labels = st.session_state.get(f"{key}/labels", labels) != labels
    if has_new_labels or st.session_state.get(key, value) != value:
        st.session_state[key] = value
    st.session_state[f"{key}/labels"] = labels

    def changed() -> None:
        new = st.session_state[key]
        address.put(**dict.fromkeys(resets), **{name: None if new == default else new})
        if then:
            then(value, new)

    widget(value, key=key, on_change=changed)
    return value


def _labelled(options: Options[T]) -> tuple[dict[T, str], dict[str, T]]:
    """Each code's label, and each code by its spelling in a link."""
    if isinstance(options, Mapping):
        labels = {code: tr(label) for code, label in options.items()}
    else:
        labels = {option: str(option) for option in options}
    return labels, {str(code): code for code in labels}


def coded(codes: Iterable[str]) -> dict[str, str]:
    """Options that are our own codes, which have translations. A plain list's stay as they are."""
    return {code: term(code) for code in codes}


def _translated_hints(appearance: dict[str, Any]) -> dict[str, Any]:
    return appearance | {
        name: tr(appearance[name]) for name in ("help", "placeholder") if name in appearance
    }


def _within(text: str, low: Number | None, high: Number | None, kind: type[Number]) -> Number:
    value = kind(text)
    if not (isfinite(value) and (-inf if low is None else low) <= value <= (high or inf)):
        raise ValueError(text)
    return value


def text(
    label: str,
    name: str,
    default: str = "",
    height: int = 0,
    resets: Sequence[str] = (),
    then: Callable[[str, str], None] | None = None,
    **appearance: Any,
) -> str:
    default = as_example(default)
    widget = partial(st.text_area, height=height) if height else st.text_input
    typed = _control(
        partial(widget, tr(label), **_translated_hints(appearance)),
        name,
        default,
        lambda v: v[-1],
        resets,
        then,
    )
    if is_classroom() and len(typed) > _MOST_IN_A_CLASSROOM:
        raise InputError(
            msg(
                "A box takes {most:,} characters in a classroom. Shorten the text.",
                most=_MOST_IN_A_CLASSROOM,
            )
        )
    return typed


def toggle(label: str, name: str, default: bool = False, **appearance: Any) -> bool:
    def parse(given: list[str]) -> bool:
        return {"true": True, "false": False}[given[-1].lower()]

    return _control(
        partial(st.toggle, tr(label), **_translated_hints(appearance)), name, default, parse
    )


def number(
    label: str, name: str, default: Any, low: Any = None, high: Any = None, **appearance: Any
) -> Any:
    kind = float if isinstance(default, float) else int
    widget = partial(st.number_input, tr(label), low, high, **_translated_hints(appearance))
    return _control(widget, name, default, lambda given: _within(given[-1], low, high, kind))


def slider(label: str, name: str, default: T, low: int, high: int, **appearance: Any) -> T:
    """Of one whole number, or of two."""

    def parse(given: list[str]) -> Any:
        values = sorted(_within(part, low, high, int) for part in given)
        return (values[0], values[-1]) if isinstance(default, tuple) else values[-1]

    return _control(
        partial(st.slider, tr(label), low, high, **_translated_hints(appearance)),
        name,
        default,
        parse,
    )


def select(
    label: str,
    name: str,
    options: Options[T],
    default: Any = ...,
    resets: Sequence[str] = (),
    as_buttons: bool = False,
    **appearance: Any,
) -> T:
    """It starts on the first option, unless `default` is given. With None, it can be cleared."""
    labels, codes = _labelled(options)
    offered: list[Any] = list(labels)
    label = tr(label)
    appearance = _translated_hints(appearance) | {"format_func": labels.__getitem__}

    def widget(value: T, **state: Any) -> None:
        if as_buttons:
            st.segmented_control(
                label, offered, default=value, required=True, **appearance, **state
            )
        else:
            start = None if default is None else offered.index(value)
            if default is None and state["key"] not in st.session_state:
                st.session_state[state["key"]] = value
            st.selectbox(label, offered, start, **appearance, **state)

    start: T = offered[0] if default is ... else default
    return _control(widget, name, start, lambda given: codes[given[-1]], resets, labels=labels)


def multiselect(
    label: str,
    name: str,
    options: Options[T],
    default: Sequence[T] = (),
    as_buttons: bool = False,
    **appearance: Any,
) -> list[T]:
    labels, codes = _labelled(options)
    kind: Any = partial(st.pills, selection_mode="multi") if as_buttons else st.multiselect
    appearance = _translated_hints(
        appearance if as_buttons else {"placeholder": msg("Choose options")} | appearance
    )

    def widget(value: list[T], **state: Any) -> None:
        kind(tr(label), list(labels), default=value, format_func=labels.get, **appearance, **state)

    def parse(given: list[str]) -> list[T]:
        kept = [codes[code] for code in dict.fromkeys(given) if code in codes]
        return kept if kept or given == [""] else [codes[given[0]]]

    return _control(widget, name, list(default), parse, labels=labels)


def choice(label: str, name: str, options: Options[T], **appearance: Any) -> T:
    return select(label, name, options, as_buttons=True, **appearance)


def views(options: Mapping[str, str], resets: Sequence[str] = ()) -> str:
    """Tabs of which only the open one is computed."""
    return choice(msg("View"), "view", options, resets=resets, label_visibility="collapsed")


def spacing_switch() -> bool:
    return toggle(
        msg("Split only at my spaces"),
        "spaced",
        help=msg("A space is always a word boundary. With this on, it is the only one."),
    )


def file_control(
    widget: Callable[..., Any], label: str, key: str, *arguments: Any, **appearance: Any
) -> Any:
    """A choice that goes with an upload, and so is in no link. It outlasts a change of language."""
    last_language = st.session_state.get(f"{key}/language", current_language())
    if last_language != current_language() and key in st.session_state:
        st.session_state[key] = st.session_state[key]  # The browser holds it by its old label.
    st.session_state[f"{key}/language"] = current_language()
    if widget is not st.segmented_control:
        appearance.setdefault("placeholder", "–")
    return widget(tr(label), *arguments, key=key, **_translated_hints(appearance))
