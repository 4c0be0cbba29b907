"""The model-labelled senses in `labels/senses`, with the later passes' corrections."""

import re
from dataclasses import dataclass

import pandas as pd

from sentrep_core.words.everyday import zipf
from sentrep_research.recipes.ratings import label_lines

LATER_PASSES = ("senses-review", "senses-divisions")
_LABEL = ["pinyin", "traditional", "meaning_zh", "meaning"]
_AFFIX = re.compile("(?<!to )(prefix|suffix)")
_SPELT_OUT = {
    ("名", "name"): ("name", "用于名称", "in names"),
    ("音", "sound"): ("sound", "只表读音", "for its sound"),
}
"""The rubric's two fixed glosses: each one's kind, and its glosses as a reader is shown them."""


@dataclass
class Sense:
    label: tuple[str, ...]
    """Its reading, its Traditional form, and its glosses in Chinese and English."""
    words: list[str]


def read_families(folder: str = "senses") -> dict[str, list[Sense]]:
    """Each character's senses, as its labeller wrote them."""
    families: dict[str, list[Sense]] = {}
    senses: list[Sense] = []
    for line in label_lines(folder):
        if line.startswith("#"):
            senses = families.setdefault(line[1], [])
        elif not line.startswith("?"):
            *label, words = line.split("|")
            senses.append(Sense(tuple(label), words.split()))
    return families


def _join(senses: list[Sense], joined: Sense, kept: Sense) -> None:
    """Later lines may use either one's number."""
    if joined is not kept:
        kept.words += joined.words
        senses[:] = [kept if sense is joined else sense for sense in senses]


def correct(senses: list[Sense], target: str, change: list[str]) -> None:
    """Apply one line of a later pass. Its target is words, or the numbers of senses."""
    items = target.split()
    is_move = len(change) == 1
    if items[0].isdigit():
        for number in items:
            sense = senses[int(number) - 1]
            if is_move:
                _join(senses, sense, senses[int(change[0]) - 1])
            else:
                sense.label = tuple(change)
        return
    # A slip of the pen must not bring a word into the lexicon.
    words = [word for word in items if any(word in sense.words for sense in senses)]
    for sense in senses:
        sense.words = [word for word in sense.words if word not in words]
    if is_move:
        senses[int(change[0]) - 1].words += words
    else:
        senses.append(Sense(tuple(change), words))


def reviewed_families() -> dict[str, list[Sense]]:
    families = read_families()
    for folder in LATER_PASSES:
        for line in label_lines(folder):
            character, target, *change = line.split("|")
            correct(families[character], target, change)
    return families


def _described(label: tuple[str, ...]) -> dict[str, str]:
    row = dict(zip(_LABEL, label, strict=True))
    glosses = (row["meaning_zh"], row["meaning"])
    if glosses in _SPELT_OUT:
        return row | dict(zip(["kind", "meaning_zh", "meaning"], _SPELT_OUT[glosses], strict=True))
    affix = _AFFIX.search(row["meaning"])
    return row | {"kind": affix[0] if affix else "meaning"}


def sense_tables(families: dict[str, list[Sense]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The inventory, by sense; and the senses of each word's two characters, by form."""
    inventory = {}
    sides: dict[str, dict[str, str]] = {"c1_sense": {}, "c2_sense": {}}
    for character, senses in sorted(families.items()):
        codes: dict[tuple[str, ...], str] = {}
        for sense in senses:
            if not sense.words:
                continue
            # Two lines with one label are one sense.
            code = codes.setdefault(sense.label, f"{character}.{len(codes) + 1}")
            inventory[code] = {"character": character} | _described(sense.label)
            for word in sense.words:
                for of_side, own in zip(sides.values(), word, strict=True):
                    if own == character:
                        of_side[word] = code
    return (
        pd.DataFrame.from_dict(inventory, orient="index").rename_axis("sense"),
        pd.DataFrame(sides).fillna("").rename_axis("form"),
    )


def audit_sample() -> list[str]:
    """300 of the 5,000 commonest labelled words, a line each, as the blind reader is shown them."""
    inventory, words = sense_tables(reviewed_families())
    words = words[(words != "").all(axis=1)].sort_index()
    words["zipf"] = zipf(words.index.tolist())
    common = words.sort_values("zipf", ascending=False, kind="stable").head(5000)
    shown = inventory[["pinyin", "meaning_zh", "meaning"]].agg("|".join, axis=1)
    drawn = common.sample(300, random_state=0)
    firsts = drawn["c1_sense"].map(shown)
    seconds = drawn["c2_sense"].map(shown)
    return list(map("|".join, zip(drawn.index, firsts, seconds, strict=True)))
