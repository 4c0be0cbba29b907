import io
import re
import subprocess
import sys
from gettext import NullTranslations

import numpy as np
import pandas as pd
import pytest

import sentrep_core as sr
from sentrep_core.messages import translate
from sentrep_core.text import dictionary
from sentrep_core.words import lexicon
from sentrep_core.words.description import describe_word
from sentrep_core.words.rough import RoughEstimator
from sentrep_core.words.table import measure_words
from sentrep_research.recipes import estimator, ratings
from sentrep_research.recipes.lexicon import as_scores
from tests.conftest import ROOT, sentrep


def by_word(*words):
    return sr.words(list(words)).set_index("word")


@pytest.fixture(scope="module")
def labels():
    return ratings.read_labels()


def test_the_shipped_ratings_are_the_labels(labels):
    lengths = labels.index.str.len()
    assert labels.index.is_unique and (lengths == 2).sum() >= 30_000 and (lengths > 2).sum() >= 3000
    rated = lexicon.shipped().query("basis == 'rated'")
    pools = [labels, ratings.read_labels(folder="idioms")]
    levelled = pd.concat(pool.assign(**ratings.levelled(pool).round(1)) for pool in pools)
    columns = [*lexicon.RATINGS, "word_structure", "boundary"]
    pd.testing.assert_frame_equal(rated[columns], levelled[columns].sort_index(), check_dtype=False)
    assert (rated["score"] - as_scores(pd.concat(pools))["score"]).abs().mean() < 0.4
    again = ratings.read_labels(second=True)
    assert len(again) == 2000
    assert (
        ratings.agreement(labels, again) == lexicon.about_lexicon()["agreement"]["second labelling"]
    )


def test_the_rubrics_examples_are_kept_out_of_the_figures():
    examples = re.findall("[\u4e00-\u9fff]{2,}", (ROOT / "docs/rubric.md").read_text("utf-8"))
    assert set(examples) == set((ratings.FOLDER / "in-rubric.txt").read_text("utf-8").split())


def test_levelling_takes_out_a_batchs_strictness_and_keeps_its_order():
    digits = [*range(2, 10), *range(8)]
    forms = pd.Index([f"字{chr(0x4E00 + at)}" for at in range(16)])
    batches = pd.DataFrame(dict.fromkeys(lexicon.RATINGS, digits), forms).assign(
        batch=[*"a" * 8, *"b" * 8]
    )
    lenient, strict = ratings.levelled(batches)["predictability"].to_numpy().reshape(2, 8)
    assert lenient == pytest.approx(strict) and (np.diff(strict) > 0).all()


def test_a_rated_words_estimate_never_saw_its_label():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3300, 40)).astype(np.float32)
    learnable, noise = 9.0 * (features[:, 0] > 0), 9.0 * rng.integers(2, size=3300)
    targets, classes = np.column_stack([learnable, noise]), (features[:, 1:2] > 0).astype(int)
    scores, guesses = estimator.estimate(features, targets[:3000], classes[:3000], lambda *_: None)
    assert (
        np.corrcoef(scores[:, 0], learnable)[0, 1] > 0.8
        and (guesses == classes)[3000:].mean() > 0.85
    )
    assert abs(np.corrcoef(scores[:3000, 1], noise[:3000])[0, 1]) < 0.06


def test_a_rough_estimate_is_as_worked_by_hand():
    rated = pd.DataFrame(
        {"x": [9, 9, 3, 3], "boundary": 1, "flags": "", "word_structure": ["a", "a", "b", "b"]},
        ["雨衣", "雨伞", "马虎", "马上"],
    )
    guess = RoughEstimator(rated, ["x"]).estimate(pd.Series(["雨", "龘"]), pd.Series(["虎", "衣"]))
    # Typical is 6. 雨 as the first: (18 + 12) / 4. 虎 as the second: (3 + 12) / 3.
    assert guess["x"][0] == pytest.approx(7.5 + 5 - 6) and np.isnan(guess["x"][1])


