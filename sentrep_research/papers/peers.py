"""The baselines that come from gensim, scikit-learn and fastText."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.data.vectors import WordVectors
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text.segment import cut, normalise
from sentrep_research.papers.cells import Result
from sentrep_research.papers.trials import climb

_EPOCHS = 30
_PATIENCE = 3
_RATES = (1e-3, 5e-3)
Splits = Mapping[str, pd.DataFrame]
Encode = Callable[[Sequence[str]], Floats]
Paragraph = list[list[str]]
"""Its sentences, as words."""


def pair_cosines(encode: Encode, pairs: pd.DataFrame) -> Floats:
    return cosines(encode(pairs["sentence1"].tolist()), encode(pairs["sentence2"].tolist()))


def overlap_cosines(training_texts: Sequence[str], pairs: pd.DataFrame) -> Floats:
    """Character TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(analyzer="char", sublinear_tf=True).fit(training_texts)
    products = counter.transform(pairs["sentence1"]).multiply(counter.transform(pairs["sentence2"]))
    return np.asarray(products.sum(axis=1)).ravel()


def averaging(
    rows: Mapping[str, int], table: Floats, units: Callable[[str], Sequence[str]]
) -> Encode:
    """A text with no known unit gets NaN."""

    def encode(texts: Sequence[str]) -> Floats:
        vectors = np.full((len(texts), table.shape[1]), np.nan, np.float32)
        for at, text in enumerate(texts):
            if known := [rows[part] for part in units(text) if part in rows]:
                vectors[at] = table[known].mean(axis=0)
        return vectors

    return encode


def less_the_mean_text(vectors: WordVectors, table: Floats | None = None) -> Floats:
    """Centred on running text, which shortens the commonest words. The default is their table."""
    table = vectors.codes * vectors.scales if table is None else table
    centred: Floats = table - np.average(table, 0, vectors.vocabulary.counts).astype(np.float32)
    return centred


def _start_from(learned: Any, rows: Mapping[str, int], table: Floats) -> None:
    for word, at in learned.key_to_index.items():
        if word in rows:
            learned.vectors[at] = table[rows[word]]


def pv_dm(paragraphs: Sequence[Paragraph], start: WordVectors, seed: int, rate: float) -> Encode:
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [TaggedDocument(words, [at]) for at, words in enumerate(chain(*paragraphs))]
    model = Doc2Vec(
        vector_size=start.codes.shape[1], alpha=rate, min_count=1, epochs=4, seed=seed, workers=1
    )
    model.build_vocab(documents)
    _start_from(model.wv, start.vocabulary.rows, start.centred(3.0))
    model.train(documents, total_examples=len(documents), epochs=model.epochs)
    return lambda texts: np.stack([model.infer_vector(cut(text), epochs=30) for text in texts])


def fast_sent(
    paragraphs: Sequence[Paragraph], start: WordVectors, seed: int, rate: float
) -> Encode:
    """A sentence's words, averaged, predict the words of the sentences beside it.

    That is gensim's PV-DM with no window and the words as tags.
    """
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [
        TaggedDocument(
            list(chain(*sentences[max(at - 1, 0) : at], *sentences[at + 1 : at + 2])), words
        )
        for sentences in paragraphs
        for at, words in enumerate(sentences)
        if words and len(sentences) > 1
    ]
    model = Doc2Vec(
        vector_size=start.codes.shape[1],
        window=0,
        shrink_windows=False,
        alpha=rate,
        min_count=1,
        sample=1e-4,
        epochs=1,
        seed=seed,
        workers=1,
    )
    model.build_vocab(documents)
    rows = start.vocabulary.rows
    table = less_the_mean_text(start)
    _start_from(model.dv, rows, table)
    model.train(documents, total_examples=len(documents), epochs=model.epochs)
    lengths = np.linalg.norm(table, axis=1)[:, None]
    met = rows.keys() & model.dv.index_to_key
    table[[rows[word] for word in met]] = model.dv[list(met)]
    # Each keeps its starting length. Otherwise the commonest words grow until they drown the rest.
    table = lengths * unit(less_the_mean_text(start, table))
    return averaging(rows, less_the_mean_text(start, table), cut)


