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
from sentrep_core.explain import build_lesson, favourite_ngrams
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.models import NO_TOPIC, UNSURE, doubt_limits
from sentrep_core.runs import Model, stored_ngrams, stored_weights

_FOLDER = Path(__file__).parent
_SCRIPTS = ("model.js", "state.js", "panel.js", "path.js", "view.js")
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
    NO_TOPIC: msg("With odds this even, it cannot tell the topic."),
    "detector": msg("{n}-gram #{k}"),
    "others": msg("and {count} more"),
    "blankName": msg("blank"),
    "atStart": msg("The model sees only these images. Press Play, or click anything."),
    "atWindow": msg("The window is at {ngram}. Each detector fires if it likes what it sees."),
    "atPooling": msg("Each detector keeps only its strongest firing, wherever that was."),
    "atScores": msg(
        "The model says {topic}, {chance}. Each detector's maximum counts for or against each "
        "topic."
    ),
    "ofPath": msg(
        "Follow the blue line: on {ngram}, {detector} fires at {value}, which counts for {topic}."
    ),
    "greyText": msg("Beside each detector is the n-gram that it likes best, from other headlines."),
    "invitation": msg("Press Play to watch it read, or click anything."),
    "ofGlyph": msg(
        "{unit} is 20×20 pixels. The model turns them into {count} numbers, the same wherever it "
        "stands. The first are:"
    ),
    "ofWindow": msg(
        "{detector} at {ngram}. It scores each image, and adds its starting value, the bias. A "
        "total below zero becomes 0:"
    ),
    "ofPooling": msg("{detector} keeps the largest of its windows, which is {ngram}:"),
    "ofScore": msg(
        "The score of {topic} is its bias, plus each detector's maximum times a weight:"
    ),
    "ofSoftmax": msg("Its probability is exp({score}) over the sum for all topics: {chance}."),
    "ofDetector": msg("{detector} counts most for {topic}."),
    "favourites": msg("Among the training headlines' Chinese n-grams, it fired hardest on:"),
    "noFavourites": msg("Its strongest n-grams all hold punctuation, digits or Latin letters."),
    "bias": msg("bias"),
    "ask": msg("Ask the class"),
    "blank": msg("Blank it"),
    "swap": msg("Swap two"),
    "script": msg("Switch script"),
    "lookalike": msg("A look-alike"),
    "askBlank": msg("{old} does most for {topic}. If we blank it, is the topic still {topic}?"),
    "askOfNoTopic": msg(
        "The model cannot tell the topic. If the text becomes {text}, is that still so?"
    ),
    "askSwap": msg("If {old} becomes {new}, is the topic still {topic}?"),
    "askScript": msg("In the other script, this is {new}. Is the topic still {topic}?"),
    "askLookalike": msg(
        "Replace {old} with its look-alike {new}: {text}. Is the topic still {topic}?"
    ),
    "yes": msg("Yes (Y)"),
    "no": msg("No (N)"),
    "right": msg("The class was right."),
    "wrong": msg("A surprise."),
    "moved": msg("The probability of {topic} goes from {before} to {after}."),
    "stillSays": msg("The model still says {topic}."),
    "nowSays": msg("The model now says {now}."),
    "heldBlank": msg("The rest of the headline was enough, so {old} was not the only clue."),
    "fellBlank": msg(
        "The answer depended on {old}: the rest of the headline was not enough for it."
    ),
    "heldSwap": msg("Only the windows over these two changed, and that was not enough to tip it."),
    "fellSwap": msg("A detector has a place for each image, so order matters inside its window."),
    "heldScript": msg(
        "{count} of the {total} images changed, and the detectors still recognised enough."
    ),
    "fellScript": msg(
        "{count} of the {total} images changed. The meaning is the same, but the model sees only "
        "pixels, and reads the two scripts differently here."
    ),
    "heldLookalike": msg("Only the windows over {new} changed, and that was not enough to tip it."),
    "fellLookalike": msg(
        "The model tells {new} from {old}, so a few pixels were enough to tip it."
    ),
    "original": msg("Back to the headline"),
}
"""The script in panel.js fills in their arguments."""


def _packed(values: ArrayLike, kind: str = "<f4") -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()


def _kernels(model: Model, weights: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """For each n, the detectors' weights, and the n-grams that each fired hardest on."""
    favourites: dict[tuple[int, int], list[str]] = {}
    for row in favourite_ngrams(stored_ngrams(model.run).by_detector).to_dict("records"):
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


def _translated(headline: dict[str, Any]) -> dict[str, Any]:
    trials = [trial | {"reason": tr(trial.get("reason", ""))} for trial in headline["trials"]]
    return headline | {"note": tr(headline["note"]), "trials": trials}


def _numbers(model: Model, texts: list[str]) -> dict[str, Any]:
    lesson = build_lesson(model.network, texts)
    weights = stored_weights(model.run)
    topics = model.run.record.labels
    return {
        "texts": {key: tr(text) for key, text in TEXTS.items()},
        "headlines": [_translated(line) for line in lesson.headlines],
        "units": lesson.units,
        "topics": [shown_topic(model.run, topic) for topic in topics],
        "doubts": list(doubt_limits(len(topics)).items()),
        "noTopic": NO_TOPIC,
        "bitmaps": _packed(lesson.bitmaps, "u1"),
        "features": _packed(lesson.features),
        "head": [_packed(weights[f"head.1.{part}"]) for part in ("weight", "bias")],
        "kernels": _kernels(model, weights),
    }


def document(model: Model, texts: list[str]) -> str:
    style = (_FOLDER / "lesson.css").read_text(encoding="utf-8")
    script = "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    # With < escaped, no headline can end the script.
    numbers = json.dumps(_numbers(model, texts), ensure_ascii=False).replace("<", "\\u003c")
    return (
        f'<!DOCTYPE html><html lang="{language("".join(texts))}"><meta charset="utf-8">'
        f"<title>sentrep</title><style>{style}</style><body><main></main>"
        f"<script>const DATA = {numbers};\n{script}</script></body></html>"
    )


def with_font(page: str, faces: str) -> str:
    return page.replace("<style>", f"<style>{faces}", 1)
