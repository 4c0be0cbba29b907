"""The loss of each task."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.data.datasets import text_columns
from sentrep_core.models.encoder import Sentence, moved, to_device
from sentrep_core.models.network import Network


class Term(NamedTuple):
    """A term of one step's loss: its sentences, and the loss on their vectors."""

    sentences: Sequence[Sentence]
    loss: Callable[[Tensor], Tensor]


Loss = Callable[[list[int], np.random.Generator], Term]
"""A loss as the loop sees it: given a step's training rows, it draws that step's `Term`."""


def tokenize(network: Network, frame: pd.DataFrame) -> list[list[Sentence]]:
    # Interned, a unit costs one pointer however often it occurs.
    return [
        [tuple(map(sys.intern, network.encoder.read(text))) for text in frame[column]]
        for column in text_columns(frame)
    ]


def max_margin(first: Tensor, second: Tensor, margin: float) -> Tensor:
    """Wang et al.'s Eq. 4, on cosines. A sentence's negative is its nearest in the batch."""
    size = len(first)
    vectors = F.normalize(torch.cat([first, second]), dim=1)  # [2B, D]
    similarity = vectors @ vectors.T  # [2B, 2B]
    own_pair = torch.eye(size, dtype=torch.bool, device=first.device).repeat(2, 2)
    hardest = similarity.masked_fill(own_pair, -torch.inf).max(dim=1).values  # [2B]
    positive = (vectors[:size] * vectors[size:]).sum(dim=1).repeat(2)  # [2B]
    return F.relu(margin - positive + hardest).sum() / size


def ranking(first: Tensor, second: Tensor, ratings: Tensor, sharpness: float = 20.0) -> Tensor:
    """CoSENT: a pair rated lower should have the lower cosine. Any rating scale will do."""
    scores = sharpness * F.cosine_similarity(first, second)  # [B]
    excess = scores[:, None] - scores[None, :]  # [B, B]
    excess = excess.masked_fill(ratings[:, None] >= ratings[None, :], -torch.inf)
    return torch.logsumexp(F.pad(excess.flatten(), (1, 0)), dim=0)


def _targets(network: Network, frame: pd.DataFrame) -> Tensor | None:
    """Each row's class, by number, or its rating. Paraphrases have neither."""
    if "label" in frame:
        labels = network.pairs.labels if network.pairs else network.labels
        numbers = {label: number for number, label in enumerate(labels)}
        return torch.tensor([numbers[label] for label in frame["label"]])
    if "rating" in frame:
        return torch.tensor(frame["rating"].tolist())
    return None


def task_loss(network: Network, frame: pd.DataFrame) -> Loss:
    """The data's columns choose the loss.

    Paraphrases get `max_margin`, and labelled texts cross-entropy. Labelled or rated pairs get the
    loss of the network's pair head, if it has one. Other rated pairs get `ranking`.
    """
    sides = tokenize(network, frame)
    targets = _targets(network, frame)

    def loss(rows: list[int], vectors: Tensor) -> Tensor:  # [B, D], or [2B, D] for pairs
        first = vectors[: len(rows)]
        second = vectors[len(rows) :]
        if targets is None:
            return max_margin(first, second, network.encoder.config.margin)
        wanted = moved(targets[rows], vectors.device)
        if network.pairs:
            return network.pairs.loss(first, second, wanted)
        if network.labels:
            return F.cross_entropy(network.head(vectors), wanted)
        return ranking(first, second, wanted)

    def draw(step_rows: list[int], rng: np.random.Generator) -> Term:
        sentences = [side[row] for side in sides for row in step_rows]
        return Term(sentences, partial(loss, step_rows))

    return draw


def rating_loss(network: Network, frame: pd.DataFrame, weight: float) -> Loss:
    """On a second set's rated pairs, a third as many as the step's own rows."""
    sides = tokenize(network, frame)
    ratings = torch.tensor(frame["rating"].tolist())

    def draw(step_rows: list[int], rng: np.random.Generator) -> Term:
        rows = rng.integers(len(ratings), size=max(len(step_rows) // 3, 4)).tolist()

        def loss(vectors: Tensor) -> Tensor:
            first, second = vectors.chunk(2)
            return weight * ranking(first, second, moved(ratings[rows], vectors.device))

        return Term([side[row] for side in sides for row in rows], loss)

    return draw


def backward(network: Network, terms: Sequence[Term]) -> tuple[Tensor, list[Tensor]]:
    """Returns the loss, and the rows of each table that have a gradient.

    The terms are encoded together, so that a word or glyph that they share is computed once.
    """
    encoder = network.encoder
    device = encoder.device
    batch = encoder.batch([sentence for term in terms for sentence in term.sentences])
    # Cards before Ampere only emulate bfloat16. It has float32's range, so needs no loss scaling.
    halved = encoder.config.half_precision and (
        device.type == "cpu" or torch.cuda.is_bf16_supported(including_emulation=False)
    )
    with torch.autocast(device.type, torch.bfloat16) if halved else nullcontext():
        vectors = encoder(to_device(batch, device))
    shares = vectors.float().split([len(term.sentences) for term in terms])
    loss = torch.stack([term.loss(share) for term, share in zip(terms, shares, strict=True)]).sum()
    loss.backward()
    return loss.detach(), [moved(rows[rows > 0], device) for rows in encoder.table_rows(batch)]
