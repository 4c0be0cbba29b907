"""Model-labelled lists that the draws consult. docs/lexicon.md says how each was made."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sentrep_core.words.lexicon import shipped

_UNFIT = ("obscure", "name", "phrase", "function word", "offensive", "one morpheme")


@cache
def _lists(name: str) -> dict[str, list[str]]:
    """A line is a key, a colon and its items. A key may have several lines."""
    lists: dict[str, list[str]] = {}
    for line in Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            key, items = line.split(":")
            lists.setdefault(key, []).extend(items.split())
    return lists


def unfit_words(reasons: Sequence[str] = _UNFIT) -> list[str]:
    """A region is a reason too, for the other regions."""
    return [word for reason in reasons for word in _lists("unfit").get(reason, [])]


def associates() -> dict[str, list[str]]:
    """For a word, others that are close in meaning."""
    return _lists("associates")


@cache
def meaning_by_sense() -> dict[str, int]:
    """Two senses of a character are plainly different if they have different numbers here.

    The file names a sense by a word that has it, since a sense's code may change.
    """
    senses = shipped()[["c1_sense", "c2_sense"]]
    meanings = {}
    for character, groups in _lists("meanings").items():
        for number, group in enumerate(groups):
            for word in group.split("/"):
                meanings[str(senses.at[word, f"c{word.index(character) + 1}_sense"])] = number
    return meanings


def read_pseudowords() -> list[str]:
    """Of two characters. A reading of each found no meaning, name or misspelt word in it."""
    return _lists("pseudowords")["senseless"]
