"""The loss of each task."""

import sys
from typing import NamedTuple

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import text_columns
from sentrep_core.models.encoder import Sentence, to_device
from sentrep_core.models.network import Network


class Read(NamedTuple):
    """Training rows as the encoder reads them."""

    sides: list[list[Sentence]]
    targets: Tensor | None


def read_examples(network: Network, frame: pd.DataFrame) -> Read:
    # Interned, a unit costs one pointer however often it occurs.
    sides: list[list[Sentence]] = [
        [tuple(map(sys.intern, network.encoder.read(text))) for text in frame[column]]
        for column in text_columns(frame)
    ]
    if "label" in frame:
        numbers = {label: number for number, label in enumerate(network.labels)}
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


def batch_loss(network: Network, examples: Read, rows: list[int], config: TrainConfig) -> Tensor:
    encoder = network.encoder
    sentences = [side[row] for side in examples.sides for row in rows]
    batch = to_device(encoder.batch(sentences), encoder.device)
    vectors = encoder(batch)  # [B, D], or [2B, D] for pairs
    if examples.targets is None:
        loss = max_margin(vectors[: len(rows)], vectors[len(rows) :], config.margin)
    else:
        targets = examples.targets[rows].to(
            encoder.device, non_blocking=encoder.device.type == "cuda"
        )
        if network.labels:
            loss = F.cross_entropy(network.head(vectors), targets)
        else:
            loss = ranking(vectors[: len(rows)], vectors[len(rows) :], targets)
    return loss + encoder.penalty(batch)
