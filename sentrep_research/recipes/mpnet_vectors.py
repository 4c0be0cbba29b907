"""Starting vectors for everyday meaning: a trained model's atomic vectors joined with mpnet's."""

import hashlib
import warnings
from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from scipy.stats import ortho_group
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from sentrep_core.data.vectors import WordVectors, quantise
from sentrep_core.metrics import Floats, unit
from sentrep_core.progress import Progress
from sentrep_core.runs.model import Model
from sentrep_core.runs.vectors import vectors_in
from sentrep_research.recipes.teacher import Embed, pretrained

MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
DIMENSIONS = 272
_COMMONEST = 10_000
_EMBEDDED = 25_000
_AT_ONCE = 5000
_RARE_FROM = 30_000
_MPNET_DIMENSIONS = 192
_MPNET_WEIGHT = 0.5


def words_to_embed(words: list[str], in_use: Collection[str]) -> list[str]:
    """mpnet is slow, so it reads the commonest words, and then first those that are in use."""
    rest = sorted(words[_COMMONEST:], key=lambda word: word not in in_use)
    return (words[:_COMMONEST] + rest)[:_EMBEDDED]


def quantised_mpnet() -> Embed:
    """With 8-bit layers, which are quicker on a CPU."""
    model = pretrained(MPNET).cpu()
    layers = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch is moving this to a package of its own.
        torch.ao.quantization.quantize_dynamic(
            model[0].auto_model, layers, dtype=torch.qint8, inplace=True
        )
    return lambda words: model.encode(words, batch_size=64)


def embed_words(words: list[str], cache: Path, progress: Progress) -> Floats:
    """In parts that are kept, so that a stopped rebuild goes on from the last."""
    cache.mkdir(exist_ok=True)
    embed = None
    parts = []
    for start in range(0, len(words), _AT_ONCE):
        part = words[start : start + _AT_ONCE]
        file = cache / f"{hashlib.sha256(' '.join(part).encode()).hexdigest()[:12]}.npy"
        if not file.exists():
            embed = embed or quantised_mpnet()
            np.save(file, embed(part))
        parts.append(np.load(file))
        progress(start + len(part), len(words))
    return np.concatenate(parts)


def _components(table: Floats, count: int) -> Floats:
    components: Floats = PCA(count, svd_solver="covariance_eigh").fit_transform(table)
    return components


def _predicted(clues: Floats, rows: list[int], known: Floats) -> Floats:
    """The whole table, of which these rows are known."""
    table = unit(Ridge(fit_intercept=False).fit(clues[rows], known).predict(clues))
    table[rows] = known
    return table


def _for_every_word(base: WordVectors, atomic: Floats, rows: list[int], known: Floats) -> Floats:
    """mpnet reads a rare word by its characters, so for those they are a clue as well."""
    vocabulary = base.vocabulary
    table = _predicted(atomic, rows, known)
    spellings = np.stack(
        [
            table[[vocabulary.rows[c] for c in word if c in vocabulary.rows]].sum(axis=0)
            for word in vocabulary.words
        ]
    )
    is_long = np.array([len(word) > 1 for word in vocabulary.words])
    clues = np.hstack([atomic, np.nan_to_num(unit(spellings))])
    long_rows = [row for row in rows if is_long[row]]
    spelled = _predicted(clues, long_rows, table[long_rows])
    is_rare = is_long & (np.arange(len(table)) >= _RARE_FROM)
    return np.where(is_rare[:, None], spelled, table)


def joined(model: Model, embedded: list[str], embeddings: Floats) -> WordVectors:
    """`embeddings` are mpnet's, of some of the model's words. The others' are predicted."""
    base = vectors_in(model.run)
    vocabulary = base.vocabulary
    atomic = unit(model.mixed.unit_vectors(vocabulary.words, "atomic"))
    known = unit(_components(unit(embeddings), _MPNET_DIMENSIONS))
    mpnet = _for_every_word(base, atomic, [vocabulary.rows[word] for word in embedded], known)
    components = _components(np.hstack([atomic, _MPNET_WEIGHT * mpnet]), DIMENSIONS)
    # Turned at random, so that no dimension dominates the maximum, or the rounding.
    turned = components @ ortho_group.rvs(DIMENSIONS, random_state=0).astype(np.float32)
    source = f"{base.source}\nJoined with the words' embeddings by {MPNET} (Apache-2.0)."
    return WordVectors(vocabulary, *quantise(turned, 4), source, base.skip_gram)
