"""Controls that several pages have. The URL keeps their values."""

from collections.abc import Iterable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def choice(label: str, options: Iterable[T], key: str, is_labelled: bool = True) -> T:
    """A row of buttons that starts on the first."""
    offered = list(options)
    return st.segmented_control(
        label,
        offered,
        default=offered[0],
        required=True,
        key=key,
        bind="query-params",
        label_visibility="visible" if is_labelled else "collapsed",
    )


def spacing_switch() -> bool:
    return st.toggle(
        "My spaces are the whole segmentation", key="spaced", bind="query-params",
        help="A space is always a word boundary. With this on, it is the only one.",
    )  # fmt: skip


def views(*labels: str) -> str:
    """Tabs of which only the open one is computed."""
    return choice("View", labels, "view", is_labelled=False)
