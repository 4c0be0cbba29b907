"""Where a sentence says no, and which of its negators another sentence has no answer to."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sentrep_core.explain.sentence import Sentence

_MAY_DENY = re.compile("[不没无未非别勿莫甭否]")
# 不, 没, 勿 and 甭 deny wherever they stand, but in these.
_NO_DENIAL = (
    "不得不|不能不|不错|不仅|不但|不光|不只(?!能)|不止(?=[一是])|不断|不停(?![在止下职火车留水电])"
    "|不少|不过|不久|不管|不论|不然|不禁(?!止)|不时|不如|不妨|不愧|不料|不免(?!费)|不由|不已|不惜"
    "|不朽|不锈|不动产|不列颠|不丹|差不多|了不起|对不起|不得了|不好意思|怪不得|恨不得|巴不得"
    "|[忍禁]不住|说不定|不一会|前不久|不小心|不经意|不知不觉|好不容易|没准(?![备时])|个不停"
    "|不赖|(?<=得)不行|(差一?点儿?|险些)没(?=[把被摔跌死哭气吓笑晕撞掉疯累烧淹])"
    r"|(?P<asked>\w)[不没](?P=asked)(?![不没])|[淹沉埋吞出覆湮]没|没[收落]|勿忘我"
    r"|(?<=了)没有?(?=[？?]|$)"
)
_NEGATOR = re.compile(f"{_NO_DENIAL}|(?P<negator>[不没勿甭])")
# The rest deny only as a word, or in these words. So 非常, 无论, 未来 and 特别 do not.
_DENYING_WORD = re.compile(
    r"(毫|并|绝|全|从|尚|还|仍|而|暂|查)?(?P<plain>[无未非])"
    r"|(?P<prefix>未(?![来免婚])|非(?=[法正官营暴])"
    r"|无(?=[法需须力权效关人意罪心害望益用缘从助误知能可家处事话动所条]))\w+"
    # The segmenter joins 别 to much that it forbids, as in 别担心.
    r"|(请|可|你|就|先|都|也|再|千万)?(?P<forbids>别)"
    r"(?![人的处墅致扭名针国家样具有离称号无出开])\w*"
    r"|切?(?P<old>莫)|(?P<denies>否)认"
)
# These say no in other words, so one may stand for the other sentence's negator.
_IMPLIED = re.compile(
    "拒绝|谢绝|[禁防停]止|严禁|禁[烟酒用停]|暂停|反对|失[败去]|[否缺难免忘戒]|很少|差|欠|无(?!论)"
    "|[用吃喝花卖][完光]|休[诊息业]|取消|丢"
)
_TWICE = re.compile(
    "(不是|并非|不会|不可[以能]?|没有?人?|无人?|未必|未尝|绝非)[不没无]|非[^，。]{1,8}不[可行]"
)
_CONDITION = re.compile("才|须|只有|一定要")
_BEFORE_THE_DENIED = re.compile("[有是要用必能会可以得再太很怎么那够曾经]*")


@lru_cache(maxsize=50_000)
def _denies_at(word: str) -> int | None:
    match = _DENYING_WORD.fullmatch(word)
    if match is None or match.lastgroup is None:
        return None
    return match.start(match.lastgroup)


def negators(sentence: Sentence) -> list[int]:
    """Their places. A double negative, as in 不是不想, counts for none."""
    if not _MAY_DENY.search(sentence.text):
        return []
    places = [match.start() for match in _NEGATOR.finditer(sentence.text) if match["negator"]]
    for word, start in zip(sentence.words, sentence.boundaries, strict=False):
        within = _denies_at(word)
        if within is not None:
            places.append(start + within)
    for match in _TWICE.finditer(sentence.text):
        doubled = [place for place in places if match.start() <= place < match.end()]
        if len(doubled) == 2:
            places = [place for place in places if place not in doubled]
    return sorted(places)


def implied_negators(sentence: Sentence, places: Sequence[int]) -> int:
    return sum(match.start() not in places for match in _IMPLIED.finditer(sentence.text))


def moved(own: Sentence, places: Sequence[int], theirs: Sentence) -> list[int]:
    """The negators whose phrase the other sentence says without them."""
    found = []
    for place in places:
        before = own.text[max(place - 1, 0) : place]
        after = own.text[place + 1 : place + 4]
        denied = before + own.text[place] + after
        if denied not in theirs.text and before + after in theirs.text:
            found.append(place)
    return found


def unanswered(
    own: Sentence, places: Sequence[int], theirs: Sentence, their_places: Sequence[int]
) -> list[int]:
    """Any negator answers any other, so 别 against 不要 is no difference."""
    if len(places) <= len(their_places):
        return moved(own, places, theirs)
    # Of several negators, name those that deny something else than the other sentence does.
    answered = {_denied(theirs, place) for place in their_places}
    alone = [place for place in places if _denied(own, place) not in answered]
    # 不写完就不能走 is 写完才能走.
    if len(places) - len(their_places) == 2 and _CONDITION.search(theirs.text):
        return []
    dropped = moved(own, alone, theirs)
    if dropped:
        return dropped
    if implied_negators(theirs, their_places) > implied_negators(own, places):
        return []
    return alone or list(places)


def _denied(sentence: Sentence, place: int) -> str:
    """The first character of what a negator denies."""
    skipped = _BEFORE_THE_DENIED.match(sentence.text, place + 1)
    assert skipped  # It matches nothing, too.
    return sentence.text[skipped.end() : skipped.end() + 1]


def denies_shared(own: Sentence, place: int, theirs: Sentence) -> bool:
    """Whether the other sentence speaks of what this negator denies."""
    denied = _denied(own, place)
    return denied.isalnum() and denied in theirs.text
