"""Compare every dictionary word's English glosses with its constituents', ahead of time."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.feature_extraction.text import CountVectorizer

from sentrep_core.files import write_output
from sentrep_core.metrics import Floats, unit
from sentrep_core.text import dictionary
from sentrep_core.text.script import is_han
from sentrep_core.words.glosses import MAX_LENGTH, SCALE
from sentrep_research.recipes.teacher import Embed

_WORD_PHRASES = 6
_RELATIVES = 3
_FAMILY_SHARE = 0.4
_ONE_SENSE = 0.7
"""A character's phrases merge while their mean cosine distance is below this."""


def _agreement(word: Floats, first: Floats | None, second: Floats | None) -> list[float]:
    """Each of the word's meanings meets its nearest rival, and the first meanings count most."""
    weights = 1 / np.sqrt(1 + np.arange(len(word)))
    sides = [None if side is None else word @ side.T for side in (first, second)]
    agreements = [
        np.nan if side is None else np.average(side.max(axis=1), weights=weights) for side in sides
    ]
    if first is None or second is None:
        return [*agreements, np.nan]
    summed = unit(first[:, None] + second[None, :]).reshape(-1, word.shape[1])
    return [*agreements, np.average((word @ summed.T).max(axis=1), weights=weights)]


def _family_agreement(meanings: Mapping[str, Floats]) -> dict[tuple[str, str], float]:
    """By word and character: how near it is to the nearest other words with that character.

    A character's own entry often lacks the sense that it has in compounds. Words that share a
    second character do not count, since that one may be what they have in common.
    """
    words = [word for word in meanings if len(word) > 1]
    centres = unit(np.stack([meanings[word].mean(axis=0) for word in words]))
    counter = CountVectorizer(analyzer="char", binary=True)
    spelling = counter.fit_transform(words)
    nearness: dict[tuple[str, str], float] = {}
    for character, column in zip(counter.get_feature_names_out(), spelling.T.tocsr(), strict=True):
        rows = column.indices
        near = centres[rows] @ centres[rows].T
        near[(spelling[rows] @ spelling[rows].T).toarray() > 1] = -np.inf
        np.fill_diagonal(near, -np.inf)
        nearest = np.sort(near, axis=1)[:, -_RELATIVES:].mean(axis=1)
        if len(rows) > _RELATIVES:
            nearness |= {
                (words[row], character): cosine
                for row, cosine in zip(rows, nearest, strict=True)
                if cosine > -1
            }
    return nearness


def _sense_heads(phrases: Floats) -> list[int]:
    """Wang et al., section 4.5: merge a character's like translations, under the first."""
    if len(phrases) == 1:
        return [0]
    groups = fcluster(linkage(phrases, "average", "cosine"), _ONE_SENSE, "distance").tolist()
    return [groups.index(group) for group in groups]


def _tables(meanings: Mapping[str, Floats]) -> tuple[pd.DataFrame, pd.DataFrame]:
    def of_part(part: str) -> Floats | None:
        if part in meanings:
            return meanings[part]
        per_character = [meanings[character] for character in part if character in meanings]
        return np.concatenate(per_character) if per_character else None

    heads = {word: _sense_heads(phrases) for word, phrases in meanings.items() if len(word) == 1}

    def nearest_sense(own: Floats, character: str) -> int:
        if character not in heads:
            return -1
        nearness = (own @ meanings[character].T).max(axis=0)
        return heads[character][int(nearness.argmax())]

    family = _family_agreement(meanings)
    splits = []
    senses = []
    for word, own in meanings.items():
        for boundary in range(1, len(word)):
            parts = word[:boundary], word[boundary:]
            *sides, pair = _agreement(own, of_part(parts[0]), of_part(parts[1]))
            blended = (
                side + _FAMILY_SHARE * (family.get((word, part), side) - side)
                for part, side in zip(parts, sides, strict=True)
            )
            splits.append((word, boundary, *blended, pair))
        if len(word) > 1:
            senses.append((word, [nearest_sense(own, character) for character in word]))
    table = pd.DataFrame(splits, columns=["word", "boundary", "c1", "c2", "pair"])
    table[["c1", "c2", "pair"]] = (table[["c1", "c2", "pair"]] * SCALE).round().astype("Int16")
    return table.astype({"boundary": "int8"}), pd.DataFrame(senses, columns=["word", "senses"])


def write_gloss_scores(folder: Path, embed: Embed, headwords: Sequence[str] = ()) -> int:
    """Return the number of words scored."""
    words = sorted(
        w for w in headwords or dictionary.headwords() if is_han(w) and len(w) <= MAX_LENGTH
    )
    phrases = {w: dictionary.phrases(w)[: None if len(w) == 1 else _WORD_PHRASES] for w in words}
    distinct = sorted(
        {phrase for own in phrases.values() for phrase in own}, key=lambda p: (len(p), p)
    )
    vectors = unit(embed(distinct))
    vectors = unit(vectors - vectors.mean(axis=0))
    rows = {phrase: row for row, phrase in enumerate(distinct)}
    splits, senses = _tables(
        {w: vectors[[rows[p] for p in own]] for w, own in phrases.items() if own}
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in (("splits", splits), ("senses", senses)):
        content = table.to_parquet(index=False, compression="zstd", compression_level=19)
        write_output(folder / f"{name}.parquet", content)
    return len(senses)
