"""The lesson as one HTML file, with the model's numbers in it. It fetches nothing."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pages._ui.text import language
from pages._ui.topics import shown_topic
from pages._ui.translation import tr
from sentrep_core.explain import build_lesson
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.models import NO_TOPIC, UNSURE, doubt_limits
from sentrep_core.runs import Model, stored_ngrams, stored_weights

_FOLDER = Path(__file__).parent
TEXTS = {
    "play": msg("Play"),
    "pause": msg("Pause"),
    "back": msg("Back"),
    "step": msg("Step"),
    "restart": msg("Restart"),
    "keys": msg("Space plays, ← and → step, 1 to 4 ask the class"),
    "glyphs": msg("Images"),
    "windows": msg("Detectors"),
    "pooling": msg("Maximum"),
    "scores": msg("Topics"),
    "headline": msg("Headline"),
    "fullScreen": msg("Full screen"),
    UNSURE: msg("It is unsure, since no topic is far ahead."),
    NO_TOPIC: msg("With odds this even, the text fits none of its topics."),
    "detector": msg("{n}-gram #{k}"),
    "others": msg("and {count} more"),
    "blankName": msg("blank"),
    "atStart": msg("The model sees only these images. Press Play, or click anything."),
    "atWindow": msg("The window is at {ngram}. Each detector fires if it likes what it sees."),
    "atPooling": msg("Each detector keeps only its strongest firing, wherever that was."),
    "atScores": msg("The topics weigh those maxima. The model says {topic}, {chance}."),
    "ofGlyph": msg(
        "{unit} is 20×20 pixels. The model turns them into {count} numbers, the same wherever it "
        "stands. The first are:"
    ),
    "ofWindow": msg(
        "{detector} at {ngram}. It takes one dot product with each image's numbers, adds its "
        "bias, and keeps what is above zero:"
    ),
    "ofPooling": msg("{detector} keeps the largest of its windows, which is {ngram}:"),
    "ofScore": msg(
        "The score of {topic} is its bias, plus each detector's maximum times a weight:"
    ),
    "ofSoftmax": msg("Its probability is exp({score}) over the sum for all topics: {chance}."),
    "ofDetector": msg(
        "{detector} counts most for {topic}. In the training headlines, it fired hardest on:"
    ),
    "bias": msg("bias"),
    "ask": msg("Ask the class"),
    "blank": msg("Blank it"),
    "swap": msg("Swap two"),
    "script": msg("Switch script"),
    "lookalike": msg("A look-alike"),
    "askBlank": msg("{old} does most for {topic}. If we blank it, is the topic still {topic}?"),
    "askSwap": msg("If {old} becomes {new}, is the topic still {topic}?"),
    "askScript": msg("In the other script, this is {new}. Is the topic still {topic}?"),
    "askLookalike": msg(
        "{new} looks like {old}, but means something else. With it, is the topic still {topic}?"
    ),
    "yes": msg("Yes (Y)"),
    "no": msg("No (N)"),
    "right": msg("The class was right."),
    "wrong": msg("A surprise."),
    "outcome": msg("{topic} goes from {before} to {after}, and the model now says {now}."),
    "whyBlank": msg("Other n-grams still count, so a topic often has more than one clue."),
    "whySwap": msg("A detector has a place for each image, so order matters inside its window."),
    "whyScript": msg("Many characters look the same in both scripts. The rest have to be learned."),
    "whyLookalike": msg(
        "The model sees only pixels, and has to learn which small differences matter."
    ),
    "original": msg("Back to the headline"),
}
"""The script in view.js fills in their arguments."""


def _packed(values: ArrayLike, kind: str = "<f4") -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()


def _kernels(model: Model, weights: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """For each n, the detectors' weights, and the n-grams that each fired hardest on."""
    favourites: dict[tuple[int, int], list[str]] = {}
    for row in stored_ngrams(model.run).by_detector.to_dict("records"):
        favourites.setdefault((row["n"], row["detector"]), []).append(row["ngram"])
    kernels = []
    for index, n in enumerate(model.run.record.settings["sizes"]):
        biases = weights[f"encoder.by_size.{index}.bias"]
        numbers = range(1, len(biases) + 1)
        kernels.append(
            {
                "n": n,
                "weights": _packed(weights[f"encoder.by_size.{index}.weight"]),
                "biases": _packed(biases),
                "favourites": [favourites.get((n, number), []) for number in numbers],
            }
        )
    return kernels


def _numbers(model: Model, texts: list[str]) -> dict[str, Any]:
    lesson = build_lesson(model.network, texts)
    weights = stored_weights(model.run)
    topics = model.run.record.labels
    return {
        "texts": {key: tr(text) for key, text in TEXTS.items()},
        "headlines": [line | {"note": tr(line["note"])} for line in lesson.headlines],
        "units": lesson.units,
        "topics": [shown_topic(model.run, topic) for topic in topics],
        "doubts": list(doubt_limits(len(topics)).items()),
        "bitmaps": _packed(lesson.bitmaps, "u1"),
        "features": _packed(lesson.features),
        "head": [_packed(weights[f"head.1.{part}"]) for part in ("weight", "bias")],
        "kernels": _kernels(model, weights),
    }


def document(model: Model, texts: list[str]) -> str:
    style = (_FOLDER / "lesson.css").read_text(encoding="utf-8")
    network = (_FOLDER / "model.js").read_text(encoding="utf-8")
    script = (_FOLDER / "view.js").read_text(encoding="utf-8")
    # With < escaped, no headline can end the script.
    numbers = json.dumps(_numbers(model, texts), ensure_ascii=False).replace("<", "\\u003c")
    return (
        f'<!DOCTYPE html><html lang="{language("".join(texts))}"><meta charset="utf-8">'
        f"<title>sentrep</title><style>{style}</style><body><main></main>"
        f"<script>const DATA = {numbers};\n{network}\n{script}</script></body></html>"
    )


def with_font(page: str, faces: str) -> str:
    return page.replace("<style>", f"<style>{faces}", 1)
