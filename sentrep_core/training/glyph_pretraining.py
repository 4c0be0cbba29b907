"""Before the task: teach the glyph layers to predict a character's vector from its image."""

import math
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import GlyphConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.script import SCRIPTS, to_script, to_simplified

_BATCH = 256
_LEARNING_RATE = 3e-3


class _Targets(NamedTuple):
    characters: list[str]
    vectors: Tensor
    weights: Tensor
    """How often to show each character."""


def _targets(config: GlyphConfig, vectors: WordVectors) -> _Targets:
    """The characters that have vectors, in the scripts that the run sees."""
    words = "\n".join(vectors.vocabulary.words)
    known = {word: row for word, row in vectors.vocabulary.rows.items() if len(word) == 1}
    scripts = SCRIPTS if config.other_script else (config.script,)
    forms: dict[str, int] = {}
    for script in scripts:
        # Whole words, because only they show both 發 and 髮.
        for form, simplified in zip(to_script(words, script), to_simplified(words), strict=True):
            if simplified in known:
                forms.setdefault(form, known[simplified])
    counts = character_counts()
    return _Targets(
        characters=list(forms),
        vectors=torch.from_numpy(vectors.centred()[list(forms.values())]),
        weights=torch.tensor([counts[to_simplified(form)] + 300.0 for form in forms]) ** 0.4,
    )


def fit_glyph_layers(encoder: GlyphEncoder, vectors: WordVectors) -> None:
    targets = _targets(encoder.config, vectors)
    drawn = [row for row, character in enumerate(targets.characters) if encoder.font.has(character)]
    if not drawn:
        return
    images = np.stack([encoder.image(targets.characters[row]) for row in drawn])
    pixels = encoder.pixels(torch.from_numpy(images).flatten(1).to(encoder.device))
    width = encoder.config.glyph_layers[-1]
    dimensions = targets.vectors.shape[1]
    wanted = targets.vectors[drawn].to(encoder.device) * math.sqrt(dimensions) / 2
    readout = nn.Identity() if width == dimensions else nn.Linear(width, dimensions)
    layers = nn.Sequential(encoder.glyph_layers, readout.to(encoder.device))
    optimiser = torch.optim.Adam(layers.parameters(), fused=True)
    steps = encoder.config.glyph_epochs * math.ceil(len(drawn) / _BATCH)
    weights = targets.weights[drawn]
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / steps)
        rows = torch.multinomial(weights, _BATCH, replacement=True).to(encoder.device)
        optimiser.zero_grad()
        F.mse_loss(layers(pixels[rows]), wanted[rows]).backward()
        optimiser.step()
    optimiser.zero_grad()
