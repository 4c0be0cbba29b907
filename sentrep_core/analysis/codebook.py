"""What each column of the word table means, and how to describe the measures in a paper."""

from collections.abc import Iterable

import pandas as pd

import sentrep_core
from sentrep_core.analysis.glosses import ENCODER
from sentrep_core.analysis.transparency import GLOSS_WEIGHT
from sentrep_core.runs.folder import Run


def _each_side(name: str, meaning: str) -> dict[str, str]:
    return {
        f"c{n}_{name}": meaning.format(f"the {side} constituent")
        for n, side in ((1, "first"), (2, "second"))
    }


CODEBOOK = {
    "word": "The word as given.",
    "transparency": (
        "The recommended score, from vectors and English glosses: standard deviations above the "
        "mean two-character word. Higher is more transparent. It is not the paper's measure."
    ),
    **_each_side("transparency", "The same for {}. Both constituents are on one scale."),
    "contribution_ratio": (
        "The paper's measure: compositional / (atomic + compositional), each floored at 0. It "
        "describes the model, not the word."
    ),
    "c1": "The first constituent, in Simplified characters.",
    "c2": "The second constituent.",
    "percentile": "The share of two-character words with a lower transparency, 0 to 100.",
    **_each_side("percentile", "The same for {}, among those words' constituents."),
    "evidence": "What transparency rests on: vectors, glosses or both.",
    "cosine": "The cosine of the word's pretrained vector with the sum of its constituents'.",
    **_each_side("cosine", "Its cosine with {}."),
    "caoss": "Its cosine with M·c1 + H·c2, where M and H are fitted to all two-character words.",
    **_each_side("caoss", "Its cosine with {}, transformed by M or H."),
    "gloss": (
        "The agreement of the word's CC-CEDICT glosses with its constituents', singly and in pairs."
    ),
    **_each_side(
        "gloss",
        "Each gloss of the word against the nearest gloss of {} (60%), and against the nearest "
        "other words that contain it (40%).",
    ),
    **_each_side("gate", "The mean gate weight, ‖gate·c‖ / ‖c‖, of the characters of {}."),
    "atomic_contribution": "The cosine of the word's final vector with its atomic one.",
    "compositional_contribution": (
        "The cosine of the final vector with the one composed from its characters."
    ),
    "corpus_count": "Occurrences in the pretraining corpus. Empty outside the vocabulary.",
    "log_frequency": "log10 of (corpus_count + 1).",
    "training_count": (
        "Occurrences in the model's own training texts, without a teacher's or a second set's. "
        "For a word in none of them, gate weights are extrapolated."
    ),
    "length": "Characters in the word.",
    **_each_side("family", "Longer words of the vocabulary that contain {}."),
    "family_size": "c1_family + c2_family.",
    "log_family_size": "log10 of (family_size + 1).",
    "form": "The word as it was looked up: Simplified, without a boundary mark.",
    "pinyin": "The main reading in CC-CEDICT.",
    "english": "Its first glosses there.",
    "part_of_speech": "A broad class from jieba's word list, with names from CC-CEDICT.",
    "flags": (
        "name; several senses (two readings, or four glosses); rare (under 30 occurrences, so "
        "its vector is shaky); merged form (a character stands for several Traditional ones)."
    ),
    "note": "Why a value is empty.",
}
MEASURES = ("transparency", "gloss", "caoss", "cosine", "contribution_ratio")
SIDE_MEASURES = tuple(
    f"c{n}_{name}" for n in (1, 2) for name in ("transparency", "gloss", "caoss", "cosine", "gate")
)
_STIMULI = {
    "set": "Words with one number are matched.",
    "condition": "T is a transparent constituent, and O an opaque one.",
}


def codebook(columns: Iterable[str]) -> pd.DataFrame:
    meanings = CODEBOOK | _STIMULI
    return pd.DataFrame(
        [(c, meanings.get(c, "From your own file.")) for c in columns],
        columns=["column", "meaning"],
    )


def methods_paragraph(run: Run) -> str:
    return (
        f"Semantic transparency was estimated with sentrep {sentrep_core.__version__} (model "
        f"{run.name}, version {run.stamp}). The score combines two standardised measures. One "
        f"({1 - GLOSS_WEIGHT:.0%}) is the cosine between a word's pretrained vector and its "
        "constituents' vectors, taken both directly and through a learned linear composition in "
        f"the manner of the CAOSS model. The other ({GLOSS_WEIGHT:.0%}) "
        "is the similarity of the word's English glosses to those of its constituents, and of "
        "other words with those constituents, in "
        f"CC-CEDICT, encoded with {ENCODER}. Where one was missing, "
        "its regression estimate from the other was used. The weight was chosen on Peking "
        "University's word-formation annotations (the MorBERT data, ACL 2024), and the score was "
        "checked against the human compositionality ratings of Qi et al. (2019). It draws on "
        "English glosses and is not the contribution ratio of Wang, Zhang and Zong, whose mixed "
        "character-word model supplies the gate weights and the atomic and compositional "
        "contributions."
    )
