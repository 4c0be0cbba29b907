"""What the pages about words share: measured tables, and taking them away."""

import pandas as pd
import streamlit as st

from pages._ui.download import download, download_csv, download_workbook
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import say
from sentrep_core import api
from sentrep_core.api import Model

ABOUT_THE_SCORE = (
    "The recommended score draws on English dictionary glosses as well as on word vectors. It is "
    "not the paper's measure, which does not agree with people."
)


def measured(model: Model, words: list[str] | api.Input) -> pd.DataFrame:
    key = words.key if isinstance(words, api.Input) else hash(tuple(words))
    return remembered(
        ("words", key, model.run.stamp), "Measuring the words",
        lambda progress: api.words(words, model=model, progress=progress),
    )  # fmt: skip


def word_table(table: pd.DataFrame, description: str, height: int = 360) -> None:
    """Each heading explains itself on hover."""
    config = {
        name: st.column_config.Column(help=api.CODEBOOK[name])
        for name in table
        if name in api.CODEBOOK
    }
    config["word"] = st.column_config.Column(pinned=True)
    shown = table.head(2000)
    show_table(shown, description, height=min(height, 38 + 35 * len(shown)), columns=config)


def take_away(
    model: Model,
    table: pd.DataFrame,
    name: str,
    more: dict[str, pd.DataFrame] | None = None,
    design: str = "",
) -> None:
    methods = f"{api.methods_paragraph(model.run.name, model.run.stamp)} {design}".strip()
    sheets = {
        "words": table,
        **(more or {}),
        "codebook": api.codebook(table.columns),
        "methods": pd.DataFrame({"methods": [methods]}),
    }
    with st.container(horizontal=True):
        download_workbook(sheets, name, f"{len(table):,} words with a codebook (xlsx)")
        download_csv(table, name, "The words (CSV)")
        download_csv(sheets["codebook"], "codebook", "The codebook (CSV)")
    with st.expander("A methods paragraph"):
        say(methods)
        download("The paragraph (text)", lambda: methods, "methods.txt")
