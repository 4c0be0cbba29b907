"""The loss of each task."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.data.datasets import text_columns
from sentrep_core.models.encoder import Sentence, moved, to_device
from sentrep_core.models.network import Network


class Read(NamedTuple):
    """Training rows as the encoder reads them."""

    sides: list[list[Sentence]]
    targets: Tensor | None


class Part(NamedTuple):
    """Some of a step's sentences, and the loss on their vectors."""

    sentences: Sequence[Sentence]
    loss: Callable[[Tensor], Tensor]


def read_examples(network: Network, frame: pd.DataFrame) -> Read:
    # Interned, a unit costs one pointer however often it occurs.
    sides: list[list[Sentence]] = [
        [tuple(map(sys.intern, network.encoder.read(text))) for text in frame[column]]
        for column in text_columns(frame)
    ]
    if "label" in frame:
        numbers = {label: at for at, label in enumerate((network.pairs or network).labels)}
        return Read(sides, torch.tensor([numbers[label] for label in frame["label"]]))
    return Read(sides, torch.tensor(frame["rating"].tolist()) if "rating" in frame else None)


def max_margin(first: Tensor, second: Tensor, margin: float) -> Tensor:
    """Eq. 4 on cosines. A sentence's negative is its nearest in the batch, on either side."""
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


def task_part(network: Network, examples: Read, rows: list[int]) -> Part:
    def loss(vectors: Tensor) -> Tensor:  # [B, D], or [2B, D] for pairs
        first, second = vectors[: len(rows)], vectors[len(rows) :]
        if examples.targets is None:
            return max_margin(first, second, network.encoder.config.margin)
        targets = moved(examples.targets[rows], vectors.device)
        if network.pairs:
            return network.pairs.loss(first, second, targets)
        if network.labels:
            return F.cross_entropy(network.head(vectors), targets)
        return ranking(first, second, targets)

    return Part([side[row] for side in examples.sides for row in rows], loss)


def step_loss(network: Network, parts: Sequence[Part]) -> Tensor:
    """The parts are encoded together, so that a word or glyph that they share is computed once."""
    encoder, device = network.encoder, network.encoder.device
    batch = to_device(encoder.batch([s for part in parts for s in part.sentences]), device)
    # bfloat16 has float32's range, so the loss needs no scaling.
    halved = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast("cuda", torch.bfloat16) if halved else nullcontext():
        vectors = encoder(batch)
    shares = vectors.float().split([len(part.sentences) for part in parts])
    losses = [part.loss(share) for part, share in zip(parts, shares, strict=True)]
    return torch.stack(losses).sum()
