"""What does the glyph model see differently when a text changes script?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sentrep_core.text.dictionary import traditional_forms
from sentrep_core.text.script import Standard, to_simplified, to_traditional

if TYPE_CHECKING:
    from sentrep_core.models.glyph import GlyphEncoder

_VISIBLE = 64  # Of 255. Smaller changes are antialiasing.


def both_scripts(text: str, standard: Standard = "taiwan") -> tuple[str, str]:
    """Each is wholly in its script, also where the text mixes the two."""
    return to_simplified(text), to_traditional(text, standard)


def compare_glyphs(encoder: GlyphEncoder, simplified: str, traditional: str) -> pd.DataFrame:
    """A row a character. One encoder draws both, so that the font's face is the same."""
    rows = []
    pairs = zip(encoder.read(simplified), encoder.read(traditional), strict=True)
    for simplified_unit, traditional_unit in pairs:
        simplified_image = encoder.image(simplified_unit).astype(int)
        traditional_image = encoder.image(traditional_unit).astype(int)
        differs = abs(simplified_image - traditional_image) >= _VISIBLE
        forms = traditional_forms(simplified_unit)
        rows.append(
            {
                "simplified": simplified_unit,
                "traditional": traditional_unit,
                "simplified_ink": simplified_image.mean() / 255,
                "traditional_ink": traditional_image.mean() / 255,
                "differing_pixels": int(differs.sum()),
                "merges": " ".join(forms) if len(forms) > 1 else "",
            }
        )
    return pd.DataFrame(rows)


def merged_characters(compared: pd.DataFrame) -> pd.DataFrame:
    """From `compare_glyphs`: each character that `merges` several, with those that it is here."""
    merging = compared[compared["merges"] != ""]
    by_character = merging.groupby(["simplified", "merges"], sort=False)
    return by_character["traditional"].unique().reset_index()
