import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from sentrep_core.explain import opposites
from sentrep_core.explain.differences import compare, differences_between
from sentrep_core.explain.numerals import number_value
from sentrep_core.text.segment import cut, normalise

NAMED = {
    ("他差点儿赶上车", "他差点儿没赶上车"): "negation (– / 没)",
    ("图书馆周末开放", "图书馆周末不开放"): "negation (– / 不)",
    ("他沒有來", "他來了"): "negation (没有 / –)",
    ("我不喜欢猫，喜欢狗", "我喜欢猫，不喜欢狗"): "negation (不 / 不)",
    ("这部电影非常好看", "这部电影非常不好看"): "negation (– / 不)",
    ("我昨天去了北京", "我昨天并没有去过北京"): "negation (– / 没有)",
    ("我买得起这辆车", "我买不起这辆车"): "negation (– / 买不起)",
    ("别担心", "担心"): "negation (别 / –)",
    ("请勿吸烟", "请吸烟"): "negation (请勿吸烟 / –)",
    ("这首歌很好听", "这首歌很难听"): "opposite (好听 / 难听)",
    ("中国队赢了比赛", "中国队输了比赛"): "opposite (赢 / 输)",
    ("鸡蛋又涨价了", "鸡蛋又降价了"): "opposite (涨价 / 降价)",
    ("這家店很便宜", "這家店很貴"): "opposite (便宜 / 贵)",
    ("我比他高", "我比他矮"): "opposite (高 / 矮)",
    ("我不喜欢他", "我不讨厌他"): "opposite (喜欢 / 讨厌)",
    ("我有三个苹果", "我有5个苹果"): "number (三 / 5)",
    ("他养了一只猫", "他养了两只猫"): "number (一 / 两)",
    ("猫追狗", "狗追猫"): "order (猫 狗 / 狗 猫)",
    ("我爱你", "你爱我"): "order (我 你 / 你 我)",
    ("从北京飞往广州的航班", "从广州飞往北京的航班"): "order (北京 广州 / 广州 北京)",
}
ALIKE = [
    ("他差点儿摔倒了", "他差点儿没摔倒"),
    ("这部电影很好", "这部电影非常好"),
    ("这家店很好", "这家店不错"),
    ("下雨我也去", "无论下雨我也去"),
    ("你是不是学生", "你是学生吗"),
    ("他不同意签字", "他拒绝签字"),
    ("来了两千五百人", "来了2,500人"),
    ("老师和学生都来了", "学生和老师都来了"),
    ("机场离市区很远", "市区离机场很远"),
    ("他不喝酒", "股市今天大跌"),
    ("别担心", "不要担心"),
    ("请勿吸烟", "请不要吸烟"),
    ("禁止吸烟", "请勿吸烟"),
    ("甭客气", "不用客气"),
    ("他尚未回来", "他还没回来"),
    ("别人都来了", "其他人都来了"),
    ("这颗牙必须拔", "这颗牙非拔不可"),
    ("二维码扫不出来", "二维码没法扫出来"),
    ("他很开心", "他很关心"),
    ("这个东西很便宜", "这件商品价格不高"),
]
CANCELLED = [
    ("我比他高", "他比我矮"),
    ("哥哥比我高半个头", "我比哥哥矮半个头"),
    ("我比他高", "他没有我高"),
    ("这件衣服不贵", "这件衣服很便宜"),
    ("这道菜不好吃", "这道菜很难吃"),
    ("中国队赢了日本队", "日本队输给了中国队"),
    ("这里不允许停车", "这里禁止停车"),
]


def test_what_differs_is_named_and_nothing_else():
    assert sr.similarity(list(NAMED))["differences"].tolist() == list(NAMED.values())


@pytest.mark.parametrize("pair", ALIKE + CANCELLED)
def test_close_sentences_that_agree_have_no_difference(pair):
    cosine = 0 if "股市" in pair[1] else 1
    assert differences_between(*map(cut, pair), cosine) == []


@pytest.mark.parametrize("pair", CANCELLED)
def test_two_reversals_cancel(pair):
    comparison = compare(*map(cut, pair), 1)
    assert comparison.has_cancelled and not comparison.is_reversed


def test_two_opposite_nouns_are_named_but_contradict_nothing():
    nouns = compare(["男人"], ["女人"], 1)
    assert [difference.kind for difference in nouns.differences] == ["opposite"]
    assert not nouns.is_reversed and compare(["买"], ["卖"], 1).is_reversed


def test_the_tables_of_opposites_are_in_the_form_that_sentences_are_read_in():
    entries = opposites.table("words", "converses", "morphemes", "from-groups")
    assert len(entries) > 5000
    assert [entry for entry in entries if normalise(entry) != entry] == []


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


@given(*[st.text("不没无别我你爱恨高矮比猫和一两十万5٣.,， 著😀", max_size=12)] * 2)
def test_differences_are_the_same_either_way_round_and_none_from_itself(one, other):
    one, other = cut(one), cut(other)
    assert differences_between(one, one, 1) == []
    forth, back = differences_between(one, other, 1), differences_between(other, one, 1)
    assert [d.kind for d in forth] == [d.kind for d in back]
