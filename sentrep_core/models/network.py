"""An encoder with the head that its task needs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import Task, TrainConfig
from sentrep_core.metrics import Floats
from sentrep_core.models.encoder import Encoder, Sentence, to_device
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.models.mixed import MixedEncoder

_RATING_STEPS = 6


def _layers(width: int, outputs: int, config: TrainConfig) -> nn.Sequential:
    layers = nn.Sequential(nn.Dropout(config.dropout))
    widths = [width, *config.hidden]
    activation = nn.ReLU if config.head_activation == "relu" else nn.Sigmoid
    for below, above in pairwise(widths):
        layers.extend([nn.Linear(below, above), activation()])
    return layers.append(nn.Linear(widths[-1], outputs))


def pair_features(first: Tensor, second: Tensor) -> Tensor:
    """Wang et al., section 4.6; Liu et al., section 4.5."""
    return torch.cat([(first - second).abs(), first * second], dim=1)  # [B, 2D]


class PairHead(nn.Module):
    """Gives a pair one of `labels`, or else a rating, as the mean of a few evenly spaced ones."""

    steps: Tensor

    def __init__(self, width: int, labels: Sequence[str], config: TrainConfig) -> None:
        super().__init__()
        self.labels = list(labels)
        self.layers = _layers(2 * width, len(labels) or _RATING_STEPS, config)
        self.register_buffer("steps", torch.linspace(0, 1, _RATING_STEPS))

    def span(self, ratings: Tensor) -> None:
        self.steps.copy_(torch.linspace(ratings.min(), ratings.max(), _RATING_STEPS))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        scores: Tensor = self.layers(pair_features(first, second))
        return scores

    def loss(self, first: Tensor, second: Tensor, targets: Tensor) -> Tensor:
        if not self.labels:  # A rating is shared between the steps on either side of it.
            gap = self.steps[1] - self.steps[0]
            targets = F.relu(1 - (targets[:, None] - self.steps).abs() / gap)
        return F.cross_entropy(self(first, second), targets)


class Trace(NamedTuple):
    probabilities: Floats  # [B, classes]
    topics: list[int]  # whose scores are explained
    activations: list[Floats]  # for each n, [B, P, K], zero past a text's end
    contributions: list[Floats]  # the same shape


class Network(nn.Module):
    def __init__(self, encoder: Encoder, task: Task, labels: Sequence[str] = ()) -> None:
        super().__init__()
        self.encoder = encoder
        config = encoder.config
        self.labels = list(labels) if task == "classify" else []
        """The classes of single texts."""
        self.head = _layers(encoder.width, len(labels), config) if self.labels else nn.Sequential()
        self.pairs = None
        if task == "pair-classify" or (task == "rated" and config.pair_head):
            self.pairs = PairHead(encoder.width, labels, config)

    @property
    def mixed(self) -> MixedEncoder:
        """For callers that have checked the run's kind, as has `glyph`."""
        return cast(MixedEncoder, self.encoder)

    @property
    def glyph(self) -> GlyphEncoder:
        return cast(GlyphEncoder, self.encoder)

    def head_parameters(self) -> list[nn.Parameter]:
        return list((self.pairs or self.head).parameters())

    def layer_parameters(self) -> list[nn.Parameter]:
        """The trainable parameters outside the encoder's tables."""
        tables = set(self.encoder.tables())
        return [
            parameter
            for parameter in self.parameters()
            if parameter.requires_grad and parameter not in tables
        ]

    @torch.no_grad()
    def classify(self, vectors: Tensor) -> Tensor:
        """Probabilities, [B, labels], on the host. An empty sentence's are NaN."""
        scores: Tensor = self.head(vectors.to(self.encoder.device))
        return scores.softmax(dim=1).cpu()

    def probabilities(self, sentences: Sequence[Sentence]) -> Tensor:
        return self.classify(self.encoder.embed(sentences))

    @torch.no_grad()
    def judge(self, first: Floats, second: Floats) -> Floats:
        """Each pair's probabilities of the classes, or else its rating."""
        assert self.pairs
        sides = (torch.from_numpy(side).to(self.encoder.device) for side in (first, second))
        answers: Tensor = self.pairs(*sides).softmax(dim=1)
        if not self.pairs.labels:
            answers = answers @ self.pairs.steps
        return answers.cpu().numpy()

    def trace(self, sentences: Sequence[Sentence], topics: Sequence[int] = ()) -> Trace:
        """Activation × gradient of a topic's score above the mean score; -1 is the predicted topic.

        Under a linear head these add up to that score exactly, less its bias.
        """
        encoder = self.glyph
        batch = to_device(encoder.batch(sentences), encoder.device)
        with torch.no_grad():
            maps = encoder.feature_maps(batch)
        with torch.enable_grad():
            for feature_map in maps:
                feature_map.requires_grad_()
            logits = self.head(encoder.pool(maps, batch.lengths))
            asked = torch.tensor(list(topics) or [-1], device=encoder.device)
            chosen = torch.where(asked < 0, logits.argmax(dim=1), asked)
            score = logits.gather(1, chosen[:, None]).sum() - logits.mean(dim=1).sum()
            gradients = torch.autograd.grad(score, maps)
        activations = []
        contributions = []
        for group, feature_map, gradient in zip(encoder.detectors, maps, gradients, strict=True):
            is_real = group.is_real(batch.lengths, feature_map.shape[1])
            real = feature_map.detach() * is_real[:, :, None]
            activations.append(real.cpu().numpy())
            contributions.append((real * gradient).cpu().numpy())
        probabilities = logits.detach().softmax(dim=1).cpu().numpy()
        return Trace(probabilities, chosen.tolist(), activations, contributions)
