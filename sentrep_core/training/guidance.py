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
# Shares of the gate's steps. It is fitted again after the sentences, which move the vectors.
BEFORE = 0.2
AFTER = 0.8
_LEAST_STEPS = 500
_WARM_UP_STEPS = 50
_RATE_BEFORE = 8e-3
_GATE_RATE_AFTER = 5e-3  # For the paper's gate.
_FIT_RATE_AFTER = 4e-3  # For the terms of the fit.
_LOWEST_GAIN = 0.1
"""The gain for the lowest rating. The highest gets 1."""
_RATIO_WEIGHT = 0.1
_MEANING_WEIGHT = 0.1

_DRIFT_WEIGHT = 0.2
_DRIFT_AMONG = 30_000  # The commonest words.
_DRIFT_WORDS_A_STEP = 48
_DRIFT_CHARACTERS_A_STEP = 16
_DRIFT_ASCII_A_STEP = 24

_ANCHORS_A_STEP = 24
_NEIGHBOURS_AN_ANCHOR = 5
_LOOK_ALIKES_AN_ANCHOR = 4
_WORDS_SEARCHED = 12_000


Error = Callable[[np.random.Generator], Tensor]


def _parts(encoder: MixedEncoder, forms: list[str]) -> tuple[Words, WordParts]:
    words = to_device(encoder.index_words(forms), encoder.device)
    with torch.no_grad():  # Only the gate learns, so a rating cannot hide in a word's vector.
        vectors = encoder.look_up(words)
    return words, encoder.mix(words, *vectors)


def _character_ratings(guide: pd.DataFrame) -> list[list[float]]:
    """For each word, the rating of the constituent that each of its characters is in."""
    ratings = []
    for form, boundary, first, second in zip(
        guide["form"], guide["boundary"], guide["c1"], guide["c2"], strict=True
    ):
        ratings.append([first] * boundary + [second] * (len(form) - boundary))
    return ratings


def _centred(values: Tensor, known: Tensor) -> Tensor:
    """On the mean of those where `known` is 1. The others become 0."""
    mean = (values * known).sum() / known.sum().clamp(min=1)
    return (values - mean) * known


def _guide_error(encoder: MixedEncoder, guide: pd.DataFrame) -> Error:
    """`guide` is as `words/guide.py` makes it."""
    guide = guide[~guide["is_kept_out"]]
    forms = guide["form"].tolist()
    word_ratings = torch.tensor(guide["whole"].tolist())
    character_ratings = _character_ratings(guide)

    def error(rng: np.random.Generator) -> Tensor:
        rows = rng.choice(len(forms), min(_WORDS_A_STEP, len(forms)), replace=False).tolist()
        words, parts = _parts(encoder, [forms[row] for row in rows])
        ratings = [rating for row in rows for rating in character_ratings[row]]
        wanted = moved(torch.tensor(ratings), encoder.device)
        gains = (parts.gates * parts.characters).norm(dim=1) / parts.characters.norm(dim=1)
        known = words.known[:, 0].float()
        atomic = F.cosine_similarity(parts.final, parts.atomic)
        composed = F.cosine_similarity(parts.final, parts.composed)
        ratios = composed / (atomic + composed).clamp(min=0.1)
        rated = moved(word_ratings[rows], encoder.device)
        agreement = F.cosine_similarity(_centred(ratios, known), _centred(rated, known), dim=0)
        # The maximum raises every dimension alike, which says nothing of the word.
        kept = F.cosine_similarity(parts.final - parts.final.mean(1, keepdim=True), parts.atomic)
        return (
            F.mse_loss(gains, _LOWEST_GAIN + (1 - _LOWEST_GAIN) * wanted)
            + _RATIO_WEIGHT * (1 - agreement)
            + _MEANING_WEIGHT * (1 - kept).mean()
        )

    return error


