import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from sentrep_core.explain.differences import differences, number_value
from sentrep_core.text.segment import cut

PAIRS = {
    ("图书馆周末开放", "图书馆周末不开放"): "negation (– / 不)",
    ("他沒有來", "他來了"): "negation (没有 / –)",
    ("这首歌很好听", "这首歌很难听"): "negation (– / 难听)",
    ("我不喜欢猫，喜欢狗", "我喜欢猫，不喜欢狗"): "negation (不 / 不)",
    ("这部电影非常好看", "这部电影非常不好看"): "negation (– / 不)",
    ("我有三个苹果", "我有5个苹果"): "number (三 / 5)",
    ("他养了一只猫", "他养了两只猫"): "number (一 / 两)",
    ("猫追狗", "狗追猫"): "order (猫 狗 / 狗 猫)",
    ("我爱你", "你爱我"): "order (我 你 / 你 我)",
    ("从北京飞往广州的航班", "从广州飞往北京的航班"): "order (北京 广州 / 广州 北京)",
    ("这部电影很好", "这部电影非常好"): "",
    ("这家店很好", "这家店不错"): "",
    ("下雨我也去", "无论下雨我也去"): "",
    ("你是不是学生", "你是学生吗"): "",
    ("他不同意签字", "他拒绝签字"): "",
    ("来了两千五百人", "来了2,500人"): "",
    ("老师和学生都来了", "学生和老师都来了"): "",
    ("他不喝酒", "股市今天大跌"): "",
}


def test_what_differs_is_named_and_nothing_else():
    assert sr.similarity(list(PAIRS))["differences"].tolist() == list(PAIRS.values())


@pytest.mark.parametrize(
    ("numeral", "number"),
    [
        ("十二", 12),
        ("一百零五", 105),
        ("两千五", 2500),
        ("二〇二四", 2024),
        ("一万二", 12_000),
        ("0.25万", 2500),
        ("一亿三千万", 130_000_000),
        ("361，400", 361_400),
    ],
)
def test_a_numeral_has_its_value(numeral, number):
    assert number_value(numeral) == number


@given(*[st.text("不没无别我你爱猫和一两十万5٣.,， 著😀", max_size=12)] * 2)
def test_differences_are_the_same_either_way_round_and_none_from_itself(one, other):
    one, other = cut(one), cut(other)
    assert differences(one, one, 1) == []
    forth, back = differences(one, other, 1), differences(other, one, 1)
    assert [d.kind for d in forth] == [d.kind for d in back]
