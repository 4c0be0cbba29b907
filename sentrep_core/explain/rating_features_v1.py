"""The features of version 1, for the ratings that were fitted on them. Nothing here may change."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.explain.negation import moved
from sentrep_core.explain.numerals import different_numbers
from sentrep_core.explain.order import exchanged
from sentrep_core.explain.rating_features import Features, Sides, character_overlap, word_matches
from sentrep_core.explain.sentence import Sentence, shared_characters
from sentrep_core.metrics import Floats

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

_CLOSE = 0.5
_STRESS = re.compile("一点儿?[也都]|根本|完全|从来|绝对|丝毫|已经|非常")
_NEGATOR = re.compile(
    "不得不|不能不|不错|不仅|不但|不光|不只(?!能)|不止(?=[一是])|不断|不停(?![在止下职火车留])"
    "|不少|不过|不久|不管|不论|不然|不禁"
    "|不时|不如|不妨|不愧|不料|不免|不由|不已|不惜|不朽|不锈|不动产|不列颠|不丹|差不多|了不起|对不起"
    "|不得了|不好意思|怪不得|恨不得|巴不得|[忍禁]不住|说不定|不一会|前不久"
    r"|(?P<asked>\w)[不没](?P=asked)(?![不没])|[淹沉埋吞出覆湮]没|没[收落]|(?P<negator>[不没])"
)
_DENYING_WORD = re.compile(
    "[无未非别勿莫甭]|(毫|并|绝|全|从|尚|还|仍|而)[无未非]|未[能必曾经被有获受知成完予见满]\\w*"
    "|无[法需须力权效关人意罪心害望益用缘从助误知能可家处事话动所条]\\w*|非[法正官营暴]\\w*"
    "|请勿|切勿|别[再去说动]|否认|难[吃喝听看闻用]"
)
_IMPLIED = re.compile("拒绝|[禁防停]止|严禁|反对|失[败去]|[否缺难免]|很少|差异")


def _negators(sentence: Sentence) -> list[int]:
    places = [match.start() for match in _NEGATOR.finditer(sentence.text) if match["negator"]]
    starts = zip(sentence.words, sentence.boundaries, strict=False)
    return places + [start for word, start in starts if _DENYING_WORD.fullmatch(word)]


def _is_denied(one: Sentence, other: Sentence) -> bool:
    own = _negators(one)
    theirs = _negators(other)
    if moved(one, own, other) or moved(other, theirs, one):
        return True
    fewer = one if len(own) < len(theirs) else other
    more = other if fewer is one else one
    is_implied = len(_IMPLIED.findall(fewer.text)) > len(_IMPLIED.findall(more.text))
    return len(own) != len(theirs) and not is_implied


def _flags(first: Sequence[str], second: Sequence[str], cosine: float) -> tuple[bool, bool]:
    """Whether a number differs, and whether one is the reverse of the other."""
    one = Sentence(first)
    other = Sentence(second)
    if not (cosine >= _CLOSE or shared_characters(one, other) >= _CLOSE):
        return False, False
    has_number = any(different_numbers(one.text, other.text))
    if not (_is_denied(one, other) or exchanged(one, other)):
        return has_number, False
    own, theirs = (Counter(filter(str.isalnum, _STRESS.sub("", s.text))) for s in (one, other))
    return has_number, (own - theirs).total() + (theirs - own).total() <= 3


def pair_features_v1(encoder: MixedEncoder, sides: Sides, cosine: Floats) -> Features:
    lengths = np.array([[sum(map(len, words)) for words in side] for side in sides], float)
    size = lengths.mean(axis=0)
    flags = np.array(list(map(_flags, *sides, cosine)), bool).reshape(-1, 2)
    short = np.interp(size, (5, 10), (1, 0))
    rarity = encoder.vocabulary.rarity
    matches, _sums = word_matches(encoder, sides)
    columns = {
        "cosine": cosine,
        "cosine: in short texts": cosine * short,
        "words": matches.matched.mean(axis=0),
        "characters": character_overlap(sides, rarity, 1) * (1 - short),
        "characters: runs": character_overlap(sides, rarity, 2) * (1 - short),
        "length": np.log(size.clip(10, 30)),
        "length: short": short,
        "number": flags[:, 0] * 15 / size.clip(min=15),
        "reversal": flags[:, 1],
        "restatement": np.zeros(len(size), bool),
        "sameness": np.array(list(map(operator.eq, *sides)), bool),
    }
    return Features(pd.DataFrame(columns), np.empty((len(size), 0)), np.zeros(len(size), bool))
