"""What does the glyph model see differently when a text changes script?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.text.dictionary import traditional_forms
from sentrep_core.text.script import Standard, is_traditional, to_simplified, to_traditional

if TYPE_CHECKING:
    from sentrep_core.models.glyph import GlyphEncoder

_VISIBLE = 64  # Of 255. Smaller changes are antialiasing.


def both_scripts(text: str, standard: Standard = "taiwan") -> tuple[str, str]:
    """The one that the text is written in is the text itself."""
    return to_simplified(text) if is_traditional(text) else text, to_traditional(text, standard)


def compare_glyphs(encoder: GlyphEncoder, simplified: str, traditional: str) -> pd.DataFrame:
    """A row a character. One encoder draws both, so that the font's face is the same."""
    rows = []
    for one, other in zip(encoder.read(simplified), encoder.read(traditional), strict=True):
        first, second = encoder.image(one).astype(int), encoder.image(other).astype(int)
        forms = traditional_forms(one)
        rows.append(
            {
                "simplified": one,
                "traditional": other,
                "simplified_ink": first.mean() / 255,
                "traditional_ink": second.mean() / 255,
                "differing_pixels": int(np.sum(abs(first - second) >= _VISIBLE)),
                "merges": " ".join(forms) if len(forms) > 1 else "",
            }
        )
    table = pd.DataFrame(rows)
    table.attrs["face"] = encoder.assets.vocab["face"]
    return table
