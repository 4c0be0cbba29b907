"""Distillation: learning a teacher's answers for unlabelled texts.

A mixed model learns a large encoder's cosines. A glyph model learns a linear classifier's labels
for made-up texts, each joined from two training texts with some words swapped for their neighbours.
So its detectors learn of words that the training texts lack, and need no other corpus.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import safetensors.numpy
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.config import GlyphConfig, MixedConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.models.encoder import moved
from sentrep_core.models.network import Network
from sentrep_core.text.script import Standard, jieba_cut, to_script, to_simplified
from sentrep_core.text.segment import normalise
from sentrep_core.training.objectives import Loss, Term

CREDIT = msg(
    "texts made up from the training texts, labelled by linear classifiers fitted to those"
)
_MOST = 300_000
_FOR_EACH_ROW = 8
_TEACHER_ROWS = 100_000
_LONGEST = 24  # Words. Longer ones would cost more than they teach.
_JOINED, _SWAPPED, _NEIGHBOURS = 0.7, 0.25, 10
_VECTOR_SHARE = 0.12
_SHARPNESS = 2.0
_CHUNK = 20_000
_GROUP = 8

Words = list[str]


class TeacherOutputs(NamedTuple):
    texts: list[str]
    answers: Floats
    """A row a text: a sentence vector, or the probabilities of the sorted classes."""
    credits: list[str]

    def as_bytes(self) -> bytes:
        about = {"texts": self.texts, "credits": self.credits}
        return safetensors.numpy.save(
            {"vectors": self.answers.astype(np.float16, order="C")},
            {key: json.dumps(value, ensure_ascii=False) for key, value in about.items()},
        )


def read_teacher_outputs(path: Path) -> TeacherOutputs:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            texts, credits = (json.loads(file.metadata()[key]) for key in ("texts", "credits"))
            return TeacherOutputs(texts, file.get_tensor("vectors"), credits)
    except Exception:  # safetensors has several errors of its own.
        raise InputError(
            msg("{path} is not a file that `sentrep teach` wrote.", path=path)
        ) from None


def cosine_loss(network: Network, teacher: TeacherOutputs, config: MixedConfig) -> Loss:
    """Match the teacher's cosines, blended with character overlap, whose errors are other ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not (
        readable := [at for at, text in enumerate(teacher.texts) if network.encoder.read(text)]
    ):
        raise InputError(
            msg("The model can read none of the texts in {teacher}.", teacher=config.teacher)
        )
    order = np.array(readable)[np.random.default_rng(0).permutation(len(readable))]
    texts, answers = (
        [teacher.texts[at] for at in order],
        torch.tensor(teacher.answers[order]).float(),
    )
    answers = F.normalize(answers - answers.mean(dim=0))
    counter = TfidfVectorizer(analyzer="char", sublinear_tf=True, dtype=np.float32).fit(texts)
    lengths = torch.tensor([len(text) for text in texts])[:, None]

    def draw(own: list[int], rng: np.random.Generator) -> Term:
        # Groups of neighbours, since two random texts teach only that they are unrelated.
        start = int(rng.integers(max(len(texts) - _CHUNK, 0) + 1))
        anchors = rng.integers(
            len(texts), size=max(round(len(own) * config.teacher_texts / _GROUP), 1)
        )
        scores = answers[anchors] @ answers[start : start + _CHUNK].T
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

        return Term([network.encoder.read(text) for text in shown], loss)

    return draw


def label_loss(network: Network, teacher: TeacherOutputs, share: float) -> Loss:
    """On `share` of the teacher's texts for each of a step's own rows."""
    targets = torch.tensor(teacher.answers).float()

    def draw(own: list[int], rng: np.random.Generator) -> Term:
        rows = rng.integers(len(targets), size=max(round(len(own) * share), 1)).tolist()

        def loss(vectors: Tensor) -> Tensor:
            return share * F.cross_entropy(
                network.head(vectors), moved(targets[rows], vectors.device)
            )

        return Term([network.encoder.read(teacher.texts[row]) for row in rows], loss)

    return draw


def _neighbours(texts: list[Words], vectors: WordVectors, table: Floats) -> dict[str, Words]:
    from sklearn.neighbors import NearestNeighbors

    rows, used = vectors.vocabulary.rows, {word for text in texts for word in text}
    characters = set("".join(used))
    words = sorted(word for word in used if len(word) > 1 and word in rows)
    offered = [w for w in vectors.vocabulary.words[:40_000] if characters.issuperset(w)]
    if len(offered) <= _NEIGHBOURS or not words:
        return {}
    search = NearestNeighbors(algorithm="brute").fit(table[[rows[word] for word in offered]])
    nearest = search.kneighbors(table[[rows[word] for word in words]], _NEIGHBOURS + 1, False)
    return dict(zip(words, np.array(offered)[nearest[:, 1:]].tolist(), strict=True))


