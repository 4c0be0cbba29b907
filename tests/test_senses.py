import pandas as pd
import pytest
import wordfreq

import sentrep_core as sr
from sentrep_core.text.script import to_simplified
from sentrep_core.words import lexicon
from sentrep_core.words.inventory import labelled_family, second_meanings
from sentrep_research.recipes import annotations, ratings, senses
from sentrep_research.recipes.senses import Sense
from tests.conftest import sentrep


def by_word(*words):
    return sr.words(list(words)).set_index("word")


@pytest.mark.parametrize(
    ("word", "side", "meaning"),
    [
        ("音乐", "c2", "music"),
        ("快乐", "c2", "happy"),
        ("銀行", "c2", "firm"),
        ("叶子", "c2", "suffix"),
        ("花钱", "c1", "spend"),
        ("沙发", "c1", "for its sound"),
    ],
)
def test_a_character_has_its_sense_in_the_word(word, side, meaning):
    row = by_word(word).iloc[0]
    assert meaning in row[f"{side}_meaning"]
    listed = sr.senses(row[side]).set_index("sense").loc[row[f"{side}_sense"]]
    assert listed["meaning_zh"] == row[f"{side}_meaning_zh"]


def test_an_unlabelled_word_gets_no_guess():
    rows = by_word("猫碗", "出租车", "花", "NBA", "")
    assert (rows.filter(regex="sense|meaning") == "").all(axis=None)


def test_the_shipped_senses_are_the_reviewed_labels():
    inventory, words = senses.sense_tables(senses.reviewed_families())
    pd.testing.assert_frame_equal(lexicon.sense_inventory(), inventory)
    shipped = lexicon.shipped()[["c1_sense", "c2_sense"]].query("c1_sense != '' or c2_sense != ''")
    pd.testing.assert_frame_equal(shipped, words.sort_index())
    assert (shipped != "").all(axis=1).sum() >= 45_000


def test_the_second_pass_moves_a_word_adds_a_sense_and_rewrites_one():
    happy = ("lè", "樂", "高兴", "happy")
    family = [Sense(happy, ["快乐", "音乐", "可乐"]), Sense(("lè", "樂", "?", "?"), ["乐队"])]
    senses.correct(family, "音乐", ["2"])
    senses.correct(family, "可乐", ["lè", "樂", "音", "sound"])
    senses.correct(family, "2", ["yuè", "樂", "音乐", "music"])
    inventory, words = senses.sense_tables({"乐": family})
    assert inventory["meaning"].tolist() == ["happy", "music", "for its sound"]
    assert words["c2_sense"][["快乐", "音乐", "可乐"]].tolist() == ["乐.1", "乐.2", "乐.3"]
    assert words.loc["乐队"].tolist() == ["乐.2", ""]


def test_a_joined_sense_answers_to_both_its_numbers():
    lines = {"mind": ["心思"], "feelings": ["心情"], "centre": ["中心", "心愿"]}
    family = [Sense(("xīn", "心", "心", gloss), words) for gloss, words in lines.items()]
    senses.correct(family, "2", ["1"])
    senses.correct(family, "心愿 心猫", ["2"])
    senses.correct(family, "1", ["xīn", "心", "思想感情", "mind; feelings"])
    inventory, words = senses.sense_tables({"心": family})
    assert inventory["meaning"].tolist() == ["mind; feelings", "centre"]
    assert set(words.index[words["c1_sense"] == "心.1"]) == {"心思", "心情", "心愿"}


def test_a_characters_senses_sum_up_its_family():
    table = sr.senses("發").set_index("sense")
    family = labelled_family("发").set_index("word")
    hair = table.loc[family["sense"]["头发"]]
    assert hair[["pinyin", "traditional"]].tolist() == ["fà", "髮"]
    assert hair["examples"].startswith("头发") and family["position"]["头发"] == "second"
    members = family[family["sense"] == hair.name]
    assert hair["words"] == len(members) and table["words"].sum() == len(family)
    assert hair["transparency"] == pytest.approx(members["transparency"].mean())
    assert family["rating"]["头发"] == by_word("头发")["c2_rating"].item()


