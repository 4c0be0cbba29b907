"""What a rating is predicted from. A name's part before the colon is the part that it adds to."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.explain.differences import KINDS, Comparison
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text.bulk import code_points

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

Sides = Sequence[Sequence[Sequence[str]]]
"""The first sentences and the second, as words."""

VERSION = 2
"""Stored with a fitted rating. A change to what a feature means needs a new one."""
RULES = ("reversal", "restatement", "sameness")
"""The columns that are applied as rules, and not fitted."""

_MOST_WORDS = 3  # In both texts together, for them to be rated as words.
_LONG = 40  # Characters. A longer pair is rated as one of this length.
_ALIGNED_WORDS = 200
_WORDS_AT_ONCE = 1000
_TINY = 1e-12
_ASKS = re.compile("[吗呢谁哪啥？?]|什么|怎么|多少|几[点岁个号]")
_PERSONS = (re.compile("[我咱]"), re.compile("[你您]"), re.compile("[他她]"))


class Matches(NamedTuple):
    """Each is [2, pairs]: a row for the first sentences, and one for the second."""

    matched: Floats
    """The mean cosine of a word with its match in the other sentence, by squared length."""
    unshared: Floats
    """The share of the words that the other sentence lacks, by length."""
    unmatched: Floats
    """How much is said that nothing in the other sentence matches, in words of a usual length."""
    worst: Floats
    """The most of that in one word."""
    unshared_cosine: Floats
    """Of the two sums of unshared words. The rows are equal."""


class Features(NamedTuple):
    table: pd.DataFrame
    """A row a pair. Each feature is the same either way round."""
    style: Floats
    """[pairs, D + 1]: the mean word and the length, which tell what kind of text a pair is."""
    are_words: NDArray[np.bool_]

    def rows(self, chosen: NDArray[np.bool_]) -> Features:
        return Features(self.table[chosen], self.style[chosen], self.are_words[chosen])


def character_overlap(sides: Sides, rarity: Floats, size: int) -> Floats:
    """The cosine of the two sets of characters, or of their bigrams. Rare ones weigh more."""
    count = len(sides[0])
    sets = []
    for side in sides:
        texts = ["".join(words) for words in side]
        codes = code_points("".join(texts)).astype(np.int64)
        owners = np.repeat(np.arange(count), list(map(len, texts)))
        is_kept = rarity[codes] > 0
        codes = codes[is_kept]
        owners = owners[is_kept]
        # One number holds the pair's index and up to two code points, of 21 bits each.
        keys = owners << 42 | codes
        weights = rarity[codes]
        if size == 2:
            inside = owners[1:] == owners[:-1]
            keys = (keys[:-1] | codes[1:] << 21)[inside]
            weights = (weights[1:] + weights[:-1])[inside]
        keys, firsts = np.unique(keys, return_index=True)
        sets.append((keys, weights[firsts] ** 2))
    shared = np.isin(sets[0][0], sets[1][0], assume_unique=True)
    both, one, other = (
        np.bincount(keys >> 42, squares, count)
        for keys, squares in ((sets[0][0][shared], sets[0][1][shared]), *sets)
    )
    overlaps: Floats = both / np.sqrt(one * other).clip(min=_TINY)
    return overlaps


def word_matches(encoder: MixedEncoder, sides: Sides) -> tuple[Matches, Floats]:
    """And the sum of each pair's words. Pairs of about one length are padded and go together."""
    kept = [[words[:_ALIGNED_WORDS] for words in side] for side in sides]
    tokens, distinct = pd.factorize(np.array(list(chain(*kept[0], *kept[1])), object))
    tokens = np.append(tokens, -1)
    # The last row pads, and stands for a word that the model cannot read.
    vectors = np.nan_to_num(encoder.word_vectors([*distinct, ""]))
    lengths = np.linalg.norm(vectors, axis=1) / encoder.config.vector_length
    units = np.nan_to_num(unit(vectors))
    sizes = np.array([list(map(len, side)) for side in kept], int).reshape(2, -1)
    starts = (sizes.cumsum() - sizes.ravel()).reshape(2, -1)
    longest = sizes.max(axis=0, initial=1)
    found = np.zeros((len(Matches._fields), *sizes.shape))
    sums = np.zeros((len(longest), encoder.width), np.float32)
    order = np.argsort(-longest)
    while len(order):
        places = np.arange(longest[order[0]])
        pairs, order = np.split(order, [max(_WORDS_AT_ONCE // len(places), 1)])
        at = np.where(places < sizes[:, pairs, None], starts[:, pairs, None] + places, -1)
        rows = tokens[at]
        found[:, :, pairs] = _matches(rows, units[rows], lengths[rows])
        sums[pairs] = vectors[rows].sum(axis=(0, 2))
    return Matches(*found), sums


def _matches(rows: NDArray[np.int64], units: Floats, lengths: Floats) -> Matches:
    """`rows` and `lengths` are [2, pairs, places], and `units` has the dimensions too."""
    table = units[0] @ units[1].transpose(0, 2, 1)
    best = np.stack([table.max(axis=2), table.max(axis=1)]).clip(min=0)
    is_same = rows[0][:, :, None] == rows[1][:, None, :]
    unshared = lengths * ~np.stack([is_same.any(axis=2), is_same.any(axis=1)])
    sums = (unshared[:, :, None, :] @ units)[:, :, 0]
    squares = np.square(lengths)
    costs = lengths * (1 - best)
    return Matches(
        matched=(best * squares).sum(axis=2) / squares.sum(axis=2).clip(min=_TINY),
        unshared=unshared.sum(axis=2) / lengths.sum(axis=2).clip(min=_TINY),
        unmatched=costs.sum(axis=2),
        worst=costs.max(axis=2),
        unshared_cosine=np.tile(np.nan_to_num(cosines(sums[0], sums[1])), (2, 1)),
    )


def _differ_in(pattern: re.Pattern[str], texts: Sequence[Sequence[str]]) -> Floats:
    first, second = (np.array([bool(pattern.search(text)) for text in side]) for side in texts)
    differ: Floats = (first != second).astype(float)
    return differ


def _without_punctuation(words: Sequence[str]) -> list[str]:
    return [word for word in words if word.isalnum() or any(map(str.isalnum, word))]


def pair_features(
    encoder: MixedEncoder, sides: Sides, cosine: Floats, comparisons: Sequence[Comparison]
) -> Features:
    typed = [["".join(words) for words in side] for side in sides]
    # Some sets end their sentences with a full stop and some do not, which says nothing of them.
    spoken = [list(map(_without_punctuation, side)) for side in sides]
    characters = np.array([[sum(map(len, words)) for words in side] for side in spoken], float)
    characters = characters.clip(min=1)
    size = characters.mean(axis=0)
    matches, sums = word_matches(encoder, spoken)
    unshared = matches.unshared.mean(axis=0)
    rarity = encoder.vocabulary.rarity
    columns = {
        "cosine": cosine,
        "words: better matched": matches.matched.max(axis=0),
        "words: worse matched": matches.matched.min(axis=0),
        "unshared: more": matches.unshared.max(axis=0),
        "unshared: less": matches.unshared.min(axis=0),
        "unshared: cosine": matches.unshared_cosine[0],
        "unshared: share by cosine": unshared * matches.unshared_cosine[0],
        "unshared: more unmatched": np.log1p(matches.unmatched.max(axis=0)),
        "unshared: less unmatched": np.log1p(matches.unmatched.min(axis=0)),
        "unshared: worst word": matches.worst.max(axis=0),
        "unshared: the other's worst": matches.worst.min(axis=0),
        "characters": character_overlap(sides, rarity, 1),
        "characters: runs": character_overlap(sides, rarity, 2),
        "length": np.log(size.clip(max=_LONG)),
        "length: gap": np.abs(np.log(characters[0] / characters[1])).clip(max=1.5),
        "form: question": _differ_in(_ASKS, typed),
        "form: persons": sum(_differ_in(person, typed) for person in _PERSONS),
    }
    table = pd.DataFrame(columns)
    named = [{difference.kind for difference in c.differences} for c in comparisons]
    for kind in KINDS:
        table[kind] = np.array([kind in kinds for kinds in named], float)
    table["number"] *= 15 / size.clip(min=15)  # One number matters less in a long sentence.
    table["negation: odd"] = np.array([c.has_odd_negator for c in comparisons], float)
    table["opposite: cancelled"] = np.array([c.has_cancelled for c in comparisons], float)
    table["reversal"] = np.array([c.is_reversed for c in comparisons], bool)
    table["restatement"] = np.array([c.is_restated for c in comparisons], bool)
    has_same_words = np.array(list(map(operator.eq, *spoken)), bool)
    table["sameness"] = has_same_words & (table["form: question"] == 0)
    style = np.column_stack([np.nan_to_num(unit(sums)), size.clip(max=_LONG) / 10])
    counts = np.array([list(map(len, side)) for side in spoken], int).sum(axis=0)
    # The cosine of 三天 and 五天 is blind to what differs.
    are_words = (counts <= _MOST_WORDS) & (table["number"] == 0).to_numpy()
    return Features(table, style, are_words)
