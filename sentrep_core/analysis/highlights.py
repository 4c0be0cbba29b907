"""Why did the glyph model choose this topic for this text?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sentrep_core.analysis.predictions import require_classifier
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.models.encoder import Sentence, to_device
from sentrep_core.models.glyph import BLANK, GlyphEncoder
from sentrep_core.models.network import Network

_MINOR = 0.2
"""An n-gram with under this share of the strongest one's contribution decides nothing."""


class Traced(NamedTuple):
    probabilities: Tensor  # [B, classes]
    topics: Tensor  # [B] whose score is explained
    activations: list[Tensor]  # for each n, [B, P, K], zero past a text's end
    contributions: list[Tensor]  # the same shape


def require_glyph(network: Network, name: str = "This model") -> GlyphEncoder:
    if not isinstance(network.encoder, GlyphEncoder):
        raise InputError(f"{name} reads words, not glyph images, so it has no n-gram detectors.")
    require_classifier(network, name)
    return network.encoder


def trace(network: Network, sentences: Sequence[Sentence], topics: Sequence[int] = ()) -> Traced:
    """Activation × gradient of a topic's score above the mean score; -1 is the predicted topic.

    Under a linear head these add up to that score exactly, less its bias.
    """
    encoder = require_glyph(network)
    batch = to_device(encoder.batch(sentences), encoder.device)
    with torch.no_grad():
        maps = encoder.feature_maps(batch)
    with torch.enable_grad():
        logits = network.head(
            encoder.pool([found.requires_grad_() for found in maps], batch.lengths)
        )
        asked = torch.tensor(list(topics) or [-1], device=encoder.device)
        chosen = torch.where(asked < 0, logits.argmax(dim=1), asked)
        score = logits.gather(1, chosen[:, None]).sum() - logits.mean(dim=1).sum()
        gradients = torch.autograd.grad(score, maps)
    real = [
        found.detach() * group.is_real(batch.lengths, found.shape[1])[:, :, None]
        for group, found in zip(encoder.detectors, maps, strict=True)
    ]
    return Traced(
        logits.detach().softmax(dim=1).cpu(),
        chosen.cpu(),
        [found.cpu() for found in real],
        [(found * gradient).cpu() for found, gradient in zip(real, gradients, strict=True)],
    )


def ngram_text(encoder: GlyphEncoder, units: Sentence) -> str:
    return ("" if encoder.config.unit == "character" else " ").join(units)


@dataclass(frozen=True)
class TextExplanation:
    units: list[str]
    probabilities: "pd.Series[float]"
    topic: str
    activations: list[Floats]
    """For each n, [windows, detectors]."""
    contributions: list[Floats]
    windows: pd.DataFrame
    """start, end, ngram and contribution, the largest first."""

    def by_unit(self) -> Floats:
        """Each window's contribution, spread evenly over its units."""
        shares = np.zeros(len(self.units))
        for start, end, value in self.windows[["start", "end", "contribution"]].to_numpy():
            shares[int(start) : int(end)] += value / (end - start)
        return shares

    def deciding(self, most: int = 3) -> pd.DataFrame:
        """The windows that do most for the topic and do not overlap."""
        taken: set[int] = set()
        kept: list[int] = []
        for at, (start, end) in enumerate(
            zip(self.windows["start"], self.windows["end"], strict=True)
        ):
            if len(kept) < most and taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                kept.append(at)
        chosen = self.windows.iloc[kept]
        least = max(_MINOR * self.windows["contribution"].max(), 0)
        return chosen[chosen["contribution"] > least].reset_index(drop=True)


def explain_text(network: Network, text: str, topic: str | None = None) -> TextExplanation:
    encoder = require_glyph(network)
    units = encoder.read(text)
    if not units:
        raise InputError(
            "The font can draw none of this text." if text.strip() else "The text is empty."
        )
    traced = trace(network, [units], [network.labels.index(topic)] if topic else [])
    real = [max(len(units) - group.span + 1, 1) for group in encoder.detectors]
    activations, contributions = (
        [found[0, :count].numpy() for found, count in zip(maps, real, strict=True)]
        for maps in (traced.activations, traced.contributions)
    )
    rows = [
        (
            start,
            min(start + group.span, len(units)),
            ngram_text(encoder, units[start : start + group.span]),
            value,
        )
        for group, found in zip(encoder.detectors, contributions, strict=True)
        for start, value in enumerate(found.sum(axis=1).tolist())
    ]
    windows = pd.DataFrame(rows, columns=["start", "end", "ngram", "contribution"])
    return TextExplanation(
        units,
        pd.Series(traced.probabilities[0].numpy(), network.labels),
        network.labels[int(traced.topics[0])],
        activations,
        contributions,
        windows.sort_values("contribution", ascending=False, ignore_index=True),
    )


def blanked(units: Sentence, spans: Iterable[tuple[int, int]]) -> list[str]:
    hidden = {at for start, end in spans for at in range(start, end)}
    return [BLANK if at in hidden else unit for at, unit in enumerate(units)]


def look_alikes(encoder: GlyphEncoder, unit: str, most: int = 8) -> list[str]:
    """The training units whose images are nearest, pixel by pixel."""
    images = encoder.fixed.tensors["bitmaps"].flatten(1).float()
    distances = (images - torch.tensor(encoder.image(unit)).flatten()).norm(dim=1)
    nearest = (
        encoder.fixed.vocab["units"][row] for row in distances.argsort()[: most + 2].tolist()
    )
    return [other for other in nearest if other not in (unit, BLANK)][:most]


def pixel_kernel(encoder: GlyphEncoder, group: int, detector: int) -> tuple[Floats, float]:
    """A kernel as it lies on the raw pixels, [n, height, width], and its bias."""
    if encoder.config.glyph_layers or encoder.config.second_layer:
        raise InputError("This model's kernels lie on learned features, so they are not images.")
    detectors = encoder.detectors[group]
    kernel, bias = detectors.weight[:, detector].detach(), detectors.bias[detector].detach()
    if encoder.config.whiten:
        kernel = kernel @ encoder.whitening.T
        bias = bias - (kernel @ encoder.mean).sum()
    return kernel.cpu().reshape(-1, *encoder.shape).numpy(), float(bias)


def _random_spans(
    sizes: Sequence[int], length: int, rng: np.random.Generator
) -> list[tuple[int, int]]:
    """Spans of these sizes that do not overlap, every arrangement as likely as any other."""
    pieces = rng.permutation([*sizes, *[0] * (length - sum(sizes))])
    ends = np.maximum(pieces, 1).cumsum()
    return [(int(end - size), int(end)) for size, end in zip(pieces, ends, strict=True) if size]


def faithfulness(
    network: Network, texts: Sequence[str], top: int = 2, seed: int = 0
) -> dict[str, float]:
    """The predicted topic's mean probability: whole, less its top n-grams, less random ones."""
    rng, variants, topics = np.random.default_rng(seed), [], []
    for text in filter(network.encoder.read, texts):
        found = explain_text(network, text)
        spans = list(found.deciding(top)[["start", "end"]].itertuples(index=False, name=None))
        chance = _random_spans([end - start for start, end in spans], len(found.units), rng)
        variants += [found.units, blanked(found.units, spans), blanked(found.units, chance)]
        topics += [network.labels.index(found.topic)] * 3
    kept = network.probabilities(variants)[range(len(topics)), topics].view(-1, 3).mean(dim=0)
    return dict(zip(("whole", "top_blanked", "random_blanked"), kept.tolist(), strict=True))
