"""The N-gram detectors page: the n-grams stored with a model, or counted in the user's texts."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.models import remembered
from pages._ui.text import notice
from pages._ui.topics import labels_as_classes
from pages._ui.translation import tr
from pages._ui.upload import upload_table
from sentrep_core.explain import NgramTables, count_ngrams
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model, stored_ngrams


class Counts(NamedTuple):
    tables: NgramTables
    uploaded: pd.DataFrame | None
    """The `text` and `label` of what was counted, if that was the user's."""


def raw_switch() -> bool:
    return controls.toggle(
        msg("Raw, as in the paper"),
        "raw",
        help=msg("Also list the n-grams that hold punctuation, digits or Latin letters."),
    )


def stored_or_counted(model: Model) -> Counts:
    with st.expander(tr(msg("Count in my own texts"))):
        upload = upload_table(
            msg("A table of texts. Without labels, the predicted topics are used."),
            "texts",
            ["text"],
            ["label"],
        )
    if upload is None:
        return Counts(stored_ngrams(model.run), None)
    texts = upload.cells("text")
    labels = [""] * len(texts)
    if "label" in upload.columns:
        labels = labels_as_classes(model.run, upload.cells("label"))
    tables = remembered(
        ("ngrams", upload.key, model.run.stamp),
        msg("Running the detectors"),
        lambda progress: count_ngrams(model.network, texts, labels, progress),
    )
    counted = msg(
        "Counted in the {count:,} texts of {file}.", count=len(texts), file=upload.table.name
    )
    notice(sentences([counted, *tables.notes]))
    return Counts(tables, pd.DataFrame({"text": texts, "label": labels}))