def _drift(encoder: MixedEncoder) -> Error:
    """From the present vectors of common words, and of characters in unknown words."""
    common = encoder.vocabulary.words[:_DRIFT_AMONG]
    # With a null character after it, a character makes a word that no vocabulary has.
    characters = [word + "\0" for word in common if len(word) == 1]
    # No rating holds the gates of digits and letters, and numbers are built from them.
    ascii_characters = [character for character in characters if character.isascii()]
    kinds = [
        (forms, count, torch.from_numpy(encoder.unit_vectors(forms)))
        for forms, count in (
            (common, _DRIFT_WORDS_A_STEP),
            (characters, _DRIFT_CHARACTERS_A_STEP),
            (ascii_characters, _DRIFT_ASCII_A_STEP),
        )
        if forms
    ]

    def error(rng: np.random.Generator) -> Tensor:
        drawn_forms = []
        drawn_vectors = []
        for forms, count, vectors in kinds:
            rows = (rng.random(count) ** 2.5 * len(forms)).astype(int)  # Mostly common ones.
            drawn_forms += [forms[row] for row in rows]
            drawn_vectors.append(vectors[rows])
        earlier = moved(torch.cat(drawn_vectors), encoder.device)
        _, now = _parts(encoder, drawn_forms)
        return _DRIFT_WEIGHT * (now.final - earlier).square().sum() / earlier.square().sum()

    return error


def _rates(encoder: MixedEncoder, share: float) -> list[float]:
    """For each of the gate's parameters."""
    parameters = encoder.gate_parameters()
    if share == BEFORE:
        return [_RATE_BEFORE for _ in parameters]
    in_fit = {tensor for name, tensor in encoder.named_parameters() if name.startswith("fit.")}
    return [_FIT_RATE_AFTER if tensor in in_fit else _GATE_RATE_AFTER for tensor in parameters]


def fit_gate(
    encoder: MixedEncoder, guide: pd.DataFrame, share: float, on_step: Callable[[int, int], None]
) -> None:
    """For this share of `guide_epochs`.

    Each character's gain follows its rating, and the contribution ratio follows the word's.
    """
    errors = [_guide_error(encoder, guide)]
    if share == AFTER:
        errors.append(_drift(encoder))
    rng = np.random.default_rng(encoder.config.seed)
    all_steps = encoder.config.guide_epochs * len(guide) / _WORDS_A_STEP
    steps = round(share * max(all_steps, _LEAST_STEPS))
    parameters = [parameter.requires_grad_() for parameter in encoder.gate_parameters()]
    rates = _rates(encoder, share)
    optimiser = torch.optim.Adam([{"params": [parameter]} for parameter in parameters], fused=True)
    for step in range(steps):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        torch.stack([error(rng) for error in errors]).sum().backward()
        optimiser.step()
        optimiser.zero_grad()
        on_step(step + 1, steps)


def word_loss(encoder: MixedEncoder) -> Loss:
    """Words keep their starting cosines with their neighbours, and with their look-alikes."""
    words = encoder.vocabulary.words
    families = encoder.vocabulary.families
    starting = F.normalize(encoder.initial[range(len(words))].cpu())

    def draw(step_rows: list[int], rng: np.random.Generator) -> Term:
        # Squared, so that common words are drawn more often.
        anchors = (rng.random(_ANCHORS_A_STEP) ** 2 * len(words)).astype(int)
        start = int(rng.random() ** 2 * max(len(words) - _WORDS_SEARCHED, 0))
        scores = starting[anchors] @ starting[start : start + _WORDS_SEARCHED].T
        neighbours = scores.topk(min(_NEIGHBOURS_AN_ANCHOR, len(words))).indices.numpy() + start
        rows = {*anchors, *neighbours.ravel()}
        for anchor in anchors:
            word = words[anchor]
            character = word[rng.integers(len(word))]
            family = families.get(character, [word])
            picks = (rng.random(_LOOK_ALIKES_AN_ANCHOR) ** 2 * len(family)).astype(int)
            rows |= {encoder.vocabulary.rows[family[pick]] for pick in picks}
        chosen = sorted(rows)
        wanted = starting[chosen] @ starting[chosen].T

        def loss(vectors: Tensor) -> Tensor:
            units = F.normalize(vectors)
            found = units @ units.T
            target = moved(wanted, units.device)
            # The few pairs that are close, or are taken to be, matter as much as the rest.
            weights = 0.5 + 30 * torch.maximum(found.detach(), target).clamp(min=0).square()
            return encoder.config.word_weight * ((found - target).square() * weights).mean()

        return Term([[words[row]] for row in chosen], loss)

    return draw
