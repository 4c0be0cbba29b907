"""A word's relatives: its nearest words, and the family of one of its constituents."""

import pandas as pd

from sentrep_core.text import dictionary
from sentrep_core.text.segment import normalise
from sentrep_core.words.forms import as_written
from sentrep_core.words.lexicon import OPAQUE_BELOW, usual_boundaries
from sentrep_core.words.senses import SenseMethod, character_senses, sense_table
from sentrep_core.words.space import WordSpace
from sentrep_core.words.table import ModelMeasures, word_table

_NEIGHBOURS = 8
_LARGEST_FAMILY = 400
_FAMILY_COLUMNS = [
    "word",
    "position",
    "score",
    "score_percentile",
    "corpus_count",
    "english",
    "evidence",
    "flags",
    "sense",
    "rating",
    "score_source",
    "word_structure",
]


def word_neighbours(space: WordSpace, word: str, boundary: int) -> list[pd.DataFrame]:
    """The nearest words to the word's pretrained vector, and to the sum of its constituents'."""
    word = space.spelling(as_written(word))
    parts = [word[:boundary], word[boundary:]]
    atomic = space.vectors([word])[0]
    composed = space.vectors(parts, compose=True).sum(axis=0)
    tables = []
    for vector in (atomic, composed):
        near = space.neighbours(vector, _NEIGHBOURS, [word, *parts])
        tables.append(near.assign(english=near["word"].map(normalise).map(dictionary.short_gloss)))
    return tables


def _by_position(words: pd.DataFrame, constituent: str) -> pd.DataFrame:
    """A row for each side on which a word has the constituent, with that side's scores."""
    sides = []
    for side, position in (("c1", "first"), ("c2", "second")):
        names = {
            f"{side}_transparency": "score",
            f"{side}_percentile": "score_percentile",
            f"{side}_rating": "rating",
        }
        rows = words[words[side] == constituent]
        sides.append(rows.rename(columns=names).assign(position=position))
    table = pd.concat(sides).dropna(subset="score")
    return table.sort_values(["position", "score"], ascending=[True, False], ignore_index=True)


def family_table(
    space: WordSpace,
    measure: ModelMeasures,
    part: str,
    method: SenseMethod = "translation",
    clusters: int = 3,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The commonest words with this constituent, the most transparent first, and its senses."""
    spelled = space.spelling(part)
    family = space.vocabulary.families.get(spelled[:1], [])
    typed = [word for word in family if word.startswith(spelled) or word.endswith(spelled)]
    typed = typed[:_LARGEST_FAMILY]
    forms = list(map(normalise, typed)) if space.keeps_script else typed
    words = word_table(forms, usual_boundaries(forms), measure, (), typed).assign(word=typed)
    table = _by_position(words, normalise(part))

    senses = character_senses(space, spelled, method, clusters) if len(spelled) == 1 else {}
    sense_of = {word: label for label, members in senses.items() for word in members}
    labels = pd.Series([sense_of.get(word, "") for word in table["word"]], dtype=object)
    # Where the constituent lends no meaning, it has no sense.
    table["sense"] = labels.where(table["rating"] > OPAQUE_BELOW, "")
    return table[_FAMILY_COLUMNS], sense_table(space, senses)
