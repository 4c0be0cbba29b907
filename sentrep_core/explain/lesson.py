"""All that a browser needs to run the glyph model on a few headlines, and on changes to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import blanked, explain_text, glyph_images, look_alikes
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


def _trials(network: Network, text: str) -> list[dict[str, Any]]:
    explanation = explain_text(network, text)
    units, shares = explanation.units, explanation.by_unit()
    start, end = map(int, explanation.windows[["start", "end"]].iloc[0])
    # The two neighbours that do most for the topic, and the character that does.
    pairs = [at for at in range(len(units) - 1) if units[at] != units[at + 1]]
    changes = {"blank": (blanked(units, [(start, end)]), start, end)}
    if pairs:
        at = max(pairs, key=lambda at: shares[at] + shares[at + 1])
        changes["swap"] = ([*units[:at], units[at + 1], units[at], *units[at + 2 :]], at, at + 2)
    other = to_script(text, "simplified" if is_traditional(text) else "taiwan")
    changes["script"] = (network.encoder.read(other), 0, len(units))
    if characters := [at for at, unit in enumerate(units) if is_han(unit)]:
        at = max(characters, key=shares.__getitem__)
        alike = look_alikes(network.glyph, units[at])
        if found := [
            u for u in alike if is_han(u) and to_simplified(u) != to_simplified(units[at])
        ]:
            changes["lookalike"] = ([*units[:at], found[0], *units[at + 1 :]], at, at + 1)
    return [
        {"kind": kind, "units": new, "old": "".join(units[a:b]), "new": "".join(new[a:b])}
        for kind, (new, a, b) in changes.items()
        if new != units
    ]


def build_lesson(network: Network, texts: Sequence[str]) -> Lesson:
    encoder, config = network.glyph, network.glyph.config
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
    headlines: list[dict[str, Any]] = []
    for number, whole in enumerate(texts, start=1):
        if not encoder.read(text := "".join(encoder.read(whole)[:LONGEST_HEADLINE])):
            raise InputError(
                msg("Headline {number} has nothing that the model can draw.", number=number)
            )
        is_cut = len(encoder.read(whole)) > LONGEST_HEADLINE
        note = (
            msg(
                "only the first {longest_headline} characters are read",
                longest_headline=LONGEST_HEADLINE,
            )
            if is_cut
            else encoder.note(text)
        )
        headlines.append(
            {"units": encoder.read(text), "trials": _trials(network, text), "note": note}
        )
    shown = (u for line in headlines for one in (line, *line["trials"]) for u in one["units"])
    units = list(dict.fromkeys([BLANK, *shown]))
    return Lesson(headlines, units, glyph_images(encoder, units), encoder.unit_vectors(units))
