"""What the pages about words share: measured tables, and taking them away."""

import re
from collections.abc import Sequence
from typing import Any, cast

import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download, download_csv, download_workbook
from pages._ui.frame import link
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, in_script, notice, say
from pages._ui.translation import current_language, tr, tr_term, with_english
from sentrep_core import api
from sentrep_core.data import Input, csv_bytes
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.runs import Model
from sentrep_core.words import (
    CODEBOOK,
    KINDS,
    STRUCTURES,
    GlossLanguage,
    codebook_table,
    methods_paragraph,
    parse_word,
    word_kinds,
)

ABOUT_THE_SCORE = msg(
    "The scores are model-labelled, not human norms: a language model rated most words, and the "
    "rest are estimated."
)
STRUCTURE_LABELS = {code: term(f"{code} {chinese}") for code, chinese in STRUCTURES.items()}
HEAD_LABELS = {
    "first": msg("the first constituent"),
    "second": msg("the second constituent"),
    "both": msg("both constituents"),
    "none": msg("neither constituent"),
}
COLOURINGS = {
    "word_structure": msg("Structure"),
    "score_source": msg("Rated or estimated"),
    "kind": msg("Loan, name or figure"),
    "part_of_speech": msg("Part of speech"),
}
LEADING = [
    "word",
    "pinyin",
    "english",
    "transparency",
    "predictability",
    "c1_rating",
    "c2_rating",
    "c1_meaning",
    "c1_meaning_zh",
    "c2_meaning",
    "c2_meaning_zh",
    "word_structure",
    "score_source",
    "flags",
    "strokes",
]
_FIRST_CATEGORIES = {
    "word_structure": list(STRUCTURES),
    "score_source": ["rated", "estimated"],
    "kind": list(KINDS),
    "part_of_speech": ["noun", "verb", "adjective"],
}
MOST_ROWS = 2000
# An item's number (1、花生) and a remark in brackets (花（名、动）) belong to the word.
_LISTED_WORD = re.compile(r"(?:\d+、(?=\s*\w)|[(（][^()（）\n]*[)）]|[^\n,，、;；])+")


def gloss_language() -> GlossLanguage:
    return cast(GlossLanguage, current_language())


def rating_shade(rating: float) -> str:
    return charts.tint(charts.STRENGTH, rating / 11)


def listed_words(typed: str) -> list[str]:
    """From a box, with lines or commas between them. A space may be a word's own boundary."""
    words = (word.strip() for word in _LISTED_WORD.findall(typed))
    return [word for word in words if word]


def one_word(typed: str) -> str:
    """A list is offered to the page that takes one."""
    listed = listed_words(typed)
    if not listed or not parse_word(listed[0]).form:
        raise InputError(msg("Type one word."))
    if len(listed) > 1:
        notice(msg("This box takes one word, so here is the first, {word}.", word=listed[0]))
        label = msg("Measure all {count:,} words", count=len(listed))
        link("transparency", label, view="words", items="\n".join(listed))
    return listed[0]


def column_options(
    table: pd.DataFrame, first: Sequence[str], own: Sequence[str] = ()
) -> dict[str, str]:
    """Every column, for a menu. The user's `own` lead, and keep their names."""
    names = dict.fromkeys([*own, *first, *map(str, table)])
    return {name: name if name in own else term(name) for name in names if name in table}


def say_if_cut(rows: int) -> None:
    if rows > MOST_ROWS:
        aside(
            msg("This shows the first {shown:,} of {count:,} words.", shown=MOST_ROWS, count=rows)
        )


def structure_filter(**looks: Any) -> list[str]:
    return controls.multiselect(
        msg("Structure"), "structure", STRUCTURE_LABELS, placeholder=msg("Any"), **looks
    )


def source_filter(default: Sequence[str] = ()) -> list[str]:
    return controls.multiselect(
        msg("Scores"), "scores", controls.coded(["rated", "estimated"]), default, as_buttons=True
    )


def categories(table: pd.DataFrame, by: str) -> tuple["pd.Series[str]", dict[str, str]]:
    """Each word's category, and each category's colour, which a filter does not change."""
    codes = word_kinds(table) if by == "kind" else table[by].replace("", "none")
    present = sorted(codes.unique())
    in_order = dict.fromkeys([*_FIRST_CATEGORIES[by], *present])
    palette = [*charts.CATEGORIES[:-1], charts.COMPOSITIONAL]
    colours = dict(zip(in_order, palette, strict=False))
    labels = {code: tr_term(code) for code in in_order if code in present}
    shades = {label: colours.get(code, charts.NEUTRAL) for code, label in labels.items()}
    return codes.map(labels), shades


def measured_words(model: Model, words: list[str] | Input) -> pd.DataFrame:
    key = words.key if isinstance(words, Input) else hash(tuple(words))
    return remembered(
        ("words", key, model.run.stamp),
        msg("Measuring the words"),
        lambda progress: api.words(words, model=model, progress=progress),
    )


def _in_visitors_language(table: pd.DataFrame) -> pd.DataFrame:
    """The constituents' glosses, in one language alone, and the head. Downloads have both."""
    chinese = ["c1_meaning_zh", "c2_meaning_zh"]
    if current_language() == "en":
        return table.drop(columns=chinese, errors="ignore")
    converted = {
        name: table[name].map(in_script, na_action="ignore") for name in chinese if name in table
    }
    if "head" in table:
        converted["head"] = table["head"].map(lambda code: tr(HEAD_LABELS.get(code, "")))
    return table.drop(columns=["c1_meaning", "c2_meaning"], errors="ignore").assign(**converted)


def word_table(
    table: pd.DataFrame, description: str, first: Sequence[str] = LEADING, own: Sequence[str] = ()
) -> None:
    """Each heading explains itself on hover."""
    shown = _in_visitors_language(table.head(MOST_ROWS))
    config = {
        name: st.column_config.Column(help=CODEBOOK[name]) for name in shown if name in CODEBOOK
    }
    config["word"] = st.column_config.Column(pinned=True)
    if shown["transparency"].isna().any():  # The reason goes between the word and its score.
        first = ["word", "note", "transparency", *first]
        config["note"] = st.column_config.Column(help=CODEBOOK["note"], width=290)
    leading = [name for name in first if name in shown]
    order = list(dict.fromkeys([*leading, *shown]))
    show_table(
        shown,
        description,
        height=min(360, 38 + 35 * len(shown)),
        columns=config,
        column_order=order,
        coded=["link"],
        as_given=own,
    )
    say_if_cut(len(table))


def download_buttons(
    model: Model,
    table: pd.DataFrame,
    name: str,
    more: dict[str, pd.DataFrame] | None = None,
    methods: str = "",
) -> None:
    methods = methods or methods_paragraph(model.run.name, model.run.stamp)
    sheets = {
        "words": table,
        **(more or {}),
        "codebook": codebook_table(table.columns),
        "methods": pd.DataFrame({"methods": [methods]}),
    }
    with st.container(horizontal=True):
        download_workbook(sheets, name, msg("A workbook with a codebook (xlsx)", count=len(table)))
        download_csv(table, name, msg("The words (CSV)"))
        download_csv(sheets["codebook"], "codebook", msg("The codebook (CSV)"))
        download(
            msg("The whole lexicon (CSV)"),
            lambda: csv_bytes(api.whole_lexicon()),
            "sentrep-lexicon.csv",
        )
    with st.expander(tr(msg("A methods paragraph"))):
        say(methods)
        download(msg("The paragraph (text)"), lambda: with_english(methods), "methods.txt")
