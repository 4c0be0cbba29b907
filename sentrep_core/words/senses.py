"""In which sense does a word use a character? (Wang et al., section 4.5.)"""

from functools import cache
from typing import Literal

import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.text import dictionary
from sentrep_core.text.segment import normalise
from sentrep_core.words.glosses import word_senses
from sentrep_core.words.lexicon import shipped
from sentrep_core.words.space import WordSpace

SenseMethod = Literal["cluster", "translation", "labelled"]


@cache
def _labelled_senses() -> dict[str, list[str]]:
    codes = shipped()[["c1_sense", "c2_sense"]].query("c1_sense != '' or c2_sense != ''")
    return dict(zip(codes.index.tolist(), codes.to_numpy().tolist(), strict=True))


def _by_cluster(space: WordSpace, family: list[str], most: int) -> dict[str, list[str]]:
    """k-means over the vectors of the words that contain the character."""
    from sklearn.cluster import KMeans

    labels = [0] * len(family)
    count = min(most, len(family) // 2)
    if count > 1:
        labels = KMeans(count, n_init=3, random_state=0).fit_predict(space.vectors(family)).tolist()
    groups: dict[int, list[str]] = {}
    for word, label in zip(family, labels, strict=True):
        groups.setdefault(label, []).append(word)
    return {msg("as in {word}", word=words[0]): words for words in groups.values()}


def _by_translation(character: str, family: list[str]) -> dict[str, list[str]]:
    """Each word takes the sense whose English is nearest to its own."""
    phrases = dictionary.phrases(normalise(character))
    senses = word_senses()
    groups: dict[str, list[str]] = {}
    for word in family:
        heads = senses.get(normalise(word))
        if heads is None:
            continue
        head = heads[word.index(character)]
        if 0 <= head < len(phrases):
            groups.setdefault(phrases[head], []).append(word)
    return groups


def _by_label(character: str, family: list[str]) -> dict[str, list[str]]:
    """Each two-character word takes its model-labelled sense. The paper has no such method."""
    senses = _labelled_senses()
    groups: dict[str, list[str]] = {}
    for word in family:
        codes = senses.get(normalise(word))
        if codes and codes[word.index(character)]:
            groups.setdefault(codes[word.index(character)], []).append(word)
    return groups


def character_senses(
    space: WordSpace, character: str, method: SenseMethod, most: int = 3
) -> dict[str, list[str]]:
    """Each sense's label and words, the largest first. `most` is for the cluster method."""
    family = space.vocabulary.families.get(character, [])
    if method == "cluster":
        groups = _by_cluster(space, family, most)
    elif method == "labelled":
        groups = _by_label(character, family)
    else:
        groups = _by_translation(character, family)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def sense_table(space: WordSpace, senses: dict[str, list[str]]) -> pd.DataFrame:
    rows = []
    for words in senses.values():
        near = space.neighbours(space.vectors(words).mean(axis=0), 6)["word"]
        rows.append((len(words), " ".join(words[:8]), " ".join(near)))
    table = pd.DataFrame(rows, columns=["words", "commonest", "nearest_words"])
    table.insert(0, "sense", pd.Series(list(senses), dtype=object))  # A label may be a message.
    return table


def prototypes(space: WordSpace, method: SenseMethod, most: int) -> dict[str, list[list[str]]]:
    """For training: the words of each character's `most` largest senses, where it has several."""
    by_character = {}
    for character in space.vocabulary.families:
        if character in space.vocabulary.rows:
            senses = list(character_senses(space, character, method, most).values())[:most]
            if len(senses) > 1:
                by_character[character] = senses
    return by_character
