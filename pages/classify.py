import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import caption, class_name, notice
from pages._ui.topics import labels_as_classes, shown_topic
from pages._ui.translation import tr
from pages._ui.upload import typed_or_uploaded
from sentrep_core.messages import comma_list, msg, sentences
from sentrep_core.models import (
    NO_TOPIC,
    UNSURE,
    accuracy_on_classes,
    classify_texts,
    foreign_labels,
)
from sentrep_core.runs import Run

EXAMPLE = (
    "女排三比一逆转夺得联赛冠军\n考研复试分数线下周公布\n新款手机搭载自研芯片发布\n"
    "地铁旁精装两居月底开盘"
)
MOST_ROWS_SHOWN = 5000
MOST_CLASSES_SHOWN = 30


def tell_of_doubts(classified: pd.DataFrame) -> None:
    if unread := int(classified["confidence"].isna().sum()):
        notice(
            msg(
                "{unread:,} of {total:,} texts have no class. The note column says why.",
                unread=unread,
                total=len(classified),
            ),
            "warning",
        )
    unsure = (classified["doubt"] == UNSURE).sum()
    without_topic = (classified["doubt"] == NO_TOPIC).sum()
    doubts = []
    if unsure:
        doubts.append(msg("Texts that the model is unsure of: {count:,}.", count=unsure))
    if without_topic:
        doubts.append(msg("Texts whose class it cannot tell: {count:,}.", count=without_topic))
    if doubts:
        notice(sentences([*doubts, msg("The doubt column marks them.")]))


def show_accuracy(run: Run, given_labels: list[str], predicted: list[str]) -> None:
    classes = run.record.labels
    labels = labels_as_classes(run, given_labels)
    if accuracy := accuracy_on_classes(labels, predicted, classes):
        heading = msg(
            "Accuracy on the {count:,} rows labelled with one of the model's classes",
            count=accuracy.rows,
        )
        st.metric(tr(heading), f"{accuracy.share_right:.1%}")
    if foreign := foreign_labels(labels, classes):
        notice(
            msg(
                "The model has no class {labels}, so those rows count towards no accuracy. Its "
                "classes are {classes}.",
                labels=comma_list(foreign[:5]),
                classes=comma_list(class_name(run, name) for name in classes[:MOST_CLASSES_SHOWN]),
            )
        )


def draw_counts(run: Run, predicted: "pd.Series[str]") -> None:
    caption(
        msg(
            "How many texts went to each class. Every text gets the nearest class, even one that "
            "fits none."
        )
    )
    counts = predicted[predicted != ""].value_counts().head(MOST_CLASSES_SHOWN)
    names = [shown_topic(run, label) for label in counts.index]
    charts.draw(
        charts.bars(names, counts.tolist(), msg("Texts"), ",d"),
        msg("Texts in each class"),
        width=560,
    )


with frame("classify"):
    model = pick_model("classes")
    given = typed_or_uploaded(msg("Texts, one a line"), EXAMPLE, "text", "to-classify", ["label"])
    classified = remembered(
        ("classify", given.key, model.run.stamp),
        msg("Classifying"),
        lambda progress: given.beside(classify_texts(model.network, given.cells("text"), progress)),
    )
    tell_of_doubts(classified)
    for note in model.encoder.cut_note(given.cells("text")):
        notice(note, "warning")
    if "label" in given.columns:
        show_accuracy(model.run, given.cells("label"), classified["predicted"].tolist())
    confidence = st.column_config.ProgressColumn(
        min_value=0, max_value=1, format="percent", color="gray"
    )
    show_table(
        classified.head(MOST_ROWS_SHOWN).round({"confidence": 2}),
        msg("Each text's class"),
        columns={"confidence": confidence},
        coded=["predicted"] if model.run.is_shipped else [],
        as_given=given.own_columns(classified),
    )
    download_csv(classified, "classified", msg("All {count:,} rows (CSV)", count=len(classified)))
    draw_counts(model.run, classified["predicted"])
