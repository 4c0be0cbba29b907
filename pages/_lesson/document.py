"""The lesson as one HTML file, with the model's numbers in it. It fetches nothing."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pages._ui.text import language
from pages._ui.translation import name_of, term, tr
from sentrep_core.explain.lesson import build_lesson
from sentrep_core.models.predictions import NO_TOPIC, UNSURE, doubt_limits
from sentrep_core.runs.analyses import stored_ngrams, stored_weights
from sentrep_core.runs.model import Model

_FOLDER = Path(__file__).parent
TEXTS = {
    "play": "Play",
    "pause": "Pause",
    "back": "Back",
    "step": "Step",
    "restart": "Restart",
    "keys": "Space plays, ← and → step, 1 to 4 ask the class",
    "glyphs": "Images",
    "windows": "Detectors",
    "pooling": "Maximum",
    "scores": "Topics",
    "headline": "Headline",
    "fullScreen": "Full screen",
    UNSURE: "It is unsure, since no topic is far ahead.",
    NO_TOPIC: "With odds this even, the text fits none of its topics.",
    "detector": "{n}-gram #{k}",
    "others": "and {count} more",
    "blankName": "blank",
    "atStart": "The model sees only these images. Press Play, or click anything.",
    "atWindow": "The window is at {ngram}. Each detector fires if it likes what it sees.",
    "atPooling": "Each detector keeps only its strongest firing, wherever that was.",
    "atScores": "The topics weigh those maxima. The model says {topic}, {chance}.",
    "ofGlyph": "{unit} is 20×20 pixels. The model turns them into {count} numbers, the same "
    "wherever it stands. The first are:",
    "ofWindow": "{detector} at {ngram}. It takes one dot product with each image's numbers, adds "
    "its bias, and keeps what is above zero:",
    "ofPooling": "{detector} keeps the largest of its windows, which is {ngram}:",
    "ofScore": "The score of {topic} is its bias, plus each detector's maximum times a weight:",
    "ofSoftmax": "Its probability is exp({score}) over the sum for all topics: {chance}.",
    "ofDetector": "{detector} counts most for {topic}. In the training headlines, it fired "
    "hardest on:",
    "bias": "bias",
    "ask": "Ask the class",
    "blank": "Blank it",
    "swap": "Swap two",
    "script": "Switch script",
    "lookalike": "A look-alike",
    "askBlank": "{old} does most for {topic}. If we blank it, is the topic still {topic}?",
    "askSwap": "If {old} becomes {new}, is the topic still {topic}?",
    "askScript": "In the other script, this is {new}. Is the topic still {topic}?",
    "askLookalike": "{new} looks like {old}, but means something else. With it, is the topic "
    "still {topic}?",
    "yes": "Yes (Y)",
    "no": "No (N)",
    "right": "The class was right.",
    "wrong": "A surprise.",
    "outcome": "{topic} goes from {before} to {after}, and the model now says {now}.",
    "whyBlank": "Other n-grams still count, so a topic often has more than one clue.",
    "whySwap": "A detector has a place for each image, so order matters inside its window.",
    "whyScript": "Many characters look the same in both scripts. The rest have to be learned.",
    "whyLookalike": "The model sees only pixels, and has to learn which small differences matter.",
    "original": "Back to the headline",
}


def _packed(values: ArrayLike, kind: str = "<f4") -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()


def _numbers(model: Model, texts: list[str]) -> dict[str, Any]:
    lesson, weights = build_lesson(model.network, texts), stored_weights(model.run)
    favourites = stored_ngrams(model.run).by_detector
    liked: dict[tuple[int, int], list[str]] = {}
    for n, detector, ngram in favourites[["n", "detector", "ngram"]].to_numpy():
        liked.setdefault((n, detector - 1), []).append(ngram)
    kernels = []
    for at, n in enumerate(model.run.record.settings["sizes"]):
        slices, biases = (weights[f"encoder.by_size.{at}.{part}"] for part in ("weight", "bias"))
        kernels.append(
            {
                "n": n,
                "weights": _packed(slices),
                "biases": _packed(biases),
                "favourites": [liked.get((n, k), []) for k in range(len(biases))],
            }
        )
    topics = model.run.record.labels
    return {
        "texts": {key: term(text) for key, text in TEXTS.items()},
        "headlines": [line | {"note": tr(line["note"])} for line in lesson.headlines],
        "units": lesson.units,
        "topics": list(map(name_of, topics)),
        "doubts": list(doubt_limits(len(topics)).items()),
        "bitmaps": _packed(lesson.bitmaps, "u1"),
        "features": _packed(lesson.features),
        "head": [_packed(weights[f"head.1.{part}"]) for part in ("weight", "bias")],
        "kernels": kernels,
    }


def document(model: Model, texts: list[str]) -> str:
    style, network, script = (
        (_FOLDER / name).read_text(encoding="utf-8")
        for name in ("lesson.css", "model.js", "view.js")
    )
    # With < escaped, no headline can end the script.
    numbers = json.dumps(_numbers(model, texts), ensure_ascii=False).replace("<", "\\u003c")
    return (
        f'<!DOCTYPE html><html lang="{language("".join(texts))}"><meta charset="utf-8">'
        f"<title>sentrep</title><style>{style}</style><body><main></main>"
        f"<script>const DATA = {numbers};\n{network}\n{script}</script></body></html>"
    )


def with_font(page: str, faces: str) -> str:
    return page.replace("<style>", f"<style>{faces}", 1)
