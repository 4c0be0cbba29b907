"""Frozen sentence vectors under a small classifier (paper A, section 4.6)."""

from copy import deepcopy

import numpy as np
import pandas as pd
import torch

from sentrep_core.experiments.peers import Encode, Splits
from sentrep_core.metrics import Floats
from sentrep_core.models.network import pair_features

_EPOCHS, _PATIENCE = 30, 3
_RATES = (1e-3, 5e-3)


def features_of(encode: Encode, rows: pd.DataFrame) -> Floats:
    if "text" in rows:
        return np.nan_to_num(encode(rows["text"].tolist()))
    sides = (torch.from_numpy(encode(rows[side].tolist())) for side in ("sentence1", "sentence2"))
    return pair_features(*sides).nan_to_num().numpy()


def probe(encode: Encode, splits: Splits, seed: int) -> float:
    """Eq. 5's test accuracy, with the learning rate and the epoch chosen on validation data."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    x = {split: features_of(encode, rows) for split, rows in splits.items()}
    y = {split: rows["label"].to_numpy(str) for split, rows in splits.items()}
    scaler = StandardScaler().fit(x["train"])
    x = {split: scaler.transform(values) for split, values in x.items()}
    best_score, best = -1.0, None
    for rate in _RATES:
        classifier = MLPClassifier(
            (300,), "logistic", batch_size=min(100, len(y["train"]) // 8), learning_rate_init=rate,
            random_state=np.random.RandomState(seed),
        )  # fmt: skip
        scores: list[float] = []
        while len(scores) < _EPOCHS and len(scores) - np.argmax(scores or [0]) <= _PATIENCE:
            classifier.partial_fit(x["train"], y["train"], classes=np.unique(y["train"]))
            scores.append(classifier.score(x["valid"], y["valid"]))
            if scores[-1] > best_score:
                best_score, best = scores[-1], deepcopy(classifier)
    assert best is not None
    return float(best.score(x["test"], y["test"]))
