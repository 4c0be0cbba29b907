import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import caption, notice
from pages._ui.translation import name_of, tr
from pages._ui.upload import typed_or_uploaded
from sentrep_core.models.predictions import NO_TOPIC, UNSURE, classify_texts

EXAMPLE = (
    "女排三比一逆转夺得联赛冠军\n考研复试分数线下周公布\n新款手机搭载自研芯片发布\n"
    "地铁旁精装两居月底开盘"
)

with frame("classify"):
    model = pick_model("classes")
    given = typed_or_uploaded("Texts, one a line", EXAMPLE, "text", "to-classify", ["label"])
    classified = remembered(
        ("classify", given.key, model.run.stamp),
        "Classifying",
        lambda progress: given.beside(classify_texts(model.network, given.cells("text"), progress)),
    )
    if unread := int(classified["confidence"].isna().sum()):
        notice(
            f"{unread:,} of {len(classified):,} texts have no class. The note column says why.",
            "warning",
        )
    if len(doubtful := (doubts := classified.iloc[:, -1])[doubts != ""]):
        notice(
            f"The model is unsure of {(doubtful == UNSURE).sum():,} texts, and finds that "
            f"{(doubtful == NO_TOPIC).sum():,} fit none of its classes. The doubt column marks "
            "them."
        )
    for note in model.encoder.cut_note(given.cells("text")):
        notice(note, "warning")
    if "label" in given.columns:
        labels = pd.Series(given.cells("label"), classified.index)
        if (known := labels.isin(model.run.record.labels)).any():
            st.metric(
                tr(
                    f"Accuracy on the {known.sum():,} rows labelled with one of the model's classes"
                ),
                f"{(labels == classified['predicted'])[known].mean():.1%}",
            )
    confidence = st.column_config.ProgressColumn(
        min_value=0, max_value=1, format="percent", color="gray"
    )
    show_table(
        classified.head(5000).round({"confidence": 2}),
        "Each text's class",
        columns={"confidence": confidence},
        as_given=given.own_columns(classified),
    )
    download_csv(classified, "classified", f"All {len(classified):,} rows (CSV)")
    caption(
        "How many texts went to each class. Every text gets the nearest class, even one "
        "that fits none."
    )
    counts = classified.loc[classified["predicted"] != "", "predicted"].value_counts().head(30)
    charts.draw(
        charts.bars(list(map(name_of, counts.index)), counts.tolist(), "Texts", ",d"),
        "Texts in each class",
        width=560,
    )
