"""The everyday pairs in `labels/everyday`, and `oppo`'s requests, each split by what it is for."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.data.catalogue import data_set
from sentrep_core.data.datasets import PAIR, all_texts, open_examples, read_data_file
from sentrep_core.explain import opposites
from sentrep_core.text.segment import cut, normalise

FOLDER = Path(__file__).parent / "labels" / "everyday"
CREDIT = "sentrep's everyday sentences, model-written and model-labelled."
PARTNERS = ("paraphrase", "rewording", "opposite", "lookalike", "related")
_COLUMNS = ["kind", *PAIR, "rating"]
_KEPT_FOR_RATING = 5  # One group in so many.
_COUNT = re.compile("[两三四五六八](?=[个点天年次岁块元斤本张件位遍号十百千万])")
_REQUESTS = {"test": slice(2000), "encoder": slice(2000, 6000), "rating": slice(6000, None)}


def _lines(name: str) -> list[list[str]]:
    text = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    return [line.split("|") for line in text.splitlines()]


def _pairs(rows: list[list[str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"rating": float})


def held_out(split: str) -> pd.DataFrame:
    """`valid` or `test`."""
    return _pairs(_lines(split))


def word_pairs(name: str) -> pd.DataFrame:
    """`words` or `expressions`."""
    return _pairs([[name, *fields] for fields in _lines(name)])


def short_pairs() -> pd.DataFrame:
    """Words, and sentences of a few characters."""
    file = FOLDER.with_name("model-labelled-pairs.tsv")
    return open_examples(str(file), "rated").splits["train"]


def groups() -> pd.DataFrame:
    """A row a pair, with the number of its `group`."""
    rows = []
    for sentence, *partners in _lines("groups"):
        for kind, partner, rating in zip(PARTNERS, partners[::2], partners[1::2], strict=True):
            rows.append([kind, sentence, partner, rating])
    return _pairs(rows).assign(group=np.arange(len(rows)) // len(PARTNERS))


def _is_for_rating(pairs: pd.DataFrame) -> "pd.Series[bool]":
    """An encoder is too sure of the pairs that it learned from, so the rating needs others."""
    return pairs["group"] % _KEPT_FOR_RATING == _KEPT_FOR_RATING - 1


def for_encoder() -> pd.DataFrame:
    pairs = groups()
    return pairs[~_is_for_rating(pairs)]


def _with_synonyms(sentences: Iterable[str]) -> pd.DataFrame:
    """Each sentence that has one, against itself with one word swapped for a synonym.

    In the groups, a pair that differs in one word is nearly always an opposite. Without these, a
    rating would learn that. Words on one side of a line of opposites are taken for synonyms.
    """
    synonyms: dict[str, list[str]] = {}
    for sides in opposites.lines("words"):
        for side in sides:
            words = [word for word in side if len(word) > 1]
            for word in words:
                synonyms.setdefault(word, [other for other in words if other != word])
    rng = random.Random(0)
    rows = []
    for sentence in sentences:
        words = cut(sentence)
        places = [at for at, word in enumerate(words) if synonyms.get(word)]
        if places:
            at = rng.choice(places)
            swapped = [*words[:at], rng.choice(synonyms[words[at]]), *words[at + 1 :]]
            rows.append(["synonym", sentence, "".join(swapped), "4.5"])
    return _pairs(rows)


def _with_other_numbers(sentences: Iterable[str]) -> pd.DataFrame:
    """In the groups, another number comes only with another subject."""
    rows = []
    for sentence in sentences:
        changed = _COUNT.sub("七", sentence, count=1)
        if changed != sentence:
            rows.append(["number", sentence, changed, "2.5"])
    return _pairs(rows)


def for_rating() -> pd.DataFrame:
    """With kinds that the groups lack: a distant group's partner, a synonym, another number."""
    pairs = groups()
    pairs = pairs[_is_for_rating(pairs)]
    related = pairs[pairs["kind"] == "related"]
    strangers = np.roll(related["sentence2"].to_numpy(), len(related) // 2)
    unrelated = related.assign(kind="unrelated", sentence2=strangers, rating=0.0)
    sentences = [*related["sentence1"], *related["sentence2"]]
    made = [unrelated, _with_synonyms(sentences), _with_other_numbers(sentences)]
    return pd.concat([pairs, *made], ignore_index=True)


def bare(text: str) -> str:
    """What makes two sentences the same: script, punctuation and spaces aside."""
    return "".join(filter(str.isalnum, normalise(text)))


def requests(use: str) -> pd.DataFrame:
    """`oppo`'s pairs for the `encoder`, the `rating` or the `test`, whose sentences are its own."""
    source = data_set("oppo")
    pairs = read_data_file(source, source.files[0])
    chosen = pairs.iloc[_REQUESTS[use]]
    if use == "test":
        return chosen
    tested = set(map(bare, all_texts(pairs.iloc[_REQUESTS["test"]])))
    return chosen[~chosen[list(PAIR)].map(bare).isin(tested).any(axis=1)]
