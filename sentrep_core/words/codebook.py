"""What each column of the word table means, and how to describe the measures in a paper."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.version import __version__
from sentrep_core.words.formula import GLOSS_WEIGHT
from sentrep_core.words.glosses import GLOSS_ENCODER

_COLUMNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CODEBOOK: dict[str, str] = {name: msg(meaning) for name, meaning in _COLUMNS["words"].items()}
MEASURES = (
    "transparency",
    "predictability",
    "dictionary_transparency",
    "gloss",
    "caoss",
    "cosine",
    "contribution_ratio",
)
_BY_SIDE = ("transparency", "dictionary_transparency", "gloss", "caoss", "cosine", "gate")
SIDE_MEASURES = tuple(f"{side}_{name}" for side in ("c1", "c2") for name in _BY_SIDE)


def codebook_table(columns: Iterable[str]) -> pd.DataFrame:
    meanings = CODEBOOK | _COLUMNS["stimuli"]
    rows = [(column, meanings.get(column, "From your own file.")) for column in columns]
    return pd.DataFrame(rows, columns=["column", "meaning"])


def methods_paragraph(model: str, stamp: str) -> str:
    return msg(
        "Semantic transparency was taken from the sentrep {version} lexicon. Its ratings are "
        "model-labelled, not human norms: a large language model (Anthropic's Claude), which was "
        "shown no human ratings, rated each constituent's contribution and the word's "
        "predictability from 0 to 9 by a written rubric. Each rating was moved 15% of the way to "
        "the prediction of a network over bert-base-chinese that was trained on the other words' "
        "ratings. Words marked as estimated have a prediction alone. A constituent's score is 70% "
        "its own rating and 30% the word's, and all scores are standardised over two-character "
        "words. These shares were chosen on a quarter of Peking University's word-formation "
        "annotations (the MorBERT data, ACL 2024), and the score was checked on the rest. It was "
        "also checked against the human ratings of Qi et al. (2019), which were consulted while "
        "the score was designed. Corpus counts, cosines and gate weights are from the model "
        "{model}, version {stamp}, after Wang, Zhang and Zong (2018). Dictionary transparency "
        "weighs the agreement of CC-CEDICT's English glosses, encoded with {gloss_encoder}, at "
        "{gloss_weight:.0%}, and vectors for the rest.",
        version=__version__,
        model=model,
        stamp=stamp,
        gloss_encoder=GLOSS_ENCODER,
        gloss_weight=GLOSS_WEIGHT,
    )
