"""A page's state is its address: what a link carries, and nothing from any other page.

Streamlit's own binding puts labels in the URL, has no limit on its length, and lets pages that
use one key share its value.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from sentrep_core.messages import msg

Query = dict[str, list[str]]
_LONGEST = 6000  # The server takes 16 KB a request, and a browser sends the URL twice.
_LEFT_OUT = "left-out"
WORK = "work"
"""In a link, it names where the page has kept what the link cannot hold."""
KEEPERS: dict[str, Callable[[], list[str]]] = {}
"""For each page that keeps its work on disk: what restores and keeps it, and returns remarks."""


@dataclass
class Address:
    page: str
    values: Query
    sent: list[Query]
    """What the browser may still show: a quick second click comes with an outdated URL."""
    is_step_back: bool
    """Whether it came by Back or Forward, from the same page."""
    is_new: bool = True
    notes: dict[str, Any] = field(default_factory=dict)
    """What the page remembers of this visit, outside its link."""


def current() -> Address:
    address: Address = st.session_state["_address"]
    return address


def key(name: str) -> str:
    return f"{current().page}/{name}"


def put(**values: object) -> None:
    """Set controls by their names. None returns one to its default."""
    for name, value in values.items():
        items = value if isinstance(value, list | tuple) else [value]
        codes = [str(item).lower() if isinstance(item, bool) else str(item) for item in items]
        current().values[name] = codes or [""]
        if value is None:
            del current().values[name]


def _is_short(query: Query) -> bool:
    return len(urlencode(query, doseq=True)) <= _LONGEST


def fits_in_a_link() -> bool:
    return _is_short(current().values)


def _shortened(values: Query) -> Query:
    """Without the longest values. This visit keeps them, so that Back still finds them."""
    query = dict(values)
    left_out: Query = {}
    while not _is_short(query):
        name = max(query, key=lambda name: len(urlencode({name: query[name]}, doseq=True)))
        left_out[name] = query.pop(name)
    if left_out:
        digest = hashlib.sha256(repr(left_out).encode()).hexdigest()[:8]
        query[_LEFT_OUT] = [digest]
        st.session_state.setdefault("_long", {})[digest] = left_out
    return query


def _went_back() -> bool:
    # Private to Streamlit. Without it, Back only fails to restore the last click or two.
    return getattr(get_script_run_ctx(), "is_history_navigation", False)


def follow(page: str) -> list[str]:
    """Take a new address from the browser, or give it the one that the controls now stand for.

    Returns what the visitor should be told of it.
    """
    remarks: list[str] = []
    shown = {name: st.query_params.get_all(name) for name in st.query_params}
    address = st.session_state.get("_address")
    if address is None or address.page != page or _went_back() or shown not in address.sent:
        values = dict(shown)
        if digest := values.pop(_LEFT_OUT, None):
            left_out = st.session_state.get("_long", {}).get(digest[0], {})
            values |= left_out
            if not left_out and WORK not in values:
                remarks.append(msg("This link's text was too long for it, so here is the example."))
        is_step_back = address is not None and address.page == page and _went_back()
        address = Address(page, values, [shown], is_step_back)
        st.session_state["_address"] = address
    else:
        address.sent = address.sent[address.sent.index(shown) :]
        address.is_new = False
    if page in KEEPERS:
        remarks += KEEPERS[page]()
    query = _shortened(address.values)
    if not address.is_new and (query != shown or query != address.sent[-1]):
        st.query_params.from_dict(query)
        address.sent.append(query)
    if _LEFT_OUT in query and WORK not in query:
        remarks.append(
            msg("Your text is too long for a link, so a copied link or a reload will not have it.")
        )
    return remarks
