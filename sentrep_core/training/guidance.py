"""Teaching the gate from transparency ratings, and keeping words near their starting meanings."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.models.encoder import moved, to_device
from sentrep_core.models.mixed import MixedEncoder, WordParts
from sentrep_core.models.word_tables import Words
from sentrep_core.training.objectives import Loss, Term

_WORDS_A_STEP = 256
BEFORE, AFTER = 0.2, 0.8
"""Shares of the gate's steps. It is fitted again after the sentences, which move the vectors."""
_LEAST_STEPS = 500
_RATE, _WARM_UP = 8e-3, 50
_LATER_RATES = (5e-3, 4e-3)  # For the paper's gate, and for the terms of the fit.
_CLOSED = 0.1
"""The gain for the lowest rating. The highest gets 1."""
_RATIO_WEIGHT = _MEANING_WEIGHT = 0.1
_HELD, _HELD_AMONG, _HOLD_WEIGHT = (48, 16, 24), 30_000, 0.2
_ANCHORS, _NEAR, _ALIKE, _SEARCHED = 24, 5, 4, 12_000


Error = Callable[[np.random.Generator], Tensor]


def _parts(encoder: MixedEncoder, forms: list[str]) -> tuple[Words, WordParts]:
    words = to_device(encoder.index_words(forms), encoder.device)
    with torch.no_grad():  # Only the gate learns, so a rating cannot hide in a word's vector.
        vectors = encoder.look_up(words)
    return words, encoder.mix(words, *vectors)


def _guide_error(encoder: MixedEncoder, guide: pd.DataFrame) -> Error:
    """`guide` is as `words/guide.py` makes it."""
    guide = guide[~guide["is_kept_out"]]
    forms, wholes = guide["form"].tolist(), torch.tensor(guide["whole"].tolist())
    sides = guide[["form", "boundary", "c1", "c2"]].to_numpy().tolist()
    ratings = [[c1] * at + [c2] * (len(form) - at) for form, at, c1, c2 in sides]

    def error(rng: np.random.Generator) -> Tensor:
        rows = rng.choice(len(forms), min(_WORDS_A_STEP, len(forms)), replace=False).tolist()
        words, parts = _parts(encoder, [forms[row] for row in rows])
        wanted = moved(torch.tensor([r for row in rows for r in ratings[row]]), encoder.device)
        gains = (parts.gates * parts.characters).norm(dim=1) / parts.characters.norm(dim=1)
        known = words.known[:, 0].float()

        def centred(values: Tensor) -> Tensor:
            return (values - (values * known).sum() / known.sum().clamp(min=1)) * known

        atomic, composed = (F.cosine_similarity(parts.final, part) for part in parts[:2])
        ratios = composed / (atomic + composed).clamp(min=0.1)
        agreement = F.cosine_similarity(
            centred(ratios), centred(moved(wholes[rows], encoder.device)), dim=0
        )
        # The maximum raises every dimension alike, which says nothing of the word.
        kept = F.cosine_similarity(parts.final - parts.final.mean(1, keepdim=True), parts.atomic)
        return (
            F.mse_loss(gains, _CLOSED + (1 - _CLOSED) * wanted)
            + _RATIO_WEIGHT * (1 - agreement)
            + _MEANING_WEIGHT * (1 - kept).mean()
        )

    return error


def _drift(encoder: MixedEncoder) -> Error:
    """From the present vectors of common words, and of characters in unknown words."""
    common = encoder.vocabulary.words[:_HELD_AMONG]
    characters = [word + "\0" for word in common if len(word) == 1]
    # No rating holds the gates of digits and letters, and numbers are built from them.
    kinds = [common, characters, [c for c in characters if c.isascii()]]
    earlier = [torch.from_numpy(encoder.unit_vectors(words)) for words in kinds]

    def error(rng: np.random.Generator) -> Tensor:
        rows = [
            (rng.random(n * bool(words)) ** 2.5 * len(words)).astype(int)
            for n, words in zip(_HELD, kinds, strict=True)
        ]
        was = moved(
            torch.cat([table[at] for table, at in zip(earlier, rows, strict=True)]), encoder.device
        )
        _, now = _parts(
            encoder, [words[row] for words, at in zip(kinds, rows, strict=True) for row in at]
        )
        return _HOLD_WEIGHT * (now.final - was).square().sum() / was.square().sum()

    return error


def fit_gate(
    encoder: MixedEncoder, guide: pd.DataFrame, share: float, on_step: Callable[[int, int], None]
) -> None:
    """For this share of `guide_epochs`.

    Each character's gain follows its rating, and the contribution ratio follows the word's.
    """
    errors = [_guide_error(encoder, guide), *([_drift(encoder)] if share == AFTER else [])]
    rng = np.random.default_rng(encoder.config.seed)
    steps = encoder.config.guide_epochs * len(guide) / _WORDS_A_STEP
    steps = round(share * max(steps, _LEAST_STEPS))
    parameters = [parameter.requires_grad_() for parameter in encoder.gate_parameters()]
    of_fit = {id(p) for name, p in encoder.named_parameters() if name.startswith("fit.")}
    rates = [_RATE if share == BEFORE else _LATER_RATES[id(p) in of_fit] for p in parameters]
    optimiser = torch.optim.Adam([{"params": [parameter]} for parameter in parameters], fused=True)
    for step in range(steps):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / _WARM_UP, 1 - step / steps)
        torch.stack([error(rng) for error in errors]).sum().backward()
        optimiser.step()
        optimiser.zero_grad()
        on_step(step + 1, steps)


def word_loss(encoder: MixedEncoder) -> Loss:
    """Words keep their starting cosines with their neighbours, and with their look-alikes."""
    words, families = encoder.vocabulary.words, encoder.vocabulary.families
    starting = F.normalize(encoder.initial[range(len(words))].cpu())

    def draw(own: list[int], rng: np.random.Generator) -> Term:
        # Squared, so that common words are drawn more often.
        anchors = (rng.random(_ANCHORS) ** 2 * len(words)).astype(int)
        start = int(rng.random() ** 2 * max(len(words) - _SEARCHED, 0))
        scores = starting[anchors] @ starting[start : start + _SEARCHED].T
        rows = {*anchors, *(scores.topk(min(_NEAR, len(words))).indices.numpy() + start).ravel()}
        for word in (words[row] for row in anchors):
            family = families.get(word[rng.integers(len(word))], [word])
            picks = (rng.random(_ALIKE) ** 2 * len(family)).astype(int)
            rows |= {encoder.vocabulary.rows[family[at]] for at in picks}
        chosen = sorted(rows)
        wanted = starting[chosen] @ starting[chosen].T

        def loss(vectors: Tensor) -> Tensor:
            units = F.normalize(vectors)
            found, target = units @ units.T, moved(wanted, units.device)
            # The few pairs that are close, or are taken to be, matter as much as the rest.
            weights = 0.5 + 30 * torch.maximum(found.detach(), target).clamp(min=0).square()
            return encoder.config.word_weight * ((found - target).square() * weights).mean()

        return Term([[words[row]] for row in chosen], loss)

    return draw
