"""Which n-grams do the detectors pick out in a collection of texts? (Liu et al., Table 3.)"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.models.predictions import summed_notes
from sentrep_core.progress import Progress, no_progress
from sentrep_core.text import dictionary
from sentrep_core.text.script import is_han
from sentrep_core.text.segment import cut, normalise

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

Ranking = Literal["count", "contribution"]
STORED_TOP = 50
_FAVOURITES = 10
_KEYS = ["topic", "n", "ngram"]


class NgramTables(NamedTuple):
    by_topic: pd.DataFrame
    """topic, n, ngram; `count` of wins, summed `contribution`, and `occurrences` with either."""
    by_detector: pd.DataFrame
    """n, detector, ngram, activation: each detector's strongest n-grams."""
    notes: Sequence[str] = ()


def _tally(
    network: Network, sentences: list[Sequence[str]], labels: list[str] | None
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    encoder, numbers = network.glyph, {name: at for at, name in enumerate(network.labels)}
    traced = network.trace(sentences, [numbers.get(label, -1) for label in labels or ()])
    predicted = [network.labels[topic] for topic in traced.topics]
    topics = [given or said for given, said in zip(labels or predicted, predicted, strict=True)]
    by_topic, by_detector = [], []
    for group, activations, shares in zip(
        encoder.detectors, traced.activations, traced.contributions, strict=True
    ):

        def ngrams(texts: np.ndarray, starts: np.ndarray, n: int = group.span) -> list[str]:
            places = zip(texts.ravel().tolist(), starts.ravel().tolist(), strict=True)
            return [encoder.joined(sentences[text][at : at + n]) for text, at in places]

        strongest, winners = activations.max(axis=1), activations.argmax(axis=1)  # [B, K]
        contribution, wins = shares.sum(axis=2), np.zeros(activations.shape[:2], int)  # [B, P]
        # A detector that stays silent has no winner.
        np.add.at(wins, (strongest.nonzero()[0], winners[strongest > 0]), 1)
        texts, starts = ((wins > 0) | (contribution != 0)).nonzero()
        by_topic.append(
            pd.DataFrame(
                {
                    "topic": [topics[text] for text in texts.tolist()],
                    "n": group.span,
                    "ngram": ngrams(texts, starts),
                    "count": wins[texts, starts],
                    "contribution": contribution[texts, starts].astype(float),
                    "occurrences": 1,
                }
            )
        )
        rows, detectors = (
            (-strongest).argsort(axis=0)[:_FAVOURITES],
            np.arange(activations.shape[2]),
        )
        by_detector.append(
            pd.DataFrame(
                {
                    "n": group.span,
                    "detector": np.tile(detectors + 1, len(rows)),
                    "ngram": ngrams(rows, winners[rows, detectors]),
                    "activation": strongest[rows, detectors].ravel(),
                }
            )
        )
    return by_topic, by_detector


def _summed(tallies: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tallies).groupby(_KEYS, as_index=False, sort=False).sum()


def _favourites(by_detector: list[pd.DataFrame]) -> pd.DataFrame:
    strongest = pd.concat(by_detector).sort_values("activation", ascending=False, kind="stable")
    strongest = strongest[strongest["activation"] > 0].drop_duplicates(["n", "detector", "ngram"])
    strongest = strongest.groupby(["n", "detector"]).head(_FAVOURITES)
    return strongest.sort_values(["n", "detector"], kind="stable")


def _leaders(table: pd.DataFrame, top: int) -> pd.DataFrame:
    """Of one n. A leader's figures in the other topics stay too, for the heatmap."""
    leaders = pd.concat(
        table.sort_values([by, "ngram"], ascending=[False, True]).groupby("topic").head(top)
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
    sentences: list[Sequence[str]] = [encoder.read(text) for text in texts]
    groups = encoder.by_length(sentences, encoder.inference_units // 2)
    if not groups:
        raise InputError(msg("None of these texts has anything that the model can read."))
    # Each n is summed by itself, and as we go, to save memory.
    by_size: list[list[pd.DataFrame]] = [[] for _ in encoder.detectors]
    by_detector: list[pd.DataFrame] = []
    for done, rows in enumerate(groups, start=1):
        given = None if labels is None else [labels[row] for row in rows]
        counted, strongest = _tally(network, [sentences[row] for row in rows], given)
        by_detector += strongest
        for tallies, tally in zip(by_size, counted, strict=True):
            tallies.append(tally)
            if done % 40 == 0:
                tallies[:] = [_summed(tallies)]
        if done % 40 == 0:
            by_detector = [_favourites(by_detector)]
        progress(done, len(groups))
    kept = pd.concat(_leaders(_summed(tallies), top) for tallies in by_size)
    notes = summed_notes(encoder, texts)
    if unread := sum(not sentence for sentence in sentences):
        notes.append(
            msg("Left out {unread} texts with nothing that the model can read.", unread=unread)
        )
    if foreign := sorted(set(labels or ()) - {"", *network.labels}):
        notes.append(
            msg(
                "The model has no class {foreign}, so those texts' contributions are to the class "
                "that it predicts.",
                foreign=", ".join(foreign[:5]),
            )
        )
    return NgramTables(kept.sort_values(_KEYS, ignore_index=True), _favourites(by_detector), notes)


def ngram_gloss(ngram: str) -> str:
    """Of its words, or of the word that it is cut from. Character by character would mislead."""
    form = normalise(ngram)
    parts = [form] if dictionary.is_headword(form) else list(filter(is_han, cut(form)))
    words = [word for word in parts if len(word) > 1 and dictionary.is_headword(word)]
    if not words and is_han(form) and (longer := dictionary.commonest_word_with(form)):
        return msg(
            "in {longer}: {short_gloss}", longer=longer, short_gloss=dictionary.short_gloss(longer)
        )
    if len(parts) == 1 and dictionary.is_headword(parts[0]):
        words = parts
    return "; ".join(f"{word}: " * (word != form) + dictionary.short_gloss(word) for word in words)


def top_ngrams(by_topic: pd.DataFrame, n: int, top: int, by: Ranking = "count") -> pd.DataFrame:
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
                sizes=", ".join(map(str, sizes)),
            )
        )
    rows = by_topic[by_topic["n"] == n].sort_values(
        ["topic", by, "ngram"], ascending=[True, False, True]
    )
    rows = rows.groupby("topic").head(top).reset_index(drop=True)
    rows = rows.assign(
        rank=rows.groupby("topic").cumcount() + 1, gloss=rows["ngram"].map(ngram_gloss)
    )
    return rows[["topic", "ngram", "count", "contribution", "occurrences", "n", "rank", "gloss"]]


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
