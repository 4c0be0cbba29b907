"""Drawing characters and words as the small images that the glyph model reads."""

import io
import threading
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTCollection, TTFont
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sentrep_core.errors import InputError
from sentrep_core.messages import msg

Bitmap = NDArray[np.uint8]

BLANK = " "
HEIGHT = 20
WIDTHS = {"character": 20, "word": 131}
PACKAGED_FACE = "Noto Sans CJK SC"  # The collection's first face is Japanese.
# One cell and baseline for all: cropping to the ink would lose position. Words leave room for p, y.
_SIZE_AND_BASELINE = {"character": (20, 17), "word": (16, 15)}


class Font:
    def __init__(self, content: bytes | Path, face: str = "", name: str = msg("The font")) -> None:
        """A path is for a large collection, which then stays on the disk."""

        def opened() -> io.BytesIO | Path:
            return io.BytesIO(content) if isinstance(content, bytes) else content

        try:
            file = opened()
            is_collection = not isinstance(content, bytes) or content.startswith(b"ttcf")
            faces = (
                TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
            )
            families = [font["name"].getBestFamilyName() for font in faces]
        except Exception:  # fontTools raises whatever its parser happens to meet.
            raise InputError(msg("{name} is not a TrueType or OpenType font.", name=name)) from None
        if face not in families and (face or len(families) > 1):
            raise InputError(
                msg(
                    "Set face to one of the families in {name}: {families}.",
                    name=name,
                    families=", ".join(families),
                )
            )
        index = families.index(face) if face else 0
        self.face: str = families[index]
        self._codes = frozenset(faces[index].getBestCmap() or ())
        self._sized = {
            # The basic layout is the one that every build of Pillow has.
            unit: ImageFont.truetype(opened(), size, index, "", ImageFont.Layout.BASIC)
            for unit, (size, _) in _SIZE_AND_BASELINE.items()
        }
        self._lock = threading.Lock()  # FreeType faces are not thread-safe.
        self.draw = lru_cache(maxsize=30_000)(self._draw)

    def has(self, character: str) -> bool:
        return ord(character) in self._codes

    def _drawable(self, text: str) -> str:
        """A missing character would be drawn as an inked box."""
        return "".join(character if self.has(character) else " " for character in text)

    def overflows(self, word: str) -> bool:
        with self._lock:
            return self._sized["word"].getlength(self._drawable(word)) > WIDTHS["word"]

    def _draw(self, text: str, unit: str) -> Bitmap:
        """[HEIGHT, width], from 0 for paper to 255 for ink."""
        image = Image.new("L", (WIDTHS[unit], HEIGHT))
        left, anchor = (WIDTHS[unit] // 2, "ms") if unit == "character" else (0, "ls")
        with self._lock:
            ImageDraw.Draw(image).text(
                (left, _SIZE_AND_BASELINE[unit][1]),
                self._drawable(text),
                255,
                self._sized[unit],
                anchor,
            )
        return np.asarray(image)


def packaged_font_path() -> Path:
    import noto_cjk_sans_otc

    return Path(noto_cjk_sans_otc.FONT_PATH)


@cache
def packaged_font(face: str = PACKAGED_FACE) -> Font:
    return Font(packaged_font_path(), face, msg("the packaged font"))


def packaged_face_bytes() -> bytes:
    """The Simplified face as a font file of its own."""
    with TTCollection(packaged_font_path(), lazy=True) as collection:
        face = next(f for f in collection.fonts if f["name"].getBestFamilyName() == PACKAGED_FACE)
        content = io.BytesIO()
        face.save(content, reorderTables=None)
    return content.getvalue()


def cut_font(text: str) -> bytes:
    """The packaged face, with only these characters."""
    from fontTools import subset

    font = TTFont(io.BytesIO(packaged_face_bytes()))
    content = io.BytesIO()
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
    cutter.populate(text=text)
    cutter.subset(font)
    font.save(content)
    return content.getvalue()
