"""Segmentation, scripts, glyph images and the dictionary."""

from sentrep_core.text.glyphs import BLANK, PACKAGED_FACE, cut_font, packaged_face_bytes
from sentrep_core.text.script import Script, Standard, is_han, is_traditional, to_traditional
from sentrep_core.text.segment import COMPOSED, KNOWN, SKIPPED, cut, normalise

__all__ = [
    "BLANK",
    "COMPOSED",
    "KNOWN",
    "PACKAGED_FACE",
    "SKIPPED",
    "Script",
    "Standard",
    "cut",
    "cut_font",
    "is_han",
    "is_traditional",
    "normalise",
    "packaged_face_bytes",
    "to_traditional",
]
