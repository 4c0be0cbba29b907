"""Made-up texts for a glyph model to learn from, labelled by a stronger linear classifier.

Each joins parts of two training texts and swaps some words for their neighbours. So the detectors
learn what the teacher knows of words that the training texts lack, and need no other corpus.
"""

import numpy as np
import pandas as pd
import rjieba
import torch
import torch.nn.functional as F

from sentrep_core.config import GlyphConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.metrics import Floats
from sentrep_core.text.script import Standard, to_script, to_simplified
from sentrep_core.text.segment import normalise
from sentrep_core.training.lessons import Lessons

CREDIT = "texts made up from the training texts, labelled by linear classifiers fitted to those"
_MOST = 300_000
_FOR_EACH_ROW = 8
_TEACHER_ROWS = 100_000
_LONGEST = 24  # Words. Longer ones would cost more than they teach.
_JOINED, _SWAPPED, _NEIGHBOURS = 0.7, 0.25, 10
_VECTOR_SHARE = 0.12
_SHARPNESS = 2.0
_CHUNK = 20_000

Words = list[str]


def _neighbours(texts: list[Words], vectors: WordVectors, table: Floats) -> dict[str, Words]:
    rows, used = vectors.vocabulary.rows, {word for text in texts for word in text}
    characters = set("".join(used))
    asked = sorted(word for word in used if len(word) > 1 and word in rows)
    offered = [w for w in vectors.vocabulary.words[:40_000] if characters.issuperset(w)]
    if len(offered) <= _NEIGHBOURS:
        return {}
    candidates, found = (
        torch.from_numpy(table[[rows[word] for word in offered]]),
        dict[str, Words](),
    )
    for start in range(0, len(asked), 1000):
        words = asked[start : start + 1000]
        scores = torch.from_numpy(table[[rows[word] for word in words]]) @ candidates.T
        nearest = scores.topk(_NEIGHBOURS + 1).indices[:, 1:].tolist()
        found |= {w: [offered[at] for at in near] for w, near in zip(words, nearest, strict=True)}
    return found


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


def _in_scripts(texts: list[str], config: GlyphConfig, is_traditional: bool) -> list[str]:
    own = "taiwan" if is_traditional and config.script == "as-typed" else config.script
    others: list[Standard] = ["taiwan", "taiwan", "hong-kong"]
    mixed = round(len(texts) * config.other_script)  # They are in random order.
    return [
        to_script(text, own if at >= mixed else "simplified" if is_traditional else others[at % 3])
        for at, text in enumerate(texts)
    ]


def made_up_lessons(config: GlyphConfig, train: pd.DataFrame, vectors: WordVectors) -> Lessons:
    from scipy.special import softmax
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    # Every class stays, however rare.
    order = train.sample(frac=1, random_state=0)
    train = order[(np.arange(len(order)) < _TEACHER_ROWS) | ~order["label"].duplicated()]
    plain = [normalise(text)[: config.length] for text in train["text"]]
    texts, labels = [rjieba.cut(text, False) for text in plain], train["label"].tolist()
    rows, table = vectors.vocabulary.rows, vectors.centred()
    counter = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32
    )
    by_ngram = LinearSVC(C=0.5, random_state=0).fit(counter.fit_transform(plain), labels)
    by_vector = LogisticRegression(C=3, tol=1e-3, max_iter=1000)
    by_vector.fit(_summed_vectors(texts, rows, table), labels)

    near, rng = _neighbours(texts, vectors, table), np.random.default_rng(config.seed)
    count, made, scores = min(_MOST, _FOR_EACH_ROW * len(texts)), list[str](), []
    for start in range(0, count, _CHUNK):
        invented = _invent(texts, near, min(_CHUNK, count - start), rng)
        made += map("".join, invented)
        scores.append(
            _by_class(by_ngram.decision_function(counter.transform(made[start:])))
            + _VECTOR_SHARE
            * _by_class(by_vector.decision_function(_summed_vectors(invented, rows, table)))
        )
    is_traditional = np.mean([to_simplified(text) != text for text in train["text"][:500]]) > 0.5
    probabilities = softmax(_SHARPNESS * np.concatenate(scores), axis=1)
    return Lessons(_in_scripts(made, config, bool(is_traditional)), probabilities, [CREDIT])
