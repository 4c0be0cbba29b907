"""Distillation: learning a teacher's answers for unlabelled texts.

A mixed model learns a large encoder's cosines. A glyph model learns a linear classifier's labels
for made-up texts, each joined from two training texts with some words swapped for their neighbours.
So its detectors learn of words that the training texts lack, and need no other corpus.
"""

import json
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import safetensors.numpy
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from sentrep_core.config import GlyphConfig, MixedConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.models.encoder import moved
from sentrep_core.models.network import Network
from sentrep_core.text.script import Script, jieba_cut, to_script, to_simplified
from sentrep_core.text.segment import normalise
from sentrep_core.training.objectives import Loss, Term

CREDIT = msg(
    "texts made up from the training texts, labelled by linear classifiers fitted to those"
)
_MOST_MADE_UP = 300_000
_MADE_UP_FOR_EACH_ROW = 8
_MOST_TEACHER_ROWS = 100_000
_LONGEST_PASSAGE = 24  # Words. Longer ones would cost more than they teach.
_SHARE_JOINED = 0.7
_SHARE_SWAPPED = 0.25
_NEIGHBOURS = 10
_NEIGHBOURS_AMONG = 40_000  # The commonest words.
_VECTOR_SHARE = 0.12
_SHARPNESS = 2.0
_CHUNK = 20_000
_GROUP_SIZE = 8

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
            texts = json.loads(file.metadata()["texts"])
            credits = json.loads(file.metadata()["credits"])
            return TeacherOutputs(texts, file.get_tensor("vectors"), credits)
    except Exception:  # safetensors has several errors of its own.
        raise InputError(
            msg("{path} is not a file that `sentrep teach` wrote.", path=path)
        ) from None


