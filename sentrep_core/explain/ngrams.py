"""Which n-grams do the detectors pick out in a collection of texts? (Liu et al., Table 3.)"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg
from sentrep_core.metrics import Floats
from sentrep_core.models.labels import foreign_labels
from sentrep_core.models.predictions import summed_notes
from sentrep_core.progress import Progress, no_progress
from sentrep_core.text import dictionary
from sentrep_core.text.script import is_han
from sentrep_core.text.segment import cut, normalise

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Sentence
    from sentrep_core.models.glyph import GlyphEncoder
    from sentrep_core.models.network import Network

Ranking = Literal["count", "contribution"]
STORED_TOP = 50
_FAVOURITES = 10
_KEYS = ["topic", "n", "ngram"]
_GROUPS_BETWEEN_SUMS = 40


class NgramTables(NamedTuple):
    by_topic: pd.DataFrame
    """topic, n, ngram; `count` of wins, summed `contribution`, and `occurrences` with either.

    With a column `readable`, which older runs lack, it has readable leaders besides the raw ones.
    """
    by_detector: pd.DataFrame
    """n, detector, ngram, activation: each detector's strongest n-grams, raw and readable."""
    notes: Sequence[str] = ()


def _are_readable(table: pd.DataFrame) -> pd.Series[bool]:
    """Chinese characters alone. A window cuts numbers and Latin words anywhere: 99元, inkPa."""
    # An n-gram of words is longer than n, and has spaces between them.
    texts = table["ngram"].where(
        table["ngram"].str.len() <= table["n"], table["ngram"].str.replace(" ", "")
    )
    return texts.map(is_han).astype(bool)


