"""Choosing which words of the vocabulary to show."""

from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls, words
from pages._ui.text import notice
from sentrep_core.messages import msg, term
from sentrep_core.words import FLAGS, flagged, select_words

INCLUSION = {"included": term("included"), "left-out": msg("left out"), "only": term("only")}
_LENGTHS = {"1": [1], "2": [2], "3": [3], "4+": list(range(4, 99))}
_MOST_SEARCHED = 20


def searched_words(typed: str) -> list[str]:
    """A chart has room for only so many names."""
    search = [word for listed in words.listed_words(typed) for word in listed.split()]
    search = list(dict.fromkeys(search))
    if len(search) > _MOST_SEARCHED:
        notice(
            msg(
                "This box takes {most} words, so these are left out: {words}. My words takes a "
                "list of any length.",
                most=_MOST_SEARCHED,
                words=" ".join(search[_MOST_SEARCHED:]),
            ),
            "warning",
        )
    return search[:_MOST_SEARCHED]


def filtered(table: pd.DataFrame, stamp: str) -> pd.DataFrame:
    lengths = controls.multiselect(
        msg("Length"), "length", list(_LENGTHS), ["2", "3", "4+"], as_buttons=True
    )
    parts_of_speech = sorted(set(table["part_of_speech"].unique()) - {"", "name"})
    with st.container(horizontal=True, width=520):
        kinds = controls.multiselect(
            msg("Part of speech"), "pos", controls.coded(parts_of_speech), placeholder=msg("Any")
        )
        structures = words.structure_filter()
    sources = words.source_filter()
    flags = controls.multiselect(
        msg("Leave out words flagged as"), "flags", controls.coded(FLAGS), placeholder=msg("None")
    )
    with st.container(horizontal=True, width=520):
        names = controls.select(msg("Names"), "names", INCLUSION)
        latin = controls.select(msg("Latin script"), "latin", INCLUSION)
    allowed: dict[str, Any] = {
        "length": [length for choice in lengths for length in _LENGTHS[choice]],
        "part_of_speech": kinds,
        "word_structure": structures,
        "score_source": sources,
    }
    return _selected(table, stamp, flags, names, latin, allowed)


@st.cache_resource(max_entries=2, show_spinner=False)
def _selected(
    _table: pd.DataFrame,
    stamp: str,
    flags: list[str],
    names: str,
    latin: str,
    allowed: dict[str, Any],
) -> pd.DataFrame:
    """`stamp` stands for the table in the cache's key."""
    table = _table[~flagged(_table, flags)] if flags else _table
    return select_words(table, names, latin, **allowed)