def test_plain_words_score_high_and_opaque_ones_low():
    plain, opaque = ["摇篮", "雨衣", "书房", "牙刷"], ["马虎", "东西", "花生", "吃醋", "柠檬"]
    scores = by_word(*plain, *opaque)["transparency"]
    assert scores[plain].min() > 0 and scores[opaque].max() < -1.2
    rows = by_word("窗户", "吃醋", "地震", "道路")
    assert rows["c1_transparency"]["窗户"] > rows["c2_transparency"]["窗户"] + 1
    assert rows["word_structure"].tolist()[1:] == ["verb-object", "subject-predicate", "coordinate"]
    assert describe_word(sr.words(["马虎"]).iloc[0]).startswith("马虎 is opaque")


def test_each_score_says_where_it_is_from_and_a_weaker_source_has_a_wider_interval():
    whole = sr.whole_lexicon()
    two = whole[(whole["word"].str.len() == 2) & (whole["score_source"] == "rated")]["transparency"]
    assert (two.mean(), two.std()) == pytest.approx((0, 1), abs=1e-3)
    for part in lexicon.PARTS:
        name = f"{part}transparency"
        assert whole[name].between(whole[f"{name}_low"], whole[f"{name}_high"]).all()
    assert set(whole["word_structure"]) == set(lexicon.STRUCTURES)
    widths = (
        (whole["transparency_high"] - whole["transparency_low"])
        .groupby(whole["score_source"])
        .mean()
    )
    made_up = sr.words(["猫碗", "雨鞋柜"])
    assert (
        set(made_up["score_source"]) == {"estimated"}
        and made_up["note"].str.contains("rough").all()
    )
    assert widths["rated"] < widths["estimated"]
    assert widths["rated"] < (made_up["transparency_high"] - made_up["transparency_low"]).min()


def test_the_interval_holds_most_of_the_second_labelling():
    again = as_scores(ratings.read_labels(second=True))
    rows = lexicon.look_up(again.index.tolist(), lexicon.usual_boundaries(again.index))
    fresh = lexicon.standardised(rows.assign(score=again["score"].to_numpy()))["transparency"]
    assert (
        0.8
        < fresh.between(rows["transparency_low"] - 0.02, rows["transparency_high"] + 0.02).mean()
        < 0.97
    )


def test_the_whole_vocabulary_has_a_score(mixed):
    table = mixed.measures.whole_vocabulary()
    longer = table[table["word"].str.fullmatch("[\u4e00-\u9fff]{2,}")]
    assert len(table) == 80_000 and longer["transparency"].notna().all()


def test_loans_and_single_morphemes_are_flagged_and_in_neither_end_of_a_list():
    single = ["蚯蚓", "鹦鹉", "珊瑚", "橄榄", "柠檬"]
    flags = by_word(*single, "沙发", "啤酒", "黑板", "下面")["flags"]
    assert (
        flags[single].str.contains("single morpheme").all() and flags["黑板"].count("morpheme") == 0
    )
    assert flags[["沙发", "啤酒"]].str.contains("loanword").all()
    assert "merged word" in flags["下面"] and "merged word" not in flags["黑板"]
    for design in ("two-way", "four-way"):
        chosen = sr.stimuli(design=design, sets=20)
        assert chosen["set"].nunique() == 20
        assert not chosen["flags"].str.contains("loanword|single morpheme|name").any()
    assert sr.stimuli().groupby("condition")["predictability"].median().tolist() == pytest.approx(
        [1.5, 9], abs=1
    )


@pytest.mark.parametrize(
    ("word", "pinyin", "meaning"),
    [
        ("故事", "gù shi", "story"),
        ("告诉", "gào su", "to tell"),
        ("妻子", "qī zi", "wife"),
        ("生意", "shēng yi", "business"),
        ("本事", "běn shi", "ability"),
        ("所长", "suǒ zhǎng", "head of"),
        ("年", "nián", "year"),
        ("雨", "yǔ", "rain"),
        ("佛", "Fó", "Buddha"),
        ("壳", "ké", "shell"),
        ("削", "xiāo", "peel"),
        ("体检", "tǐ jiǎn", "examination"),
        ("雨棚", "yǔ péng", ""),
        ("睡衣裤", "shuì yī kù", ""),
        ("童衣", "tóng yī", ""),
        ("银行卡号", "yín háng kǎ hào", ""),
        ("大桥", "dà qiáo", "bridge"),
        ("花儿", "huā r", "flower"),
        ("一个", "yī gè", ""),
        ("期货", "qī huò", "for 期货合约"),
    ],
)
def test_the_common_reading_and_sense_are_shown(word, pinyin, meaning):
    row = by_word(word).iloc[0]
    assert row["pinyin"] == pinyin and meaning in row["english"]