class _Windows(NamedTuple):
    """The windows of one n in a group of B texts, with K detectors' answers at P places."""

    encoder: GlyphEncoder
    sentences: list[Sentence]
    n: int
    activations: Floats  # [B, P, K]
    contributions: Floats  # [B, P, K]
    foreign: list[list[int]]
    """For each text, the places of its units that are not Chinese characters."""

    def ngrams(self, texts: np.ndarray, starts: np.ndarray) -> list[str]:
        places = zip(texts.ravel().tolist(), starts.ravel().tolist(), strict=True)
        joined = self.encoder.joined
        return [joined(self.sentences[text][start : start + self.n]) for text, start in places]

    def tally(self, topics: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Rows for the two `NgramTables`. `topics` has one for each text."""
        strongest = self.activations.max(axis=1)  # [B, K]
        winners = self.activations.argmax(axis=1)  # [B, K]
        readable = self._readable_activations()
        by_detector = [
            self._by_detector(strongest, winners),
            self._by_detector(readable.max(axis=1), readable.argmax(axis=1)),
        ]
        return self._by_topic(topics, strongest, winners), pd.concat(by_detector)

    def _readable_activations(self) -> Floats:
        """With every window silenced that covers a foreign unit."""
        activations = self.activations.copy()
        for text, places in enumerate(self.foreign):
            for place in places:
                activations[text, max(place - self.n + 1, 0) : place + 1] = 0
        return activations

    def _by_topic(self, topics: list[str], strongest: Floats, winners: np.ndarray) -> pd.DataFrame:
        contribution = self.contributions.sum(axis=2)  # [B, P]
        wins = np.zeros(contribution.shape, int)
        # A detector that stays silent has no winner.
        np.add.at(wins, (strongest.nonzero()[0], winners[strongest > 0]), 1)
        texts, starts = ((wins > 0) | (contribution != 0)).nonzero()
        return pd.DataFrame(
            {
                "topic": [topics[text] for text in texts.tolist()],
                "n": self.n,
                "ngram": self.ngrams(texts, starts),
                "count": wins[texts, starts],
                "contribution": contribution[texts, starts].astype(float),
                "occurrences": 1,
            }
        )

    def _by_detector(self, strongest: Floats, winners: np.ndarray) -> pd.DataFrame:
        texts = (-strongest).argsort(axis=0)[:_FAVOURITES]
        detectors = np.arange(strongest.shape[1])
        return pd.DataFrame(
            {
                "n": self.n,
                "detector": np.tile(detectors + 1, len(texts)),
                "ngram": self.ngrams(texts, winners[texts, detectors]),
                "activation": strongest[texts, detectors].ravel(),
            }
        )


def _tally(
    network: Network, sentences: list[Sentence], labels: list[str]
) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each n. A text with no label has an empty one."""
    numbers = {name: number for number, name in enumerate(network.labels)}
    traced = network.trace(sentences, [numbers.get(label, -1) for label in labels])
    topics = [
        label or network.labels[topic] for label, topic in zip(labels, traced.topics, strict=True)
    ]
    foreign = [[at for at, unit in enumerate(units) if not is_han(unit)] for units in sentences]
    return [
        _Windows(network.glyph, sentences, group.span, activations, contributions, foreign).tally(
            topics
        )
        for group, activations, contributions in zip(
            network.glyph.detectors, traced.activations, traced.contributions, strict=True
        )
    ]


def _summed(tallies: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tallies).groupby(_KEYS, as_index=False, sort=False).sum()


def _favourites(by_detector: list[pd.DataFrame]) -> pd.DataFrame:
    strongest = pd.concat(by_detector).sort_values("activation", ascending=False, kind="stable")
    strongest = strongest[strongest["activation"] > 0].drop_duplicates(["n", "detector", "ngram"])
    strongest = strongest.reset_index(drop=True)
    raw = strongest.groupby(["n", "detector"]).head(_FAVOURITES)
    readable = strongest[_are_readable(strongest)].groupby(["n", "detector"]).head(_FAVOURITES)
    kept = strongest.loc[raw.index.union(readable.index)]
    return kept.sort_values(["n", "detector"], kind="stable")


def favourite_ngrams(by_detector: pd.DataFrame, raw: bool = False) -> pd.DataFrame:
    """Each detector's strongest n-grams of Chinese characters, or with `raw`, of anything."""
    rows = by_detector if raw else by_detector[_are_readable(by_detector)]
    return rows.groupby(["n", "detector"]).head(_FAVOURITES)


def _ranked(table: pd.DataFrame, by: str, top: int) -> pd.DataFrame:
    """Of one n: each topic's first rows."""
    ordered = table.sort_values(["topic", by, "ngram"], ascending=[True, False, True])
    return ordered.groupby("topic").head(top)


def _leaders(table: pd.DataFrame, top: int) -> pd.DataFrame:
    """Of one n. A leader's figures in the other topics stay too, for the heatmap."""
    table = table.assign(readable=_are_readable(table))
    leaders = pd.concat(
        _ranked(rows, by, top)
        for rows in (table, table[table["readable"]])
        for by in ("count", "contribution")
    )
    return table[table["ngram"].isin(leaders["ngram"].unique())]


def count_ngrams(
    network: Network,
    texts: Sequence[str],
    labels: Sequence[str] | None = None,
    progress: Progress = no_progress,
    top: int = STORED_TOP,
) -> NgramTables:
    """For each text and each detector, count the n-gram that excites it most.

    A text's topic is its label, or else the prediction. Where the label is not one of the model's
    classes, contributions are to the predicted class.
    """
    encoder = network.glyph
    if labels is None:
        labels = [""] * len(texts)
    sentences: list[Sentence] = [encoder.read(text) for text in texts]
    groups = encoder.by_length(sentences, encoder.inference_units // 2)
    if not groups:
        raise InputError(msg("None of these texts has anything that the model can read."))
    # Each n is summed by itself, and as we go, to save memory.
    by_size: list[list[pd.DataFrame]] = [[] for _ in encoder.detectors]
    by_detector: list[pd.DataFrame] = []
    for done, rows in enumerate(groups, start=1):
        counted = _tally(network, [sentences[row] for row in rows], [labels[row] for row in rows])
        for tallies, (topic_rows, detector_rows) in zip(by_size, counted, strict=True):
            tallies.append(topic_rows)
            by_detector.append(detector_rows)
        if done % _GROUPS_BETWEEN_SUMS == 0:
            by_size = [[_summed(tallies)] for tallies in by_size]
            by_detector = [_favourites(by_detector)]
        progress(done, len(groups))
    kept = pd.concat(_leaders(_summed(tallies), top) for tallies in by_size)
    notes = summed_notes(encoder, texts)
    if unread := sum(not sentence for sentence in sentences):
        notes.append(
            msg("Left out {count} texts with nothing that the model can read.", count=unread)
        )
    if foreign := foreign_labels(labels, network.labels):
        notes.append(
            msg(
                "The model has no class {labels}, so those texts' contributions are to the class "
                "that it predicts.",
                labels=comma_list(foreign[:5]),
            )
        )
    return NgramTables(kept.sort_values(_KEYS, ignore_index=True), _favourites(by_detector), notes)


def ngram_gloss(ngram: str) -> str:
    """Of its words, or of the word that it is cut from. Character by character would mislead.

    Like the dictionary's glosses, it is English in every language.
    """
    form = normalise(ngram)
    parts = [form] if dictionary.is_headword(form) else list(filter(is_han, cut(form)))
    words = [word for word in parts if len(word) > 1 and dictionary.is_headword(word)]
    if not words and is_han(form):
        longer = dictionary.commonest_word_with(form)
        if longer:
            return f"in {longer}: {dictionary.short_gloss(longer)}"
    if len(parts) == 1 and dictionary.is_headword(parts[0]):
        words = parts
    if words == [form]:
        return dictionary.short_gloss(form)
    return "; ".join(f"{word}: {dictionary.short_gloss(word)}" for word in words)


def _readable_rows(table: pd.DataFrame, by: Ranking) -> pd.DataFrame:
    if "readable" not in table:
        # Below its raw leaders, such a table has only scattered rows, whose ranks would be false.
        table = _ranked(table, by, STORED_TOP)
    readable = table[_are_readable(table)]
    if readable.empty:
        raise InputError(
            msg("None of these n-grams is made of Chinese characters alone. Ask for the raw ones.")
        )
    return readable


def top_ngrams(
    by_topic: pd.DataFrame, n: int, top: int, by: Ranking = "count", raw: bool = False
) -> pd.DataFrame:
    """Those of Chinese characters alone, or with `raw` all of them, as in the paper."""
    if top < 1 or by not in ("count", "contribution"):
        raise InputError(
            msg(
                "top must be 1 or more, and by count or contribution, not {top} and {by}.",
                top=top,
                by=by,
            )
        )
    sizes = sorted(by_topic["n"].unique())
    if n not in sizes:
        raise InputError(
            msg(
                "This model has no {n}-gram detectors. It has n = {sizes}.",
                n=n,
                sizes=comma_list(map(str, sizes)),
            )
        )
    rows = by_topic[by_topic["n"] == n]
    rows = _ranked(rows if raw else _readable_rows(rows, by), by, top).reset_index(drop=True)
    rows = rows.assign(
        rank=rows.groupby("topic").cumcount() + 1, gloss=rows["ngram"].map(ngram_gloss)
    )
    return rows[["topic", "ngram", "count", "contribution", "occurrences", "n", "rank", "gloss"]]


def across_topics(by_topic: pd.DataFrame, leaders: pd.DataFrame, by: Ranking) -> pd.DataFrame:
    """A row for each n-gram of `leaders` (from `top_ngrams`), and a column for each topic."""
    same_size = by_topic[by_topic["n"].isin(leaders["n"])]
    grid = same_size.pivot(index="ngram", columns="topic", values=by)
    grid = grid.reindex(index=leaders["ngram"].unique(), columns=leaders["topic"].unique())
    return grid.fillna(0).clip(lower=0)


def in_context(examples: pd.DataFrame, ngram: str, most: int = 12, reach: int = 20) -> pd.DataFrame:
    """Keyword in context: the first texts that contain the n-gram."""
    matches = examples[examples["text"].str.contains(ngram, regex=False)].head(most)
    parts = [text.partition(ngram) for text in matches["text"]]
    return pd.DataFrame(
        {
            "label": matches["label"].to_numpy() if "label" in matches else "",
            "before": [before[-reach:] for before, _, _ in parts],
            "ngram": ngram,
            "after": [after[:reach] for _, _, after in parts],
        }
    )


def count_ngrams_in(
    network: Network, given: Input, progress: Progress, top: int = STORED_TOP
) -> NgramTables:
    """In a user's table, which may have labels."""
    labels = given.cells("label") if "label" in given.columns else None
    return count_ngrams(network, given.cells("text"), labels, progress, top)
