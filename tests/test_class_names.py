"""A shipped model's topics are translated, and a user's classes and labels never are."""

import json

import pytest

from sentrep_core.models.labels import accuracy_on_classes, as_classes, foreign_labels
from sentrep_core.runs.work import train_run
from tests.test_pages import errors, no_workers, text_of, upload, visit  # noqa: F401

SPORTS = "主队加时赛绝杀对手晋级四强"
REALTY = "地铁旁精装两居月底开盘"
POLITICS = "两国外长会谈商讨停火协议"
TEXTS = (SPORTS, REALTY, POLITICS)


def bar_labels(app):
    chart = json.loads(app.get("vega_lite_chart")[0].proto.spec)
    return set(chart["layer"][0]["encoding"]["y"]["scale"]["domain"])


def plotted(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)


def heatmap_topics(app):
    return set(plotted(app)["layout"]["xaxis"]["ticktext"])


def legend(app):
    return {trace["name"] for trace in plotted(app)["data"] if trace.get("customdata")}


def test_a_users_classes_keep_their_names_in_the_chinese_interface(new_run, write):
    rows = [f"球队夺冠{number},sports\n天气很好{number},none" for number in range(30)]
    data = write("\n".join(["text,label", *rows]))
    train_run(new_run("glyph-pixels", name="我的", data=str(data), epochs=8))
    query = {"model": "我的", "lang": "zh-Hans"}
    names = {"none", "sports"}

    classify = visit("classify", items="球队夺冠\n天气很好", **query)
    assert classify.dataframe[-1].value["predicted"].tolist() == ["sports", "none"]
    assert bar_labels(classify) == names

    one_text = visit("ngrams", text="天气很好", **query)
    assert set(one_text.selectbox("ngrams/topic").options) == bar_labels(one_text) == names
    assert "none" in text_of(one_text, "sr-notice")
    top = visit("ngrams", view="top", **query)
    assert heatmap_topics(top) == names
    assert all(name in text_of(top, "sr-card") for name in names)
    assert not errors(one_text) and not errors(top)
    assert "体育" not in text_of(one_text) + text_of(top)
    verdicts = text_of(visit("ngrams", view="gallery", **query), 'translate="no"')
    assert "sports" in verdicts and "none" in verdicts and "体育" not in verdicts

    mapped = visit("map", view="list", items="球队夺冠\n天气很好\n球队", method="pca", **query)
    assert legend(mapped) == names


def test_the_shipped_topics_are_translated():
    classify = visit("classify", items=f"{SPORTS}\n{REALTY}", lang="zh-Hans")
    assert classify.dataframe[-1].value["predicted"].tolist() == ["体育", "房产"]
    assert bar_labels(classify) == {"体育", "房产"}
    one_text = visit("ngrams", text=SPORTS, lang="zh-Hans")
    assert "体育" in bar_labels(one_text) & set(one_text.selectbox("ngrams/topic").options)
    assert "体育" in text_of(one_text, "sr-notice") and "sports" not in text_of(one_text)
    assert {"体育", "房产"} < heatmap_topics(visit("ngrams", view="top", lang="zh-Hans"))


def test_a_users_label_is_not_translated_beside_a_shipped_model():
    content = f"text,label\n{SPORTS},sports\n{REALTY},none\n{POLITICS},none"
    top = upload(visit("ngrams", view="top", lang="zh-Hans"), content)
    assert heatmap_topics(top) == {"体育", "none"}
    mapped = upload(visit("map", view="list", method="pca", lang="zh-Hans"), content)
    assert legend(mapped) == {"sports", "none"}


@pytest.mark.parametrize(
    "labels",
    [
        ("体育", "房产", "时政"),
        ("體育", "房地產", "政治"),
        ("sports", "房地产", "時政"),
    ],
    ids=["Simplified", "Traditional", "converted"],
)
def test_labels_count_under_the_names_that_the_pages_show(labels):
    rows = [f"{text},{label}" for text, label in zip(TEXTS, labels, strict=True)]
    content = "\n".join(["text,label", *rows, f"{SPORTS},娱乐"])
    classify = upload(visit("classify"), content)
    assert "the 4 rows" in classify.metric[0].label and classify.metric[0].value == "75.0%"
    assert classify.dataframe[-1].value["label"].tolist() == [*labels, "娱乐"]
    top = upload(visit("ngrams", view="top"), content)
    assert heatmap_topics(top) == {"sports", "real estate", "politics", "entertainment"}
    assert "The model has no class" not in text_of(classify) + text_of(top)


def test_classify_says_why_a_label_does_not_count():
    app = upload(visit("classify"), f"text,label\n{SPORTS},球赛\n{REALTY},")
    assert not app.metric
    assert "no class 球赛, so those rows count towards no accuracy" in text_of(app)


def test_accuracy_is_on_the_rows_that_name_a_class():
    classes = ["game", "sports"]
    labels = as_classes(["體育", "游戏", "game", "天气", ""], {"体育": "sports", "遊戲": "game"})
    assert labels == ["sports", "game", "game", "天气", ""]
    assert foreign_labels(labels, classes) == ["天气"]
    predicted = ["sports", "game", "", "game", ""]
    assert accuracy_on_classes(labels, predicted, classes) == (3, 2 / 3)
    assert accuracy_on_classes(["天气"], ["game"], classes) is None
