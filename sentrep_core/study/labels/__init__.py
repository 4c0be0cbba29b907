"""Model-labelled lists that the draws consult. docs/lexicon.md says how each was made."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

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
def meanings() -> dict[tuple[str, str], int]:
    """By a word and one of its characters. Plainly different meanings have different numbers.

    The lexicon's senses are too fine for that: it tells 花 the flower from 花 the pattern.
    """
    return {
        (word, character): number
        for character, groups in _lists("meanings").items()
        for number, group in enumerate(groups)
        for word in group.split("/")
    }


@cache
def read_pseudowords() -> dict[str, int]:
    """Of two characters, each with how many of three strict readings found any fault with it."""
    return {form: int(doubts) for doubts, forms in _lists("pseudowords").items() for form in forms}
