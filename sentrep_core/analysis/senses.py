"""In which sense does a word use a character? (Paper A, section 4.5.)"""

import warnings
from typing import Literal

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2

from sentrep_core.analysis.glosses import word_senses
from sentrep_core.analysis.lexicon import Lexicon
from sentrep_core.text import dictionary

Method = Literal["cluster", "translation"]
_RESTARTS = 3


def _by_cluster(lexicon: Lexicon, family: list[str], most: int) -> dict[str, list[str]]:
    """k-means over the vectors of the words that contain the character."""
    vectors, best = lexicon.vectors(family).astype(float), (np.inf, np.zeros(len(family), int))
    count = min(most, len(family) // 2)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # An empty cluster is one sense fewer.
        for seed in range(_RESTARTS if count > 1 else 0):
            centres, labels = kmeans2(vectors, count, minit="points", rng=seed)
            best = min(
                best,
                (np.square(vectors - centres[labels]).sum(), labels),
                key=lambda found: found[0],
            )
    groups: dict[int, list[str]] = {}
    for word, label in zip(family, best[1].tolist(), strict=True):
        groups.setdefault(label, []).append(word)
    return {f"as in {words[0]}": words for words in groups.values()}


def _by_translation(character: str, family: list[str]) -> dict[str, list[str]]:
    """Each word takes the sense whose English is nearest to its own."""
    phrases, senses = dictionary.phrases(character), word_senses()
    groups: dict[str, list[str]] = {}
    for word in family:
        if word in senses and 0 <= (head := senses[word][word.index(character)]) < len(phrases):
            groups.setdefault(phrases[head], []).append(word)
    return groups


def character_senses(
    lexicon: Lexicon, character: str, method: Method, most: int = 3
) -> dict[str, list[str]]:
    """Each sense's label and words, the largest first. `most` is for the cluster method."""
    family = lexicon.vocabulary.families.get(character, [])
    groups = (
        _by_cluster(lexicon, family, most)
        if method == "cluster"
        else _by_translation(character, family)
    )
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def sense_table(lexicon: Lexicon, senses: dict[str, list[str]]) -> pd.DataFrame:
    centres = np.stack([lexicon.vectors(words).mean(axis=0) for words in senses.values()])
    rows = [
        (label, len(words), " ".join(words[:8]), " ".join(near["word"]))
        for (label, words), near in zip(senses.items(), lexicon.neighbours(centres, 6), strict=True)
    ]
    return pd.DataFrame(rows, columns=["sense", "words", "commonest", "nearest_words"])


def prototypes(lexicon: Lexicon, method: Method, most: int) -> dict[str, list[list[str]]]:
    """For training: the words of each character's `most` largest senses, where it has several."""
    found = {}
    for character in lexicon.vocabulary.families:
        if character in lexicon.vocabulary.rows:
            senses = list(character_senses(lexicon, character, method, most).values())[:most]
            if len(senses) > 1:
                found[character] = senses
    return found
