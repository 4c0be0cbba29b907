"""The slow step of the lexicon: store the estimator's scores, and measure how good they are."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats
from sentrep_core.paths import PAPERS_MODEL, home
from sentrep_core.progress import Progress, chunks
from sentrep_core.runs.model import open_model
from sentrep_core.text import dictionary
from sentrep_core.text.script import is_han
from sentrep_core.words import facts
from sentrep_core.words.lexicon import RATINGS, SCORES, likely_boundary
from sentrep_core.words.measures import WordMeasures
from sentrep_core.words.rough import RoughEstimator
from sentrep_research.recipes import estimator, ratings
from sentrep_research.recipes.lexicon import ESTIMATES, as_scores, rated_scores, write_table

_COVERED = 0.9
_LEVELS = [0, 1.5, 3, 4.5, 6, 7, 8, 8.5, 9.01]


def _features(
    boundaries: "pd.Series[int]",
    states: Mapping[str, Floats],
    measures: WordMeasures,
    progress: Progress,
) -> Floats:
    """BERT's states of the word and of each constituent, and what vectors and glosses say."""
    forms = boundaries.index.tolist()
    places = boundaries.tolist()
    features = np.empty((len(forms), 3 * 768), np.float32)
    for row, form, boundary in zip(features, forms, places, strict=True):
        own = states[form].astype(np.float32)
        row[:] = np.concatenate(
            [own[0], own[1 : boundary + 1].mean(axis=0), own[boundary + 1 :].mean(axis=0)]
        )
    measured = pd.concat(
        measures.computed(forms[r], places[r]) for r in chunks(len(forms), progress)
    )
    measured = (
        measured.filter(regex="cosine|caoss|gloss|dictionary")
        .assign(
            count=np.log1p(measured["corpus_count"]),
            length=[min(len(form), 5) for form in forms],
            is_name=[kind == "name" for kind in dictionary.parts_of_speech(forms)],
            is_loan=["loanword" in dictionary.gloss(form, 9) for form in forms],
        )
        .astype(float)
    )
    scaled = ((measured - measured.mean()) / measured.std()).fillna(0).clip(-4, 4)
    features -= features.mean(axis=0)
    features /= features.std(axis=0)
    # Weighted up, or these few columns would be lost among BERT's.
    return np.hstack([features, 3 * scaled, measured.isna()], dtype=np.float32)


def _intervals(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, list[list[float]]]:
    """At each level of our score, the range that holds most of a fresh labelling's scores."""
    curves = {}
    tail = (1 - _COVERED) / 2
    for kind, columns in (("whole", SCORES[:1]), ("constituent", SCORES[1:])):
        own = pd.Series(ours.loc[theirs.index, columns].to_numpy().ravel())
        fresh = pd.Series(theirs.loc[theirs.index, columns].to_numpy().ravel())
        bands = pd.cut(own, _LEVELS, right=False)
        levels = own.groupby(bands).mean()
        lows = fresh.groupby(bands).quantile(tail)
        highs = fresh.groupby(bands).quantile(1 - tail)
        curve = pd.concat([levels, lows, highs], axis=1).dropna().astype(float).round(2)
        curves[kind] = curve.to_numpy().T.tolist()
    return curves


def _estimates(
    labels: pd.DataFrame,
    digits: pd.DataFrame,
    boundaries: "pd.Series[int]",
    measures: WordMeasures,
    progress: Progress,
) -> pd.DataFrame:
    """The ratings and classes of every word in `boundaries`, where the labelled ones come first."""
    cache = home() / "cache" / "bert.npz"
    states = estimator.bert_states(boundaries.index.tolist(), cache, progress)
    fields = [labels[name].factorize() for name in ratings.CLASSES]
    features = _features(boundaries, states, measures, progress)
    targets = np.column_stack([codes for codes, _ in fields])
    scores, classes = estimator.estimate(features, digits.to_numpy(), targets, progress)
    estimates = pd.DataFrame(scores, boundaries.index, RATINGS)
    for name, (_, values), codes in zip(ratings.CLASSES, fields, classes.T, strict=True):
        estimates[name] = values[codes]
    return estimates


def _rough_estimates(labels: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """Of a tenth of the labelled words, from the other nine tenths."""
    common = labels[~labels["name"]]
    unseen = common.sample(frac=0.1, random_state=0)
    splits = list(zip(unseen.index, unseen["boundary"], strict=True))
    firsts = pd.Series([word[:boundary] for word, boundary in splits], unseen.index)
    seconds = pd.Series([word[boundary:] for word, boundary in splits], unseen.index)
    seen = scored.loc[common.index.difference(unseen.index)]
    return RoughEstimator(seen, SCORES + RATINGS).estimate(firsts, seconds).dropna()


def _write_about(
    labels: pd.DataFrame, rated: pd.DataFrame, estimates: pd.DataFrame, rough: pd.DataFrame
) -> None:
    """How well each kind of score agrees with labels that it did not see."""
    again = ratings.read_labels(second=True)
    about = {
        "intervals": {
            "rated": _intervals(rated, as_scores(again)),
            "estimated": _intervals(as_scores(estimates), as_scores(labels)),
            "rough": _intervals(rough, as_scores(labels.loc[rough.index])),
        },
        "agreement": {
            "second labelling": ratings.agreement(labels, again),
            "estimator": ratings.agreement(estimates, labels),
            "rough estimate": ratings.agreement(rough, labels.loc[rough.index]),
        },
    }
    (facts.FOLDER / "about.json").write_text(json.dumps(about) + "\n", encoding="utf-8")


def write_estimates(progress: Progress) -> None:
    """It learns from `labels/ratings` alone, so no stored estimate has seen its word's label."""
    labels = ratings.read_labels()
    measures = open_model(PAPERS_MODEL, "cpu").measures
    vocabulary = measures.space.vocabulary
    counts = dict(zip(vocabulary.words, vocabulary.counts or (), strict=True))
    listed = [*vocabulary.words, *(word for word in dictionary.headwords() if len(word) <= 4)]
    listed += dictionary.common_pairs()
    unrated = sorted({w for w in listed if len(w) > 1 and is_han(w)} - set(labels.index))
    headwords = {word: counts.get(word, 0) for word in dictionary.headwords()}
    guessed = pd.Series([likely_boundary(word, headwords) for word in unrated], unrated)
    boundaries = pd.concat([labels["boundary"], guessed])
    estimates = _estimates(labels, ratings.levelled(labels), boundaries, measures, progress)

    rated = rated_scores(labels, estimates)
    # The rough estimator looks among the flags for names, and there are none left to find.
    _write_about(labels, rated, estimates, _rough_estimates(labels, rated.assign(flags="")))
    # A rated word's classes are its labeller's.
    stored = estimates[RATINGS].astype(float).round(3).join(estimates.loc[unrated, ratings.CLASSES])
    write_table(ESTIMATES, stored.assign(boundary=boundaries).rename_axis("form").reset_index())
