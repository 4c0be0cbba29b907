import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrep_core.text import dictionary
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
    assert dictionary.part_of_speech("北京") == "name"
