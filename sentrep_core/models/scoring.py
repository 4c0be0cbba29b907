"""How well does a model do on labelled texts, rated pairs or paraphrases?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg
from sentrep_core.metrics import by_percentile_gap, pearson, spearman, unit
from sentrep_core.models.predictions import classify_texts, similarities

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

_CANDIDATES = 2000


def predict(network: Network, examples: pd.DataFrame) -> pd.DataFrame:
    """The examples with the model's answers. Unrated pairs get the `rank` of each true partner."""
    if "text" in examples:
        answers = classify_texts(network, examples["text"].tolist())
    else:
        first = examples["sentence1"].tolist()
        second = examples["sentence2"].tolist()
        answers = similarities(network, first, second)
        if "label" not in examples and "confidence" in answers:  # No classes were asked for.
            answers = answers.drop(columns=["predicted", "confidence"])
        if "rating" not in examples and "label" not in examples:
            answers["rank"] = _partner_ranks(network, first, second)
    return pd.concat([examples.reset_index(drop=True), answers], axis=1)


def _partner_ranks(network: Network, first: list[str], second: list[str]) -> list[float]:
    partner_ranks: list[float] = []
    for start in range(0, len(first), _CANDIDATES):
        rows = slice(start, start + _CANDIDATES)
        left = unit(network.encoder.encode(first[rows]).numpy())
        right = unit(network.encoder.encode(second[rows]).numpy())
        scores = left @ right.T
        partner_scores = scores.diagonal()
        # A tie counts against the model, or one vector for every text would score perfectly.
        ranks = (scores >= partner_scores[:, None]).sum(axis=1)
        partner_ranks += np.where(np.isnan(partner_scores), np.inf, ranks).tolist()
    return partner_ranks


def main_score(examples: pd.DataFrame) -> str:
    """The name of the score that picks the best epoch."""
    if "label" in examples:
        return "accuracy"
    if "rating" in examples:
        return "pearson"
    return "reciprocal_rank"


def score_answers(answers: pd.DataFrame) -> dict[str, float]:
    """An unread text counts as wrong."""
    if "label" in answers:
        from sklearn.metrics import f1_score

        labels = answers["label"]
        predicted = answers["predicted"]
        f1 = f1_score(labels, predicted, labels=labels.unique(), average="macro")
        return {"accuracy": float((labels == predicted).mean()), "macro_f1": float(f1)}
    if "rating" in answers:
        scores = answers.get("predicted", answers["similarity"])
        ratings = answers["rating"]
        return {"pearson": pearson(scores, ratings), "spearman": spearman(scores, ratings)}
    return {"reciprocal_rank": float((1 / answers["rank"]).mean())}


def _check_labels(network: Network, examples: pd.DataFrame, name: str) -> None:
    classes: list[str] = []
    if network.pairs:
        classes = network.pairs.labels
    elif "text" in examples:
        classes = network.labels
    if not classes:
        raise InputError(msg("{model} was not trained on labelled pairs.", model=name))
    if foreign := sorted(set(examples["label"]) - set(classes)):
        raise InputError(
            msg(
                "{model} has no class {labels}. Its classes are {classes}.",
                model=name,
                labels=comma_list(foreign[:5]),
                classes=comma_list(classes[:20]),
            )
        )


def evaluate(
    network: Network, examples: pd.DataFrame, name: str = msg("This model")
) -> dict[str, float]:
    if "label" in examples:
        _check_labels(network, examples, name)
    answers = predict(network, examples)
    answered = answers["confidence" if "label" in examples else "similarity"].notna()
    return {"rows": len(answers), "answered": int(answered.sum())} | score_answers(answers)


def confusion(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.groupby(["label", "predicted"]).size().rename("count").reset_index()


def worst_errors(answers: pd.DataFrame, most: int = 50) -> pd.DataFrame:
    """The surest wrong classes, or the pairs that the model and people order most differently."""
    if "label" in answers:
        return answers[answers["label"] != answers["predicted"]].nlargest(most, "confidence")
    if "rating" not in answers:
        return answers[answers["rank"] > 1].nlargest(most, "rank")
    rated = answers.dropna(subset=["similarity", "rating"])
    scores = rated.get("predicted", rated["similarity"])
    return by_percentile_gap(rated, scores, rated["rating"]).head(most)


def rating_reference(answers: pd.DataFrame) -> pd.DataFrame:
    """Rated pairs in bands of similarity, with the ratings that people gave in each band."""
    ordered = answers.dropna(subset=["similarity", "rating"]).sort_values("similarity")
    band_count = int(np.clip(len(ordered) // 20, 2, 12))
    bands = np.arange(len(ordered)) * band_count // max(len(ordered), 1)
    return ordered.groupby(bands).agg(
        pairs=("rating", "size"),
        lowest=("similarity", "min"),
        similarity=("similarity", "median"),
        highest=("similarity", "max"),
        rating=("rating", "mean"),
        rating_low=("rating", lambda ratings: ratings.quantile(0.25)),
        rating_high=("rating", lambda ratings: ratings.quantile(0.75)),
    )
