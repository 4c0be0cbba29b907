"""All that a browser needs to run the glyph model on a few headlines, and on changes to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import (
    TextExplanation,
    blanked,
    explain_text,
    glyph_images,
    look_alikes,
    replaced,
    spans_of,
)
from sentrep_core.explain.scripts import both_scripts
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.text.glyphs import BLANK, Bitmap
from sentrep_core.text.script import is_han, is_traditional, to_simplified

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

LONGEST_HEADLINE = 48
MOST_HEADLINES = 30


@dataclass(frozen=True)
class Lesson:
    headlines: list[dict[str, Any]]
    """Each one's `units`, and its four `trials`. A trial has a `kind`, and either the changed
    `units` and what changed, or the `reason` that it cannot be made."""
    units: list[str]
    bitmaps: Bitmap
    features: Floats  # [units, F]


class _Change(NamedTuple):
    """A headline's units after a change, and the span that changed."""

    units: list[str]
    start: int
    end: int


def _blank(explanation: TextExplanation) -> _Change | str:
    """Like the other changes, it gives the reason if it cannot be made."""
    units = explanation.units
    start, end = spans_of(explanation.windows)[0]
    if end - start == len(units):
        return msg("The deciding n-gram is the whole headline, so blanking it would leave nothing.")
    return _Change(blanked(units, [(start, end)]), start, end)


def _swap(units: list[str], shares: Floats) -> _Change | str:
    """Swap the two neighbours that do most for the topic."""
    places = [place for place in range(len(units) - 1) if units[place] != units[place + 1]]
    if not places:
        return msg("This headline has no two different characters to swap.")
    first = max(places, key=lambda place: shares[place] + shares[place + 1])
    swapped = [*units[:first], units[first + 1], units[first], *units[first + 2 :]]
    return _Change(swapped, first, first + 2)


def _other_script(network: Network, text: str, units: list[str]) -> _Change | str:
    simplified, traditional = both_scripts(text)
    converted = network.encoder.read(simplified if is_traditional(text) else traditional)
    if converted == units:
        return msg("This headline is written the same in both scripts, so nothing would change.")
    return _Change(converted, 0, len(units))


def _look_alike(network: Network, units: list[str], shares: Floats) -> _Change | str:
    """Replace the character that does most for the topic, but not by its own other form."""
    places = [place for place, unit in enumerate(units) if is_han(unit)]
    if not places:
        return msg("This headline has no Chinese character to replace by a look-alike.")
    strongest = max(places, key=lambda place: shares[place])
    character = units[strongest]
    for candidate in look_alikes(network.glyph, character):
        if is_han(candidate) and to_simplified(candidate) != to_simplified(character):
            return _Change(replaced(units, strongest, candidate), strongest, strongest + 1)
    return msg("The model knows no other character that looks like {old}.", old=character)


def _trial(kind: str, units: list[str], change: _Change | str) -> dict[str, Any]:
    if isinstance(change, str):
        return {"kind": kind, "reason": change}
    return {
        "kind": kind,
        "units": change.units,
        "old": "".join(units[change.start : change.end]),
        "new": "".join(change.units[change.start : change.end]),
    }


def _trials(network: Network, text: str) -> list[dict[str, Any]]:
    explanation = explain_text(network, text)
    units = explanation.units
    shares = explanation.by_unit()
    changes = {
        "blank": _blank(explanation),
        "swap": _swap(units, shares),
        "script": _other_script(network, text, units),
        "lookalike": _look_alike(network, units, shares),
    }
    return [_trial(kind, units, change) for kind, change in changes.items()]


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
            shown += trial.get("units", [])
    units = list(dict.fromkeys(shown))
    return Lesson(headlines, units, glyph_images(encoder, units), encoder.unit_vectors(units))