def _tuned(
    fit: Callable[[float], tuple[Callable[[list[str]], Any], int]], splits: Splits
) -> Result:
    """`fit` takes a factor for its one setting, and gives a classifier and its parameters."""

    def accuracy(predict: Callable[[list[str]], Any], split: str) -> float:
        return float(
            np.mean(splits[split]["label"].to_numpy() == predict(splits[split]["text"].tolist()))
        )

    tried = climb(lambda factor: accuracy(fit(factor)[0], "valid"))
    factor = max(tried, key=tried.__getitem__)
    predict, parameters = fit(factor)
    return {"accuracy": accuracy(predict, "test"), "parameters": parameters, "factor": factor}


def linear_svm(splits: Splits, seed: int) -> Result:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    counter = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
    features = counter.fit_transform(splits["train"]["text"])

    def fit(factor: float) -> tuple[Callable[[list[str]], Any], int]:
        svm = LinearSVC(C=0.5 * factor, random_state=seed).fit(features, splits["train"]["label"])
        return lambda texts: svm.predict(counter.transform(texts)), int(svm.coef_.size)

    return _tuned(fit, splits)


def spaced(text: str) -> str:
    return " ".join("".join(normalise(text).split()))


def train_fasttext(
    train: pd.DataFrame, seed: int, rate: float
) -> tuple[Callable[[list[str]], Any], int]:
    """On characters and their bigrams."""
    try:
        import fasttext
    except ImportError:
        raise InputError(msg("This needs an extra package: pip install fasttext")) from None

    numbers, labels = pd.factorize(train["label"])
    order = np.random.default_rng(seed).permutation(len(train))  # fastText does not shuffle.
    lines = [
        f"__label__{n} {spaced(text)}\n" for n, text in zip(numbers, train["text"], strict=True)
    ]
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "train.txt"
        path.write_text("".join(lines[at] for at in order), "utf-8")
        model = fasttext.train_supervised(
            str(path),
            lr=rate,
            epoch=int(np.clip(200_000 // len(train), 8, 60)),
            dim=50,
            wordNgrams=2,
            bucket=500_000,
            thread=1,
            seed=seed,
            verbose=0,
        )

    def predict(texts: list[str]) -> list[str]:
        said = model.predict([spaced(text) for text in texts])[0]
        return [labels[int(labelled[0].removeprefix("__label__"))] for labelled in said]

    return predict, (len(model.words) + 500_000 + len(labels)) * 50


def fast_text(splits: Splits, seed: int) -> Result:
    return _tuned(lambda factor: train_fasttext(splits["train"], seed, 0.25 * factor), splits)


def features_of(encode: Encode, rows: pd.DataFrame) -> Floats:
    if "text" in rows:
        return np.nan_to_num(encode(rows["text"].tolist()))
    first = encode(rows["sentence1"].tolist())
    second = encode(rows["sentence2"].tolist())
    return np.nan_to_num(np.hstack([abs(first - second), first * second]))


def probe(encode: Encode, splits: Splits, seed: int) -> float:
    """Test accuracy of Wang et al.'s Eq. 5 over frozen vectors, tuned on validation data."""
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    x = {split: features_of(encode, rows) for split, rows in splits.items()}
    y = {split: rows["label"].to_numpy(str) for split, rows in splits.items()}
    scaler = StandardScaler().fit(x["train"])
    x = {split: scaler.transform(values) for split, values in x.items()}
    best_score = -1.0
    best = None
    for rate in _RATES:
        classifier = MLPClassifier(
            (300,),
            "logistic",
            batch_size=min(100, len(y["train"]) // 8),
            learning_rate_init=rate,
            random_state=np.random.RandomState(seed),
        )
        scores: list[float] = []
        while len(scores) < _EPOCHS and len(scores) - np.argmax(scores or [0]) <= _PATIENCE:
            classifier.partial_fit(x["train"], y["train"], classes=np.unique(y["train"]))
            scores.append(classifier.score(x["valid"], y["valid"]))
            if scores[-1] > best_score:
                best_score = scores[-1]
                best = deepcopy(classifier)
    assert best is not None
    return float(best.score(x["test"], y["test"]))
