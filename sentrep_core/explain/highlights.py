"""Why did the glyph model choose this topic for this text?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.text.glyphs import BLANK, Bitmap

if TYPE_CHECKING:
    from sentrep_core.models.glyph import GlyphEncoder
    from sentrep_core.models.network import Network

_MINOR = 0.2
"""An n-gram with under this share of the strongest one's contribution decides nothing."""


def _window_count(units: Sequence[str], n: int) -> int:
    """A text shorter than n has one window."""
    return max(len(units) - n + 1, 1)


def spans_of(windows: pd.DataFrame) -> list[tuple[int, int]]:
    """The start and end of each of these rows of an explanation's `windows`."""
    return list(zip(windows["start"].tolist(), windows["end"].tolist(), strict=True))


@dataclass(frozen=True)
class TextExplanation:
    units: list[str]
    probabilities: pd.Series[float]
    topic: str
    activations: dict[int, Floats]
    """For each n, [windows, detectors]."""
    contributions: dict[int, Floats]
    windows: pd.DataFrame
    """start, end, ngram and contribution, the largest first."""
    directions: dict[int, list[str]]
    """For each n, the way in which each detector reads."""
    gap: str
    """What stands between two units."""
    note: str

    def ngrams(self, n: int) -> list[str]:
        starts = range(_window_count(self.units, n))
        return [self.gap.join(self.units[start : start + n]) for start in starts]

    def by_unit(self) -> Floats:
        """Each window's contribution, spread evenly over its units."""
        shares = np.zeros(len(self.units))
        contributions = self.windows["contribution"]
        for (start, end), contribution in zip(spans_of(self.windows), contributions, strict=True):
            shares[start:end] += contribution / (end - start)
        return shares

    def deciding(self, most: int = 3) -> pd.DataFrame:
        """The windows that do most for the topic and do not overlap."""
        taken: set[int] = set()
        kept: list[int] = []
        for row, (start, end) in enumerate(spans_of(self.windows)):
            if len(kept) < most and taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                kept.append(row)
        chosen = self.windows.iloc[kept]
        least = max(_MINOR * self.windows["contribution"].max(), 0)
        return chosen[chosen["contribution"] > least].reset_index(drop=True)

    def most_decisive(self, n: int) -> int:
        """The n-gram detector that does most for the topic, counted from 0."""
        return int(self.contributions[n].sum(axis=0).argmax())

    def detectors_by_peak(self, n: int, direction: str) -> pd.DataFrame:
        """The `detector`s of one direction in the order of where they peak, and if each `fires`."""
        detectors = np.flatnonzero(np.array(self.directions[n]) == direction)
        activations = self.activations[n][:, detectors]
        peaks = activations.max(axis=0)
        order = np.lexsort((-peaks, activations.argmax(axis=0)))
        return pd.DataFrame({"detector": detectors[order], "fires": peaks[order] > 0})


def explain_text(network: Network, text: str, topic: str | None = None) -> TextExplanation:
    if not text.strip():
        raise InputError(msg("The text is empty."))
    encoder = network.glyph
    units = encoder.read(text)
    if not units:
        raise InputError(msg("The font can draw none of this text."))
    traced = network.trace([units], [network.labels.index(topic)] if topic else [])
    directions = {}
    activations = {}
    contributions = {}
    for index, group in enumerate(encoder.detectors):
        count = _window_count(units, group.span)
        directions[group.span] = group.directions
        activations[group.span] = traced.activations[index][0, :count]
        contributions[group.span] = traced.contributions[index][0, :count]
    rows = [
        (start, min(start + n, len(units)), encoder.joined(units[start : start + n]), value)
        for n, values in contributions.items()
        for start, value in enumerate(values.sum(axis=1).tolist())
    ]
    windows = pd.DataFrame(rows, columns=["start", "end", "ngram", "contribution"])
    return TextExplanation(
        units=units,
        probabilities=pd.Series(traced.probabilities[0], network.labels),
        topic=network.labels[traced.topics[0]],
        activations=activations,
        contributions=contributions,
        windows=windows.sort_values("contribution", ascending=False, ignore_index=True),
        directions=directions,
        gap=encoder.joined(["", ""]),
        note=encoder.note(text),
    )


def blanked(units: Sequence[str], spans: Iterable[tuple[int, int]]) -> list[str]:
    hidden = {place for start, end in spans for place in range(start, end)}
    return [BLANK if place in hidden else unit for place, unit in enumerate(units)]


def replaced(units: Sequence[str], place: int, unit: str) -> list[str]:
    return [*units[:place], unit, *units[place + 1 :]]


def topic_probabilities(network: Network, units: Sequence[str]) -> pd.Series[float]:
    return pd.Series(network.probabilities([units])[0].numpy(), network.labels)


def glyph_images(encoder: GlyphEncoder, units: Sequence[str]) -> Bitmap:
    return np.stack([encoder.image(unit) for unit in units])


def look_alikes(encoder: GlyphEncoder, unit: str, most: int = 8) -> list[str]:
    """The training units whose images are nearest, pixel by pixel."""
    stored = encoder.assets.tensors["bitmaps"].flatten(1).float()
    distances = (stored - stored.new_tensor(encoder.image(unit).ravel())).norm(dim=1)
    rows = distances.argsort()[: most + 2].tolist()  # Two more, for itself and the blank.
    nearest = [encoder.assets.vocab["units"][row] for row in rows]
    return [candidate for candidate in nearest if candidate not in (unit, BLANK)][:most]


def pixel_kernel(encoder: GlyphEncoder, n: int, detector: int) -> tuple[Floats, float]:
    """A kernel as it lies on the raw pixels, [n, height, width], and its bias."""
    if encoder.config.glyph_layers or encoder.config.second_layer:
        raise InputError(
            msg("This model's kernels lie on learned features, so they are not images.")
        )
    detectors = encoder.detectors[encoder.config.sizes.index(n)]
    kernel = detectors.weight[:, detector].detach()
    bias = detectors.bias[detector].detach()
    if encoder.config.whiten:
        kernel = kernel @ encoder.whitening.T
        bias = bias - (kernel @ encoder.mean).sum()
    return kernel.cpu().reshape(-1, *encoder.shape).numpy(), float(bias)


def _random_spans(
    sizes: Sequence[int], length: int, rng: np.random.Generator
) -> list[tuple[int, int]]:
    """Spans of these sizes that do not overlap, every arrangement as likely as any other."""
    gaps = [0] * (length - sum(sizes))  # One for each unit that is in no span.
    pieces = rng.permutation([*sizes, *gaps])
    ends = np.maximum(pieces, 1).cumsum()
    return [(int(end - size), int(end)) for size, end in zip(pieces, ends, strict=True) if size]


def faithfulness(
    network: Network, texts: Sequence[str], top: int = 2, seed: int = 0
) -> dict[str, float]:
    """The predicted topic's mean probability: whole, less its top n-grams, less random ones."""
    rng = np.random.default_rng(seed)
    variants = []
    topics = []
    for text in filter(network.encoder.read, texts):
        explanation = explain_text(network, text)
        spans = spans_of(explanation.deciding(top))
        chance = _random_spans([end - start for start, end in spans], len(explanation.units), rng)
        variants += [
            explanation.units,
            blanked(explanation.units, spans),
            blanked(explanation.units, chance),
        ]
        topics += [network.labels.index(explanation.topic)] * 3
    kept = network.probabilities(variants)[range(len(topics)), topics].view(-1, 3).mean(dim=0)
    return dict(zip(("whole", "top_blanked", "random_blanked"), kept.tolist(), strict=True))
