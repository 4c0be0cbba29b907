"""The default glyph model: what it learns from, and what it says of today's texts."""

import numpy as np
import pandas as pd
import pytest

import sentrep_core as sr
from sentrep_core.data.datasets import open_examples
from sentrep_core.models.predictions import doubts
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.text.script import to_simplified
from sentrep_research.papers import todays_news
from sentrep_research.recipes import news
from tests.conftest import sentrep
from tests.test_pages import text_of, visit

# Model-written and model-labelled.
HEADLINES = {
    "立法院三讀通過總預算案 朝野協商破局": "politics",
    "中職／味全龍再見安打逆轉兄弟": "sports",
    "金曲歌后小巨蛋開唱 粉絲淚崩": "entertainment",
    "酒駕男闖紅燈撞傷騎士 遭警逮捕": "society",
    "北市預售屋房價再創新高": "realty",
    "考研複試分數線下週公布": "education",
}


@pytest.mark.parametrize("convert", [str, to_simplified])
def test_plain_headlines_get_their_topic_in_either_script(convert):
    table = sr.classify(list(map(convert, HEADLINES)))
    assert table["predicted"].tolist() == list(HEADLINES.values())
    assert "no topic" not in set(table["doubt"])


@pytest.mark.parametrize("ending", ["！「1句話」網全笑翻", " 網友全看傻", "！真相曝光"])
def test_a_chatty_ending_leaves_the_topic_as_it_was(ending):
    sober = {"立委質詢行政院長": "politics", "酒駕男闖紅燈撞傷騎士": "society"}
    table = sr.classify([text + ending for text in sober])
    assert table["predicted"].tolist() == list(sober.values())


def test_labels_by_content_give_way_to_the_sections_only_abroad_and_on_taiwans_shares():
    rows = [
        ("熊本強震多人受困", "society", "taiwan", "politics"),
        ("花蓮強震多人受困", "society", "taiwan", "society"),
        ("日本球員再見安打", "sports", "taiwan", "sports"),
        ("台股收盤大漲", "stocks", "taiwan", "finance"),
        ("沪指收盘大涨", "stocks", "mainland", "stocks"),
    ]
    recent = pd.DataFrame(rows, columns=["text", "label", "region", "wanted"])
    assert news.as_the_sections_have_it(recent)["label"].tolist() == recent["wanted"].tolist()


def test_what_is_no_news_is_said_to_fit_no_topic():
    texts = ["我今天早上吃了两个包子", "你好", "这家店的面很好吃", "他很马虎"]
    assert sr.classify(texts)["doubt"].tolist() == ["no topic"] * 4
    assert "cannot tell the topic" in text_of(visit("ngrams", text=texts[0]))


def test_a_doubt_goes_by_the_top_probability_and_the_number_of_classes():
    assert doubts(np.array([0.34, 0.35, 0.59, 0.6, np.nan]), 10).tolist() == [
        "no topic",
        "unsure",
        "unsure",
        "",
        "",
    ]
    assert doubts(np.array([0.5, 0.9]), 2).tolist() == ["unsure", ""]
    assert doubts(np.array([0.03, 0.3]), 100).tolist() == ["no topic", "unsure"]


def test_doubt_comes_last_and_the_users_column_of_that_name_is_kept():
    table = sr.classify(pd.DataFrame({"text": ["球队夺冠"], "doubt": ["mine"]}))
    assert list(table) == ["text", "input_doubt", "predicted", "confidence", "note", "doubt"]
    assert table["input_doubt"].tolist() == ["mine"]


def test_a_near_copy_of_a_held_out_headline_is_not_learned_from():
    texts = ["颱風明天登陸 北部停班停課", "快訊／颱風明天登陸 北部停班", "台股收盤大漲三百點"]
    assert news.unlike(texts, ["颱風明天登陸 北部停班停課"]) == texts[2:]


def test_the_last_week_is_held_out_and_scores_as_stored(real_data):
    dated = pd.read_csv(real_data / "taiwan-headlines/DERIVED_labelled.tsv", sep="\t", quoting=3)
    splits = open_examples(news.NEW).splits
    assert sum(map(len, splits.values())) == len(dated)
    assert len(splits["test"]) == (dated["date"] > "2026-07-30").sum()
    assert set(splits["test"]["text"]).isdisjoint(news.labelled().splits["train"]["text"])
    stored = todays_news.LAST_WEEK.stored().set_index("model")["accuracy"][GLYPH_MODEL]
    scored = float(sentrep("evaluate", news.NEW).table["accuracy"][0])
    assert scored == pytest.approx(stored, abs=0.002)
