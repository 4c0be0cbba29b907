import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import caption, notice
from pages._ui.translation import tr, tr_term
from pages._ui.upload import typed_or_uploaded
from sentrep_core.messages import msg
from sentrep_core.models.predictions import NO_TOPIC, UNSURE, classify_texts

EXAMPLE = (
    "女排三比一逆转夺得联赛冠军\n考研复试分数线下周公布\n新款手机搭载自研芯片发布\n"
    "地铁旁精装两居月底开盘"
)

with frame("classify"):
    model = pick_model("classes")
    given = typed_or_uploaded(msg("Texts, one a line"), EXAMPLE, "text", "to-classify", ["label"])
    classified = remembered(
        ("classify", given.key, model.run.stamp),
        msg("Classifying"),
        lambda progress: given.beside(classify_texts(model.network, given.cells("text"), progress)),
    )
    if unread := int(classified["confidence"].isna().sum()):
        notice(
            msg(
                "{unread:,} of {count:,} texts have no class. The note column says why.",
                unread=unread,
                count=len(classified),
            ),
            "warning",
        )
    if len(doubtful := (doubts := classified.iloc[:, -1])[doubts != ""]):
        notice(
            msg(
                "The model is unsure of {count:,} texts, and finds that {count2:,} fit none of "
                "its classes. The doubt column marks them.",
                count=(doubtful == UNSURE).sum(),
                count2=(doubtful == NO_TOPIC).sum(),
            )
        )
    for note in model.encoder.cut_note(given.cells("text")):
        notice(note, "warning")
    if "label" in given.columns:
        labels = pd.Series(given.cells("label"), classified.index)
        if (known := labels.isin(model.run.record.labels)).any():
            st.metric(
                tr(
                    msg(
                        "Accuracy on the {count:,} rows labelled with one of the model's classes",
                        count=known.sum(),
                    )
                ),
                f"{(labels == classified['predicted'])[known].mean():.1%}",
            )
    confidence = st.column_config.ProgressColumn(
        min_value=0, max_value=1, format="percent", color="gray"
    )
    show_table(
        classified.head(5000).round({"confidence": 2}),
        msg("Each text's class"),
        columns={"confidence": confidence},
        as_given=given.own_columns(classified),
    )
    download_csv(classified, "classified", msg("All {count:,} rows (CSV)", count=len(classified)))
    caption(
        msg(
            "How many texts went to each class. Every text gets the nearest class, even one that "
            "fits none."
        )
    )
    counts = classified.loc[classified["predicted"] != "", "predicted"].value_counts().head(30)
    charts.draw(
        charts.bars(list(map(tr_term, counts.index)), counts.tolist(), msg("Texts"), ",d"),
        msg("Texts in each class"),
        width=560,
    )
