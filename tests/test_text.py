import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrep_core.explain.scripts import both_scripts
from sentrep_core.text import dictionary
from sentrep_core.text.bulk import BREAK, normalised
from sentrep_core.text.script import is_han, to_simplified, to_traditional
from sentrep_core.text.segment import cut, segment, visible


def test_traditional_text_is_cut_as_simplified_and_shown_as_typed():
    tokens = segment("我們搭乘出租車到機場")
    assert [token.typed for token in tokens] == ["我們", "搭乘", "出租車", "到", "機場"]
    assert [token.form for token in tokens] == cut("我们搭乘出租车到机场")


def test_a_space_is_always_a_boundary_and_can_be_the_only_one():
    assert cut("虹桥机场") == ["虹桥机场"]
    assert cut("虹桥 机场很大") == ["虹桥", "机场", "很大"]
    assert cut("虹桥 机场很大", as_spaced=True) == ["虹桥", "机场很大"]


def test_wide_letters_are_narrowed_and_an_emoji_stays_whole():
    assert [(t.typed, t.form) for t in segment("ＮＢＡ👨‍👩‍👧")] == [
        ("ＮＢＡ", "NBA"),
        ("👨‍👩‍👧", "👨‍👩‍👧"),
    ]


@given(
    st.text(
        st.sampled_from("我們發髮后著 \t\u3000\u200bAｂ1。😀𠀀〇") | st.characters(), max_size=20
    ),
    st.booleans(),
)
def test_the_typed_words_add_up_to_the_text(text, as_spaced):
    tokens = segment(text, as_spaced)
    assert "".join(token.typed for token in tokens) == "".join(visible(text).split())
    assert all(len(token.typed) == len(token.form) for token in tokens)


def test_conversion_uses_the_context():
    assert to_traditional("头发发展") == "頭髮發展"
    assert to_simplified("他看著什麼著作") == "他看着什么著作"
    assert to_traditional("里面", "taiwan") != to_traditional("里面", "hong-kong")
    assert is_han("〇𠀀") and not is_han("卡拉OK")


@pytest.mark.parametrize(
    ("word", "reading"),
    [("银行", "yín háng"), ("绿色", "lǜ sè"), ("秋水", "qiū shuǐ"), ("NBA", "")],
)
def test_pinyin_is_read_as_in_the_word(word, reading):
    assert dictionary.pinyin(word) == reading


def test_glosses_and_mergers_come_from_the_dictionary():
    assert dictionary.gloss("黄瓜") == "cucumber"
    assert set(dictionary.traditional_forms("发")) == {"發", "髮"}
    assert dictionary.parts_of_speech(["北京", "大桥"]) == ["name", "noun"]


@pytest.mark.parametrize("standard", ["taiwan", "hong-kong"])
@pytest.mark.parametrize("text", ["萬里長城", "干擾", "岳飛", "這位范先生", "台灣"])
def test_traditional_text_is_not_converted_again(text, standard):
    assert to_traditional(text, standard) == both_scripts(text, standard)[1] == text


@pytest.mark.parametrize(
    ("mixed_text", "simplified", "traditional"),
    [
        ("後來他发现", "后来他发现", "後來他發現"),
        ("后來他發現頭发", "后来他发现头发", "後來他發現頭髮"),
        ("这个皇后很美麗", "这个皇后很美丽", "這個皇后很美麗"),
        ("錢锺书", "钱钟书", "錢鍾書"),
    ],
)
def test_mixed_text_is_wholly_converted_both_ways(mixed_text, simplified, traditional):
    assert both_scripts(mixed_text) == (simplified, traditional)


def test_each_standard_takes_its_own_forms_from_the_others_text():
    taiwan, hong_kong = "著名的范先生看著裡面說溫度", "著名的范先生看着裏面説温度"
    for text in (taiwan, hong_kong):
        assert to_traditional(text, "taiwan") == taiwan
        assert to_traditional(text, "hong-kong") == hong_kong


def test_simplified_text_is_its_own_row_even_with_an_older_spelling():
    assert both_scripts("难以想像的发展") == ("难以想像的发展", "難以想像的發展")


def test_every_traditional_sentence_of_sib200_is_its_own_row(real_data):
    files = real_data.glob("sib200/zho_Hant.*")
    texts = pd.concat(pd.read_csv(file, sep="\t") for file in files)["text"]
    # Two of them have Hong Kong's 裏.
    assert len(texts) == 1004
    assert [t for t in texts if both_scripts(t)[1] != t.replace("裏", "裡")] == []


@pytest.mark.parametrize(
    "pair",
    [
        "著急 着急",
        "接著 接着",
        "瞭解 了解",
        "甚麼 什么",
        "答覆 答复",
        "衞生 卫生",
        "編著 编著",
        "明瞭 明了",
        "瞭望 瞭望",
        "覆蓋 覆盖",
        "藉口 借口",
        "狼藉 狼藉",
        "計畫 计划",
        "櫃枱 柜台",
        "他背著書包 他背着书包",
        "那裡有著名的土著 那里有著名的土著",
        "大家配合著做 大家配合着做",
        "妳看著我 你看着我",
        "鲁迅著 鲁迅著",
    ],
)
def test_taiwans_and_hong_kongs_spellings_become_the_mainlands(pair):
    typed, simplified = pair.split()
    assert to_simplified(typed) == simplified
    assert normalised([typed]) == simplified + BREAK


@pytest.mark.parametrize("standard", ["taiwan", "hong-kong"])
def test_nearly_every_word_comes_back_from_traditional(mixed, standard):
    words = [w for w in mixed.network.encoder.vocabulary.words if len(w) > 1 and is_han(w)]
    lost = [word for word in words if to_simplified(to_traditional(word, standard)) != word]
    assert len(words) == 72_853 and len(lost) <= 30, lost
