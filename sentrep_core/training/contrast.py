"""Learning from sentences that each have several rated partners, some close and some not."""

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.models.encoder import Sentence, moved
from sentrep_core.models.network import Network
from sentrep_core.training.objectives import Loss, Term, ranking, tokenize

_WEIGHT = 0.5
_CLOSE = 0.8  # Of the range of the ratings.
_SHARPNESS = 12.0
_TOO_NEAR = 0.75
_RANKING_SHARPNESS = 8.0
_RANKING_WEIGHT = 0.4


def contrast(firsts: Tensor, partners: Tensor, owners: Tensor, is_close: Tensor) -> Tensor:
    """InfoNCE: a close partner should be nearer to its sentence than every other partner is.

    `firsts` is [G, D], `partners` is [P, D], and `owners` gives each partner's row of `firsts`.
    """
    cosines = F.normalize(firsts[owners[is_close]]) @ F.normalize(partners).T  # [close, P]
    wanted = is_close.nonzero()[:, 0]
    is_as_good = (owners[is_close][:, None] == owners) & is_close
    # An opposite shares all but a word. To push it past a paraphrase would ruin that word's vector.
    is_passed_over = is_as_good | (cosines.detach() > _TOO_NEAR)
    is_passed_over[torch.arange(len(wanted)), wanted] = False
    scores = (_SHARPNESS * cosines).masked_fill(is_passed_over, -torch.inf)
    return F.cross_entropy(scores, wanted, reduction="sum") / max(len(wanted), 1)


def contrast_loss(network: Network, frame: pd.DataFrame) -> Loss:
    """On as many first sentences as the step has rows of its own, each with all its partners."""
    firsts, partners = tokenize(network, frame)
    ratings = torch.tensor(frame["rating"].tolist())
    is_close = ratings >= ratings.min() + _CLOSE * (ratings.max() - ratings.min())
    groups = list(frame.groupby("sentence1", sort=False).indices.values())

    def draw(own: list[int], rng: np.random.Generator) -> Term:
        picks = rng.choice(len(groups), min(len(own), len(groups)), replace=False)
        drawn = [groups[pick] for pick in picks]
        rows = np.concatenate(drawn).tolist()
        sizes = torch.tensor([len(group) for group in drawn])

        def loss(vectors: Tensor) -> Tensor:
            heads, tails = vectors.tensor_split([len(drawn)])
            owners = moved(torch.repeat_interleave(sizes), vectors.device)
            nearest = contrast(heads, tails, owners, moved(is_close[rows], vectors.device))
            wanted = moved(ratings[rows], vectors.device)
            order = ranking(heads[owners], tails, wanted, _RANKING_SHARPNESS)
            return _WEIGHT * (nearest + _RANKING_WEIGHT * order)

        sentences: list[Sentence] = [firsts[group[0]] for group in drawn]
        return Term(sentences + [partners[row] for row in rows], loss)

    return draw
