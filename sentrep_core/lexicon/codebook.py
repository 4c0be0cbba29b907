"""What each column of the word table means, and how to describe the measures in a paper."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import sentrep_core
from sentrep_core.lexicon.formula import GLOSS_WEIGHT
from sentrep_core.lexicon.glosses import ENCODER

_COLUMNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CODEBOOK: dict[str, str] = _COLUMNS["words"]
MEASURES = ("transparency", "gloss", "caoss", "cosine", "contribution_ratio")
SIDE_MEASURES = tuple(
    f"c{n}_{name}" for n in (1, 2) for name in ("transparency", "gloss", "caoss", "cosine", "gate")
)


def codebook(columns: Iterable[str]) -> pd.DataFrame:
    meanings = CODEBOOK | _COLUMNS["stimuli"]
    return pd.DataFrame(
        [(c, meanings.get(c, "From your own file.")) for c in columns],
        columns=["column", "meaning"],
    )


def methods_paragraph(model: str, stamp: str) -> str:
    return (
        f"Semantic transparency was estimated with sentrep {sentrep_core.__version__} (model "
        f"{model}, version {stamp}). The score combines two standardised measures. One "
        f"({1 - GLOSS_WEIGHT:.0%}) is the cosine between a word's pretrained vector and its "
        "constituents' vectors, taken both directly and through a learned linear composition in "
        f"the manner of the CAOSS model. The other ({GLOSS_WEIGHT:.0%}) "
        "is the similarity of the word's English glosses to those of its constituents, and of "
        "other words with those constituents, in "
        f"CC-CEDICT, encoded with {ENCODER}. Where one was missing, "
        "its regression estimate from the other was used. The weight was chosen on Peking "
        "University's word-formation annotations (the MorBERT data, ACL 2024), with the human "
        "compositionality ratings of Qi et al. (2019) also in view, so neither is an independent "
        "test. It draws on "
        "English glosses and is not the contribution ratio of Wang, Zhang and Zong, whose mixed "
        "character-word model supplies the gate weights and the atomic and compositional "
        "contributions."
    )
