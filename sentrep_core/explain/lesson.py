"""All that a browser needs to run the glyph model on a few headlines, and on changes to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import (
    blanked,
    explain_text,
    glyph_images,
    look_alikes,
    replaced,
    spans_of,
)
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.text.glyphs import BLANK, Bitmap
from sentrep_core.text.script import is_han, is_traditional, to_script, to_simplified

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

LONGEST_HEADLINE = 48
MOST_HEADLINES = 30


@dataclass(frozen=True)
class Lesson:
    headlines: list[dict[str, Any]]
    """Each one's `units`, and its `trials`: a `kind`, the changed `units`, and what changed."""
    units: list[str]
    bitmaps: Bitmap
    features: Floats  # [units, F]


class _Change(NamedTuple):
    """A headline's units after a change, and the span that changed."""

    units: list[str]
    start: int
    end: int


def _swap(units: list[str], shares: Floats) -> _Change | None:
    """Swap the two neighbours that do most for the topic."""
    places = [place for place in range(len(units) - 1) if units[place] != units[place + 1]]
    if not places:
        return None
    first = max(places, key=lambda place: shares[place] + shares[place + 1])
    swapped = [*units[:first], units[first + 1], units[first], *units[first + 2 :]]
    return _Change(swapped, first, first + 2)


def _look_alike(network: Network, units: list[str], shares: Floats) -> _Change | None:
    """Replace the character that does most for the topic, but not by its own other form."""
    places = [place for place, unit in enumerate(units) if is_han(unit)]
    if not places:
        return None
    strongest = max(places, key=lambda place: shares[place])
    character = units[strongest]
    for candidate in look_alikes(network.glyph, character):
        if is_han(candidate) and to_simplified(candidate) != to_simplified(character):
            return _Change(replaced(units, strongest, candidate), strongest, strongest + 1)
    return None


def _trials(network: Network, text: str) -> list[dict[str, Any]]:
    explanation = explain_text(network, text)
    units = explanation.units
    shares = explanation.by_unit()
    start, end = spans_of(explanation.windows)[0]
    converted = to_script(text, "simplified" if is_traditional(text) else "taiwan")
    changes = {
        "blank": _Change(blanked(units, [(start, end)]), start, end),
        "swap": _swap(units, shares),
        "script": _Change(network.encoder.read(converted), 0, len(units)),
        "lookalike": _look_alike(network, units, shares),
    }
    return [
        {
            "kind": kind,
            "units": change.units,
            "old": "".join(units[change.start : change.end]),
            "new": "".join(change.units[change.start : change.end]),
        }
        for kind, change in changes.items()
        if change is not None and change.units != units
    ]


def _headline(network: Network, typed: str, number: int) -> dict[str, Any]:
    all_units = network.encoder.read(typed)
    text = "".join(all_units[:LONGEST_HEADLINE])
    units = network.encoder.read(text)
    if not units:
        raise InputError(
            msg("Headline {number} has nothing that the model can draw.", number=number)
        )
    note = network.encoder.note(text)
    if len(all_units) > LONGEST_HEADLINE:
        note = msg("only the first {count} characters are read", count=LONGEST_HEADLINE)
    return {"units": units, "trials": _trials(network, text), "note": note}


def build_lesson(network: Network, texts: Sequence[str]) -> Lesson:
    encoder = network.glyph
    config = encoder.config
    if config.hidden or config.second_layer or config.pooling != "global" or config.unit == "word":
        raise InputError(
            msg(
                "The lesson needs a model of characters with one layer of detectors, global "
                "pooling and a linear classifier, as the presets glyph and glyph-pixels make."
            )
        )
    if not 0 < len(texts) <= MOST_HEADLINES:
        raise InputError(
            msg("Give 1 to {most_headlines} headlines, one a line.", most_headlines=MOST_HEADLINES)
        )
    headlines = [_headline(network, text, number) for number, text in enumerate(texts, start=1)]
    shown = [BLANK]
    for headline in headlines:
        shown += headline["units"]
        for trial in headline["trials"]:
            shown += trial["units"]
    units = list(dict.fromkeys(shown))
    return Lesson(headlines, units, glyph_images(encoder, units), encoder.unit_vectors(units))
