"""What the pages about words share: measured tables, and taking them away."""

import pandas as pd
import streamlit as st

from pages._ui.download import download, download_csv, download_workbook
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import say
from pages._ui.upload import Upload
from sentrep_core.analysis.codebook import CODEBOOK, codebook, methods_paragraph
from sentrep_core.analysis.gates import require_mixed
from sentrep_core.analysis.words import measure_words
from sentrep_core.runs.model import Model

ABOUT_THE_SCORE = (
    "The recommended score draws on English dictionary glosses as well as on word vectors. It is "
    "not the paper's measure, which does not agree with people."
)


def measured_upload(model: Model, upload: Upload) -> pd.DataFrame:
    encoder = require_mixed(model.network.encoder)
    return remembered(
        ("words", upload.table.sha256, hash(tuple(upload.cells("word"))), model.run.stamp),
        "Measuring the words",
        lambda update: measure_words(encoder, upload.cells("word"), update),
    )


def word_table(table: pd.DataFrame, description: str, height: int = 360) -> None:
    """Each heading explains itself on hover."""
    config = {
        name: st.column_config.Column(help=CODEBOOK[name]) for name in table if name in CODEBOOK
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
    methods = f"{methods_paragraph(model.run)} {design}".strip()
    sheets = {
        "words": table,
        **(more or {}),
        "codebook": codebook(table.columns),
        "methods": pd.DataFrame({"methods": [methods]}),
    }
    with st.container(horizontal=True):
        download_workbook(sheets, name, f"{len(table):,} words with a codebook (xlsx)")
        download_csv(table, name, "The words (CSV)")
        download_csv(sheets["codebook"], "codebook", "The codebook (CSV)")
    with st.expander("A methods paragraph"):
        say(methods)
        download("The paragraph (text)", lambda: methods, "methods.txt")