def _neighbour_groups(answers: Tensor, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """A row a group: a random text and its nearest. Two random texts would teach too little."""
    start = int(rng.integers(max(len(answers) - _CHUNK, 0) + 1))
    anchors = rng.integers(len(answers), size=count)
    scores = answers[anchors] @ answers[start : start + _CHUNK].T
    nearest = scores.topk(min(_GROUP_SIZE - 1, len(answers))).indices.numpy() + start
    return np.column_stack([anchors, nearest])


def cosine_loss(network: Network, teacher: TeacherOutputs, config: MixedConfig) -> Loss:
    """Match the teacher's cosines, blended with character overlap, whose errors are other ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    readable = [row for row, text in enumerate(teacher.texts) if network.encoder.read(text)]
    if not readable:
        raise InputError(
            msg("The model can read none of the texts in {teacher}.", teacher=config.teacher)
        )
    order = np.array(readable)[np.random.default_rng(0).permutation(len(readable))]
    texts = [teacher.texts[row] for row in order]
    answers = torch.tensor(teacher.answers[order]).float()
    answers = F.normalize(answers - answers.mean(dim=0))
    counter = TfidfVectorizer(analyzer="char", sublinear_tf=True, dtype=np.float32).fit(texts)
    lengths = torch.tensor([len(text) for text in texts])[:, None]

    def draw(step_rows: list[int], rng: np.random.Generator) -> Term:
        count = max(round(len(step_rows) * config.teacher_texts / _GROUP_SIZE), 1)
        groups = _neighbour_groups(answers, count, rng)
        rows = np.unique(groups)
        # Members joined in twos make longer texts that partly overlap, at no cost to the teacher.
        left = rng.permuted(groups, axis=1)[:, : _GROUP_SIZE // 2].ravel()
        right = rng.permuted(groups, axis=1)[:, : _GROUP_SIZE // 2].ravel()
        shown = [texts[row] for row in rows]
        for first, second in zip(left, right, strict=True):
            shown.append(f"{texts[first]}，{texts[second]}。")
        joined = answers[left] * lengths[left] + answers[right] * lengths[right]
        known = torch.cat([answers[rows], F.normalize(joined)])
        characters = counter.transform(shown)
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

    def draw(step_rows: list[int], rng: np.random.Generator) -> Term:
        count = max(round(len(step_rows) * share), 1)
        rows = rng.integers(len(targets), size=count).tolist()

        def loss(vectors: Tensor) -> Tensor:
            wanted = moved(targets[rows], vectors.device)
            return share * F.cross_entropy(network.head(vectors), wanted)

        return Term([network.encoder.read(teacher.texts[row]) for row in rows], loss)

    return draw


def _neighbours(texts: list[Words], vectors: WordVectors, table: Floats) -> dict[str, Words]:
    from sklearn.neighbors import NearestNeighbors

    rows = vectors.vocabulary.rows
    used = {word for text in texts for word in text}
    characters = set("".join(used))
    words = sorted(word for word in used if len(word) > 1 and word in rows)
    common = vectors.vocabulary.words[:_NEIGHBOURS_AMONG]
    offered = [word for word in common if characters.issuperset(word)]
    if len(offered) <= _NEIGHBOURS or not words:
        return {}
    search = NearestNeighbors(algorithm="brute").fit(table[[rows[word] for word in offered]])
    asked = table[[rows[word] for word in words]]
    nearest = search.kneighbors(asked, _NEIGHBOURS + 1, return_distance=False)
    return dict(zip(words, np.array(offered)[nearest[:, 1:]].tolist(), strict=True))


def _passage(text: Words, where: float) -> Words:
    """`where` runs from 0, for the text's start, to 1, for its end."""
    start = int(where * max(len(text) - _LONGEST_PASSAGE + 1, 0))
    return text[start : start + _LONGEST_PASSAGE]


def _with_swaps(words: Words, neighbours: dict[str, Words], rng: np.random.Generator) -> Words:
    # One draw decides both whether a word is swapped (if it is under 1) and for which neighbour.
    draws = (rng.random(len(words)) / _SHARE_SWAPPED).tolist()
    swapped = []
    for word, draw in zip(words, draws, strict=True):
        if draw < 1 and word in neighbours:
            swapped.append(neighbours[word][int(draw * _NEIGHBOURS)])
        else:
            swapped.append(word)
    return swapped


def _invent(
    texts: list[Words], neighbours: dict[str, Words], count: int, rng: np.random.Generator
) -> list[Words]:
    invented = []
    for first, second, where, cut, joining in rng.random((count, 5)).tolist():
        words = _passage(texts[int(first * len(texts))], where)
        if joining < _SHARE_JOINED:
            ending = _passage(texts[int(second * len(texts))], where)
            words = words[: 1 + int(cut * len(words))] + ending[int(cut * len(ending)) :]
        invented.append(_with_swaps(words, neighbours, rng))
    return invented


def _summed_vectors(texts: list[Words], rows: dict[str, int], table: Floats) -> Floats:
    bags = [[rows[word] for word in text if word in rows] for text in texts]
    sizes = torch.tensor(list(map(len, bags)))
    tokens = torch.tensor([row for bag in bags for row in bag], dtype=torch.long)
    sums = F.embedding_bag(tokens, torch.from_numpy(table), sizes.cumsum(0) - sizes, mode="sum")
    return (sums / sizes.clamp(min=1).sqrt()[:, None]).numpy()


def _by_class(scores: Floats) -> Floats:
    return scores if scores.ndim > 1 else np.column_stack([-scores, scores])


def in_scripts(texts: list[str], config: GlyphConfig, is_traditional: bool) -> list[str]:
    """The first texts go into the other script. They are in random order, so any would do."""
    own_script = config.script
    if is_traditional and own_script == "as-typed":
        own_script = "taiwan"
    other_scripts: list[Script] = ["taiwan", "taiwan", "hong-kong"]
    if is_traditional:
        other_scripts = ["simplified"]
    count = round(len(texts) * config.other_script)
    converted = list(map(to_script, texts[:count], cycle(other_scripts)))
    return converted + [to_script(text, own_script) for text in texts[count:]]


def made_up(
    texts: list[Words], vectors: WordVectors, count: int, seed: int
) -> Iterator[list[Words]]:
    """Halves of two texts, with some words swapped for their neighbours, a chunk at a time."""
    neighbours = _neighbours(texts, vectors, vectors.centred())
    rng = np.random.default_rng(seed)
    for start in range(0, count, _CHUNK):
        yield _invent(texts, neighbours, min(_CHUNK, count - start), rng)


def linear_teacher(
    texts: list[Words], labels: list[str], vectors: WordVectors
) -> Callable[[list[Words]], Floats]:
    """Gives each text's logits for the sorted classes."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    rows = vectors.vocabulary.rows
    table = vectors.centred()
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

    shuffled = train.sample(frac=1, random_state=0)
    is_first_of_its_class = ~shuffled["label"].duplicated()  # Every class stays, however rare.
    train = shuffled[(np.arange(len(shuffled)) < _MOST_TEACHER_ROWS) | is_first_of_its_class]
    texts = [jieba_cut(normalise(text)[: config.length]) for text in train["text"]]
    teacher = linear_teacher(texts, train["label"].tolist(), vectors)
    count = min(_MOST_MADE_UP, _MADE_UP_FOR_EACH_ROW * len(texts))
    invented: list[str] = []
    logits = []
    for chunk in made_up(texts, vectors, count, config.seed):
        invented += map("".join, chunk)
        logits.append(teacher(chunk))
    is_traditional = np.mean([to_simplified(text) != text for text in train["text"][:500]]) > 0.5
    invented = in_scripts(invented, config, bool(is_traditional))
    return TeacherOutputs(invented, softmax(np.concatenate(logits), axis=1), [CREDIT])
