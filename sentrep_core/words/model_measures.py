"""What does one mixed model, or its pretrained vectors, say of a word?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.text.vocabulary import Vocabulary
from sentrep_core.words.formula import DictionaryScorer
from sentrep_core.words.gate_weights import character_weights, contributions, side_gates

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

GATE_COLUMNS = [
    "contribution_ratio",
    "atomic_contribution",
    "compositional_contribution",
    "training_count",
    "c1_gate",
    "c2_gate",
    "unknown_gate",
]
"""The other measures depend only on the skip-gram vectors."""
_UNKNOWN = "\0"  # No word has it, so a character beside it is in an unknown word.


def family_sizes(
    vocabulary: Vocabulary, forms: Sequence[str], boundaries: Sequence[int]
) -> pd.DataFrame:
    sizes: list[tuple[float, float]] = []
    for form, boundary in zip(forms, boundaries, strict=True):
        if boundary:
            first = vocabulary.family_size(form[:boundary])
            second = vocabulary.family_size(form[boundary:])
            sizes.append((first, second))
        else:
            sizes.append((np.nan, np.nan))
    return pd.DataFrame(sizes, columns=["c1_family", "c2_family"], dtype=float)


def model_measures(
    encoder: MixedEncoder, scorer: DictionaryScorer, forms: Sequence[str], boundaries: Sequence[int]
) -> pd.DataFrame:
    """`unknown_gate` is a character's gate weight in any word that has no atomic vector."""
    vocabulary = scorer.space.vocabulary
    if scorer.space.keeps_script:
        forms = list(map(scorer.space.spelling, forms))
    compounds = [form if boundary else "" for form, boundary in zip(forms, boundaries, strict=True)]
    measures = scorer.measures(compounds, boundaries)
    gated = forms if encoder.has_gate else []
    weights = character_weights(encoder, gated)
    in_unknown_words = [form + _UNKNOWN if len(form) == 1 else "" for form in gated]
    unknown = character_weights(encoder, in_unknown_words)
    parts = [
        measures,
        scorer.scores(measures),
        contributions(encoder, forms),
        side_gates(weights, boundaries),
        family_sizes(vocabulary, forms, boundaries),
    ]
    return pd.concat(parts, axis=1).assign(
        corpus_count=np.array([vocabulary.count(form) for form in forms], float),
        has_vector=[form in vocabulary.rows for form in forms],
        unknown_gate=unknown.set_index("item")["gate_weight"],
    )
