"""Starting vectors that go by meaning: skip-gram joined with each word's English glosses.

Skip-gram puts words that share a character close, since it reads some words split. Glosses do not.
"""

from pathlib import Path

import numpy as np
from scipy.stats import ortho_group
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from sentrep_core.data.vectors import WordVectors, quantise
from sentrep_core.families.mixed import MixedFamily
from sentrep_core.files import new_folder
from sentrep_core.metrics import Floats, unit
from sentrep_core.models.word_tables import build_assets
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text import dictionary
from sentrep_core.text.vocabulary import Vocabulary
from sentrep_core.words.glosses import GLOSS_ENCODER
from sentrep_core.words.guide import lexicon_ratings
from sentrep_research.recipes.teacher import Embed

DIMENSIONS = 256
_PHRASES = 6
_SKIP_GRAM_WEIGHT = 1.1


def _gloss_vectors(words: list[str], embed: Embed) -> Floats:
    """Zero for a word with no gloss. Its first meanings count a little more."""
    phrases = [dictionary.phrases(word)[:_PHRASES] for word in words]
    distinct = sorted({phrase for own in phrases for phrase in own})
    rows = {phrase: row for row, phrase in enumerate(distinct)}
    vectors = unit(embed(distinct).astype(np.float32))
    vectors = unit(vectors - vectors.mean(axis=0))
    weights = np.arange(1, _PHRASES + 1, dtype=np.float32) ** -0.25
    sums = [weights[: len(own)] @ vectors[[rows[phrase] for phrase in own]] for own in phrases]
    return np.nan_to_num(unit(np.stack(sums)))


def _fill(table: Floats, clues: Floats) -> None:
    """Predict the rows that are zero."""
    known = table.any(axis=1)
    if not known.all():
        ridge = Ridge(fit_intercept=False).fit(clues[known], table[known])
        table[~known] = np.nan_to_num(unit(ridge.predict(clues[~known])))


def glossed(source: str, embed: Embed, dimensions: int = DIMENSIONS) -> WordVectors:
    """For the words of a shipped model, and for the rated dictionary words that it lacks."""
    base = starting_vectors(source)
    rows = base.vocabulary.rows
    table = base.centred()
    added = [w for w in lexicon_ratings()["form"] if w not in rows and dictionary.phrases(w)]
    added = [word for word in added if all(character in rows for character in word)]
    words = base.vocabulary.words + added
    glosses = _gloss_vectors(words, embed)
    spellings = np.stack([table[[rows[c] for c in w if c in rows]].sum(axis=0) for w in words])
    table = np.pad(table, ((0, len(added)), (0, 0)))
    _fill(table, np.hstack([glosses, np.nan_to_num(unit(spellings))]))
    _fill(glosses, table)
    joined = np.hstack([_SKIP_GRAM_WEIGHT * table, glosses])
    components = PCA(dimensions, svd_solver="covariance_eigh").fit_transform(joined)
    # Turned at random, so that no dimension dominates the maximum, or the rounding.
    turned = components @ ortho_group.rvs(dimensions, random_state=0).astype(np.float32)
    credit = f"Joined with CC-CEDICT's glosses (CC BY-SA), encoded by {GLOSS_ENCODER} (Apache-2.0)."
    vocabulary = Vocabulary(words, [*(base.vocabulary.counts or []), *[0] * len(added)])
    return WordVectors(vocabulary, *quantise(turned, 4), f"{base.source}\n{credit}", source)


def write_glossed(source: str, embed: Embed, out: Path) -> None:
    with new_folder(out) as draft:
        build_assets(glossed(source, embed), {}).write(draft, MixedFamily.assets_file)