def _invent(
    texts: list[Words], near: dict[str, Words], count: int, rng: np.random.Generator
) -> list[Words]:
    def passage(text: Words, where: float) -> Words:
        start = int(where * max(len(text) - _LONGEST + 1, 0))
        return text[start : start + _LONGEST]

    made = []
    for one, other, where, cut, joins in rng.random((count, 5)).tolist():
        words, rest = (passage(texts[int(pick * len(texts))], where) for pick in (one, other))
        if joins < _JOINED:
            words = words[: 1 + int(cut * len(words))] + rest[int(cut * len(rest)) :]
        draws = zip(words, (rng.random(len(words)) / _SWAPPED).tolist(), strict=True)
        made.append([near[w][int(x * _NEIGHBOURS)] if x < 1 and w in near else w for w, x in draws])
    return made


def _summed_vectors(texts: list[Words], rows: dict[str, int], table: Floats) -> Floats:
    bags = [[rows[word] for word in text if word in rows] for text in texts]
    sizes = torch.tensor(list(map(len, bags)))
    tokens = torch.tensor([row for bag in bags for row in bag], dtype=torch.long)
    sums = F.embedding_bag(tokens, torch.from_numpy(table), sizes.cumsum(0) - sizes, mode="sum")
    return (sums / sizes.clamp(min=1).sqrt()[:, None]).numpy()


def _by_class(scores: Floats) -> Floats:
    return scores if scores.ndim > 1 else np.column_stack([-scores, scores])


def in_scripts(texts: list[str], config: GlyphConfig, is_traditional: bool) -> list[str]:
    own = "taiwan" if is_traditional and config.script == "as-typed" else config.script
    others: list[Standard] = ["taiwan", "taiwan", "hong-kong"]
    mixed = round(len(texts) * config.other_script)  # They are in random order.
    return [
        to_script(text, own if at >= mixed else "simplified" if is_traditional else others[at % 3])
        for at, text in enumerate(texts)
    ]


def made_up(
    texts: list[Words], vectors: WordVectors, count: int, seed: int
) -> Iterator[list[Words]]:
    """Halves of two texts, with some words swapped for their neighbours, a chunk at a time."""
    near, rng = _neighbours(texts, vectors, vectors.centred()), np.random.default_rng(seed)
    for start in range(0, count, _CHUNK):
        yield _invent(texts, near, min(_CHUNK, count - start), rng)


def linear_teacher(
    texts: list[Words], labels: list[str], vectors: WordVectors
) -> Callable[[list[Words]], Floats]:
    """Gives each text's logits for the sorted classes."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    rows, table = vectors.vocabulary.rows, vectors.centred()
    counter = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32
    )
    by_ngram = LinearSVC(C=0.5, random_state=0)
    by_ngram.fit(counter.fit_transform(map("".join, texts)), labels)
    by_vector = LogisticRegression(C=3, tol=1e-3, max_iter=1000)
    by_vector.fit(_summed_vectors(texts, rows, table), labels)

    def logits(asked: list[Words]) -> Floats:
        ngrams = _by_class(by_ngram.decision_function(counter.transform(map("".join, asked))))
        words = _by_class(by_vector.decision_function(_summed_vectors(asked, rows, table)))
        return _SHARPNESS * (ngrams + _VECTOR_SHARE * words)

    return logits


def label_made_up_texts(
    config: GlyphConfig, train: pd.DataFrame, vectors: WordVectors
) -> TeacherOutputs:
    from scipy.special import softmax

    # Every class stays, however rare.
    order = train.sample(frac=1, random_state=0)
    train = order[(np.arange(len(order)) < _TEACHER_ROWS) | ~order["label"].duplicated()]
    texts = [jieba_cut(normalise(text)[: config.length]) for text in train["text"]]
    teacher, made, logits = linear_teacher(texts, train["label"].tolist(), vectors), list[str](), []
    for invented in made_up(texts, vectors, min(_MOST, _FOR_EACH_ROW * len(texts)), config.seed):
        made += map("".join, invented)
        logits.append(teacher(invented))
    is_traditional = np.mean([to_simplified(text) != text for text in train["text"][:500]]) > 0.5
    probabilities = softmax(np.concatenate(logits), axis=1)
    return TeacherOutputs(in_scripts(made, config, bool(is_traditional)), probabilities, [CREDIT])
