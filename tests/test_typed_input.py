"""What a visitor types is kept whole: across views, in lists, and in the Map's search."""

from urllib.parse import parse_qsl

import pandas as pd
import pytest

from pages._map.figure import Colouring, map_figure
from tests.test_pages import errors, no_workers, rerun, text_of, upload, visit  # noqa: F401


def test_the_scripts_page_converts_all_of_a_mixed_text():
    said = text_of(visit("scripts", text="後來他发现"))
    assert "4 of the 5 characters differ" in said
    assert "in order: 發" in said and "in order: 发" not in said
    assert "in order: 裏" in text_of(visit("scripts", text="家裡", standard="hong-kong"))


def test_the_link_to_the_kernels_keeps_the_text():
    app = visit("ngrams", view="detector", text="颱風來了")
    (link,) = [link for link in app.get("page_link") if "See kernels" in link.proto.label]
    followed = visit("ngrams", **dict(parse_qsl(link.proto.query_string)))
    assert followed.text_input("ngrams/text").value == "颱風來了"
    assert followed.selectbox("ngrams/model").value == "glyph-news-pixels"


def test_the_text_goes_between_the_weights_and_the_gate():
    app = visit("characters", text="他吃黄瓜", lang="zh-Hant")
    app = rerun(app.button_group("characters/view").set_value("switch"))
    assert app.text_input("characters/s1").value == "他吃黄瓜"
    app = rerun(app.text_input("characters/s1").set_value("她买沙发"))
    app = rerun(app.button_group("characters/view").set_value("weights"))
    assert app.text_input("characters/text").value == "她买沙发"


@pytest.mark.parametrize("spaced", ["true", "false"])
def test_commas_part_the_words_whose_characters_are_weighed(spaced):
    with_commas, with_spaces = (
        text_of(visit("characters", text=text, spaced=spaced), "sr-card")
        for text in ("雨衣，马虎、黄瓜", "雨衣 马虎 黄瓜")
    )
    assert with_commas == with_spaces and "马" in with_spaces


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("苹果，香蕉、橘子", ["苹果", "香蕉", "橘子"]),
        ("苹果 香蕉 橘子", ["苹果", "香蕉", "橘子"]),
        ("苹果、香蕉\n火车, iPhone", ["苹果", "香蕉", "火车", "iPhone"]),
        ("下雨了，我们回家吧\n股市大涨，散户入场\n球队赢得了比赛", None),
        ("你好，老师。\n谢谢，再见。\n好，走吧。", None),
    ],
)
def test_commas_part_a_maps_words_but_not_its_sentences(typed, items):
    items = items or typed.splitlines()
    app = visit("map", view="list", method="pca", items=typed, search=items[0])
    assert f"Nearest to {items[0]}\n" in f"{text_of(app)}\n"
    assert set(app.dataframe[-1].value["item"]) == set(items[1:])


def test_a_search_is_answered_for_what_was_typed():
    listed = {"view": "list", "method": "pca", "items": "汽车、火車、苹果、香蕉"}
    assert "Nearest to 车, which is not on this map" in text_of(visit("map", search="车", **listed))
    app = visit("map", search="火车，苹果、香蕉", **listed)
    assert app.selectbox("map/nearest").options == ["火车", "苹果", "香蕉"]
    assert "Nearest to 火車" in text_of(app)
    assert "Nearest to 香蕉" in text_of(rerun(app.selectbox("map/nearest").set_value("香蕉")))
    assert "Nearest to 马虎 (final)" in text_of(visit("map", view="vectors", search="马虎"))
    assert "The map rings them" in text_of(visit("map", view="family", search="花"))


@pytest.mark.parametrize(
    ("rows", "colour"),
    [
        ("id,word,group\n1,苹果,1\n2,香蕉,1\n3,火车,2\n4,汽车,2\n", "group"),
        ("id,word\nw1,苹果\nw2,香蕉\nw3,火车\nw4,汽车\n", "transparency"),
        ("id,text\n1,今天下午下了大雨\n2,球队赢得了比赛\n3,股市今天大涨了\n", None),
    ],
)
def test_a_new_list_is_coloured_by_its_groups_and_never_by_its_ids(rows, colour):
    app = upload(visit("map", view="list", method="pca"), rows)
    assert not errors(app) and app.selectbox("map/colour").value == colour


@pytest.mark.parametrize(
    ("cells", "legend"), [("1 2 1 2", ["1", "2"]), ("1.5 2 1.5 2", [""]), ("3 9 4 7", [""])]
)
def test_groups_coded_by_number_have_a_legend_and_quantities_a_scale(cells, legend):
    table = pd.DataFrame({"item": list("甲乙丙丁"), "x": range(4), "y": 0, "own": cells.split()})
    figure = map_figure(table, Colouring("own", "own"), [], False)
    assert [trace.name for trace in figure.data if len(trace.x)] == legend
