"""A word's other labels: second meanings, flags of usage and links. And the rule for its head."""

import pandas as pd

from sentrep_core.words.lexicon import RATINGS
from sentrep_research.recipes.ratings import PARTS_OF_SPEECH, STRUCTURE_CODES, label_lines

_USAGE_FLAGS = {
    "P": "phrase",
    "G": "function word",
    "C": "coarse",
    "M": "mainland",
    "T": "Taiwan",
    "H": "Hong Kong",
    "D": "dialect",
}
_LINKS = {
    "M": "metaphor",
    "Y": "metonymy",
    "A": "allusion",
    "B": "abbreviation",
    "O": "old sense",
    "S": "sound",
    "N": "",
}
_HEADS = {
    "modifier-head": "second",
    "adverbial": "second",
    "subject-predicate": "second",
    "verb-object": "first",
    "verb-complement": "first",
    "affixed": "first",
    "coordinate": "both",
    "serial-verb": "both",
    "reduplicated": "both",
    "single-morpheme": "none",
    "other": "none",
}
_NOUNS = ("noun", "name")
_HEADED_BY_A_PREDICATE = ("adverbial", "subject-predicate", "verb-object", "verb-complement")
_PREFIXES = ("老", "阿", "第", "初", "小")


def _lettered(folder: str) -> dict[str, str]:
    """By word, the letters that follow it, as in 他妈PC."""
    letters = {}
    for line in label_lines(folder):
        for item in line.split():
            word = item.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
            letters[word] = item.removeprefix(word)
    return letters


def usage_flags() -> dict[str, list[str]]:
    flagged = _lettered("flags")
    return {word: [_USAGE_FLAGS[letter] for letter in flagged[word]] for word in flagged}


def links() -> dict[str, str]:
    return {word: _LINKS[letter] for word, letter in _lettered("links").items()}


def _second_meaning(line: str) -> dict[str, str | int]:
    form, pinyin, chinese, english, digits, structure, kind, *sides = line.split("|")
    row: dict[str, str | int] = {
        "form": form,
        "pinyin": pinyin,
        "english": english,
        "meaning_zh": chinese,
        "word_structure": STRUCTURE_CODES[structure],
        "part_of_speech": PARTS_OF_SPEECH[kind],
    }
    row |= zip(RATINGS, map(int, digits[2] + digits[:2]), strict=True)
    for side, glosses in zip(("c1", "c2"), sides, strict=True):
        row[f"{side}_meaning_zh"], row[f"{side}_meaning"] = glosses.split(";", 1)
    return row


def second_meanings() -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Those that the second pass kept; and by form, its reading and gloss for a first meaning."""
    numbered = dict(enumerate(map(_second_meaning, label_lines("second")), start=1))
    dropped = set()
    first_meanings = {}
    for line in label_lines("second-review"):
        number, verdict, *correction = line.split(maxsplit=2)
        if verdict == "drop":
            dropped.add(int(number))
        else:
            first_meanings[str(numbered[int(number)]["form"])] = correction[0].split("|")
    kept = [row for number, row in numbered.items() if number not in dropped]
    return pd.DataFrame(kept), first_meanings


def _is_exocentric(structure: str, part_of_speech: str) -> bool:
    """Whether the word is of another class than its structure gives, as 司机 and 高级 are."""
    if structure == "modifier-head":
        return part_of_speech not in (*_NOUNS, "idiom")
    return structure in _HEADED_BY_A_PREDICATE and part_of_speech in _NOUNS


def head(form: str, structure: str, part_of_speech: str, first: str, second: str) -> str:
    """`first` and `second` are the kinds of the constituents' senses, or empty if unlabelled."""
    side = _HEADS[structure]
    if side == "none":
        return side
    if second == "suffix":
        side = "first"
    elif first == "prefix" or (structure == "affixed" and form.startswith(_PREFIXES)):
        side = "second"
    elif _is_exocentric(structure, part_of_speech):
        return "none"
    # A character that only lends its sound, or helps to name, heads nothing.
    has_first = side != "second" and first not in ("name", "sound")
    has_second = side != "first" and second not in ("name", "sound")
    if has_first and has_second:
        return "both"
    if has_first:
        return "first"
    return "second" if has_second else "none"