def test_the_command_takes_one_character():
    assert sentrep("senses", "花").table["sense"][0] == "花.1"
    sentrep("senses", "花生").refuses("one Chinese character")
    sentrep("senses", "a").refuses("one Chinese character")
    assert "No labelled word has 龘" in sentrep("senses", "龘").err


def test_the_flag_follows_the_second_meanings():
    words = ["大意", "地道", "東西", "生气", "下水"]
    assert by_word(*words)["flags"].str.contains("several senses").all()
    assert all(len(second_meanings(word)) for word in words)
    directions = second_meanings("东西").iloc[0]
    assert directions["pinyin"] == "dōng xī" and directions["predictability"] == 9
    assert second_meanings("黄瓜").empty
    flagged = lexicon.shipped().index[lexicon.shipped()["flags"].str.contains("several senses")]
    assert set(flagged) == set(annotations.second_meanings()[0]["form"])
    assert len(flagged) >= 1000


def test_common_idioms_are_rated():
    row = by_word("朝三暮四").iloc[0]
    assert row["score_source"] == "rated" and "figurative" in row["flags"]
    assert row["transparency"] < -1


def test_heads_links_and_flags_of_usage():
    heads = {
        "黑板": "second",
        "扩大": "first",
        "道路": "both",
        "沙发": "none",
        "司机": "none",
        "桌子": "first",
        "老虎": "second",
        "出租车": "second",
        "出|租车": "",
    }
    assert by_word(*heads)["head"].to_dict() == heads
    links = {"瓶颈": "metaphor", "矛盾": "allusion", "沙发": "sound", "雨衣": ""}
    assert by_word(*links)["link"].to_dict() == links
    flags = {"很大": "phrase", "该剧": "phrase", "所以": "function word", "捷运": "Taiwan"}
    for word, cell in by_word(*flags)["flags"].items():
        assert flags[word] in cell


def test_the_shown_digits_do_not_drift_with_their_batch():
    labels = ratings.read_labels().query("batch < '086'")
    shown = lexicon.shipped()["predictability"][labels.index]
    assert labels.groupby("batch")["predictability"].mean().std() > 0.1
    assert shown.groupby(labels["batch"]).mean().std() < 0.03


def test_zipf_is_wordfreqs():
    table = by_word("电脑", "電腦", "马虎", "NBA", "猫碗柜")
    expected = [wordfreq.zipf_frequency(word, "zh") for word in ("电脑", "电脑", "马虎", "NBA")]
    assert table["zipf"].tolist()[:4] == pytest.approx(expected, abs=0.011)
    assert pd.isna(table["zipf"]["猫碗柜"])


def test_the_blind_reading_was_of_the_senses_that_ship():
    shown = (ratings.LABELS / "audit" / "in.txt").read_text("utf-8").splitlines()
    verdicts = (ratings.LABELS / "audit" / "verdicts.txt").read_text("utf-8").split()
    assert shown == senses.audit_sample()
    assert [line[:2] for line in verdicts] == [line[:2] for line in shown]


def test_qian_stays_where_it_is_read_qian():
    kept = ["乾陵", "乾县", "乾元", "乾清宫", "萧乾", "乾安", "旋乾转坤"]
    assert list(map(to_simplified, kept)) == kept
    converted = map(to_simplified, ["乾縣", "乾清宮", "乾淨", "餅乾元素", "健康乾燥"])
    assert list(converted) == ["乾县", "乾清宫", "干净", "饼干元素", "健康干燥"]
    assert by_word("乾縣", "乾县")["pinyin"].tolist() == ["Qián Xiàn"] * 2
    assert "乾隆" in labelled_family("乾")["word"].tolist()