def test_spellings_are_given_for_names_too_and_a_mere_variant_is_no_merger():
    rows = by_word("中国", "互联网", "女儿", "玻璃", "T恤", "猫发型")
    assert rows["traditional"].tolist()[:3] == ["中國", "互聯網", "女兒"]
    assert rows["flags"].str.contains("merged").tolist() == [False] * 4 + [True] * 2
    assert rows["zhuyin"]["T恤"] == "T ㄒㄩˋ"


def test_zhuyin_strokes_and_radicals():
    row = by_word("頭髮", "绿茶", "桌子", "头发", "電|腦")
    assert row["zhuyin"].tolist()[1:3] == ["ㄌㄩˋ ㄔㄚˊ", "ㄓㄨㄛ ˙ㄗ"]
    columns = ["strokes", "c1_strokes", "c2_strokes", "traditional"]
    assert row.loc["头发", columns].tolist() == [10, 5, 5, "頭髮"]
    assert row.loc["頭髮", columns].tolist() == [31, 16, 15, "頭髮"]
    assert row.loc["電|腦", ["strokes", "radicals"]].tolist() == [26, "雨 肉"]
    assert (
        row["radicals"]["桌子"] == "木 子"
        and dictionary.short_gloss("体检") == "physical examination"
    )


@pytest.mark.parametrize(
    "pair", ["接著 接着", "著迷 着迷", "編著 编著", "明瞭 明了", "衞生 卫生", "甚麼 什么"]
)
def test_a_regional_spelling_scores_as_its_simplified_self(pair):
    rows = by_word(*pair.split()).drop(columns=["strokes", "c1_strokes", "c2_strokes", "radicals"])
    assert rows.iloc[0].equals(rows.iloc[1]) and rows["note"].iloc[0].count("rough") == 0


def test_stored_measures_equal_computed_ones(mixed):
    some = [*lexicon.shipped().index[::400], "猫碗", "雨鞋柜", "出|租车", "好😀", "NBA", "", "龘靐"]
    measures = mixed.measures

    def afresh(forms, boundaries, typed):
        return measures.computed(forms, boundaries)

    stored, computed = (measure_words(some, way) for way in (measures, afresh))
    pd.testing.assert_frame_equal(stored, computed, atol=2e-4, check_dtype=False)


def test_a_note_with_arguments_can_still_be_translated():
    class Capitals(NullTranslations):
        def gettext(self, message):
            return re.sub(r"(?<![{\w])[a-z]+", lambda word: word[0].upper(), message)

    table = sr.words(["1、花生", "花" * 21, "花生"])
    notes = [translate(note, Capitals()) for note in table["note"]]
    assert notes == [
        "READ AS 花生, WITHOUT ITS ITEM NUMBER",
        "OVER 20 CHARACTERS, SO NOT A WORD",
        "",
    ]
    assert "OVER 20 CHARACTERS" in translate(describe_word(table.iloc[1]), Capitals())


def test_a_new_column_never_displaces_the_users():
    scored = sr.words(pd.DataFrame({"word": ["雨衣"], "strokes": ["mine"], "length": ["mine"]}))
    assert scored.loc[0, ["input_strokes", "strokes", "input_length", "length"]].tolist() == [
        "mine",
        14,
        "mine",
        2,
    ]


def test_the_lexicon_downloads_whole_and_nothing_about_words_needs_torch(home):
    assert (
        len(pd.read_csv(io.StringIO(sentrep("lexicon").out)))
        == (lexicon.shipped()["basis"] != "").sum()
    )
    code = (
        "import sys, sentrep_core as sr; sr.words(['花生', '猫碗', 'x']); sr.stimuli(); "
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-X", "utf8", "-c", code], cwd=ROOT, check=True)
    assert not home.exists(), "nothing is built on first use"
