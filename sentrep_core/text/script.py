"""Simplified and Traditional Chinese. Every conversion keeps the length, so offsets carry over."""

import re
from functools import cache
from typing import Literal

import opencc

Standard = Literal["taiwan", "hong-kong"]

Script = Literal["as-typed", "simplified"] | Standard
SCRIPTS: tuple[Script, ...] = ("simplified", "taiwan", "hong-kong")
_HAN = re.compile("[〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_TO_TRADITIONAL: dict[Standard, str] = {"taiwan": "s2tw", "hong-kong": "s2hk"}

# What OpenCC's t2s leaves in a spelling that the mainland does not use.
_VARIANTS = str.maketrans(
    "衞敍枱簷痺睪揹暱伕甦砲姪妳牠摀瑯彞礡傚隄袴粧瞇锺昇濬澂畬",
    "卫叙台檐痹睾背昵夫苏炮侄你它捂琅彝礴效堤裤妆眯钟升浚澄畲",
)
# Characters that Simplified has too, with the contexts in which it writes another.
_IN_CONTEXT = {
    ("瞭", "了"): "瞭(?![望哨])",
    ("藉", "借"): "(?<![慰狼蕴枕])藉(?=[口助着故机此以由])|(?<=凭)藉",
    ("覆", "复"): "(?<=[反答回批函重])覆(?![盖没灭辙])|(?<=反反覆)覆|(?<!颠)覆(?=[信函电核议诊试])",
    ("像", "象"): "(?<=想)像(?![你我他她这那个])",
    ("座", "坐"): "(?<![一这那两三])座(?=标(?![志准]))",
    ("甚", "什"): "甚(?=么)",
    ("画", "划"): "(?<=[计规企策])(?<!圆规)(?<!设计)画(?![面家作展])",
    ("沈", "沉"): "沈(?=[默重迷淀思睡溺浸])",
    ("薰", "熏"): "(?<!香)薰(?!衣)",
    ("徵", "征"): "(?<![角变])徵(?!羽)",
    ("乾", "干"): "(?<=[饼晒烘擦])乾(?![坤隆])|乾(?=[净燥旱杯])",
    ("钜", "巨"): "钜(?=[子额资款变著])",
}
REGIONAL = frozenset({*map(chr, _VARIANTS), *(old for old, _ in _IN_CONTEXT), "著"})
"""These may change too, unless the text is plainly Simplified."""
_RESPELT = re.compile("|".join(f"({context})" for context in _IN_CONTEXT.values()))
_RESPELLINGS = [new for _, new in _IN_CONTEXT]
# Taiwan writes 著 for 着 too. These are the words in which Simplified keeps it.
_ZHU_LAST = re.compile("(?<=[显昭卓土名巨钜原专论编译合拙遗撰知所])(?<![彰凸]显)著")
_ZHU_FIRST = re.compile(r"著(?=[名作称述书者录])|\b著(\b|(?=有))")
# 乾 is 干 where it is read gān. Where it is read qián, Simplified keeps it.
_QIAN = re.compile(
    "(?<![餅饼肉豆果曬晒烘擦吹風风])乾(?=[坤隆陵嘉旦卦元縣县]|清[宮宫門门]|安[縣县]|[轉转]坤)"
    r"|\b乾(?=安\b)|(?<=[蕭萧竺承])乾(?![淨净燥旱杯])|(?<=康)乾(?=盛世|[時时]期|年[間间]|宗)"
)


def is_han(text: str) -> bool:
    """Whether the text is Chinese characters and nothing else."""
    return bool(text) and not _HAN.sub("", text)


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


def _convert(text: str, name: str) -> str:
    converter = _converter(name)
    converted: str = converter.convert(text)
    if len(converted) == len(text):
        return converted
    singly = [converter.convert(character) for character in text]
    return "".join(new if len(new) == 1 else old for old, new in zip(text, singly, strict=True))


def _changed_by(name: str) -> set[str]:
    characters = [chr(code) for code in (*range(0x3400, 0xA000), *range(0xF900, 0xFB00))]
    converted = _converter(name).convert("\n".join(characters)).split("\n")
    return {old for old, new in zip(characters, converted, strict=True) if old != new}


@cache
def traditional_characters() -> frozenset[str]:
    """Characters that change on the way to Simplified."""
    return frozenset(_changed_by("t2s"))


@cache
def _common_in_taiwan() -> frozenset[str]:
    """Big5 begins with the characters in common use."""
    common = bytes(
        b for lead in range(0xA4, 0xC7) for low in range(0x40, 0xFF) for b in (lead, low)
    )
    return frozenset(common.decode("big5", "ignore"))


@cache
def simplified_characters() -> frozenset[str]:
    """Those that Traditional text never has."""
    return frozenset(_changed_by("s2t") - _common_in_taiwan() - set("着羣峯牀綫"))


def jieba_cut(text: str) -> list[str]:
    """Without the HMM, a new name falls into characters that have vectors, not an unknown word."""
    import rjieba  # Here, since it builds its dictionary, which scoring words does not need.

    words: list[str] = rjieba.cut(text, False)
    return words


def _count_simplified(text: str) -> int:
    return sum(map(simplified_characters().__contains__, text))


def _zhe_or_zhu(match: re.Match[str]) -> str:
    """By how the words around it are cut: 有|著名|的 and 专著, but 背着|书包 and 配合|着."""
    text = match.string
    place = match.start()
    before = text[max(place - 4, 0) : place]
    after = text[place + 1 : place + 5]
    zhu = jieba_cut(f"{before}著{after}")
    zhe = jieba_cut(f"{before}着{after}")
    if _ZHU_LAST.match(text, place) and any(map(_ZHU_LAST.search, zhu)):
        return "著"
    is_first = _ZHU_FIRST.match(text, place) and any("著" in (word[:-1] or word) for word in zhu)
    return "著" if is_first and len(zhu) <= len(zhe) else "着"


def to_simplified(text: str) -> str:
    """From any standard. Text that is plainly Simplified comes back as it is."""
    if traditional_characters().isdisjoint(text) and REGIONAL.isdisjoint(text):
        return text
    simplified = _convert(text, "t2s")
    if "乾" in text:
        for qian in _QIAN.finditer(text):
            simplified = simplified[: qian.start()] + "乾" + simplified[qian.end() :]
    if simplified == text and not simplified_characters().isdisjoint(text):
        return text
    simplified = simplified.translate(_VARIANTS)
    if "著" in simplified:
        simplified = re.sub("著", _zhe_or_zhu, simplified)
    return _RESPELT.sub(lambda match: _RESPELLINGS[(match.lastindex or 1) - 1], simplified)


def is_traditional(text: str) -> bool:
    """Whether more of its characters point to Traditional than to Simplified."""
    simplified = to_simplified(text)
    return simplified != text and sum(map(str.__ne__, text, simplified)) >= _count_simplified(text)


def to_traditional(text: str, standard: Standard = "taiwan") -> str:
    """Convert a whole sentence: only the context tells 頭髮 from 發展.

    What is Traditional already stays, since converting it again would turn 范先生 into 範先生.
    Only the other standard's forms give way: Taiwan's 裡 is Hong Kong's 裏.
    """
    simplified = to_simplified(text)
    if simplified != text:  # A spelling such as 锺 says more than the usual 钟.
        pairs = zip(text, simplified, strict=True)
        simplified = "".join(old if old in simplified_characters() else new for old, new in pairs)
    wanted = _convert(simplified, _TO_TRADITIONAL[standard])
    if text in (simplified, wanted):
        return wanted
    other = _convert(simplified, _TO_TRADITIONAL["taiwan" if standard != "taiwan" else "hong-kong"])
    forms = list(zip(text, simplified, wanted, other, strict=True))
    # Hong Kong writes a few, such as 温 and 户, as the mainland does.
    is_mixed = any(
        typed in simplified_characters() and typed not in traditional
        for typed, _, *traditional in forms
    )
    characters = []
    for typed, mainlands, ours, theirs in forms:
        is_unconverted = is_mixed and typed == mainlands
        is_ours_too = standard == "taiwan" and typed in _common_in_taiwan()  # 台 beside 臺
        characters.append(
            ours if is_unconverted or (typed == theirs and not is_ours_too) else typed
        )
    return "".join(characters)


def to_script(text: str, script: Script) -> str:
    if script == "as-typed":
        return text
    return to_simplified(text) if script == "simplified" else to_traditional(text, script)
