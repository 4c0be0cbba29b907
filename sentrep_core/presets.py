"""The named recipes: each is the settings in which it differs from the defaults."""

from typing import Any

_PUBLISHED = {
    "model": "glyph",
    "pooling": "printed",
    "length": 32,
    "epochs": 6,
    "batch_size": 128,
    "learning_rate": 1e-3,  # The paper's 1e-5 needs far more epochs.
}
_PIXELS = {
    "model": "glyph",
    "hidden": (),
    "whiten": True,
    "epochs": 8,
    "batch_size": 128,
    "decay": True,
    "learning_rate": 2e-3,
    "dropout": 0.3,
    "blanking": 0.1,
}

_PAIRS = {
    "model": "glyph",
    "data": "ocnli",
    "pair_head": True,
    "whiten": True,
    "epochs": 8,
    "batch_size": 64,
    "decay": True,
    "learning_rate": 1e-3,
    "dropout": 0.1,
}

PRESETS: dict[str, dict[str, Any]] = {
    "mixed": {"model": "mixed"},
    "mixed-guided": {
        "model": "mixed",
        "vectors": "mixed-zh-guided",
        "fit_width": 256,
        "shorten": 0.5,
        "guide": "lexicon",
        "guide_epochs": 12,
        "word_weight": 100.0,
        "damping": 0.002,
        "decay": True,
        "learning_rate": 1e-3,
        "table_learning_rate": 7e-3,
        "l2": 0.0,
        "margin": 0.6,
        "overlap_share": 0.35,
        "teacher_weight": 150.0,
        "teacher_texts": 3.0,
    },
    "glyph": _PIXELS
    | {
        "glyph_layers": (512, 128),
        "glyph_vectors": "mixed-zh",
        "epochs": 8,
        "batch_size": 256,
        "learning_rate": 4e-3,
        "dropout": 0.05,
        "blanking": 0.0,
        "made_up": 3.0,
        "other_script": 0.3,
    },
    "glyph-pixels": _PIXELS,
    "glyph-published": _PUBLISHED,
    "glyph-published-trigram": _PUBLISHED | {"sizes": (3,)},
    "glyph-published-two-layer": _PUBLISHED
    | {"sizes": (3,), "directions": "forward", "second_layer": True},
    "glyph-pairs": _PAIRS,
    "glyph-pairs-english": _PAIRS | {"unit": "word", "data": "sick-entailment"},
}

PRESET_NOTES = {
    "mixed": "Words and characters, mixed through a gate. It starts from the shipped word vectors.",
    "mixed-guided": "The same, with its gate taught by the lexicon's ratings, or by yours.",
    "glyph": "N-gram detectors over glyph images. The most accurate glyph recipe.",
    "glyph-pixels": "Detectors that lie directly on the pixels, so that they show as images.",
    "glyph-published": "3D-ConvLM as published: n = 2 to 5, both directions, the printed pooling.",
    "glyph-published-trigram": "The paper's trigram variant, in both directions.",
    "glyph-published-two-layer": "The paper's two-layer trigram variant.",
    "glyph-pairs": "The paper's sentence-pair model: layers over the difference and the product.",
    "glyph-pairs-english": "The sentence-pair model on 20×131 images of English words.",
}
