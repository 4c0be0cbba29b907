"""Estimate a word's ratings from what bert-base-chinese makes of the bare word."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.progress import Progress

BERT = "google-bert/bert-base-chinese"
_LAYER = 9
FOLDS = 5
_EPOCHS = 8
_BATCH = 256
_HIDDEN = 768


def bert_states(words: Sequence[str], cache: Path, progress: Progress) -> dict[str, Floats]:
    """Each word's [1 + characters, 768]: the state of [CLS], then of each character."""
    states: dict[str, Floats] = {}
    if cache.exists():
        stored = np.load(cache)
        for name in stored:
            if name.startswith("words"):
                own_states = stored[name.replace("words", "states")]
                states |= zip(stored[name].tolist(), own_states, strict=True)
    missing = [word for word in words if word not in states]
    if not missing:
        return states
    try:
        from transformers import AutoModel, AutoTokenizer

        model = AutoModel.from_pretrained(BERT, num_hidden_layers=_LAYER).to(torch.bfloat16)
        ids = AutoTokenizer.from_pretrained(BERT).convert_tokens_to_ids
    except (ImportError, OSError):
        raise InputError(
            f"This needs the extra called teachers, and fetches {BERT} once."
        ) from None
    arrays: dict[str, np.ndarray] = {}
    for length in sorted(set(map(len, words))):
        group = [word for word in missing if len(word) == length]
        for start in range(0, len(group), _BATCH):
            batch = group[start : start + _BATCH]
            tokens = torch.tensor([ids(["[CLS]", *word, "[SEP]"]) for word in batch])
            with torch.no_grad():
                hidden = model(tokens).last_hidden_state[:, :-1].half().numpy()
            states |= zip(batch, hidden, strict=True)
            progress(len(states), len(words))
        group = [word for word in states if len(word) == length]
        arrays |= {
            f"words{length}": np.array(group),
            f"states{length}": np.stack([states[w] for w in group]),
        }
    cache.parent.mkdir(parents=True, exist_ok=True)
    np.savez(cache, allow_pickle=False, **arrays)
    return states


def _fit(features: Tensor, scores: Tensor, classes: Tensor, sizes: Sequence[int]) -> nn.Module:
    network = nn.Sequential(
        nn.Dropout(0.15),
        nn.Linear(features.shape[1], _HIDDEN),
        nn.GELU(),
        nn.Dropout(0.2),
        nn.Linear(_HIDDEN, scores.shape[1] + sum(sizes)),
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = _EPOCHS * math.ceil(len(features) / _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps, pct_start=0.1)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(features)).split(_BATCH):
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(features[rows])
            ratings, *logits = outputs.float().split([scores.shape[1], *sizes], dim=1)
            loss = 8 * F.binary_cross_entropy_with_logits(ratings, scores[rows] / 9)
            for of_field, targets in zip(logits, classes[rows].T, strict=True):
                loss += F.cross_entropy(of_field, targets) / 2
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network.eval()


def estimate(
    features: Floats, scores: Floats, classes: np.ndarray, progress: Progress
) -> tuple[Floats, np.ndarray]:
    """Scores from 0 to 9, and classes, for every row of `features`. The first rows are the rated.

    A rated word's estimate comes from the fold that did not see it, and any other's from all folds.
    """
    torch.manual_seed(0)
    inputs = torch.from_numpy(features).bfloat16()
    true_scores = torch.tensor(scores, dtype=torch.float32)
    true_classes = torch.tensor(classes, dtype=torch.long)
    folds = torch.full((len(inputs),), -1)
    sizes = (classes.max(axis=0) + 1).tolist()
    folds[: len(scores)] = torch.randperm(len(scores)) % FOLDS
    outputs = torch.zeros(len(inputs), scores.shape[1] + sum(sizes))
    for fold in range(FOLDS):
        seen = (folds[: len(scores)] != fold).nonzero()[:, 0]
        network = _fit(inputs[seen], true_scores[seen], true_classes[seen], sizes)
        for rows in ((folds == fold) | (folds < 0)).nonzero()[:, 0].split(4096):
            with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
                outputs[rows] += (
                    network(inputs[rows]) / torch.where(folds[rows] < 0, FOLDS, 1)[:, None]
                )
        progress(fold + 1, FOLDS)
    ratings, *logits = outputs.split([scores.shape[1], *sizes], dim=1)
    return 9 * ratings.sigmoid().numpy(), np.column_stack([field.argmax(dim=1) for field in logits])
