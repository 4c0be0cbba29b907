"""What a step learns from beside its own rows: a teacher's answers, and a second set's ratings."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.config import GlyphConfig, MixedConfig
from sentrep_core.data.datasets import PAIR
from sentrep_core.errors import InputError
from sentrep_core.models.encoder import moved
from sentrep_core.models.network import Network
from sentrep_core.runs.folder import Run
from sentrep_core.training.lessons import IN_A_RUN, read_lessons
from sentrep_core.training.objectives import Part, Read, ranking, read_examples

Extra = Callable[[np.random.Generator, int], Part]
"""Draws a part for a step that has so many rows of its own."""

_GROUP = 8
_SEARCHED = 20_000


def _soft_labels(
    network: Network,
    texts: list[str],
    answers: Tensor,
    share: float,
    rng: np.random.Generator,
    size: int,
) -> Part:
    rows = rng.integers(len(texts), size=max(round(size * share), 1)).tolist()

    def loss(vectors: Tensor) -> Tensor:
        return share * F.cross_entropy(network.head(vectors), moved(answers[rows], vectors.device))

    return Part([network.encoder.read(texts[row]) for row in rows], loss)


def _like_cosines(
    network: Network, texts: list[str], answers: Tensor, config: MixedConfig
) -> Extra:
    """Match the teacher's cosines, blended with character overlap, whose errors are other ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    order = np.random.default_rng(0).permutation(len(texts))
    texts, answers = [texts[at] for at in order], F.normalize(answers[order] - answers.mean(dim=0))
    counter = TfidfVectorizer(analyzer="char", sublinear_tf=True, dtype=np.float32).fit(texts)
    lengths = torch.tensor([len(text) for text in texts])[:, None]

    def draw(rng: np.random.Generator, size: int) -> Part:
        # Groups of neighbours, since two random texts teach only that they are unrelated.
        start = int(rng.integers(max(len(texts) - _SEARCHED, 0) + 1))
        anchors = rng.integers(len(texts), size=max(round(size * config.teacher_texts / _GROUP), 1))
        scores = answers[anchors] @ answers[start : start + _SEARCHED].T
        nearest = scores.topk(min(_GROUP - 1, len(texts))).indices.numpy() + start
        groups = np.column_stack([anchors, nearest])
        rows = np.unique(groups)
        # Members joined in twos make longer texts that partly overlap, at no cost to the teacher.
        left, right = (rng.permuted(groups, axis=1)[:, : _GROUP // 2].ravel() for _ in range(2))
        shown = [texts[row] for row in rows]
        shown += [f"{texts[a]}，{texts[b]}。" for a, b in zip(left, right, strict=True)]
        joined = answers[left] * lengths[left] + answers[right] * lengths[right]
        known, characters = (
            torch.cat([answers[rows], F.normalize(joined)]),
            counter.transform(shown),
        )
        overlap = torch.from_numpy((characters @ characters.T).toarray())
        wanted = torch.lerp(known @ known.T, overlap, config.overlap_share)
        # The few close pairs matter as much as the many distant ones.
        weights = 0.5 + 30 * wanted.clamp(min=0).square()

        def loss(vectors: Tensor) -> Tensor:
            units = F.normalize(vectors)
            errors = (units @ units.T - moved(wanted, units.device)).square()
            return config.teacher_weight * (errors * moved(weights, units.device)).mean()

        return Part([network.encoder.read(text) for text in shown], loss)

    return draw


def _ratings(rated: Read, weight: float, rng: np.random.Generator, size: int) -> Part:
    assert rated.targets is not None
    rows = rng.integers(len(rated.targets), size=max(size // 3, 4)).tolist()
    targets = rated.targets[rows]

    def loss(vectors: Tensor) -> Tensor:
        first, second = vectors.chunk(2)
        return weight * ranking(first, second, moved(targets, vectors.device))

    return Part([side[row] for side in rated.sides for row in rows], loss)


def extras_of(run: Run, network: Network) -> list[Extra]:
    config, read, found = run.config, network.encoder.read, list[Extra]()
    if run.path(IN_A_RUN).exists():
        texts, stored, _ = read_lessons(run.path(IN_A_RUN))
        answers = torch.tensor(stored).float()
        if isinstance(config, GlyphConfig):
            found.append(partial(_soft_labels, network, texts, answers, config.made_up))
        elif isinstance(config, MixedConfig):
            if not (rows := [row for row, text in enumerate(texts) if read(text)]):
                raise InputError(f"The model can read none of the texts in {config.teacher}.")
            found.append(
                _like_cosines(network, [texts[row] for row in rows], answers[rows], config)
            )
    if isinstance(config, MixedConfig) and (rated := run.table("data/also_train")) is not None:
        rated = rated[rated[list(PAIR)].map(lambda text: bool(read(text))).all(axis=1)]
        if rated.empty:
            raise InputError(f"The model can read none of the pairs in {config.also_train}.")
        found.append(partial(_ratings, read_examples(network, rated), config.also_train_weight))
    return found
