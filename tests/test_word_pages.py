"""Home, Word view and Transparency: senses, scripts, lists of words, sorting and groups."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from streamlit.testing.v1 import AppTest

import sentrep_core as sr
from pages._ui.words import listed_words
from sentrep_core.errors import InputError
from sentrep_core.text.script import is_traditional
from sentrep_core.words.description import describe_senses
from sentrep_core.words.groups import compare_groups
from tests.conftest import ROOT
from tests.test_pages import (  # noqa: F401
    errors,
    no_workers,
    rerun,
    text_of,
    upload,
    visit,
)


def home(**query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(query)
    return rerun(app)


def table_with(app, column):
    return next(table for table in app.dataframe if column in table.value)


def charted_words(app):
    charts = []
    for chart in app.get("vega_lite_chart"):
        data = chart.proto.datasets[0].data.data
        charts.append(pa.ipc.open_stream(io.BytesIO(data)).read_pandas()["word"].tolist())
    return charts


@pytest.mark.parametrize(
    ("word", "right", "wrong"),
    [("音乐", "乐 is “music", "happy"), ("银行", "firm", "walk")],
)
def test_a_character_is_glossed_in_the_sense_that_the_word_uses(word, right, wrong):
    sentence = describe_senses(sr.words([word]).iloc[0])
    assert right in sentence and wrong not in sentence
    assert sentence in text_of(visit("word", word=word))
    assert sentence in text_of(home(word=word))


def test_a_chinese_interface_glosses_the_characters_in_its_own_script():
    row = sr.words(["音乐"]).iloc[0]
    assert "音乐" in row["c2_meaning_zh"]
    assert f"“{row['c2_meaning_zh']}”" in text_of(visit("word", word="音乐", lang="zh-Hans"))
    app = visit("word", word="音樂", character="乐", lang="zh-Hant")
    assert "乐" not in text_of(app)
    assert is_traditional("".join(table_with(app, "examples").value["sense"]))
    words = table_with(visit("transparency", view="words", items="音樂", lang="zh-Hant"), "c1")
    assert "音樂" in words.value["c2_meaning_zh"][0] and "c2_meaning" not in words.value


def test_a_second_meaning_stands_beside_the_first():
    text = text_of(visit("word", word="东西"))
    assert "东西 (dōng xi) means “thing" in text
    assert "东西 (dōng xī) can also mean" in text
    assert "can also mean" not in text_of(visit("word", word="雨衣"))


def test_a_family_is_grouped_by_sense_with_the_words_own_first():
    app = visit("word", word="花钱")
    senses = table_with(app, "examples").value
    assert senses["words"].is_monotonic_decreasing and senses["transparency"].notna().all()
    assert "flower" in senses["sense"].iloc[0]
    spending, flowers, *_ = charted_words(app)
    assert {"花钱", "花费"} <= set(spending) and "鲜花" in flowers
    assert "Rand index" not in text_of(app)
    assert "Rand index" in text_of(visit("word", word="花钱", senses="translation"))


def test_a_word_typed_in_traditional_script_stays_in_it():
    word_view = visit("word", word="電腦")
    transparency = visit("transparency", search="電腦")
    for app in (home(word="電腦"), word_view, transparency):
        assert "電腦" in text_of(app) and not set("电脑") & set(text_of(app))
    assert "Strokes: 13 + 13" in text_of(word_view)
    assert "電腦" in charted_words(word_view)[0]
    figure = json.loads(transparency.get("plotly_chart")[0].proto.spec)
    assert [note["text"] for note in figure["layout"]["annotations"]] == ["電腦"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (
            "花生，黄瓜、马虎,沙发；雨衣\n出租 车",
            ["花生", "黄瓜", "马虎", "沙发", "雨衣", "出租 车"],
        ),
        ("1、花生\n2、黄瓜", ["1、花生", "2、黄瓜"]),
        ("花（名、动）、草", ["花（名、动）", "草"]),
        ("，、 ", []),
    ],
)
def test_a_list_takes_chinese_commas(typed, words):
    assert listed_words(typed) == words


def test_no_word_of_a_list_is_dropped_in_silence():
    mine = visit("transparency", view="words", items="花生，黄瓜、马虎")
    assert table_with(mine, "c1").value["word"].tolist() == ["花生", "黄瓜", "马虎"]
    words = [f"花{second}" for second in "朵园费钱生草瓣瓶盆丛束篮香粉蕊坛纹样招心椒卷"]
    app = visit("transparency", search="、".join(words))
    assert all(f"{word} is " in text_of(app) for word in words[:20])
    assert "left out: 花椒 花卷." in text_of(app, "sr-warning")
    assert "here is the first, 花生" in text_of(visit("word", word="花生，黄瓜"))


def test_the_reason_for_no_score_is_beside_the_word():
    table = table_with(visit("transparency", view="words", items="花生\n猫"), "c1")
    assert table.proto.column_order[:3] == ["word", "note", "transparency"]
    assert table.value["note"][1].startswith("one character has no constituents")


def test_each_page_says_once_that_the_ratings_are_model_labelled():
    for app in (home(), home(word="猫碗"), visit("word"), visit("transparency", view="groups")):
        assert text_of(app, "sr-quiet").count("are model-labelled") == 1


def test_the_table_sorts_the_whole_selection_and_not_only_its_commonest_words():
    usual = table_with(visit("transparency"), "c1").value
    assert usual["corpus_count"].is_monotonic_decreasing
    lowest = table_with(visit("transparency", sort="transparency", order="lowest"), "c1").value
    assert lowest["transparency"].is_monotonic_increasing
    assert lowest["transparency"].max() < usual["transparency"].quantile(0.05)


def test_a_groups_interval_is_students():
    table = pd.DataFrame({"kind": [*"abbbab", "", "b"], "y": [1, 2, 4, 9, 3, 5, 7, np.nan]})
    groups = compare_groups(table, "kind", "y").set_index("group")
    assert groups["words"].to_dict() == {"b": 4, "a": 2, "": 1}
    expected = stats.ttest_1samp([2, 4, 9, 5], 0).confidence_interval()
    assert groups.loc["b", ["mean", "low", "high"]].tolist() == pytest.approx([5, *expected])
    assert groups.loc["", ["low", "high"]].isna().all()
    with pytest.raises(InputError, match="None of these words"):
        compare_groups(table.assign(y=np.nan), "kind", "y")


def test_numbers_are_banded_and_a_word_counts_under_each_of_its_flags():
    ages = pd.DataFrame({"age": [*map(str, range(20, 0, -1)), ""], "y": range(21)})
    groups = compare_groups(ages, "age", "y")
    assert groups["group"].tolist() == ["1 – 4", "5 – 8", "9 – 12", "13 – 16", "17 – 20", ""]
    assert groups["mean"].tolist() == [17.5, 13.5, 9.5, 5.5, 1.5, 20]
    flagged = pd.DataFrame({"flags": ["name; rare", "rare", ""], "y": [1.0, 3.0, 8.0]})
    means = compare_groups(flagged, "flags", "y").set_index("group")["mean"]
    assert means.to_dict() == {"rare": 2, "name": 1, "": 8}


def test_every_column_of_the_word_table_makes_groups():
    table = sr.words(["花生", "黄瓜/瓜", "雨衣", "猫", "猫碗", "出租|车"])
    for column in table:
        assert compare_groups(table, column, "transparency")["words"].sum() >= 5, column


def test_the_page_compares_structures_and_a_users_own_groups():
    groups = table_with(visit("transparency", view="groups"), "group").value.set_index("group")
    assert groups["high"]["single-morpheme"] < groups["low"]["modifier-head"]
    content = "word,class\n雨衣,sports\n牙刷,sports\n马虎,none\n沙发,none"
    app = upload(visit("transparency", view="words", group="class", lang="zh-Hans"), content)
    means = table_with(app, "group").value.set_index("group")["mean"]
    assert not errors(app) and means["sports"] > means["none"] + 2


def test_a_word_that_taiwan_reads_otherwise_says_so():
    assert "In Taiwan it is read lè sè." in text_of(visit("word", word="垃圾"))
    assert "In Taiwan" not in text_of(visit("word", word="雨衣"))


def test_a_traditional_word_has_traditional_neighbours_and_its_own_gloss():
    app = visit("word", word="頭髮")
    near = [table.value for table in app.dataframe if "cosine" in table.value]
    assert "皮膚" in {word for table in near for word in table["word"]}
    shown = text_of(visit("characters", text="麵"))
    assert "flour" in shown and "takes 面/麵 for one" in shown


def test_a_traditional_words_characters_are_offered_as_they_were_typed():
    app = visit("characters", text="頭髮")
    assert app.selectbox("characters/character").options == ["頭", "髮"]
    assert "No longer word" not in text_of(app)
    app = visit("characters", view="switch", s1="頭髮")
    assert app.selectbox("characters/gate").options == ["頭 in 頭髮", "髮 in 頭髮"]
