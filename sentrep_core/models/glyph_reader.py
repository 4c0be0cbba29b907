"""From a text to the images that the glyph model reads."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentrep_core.config import GlyphConfig
from sentrep_core.errors import InputError
from sentrep_core.messages import clauses, msg, term
from sentrep_core.models.encoder import Assets, Encoder, Sentence
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.glyphs import BLANK, HEIGHT, PACKAGED_FACE, WIDTHS, Font, packaged_font
from sentrep_core.text.script import to_simplified
from sentrep_core.text.segment import visible

_WORD = re.compile(r"\w+(?:['’]\w+)*|\S")


class GlyphBatch(NamedTuple):
    images: Tensor  # [G, pixels] uint8, each distinct image once; the first is blank
    frames: Tensor  # [B, L] rows of images, padded with the blank
    lengths: Tensor  # [B]


def units_of(text: str, config: GlyphConfig) -> list[str]:
    text = visible(text.lower() if config.lower_case else text)
    return list(BLANK.join(text.split())) if config.unit == "character" else _WORD.findall(text)


def chosen_font(config: GlyphConfig) -> tuple[Font, bytes]:
    """The font, with its file's bytes if it is the user's own."""
    if not config.font:
        return packaged_font(config.face or PACKAGED_FACE), b""
    try:
        content = Path(config.font).read_bytes()
    except OSError as error:
        raise InputError(
            msg(
                "Cannot read the font {font}: {reason}.",
                font=config.font,
                reason=term(error.strerror or type(error).__name__),
            )
        ) from None
    return Font(content, config.face, Path(config.font).name), content


def build_assets(config: GlyphConfig, texts: Iterable[str]) -> Assets:
    """Rendering differs between platforms, so a run keeps its bitmaps, and a user's own font."""
    font, content = chosen_font(config)
    tensors = {"font": torch.frombuffer(bytearray(content), dtype=torch.uint8)} if content else {}
    seen = {unit for text in texts for unit in units_of(text, config)[: config.length]}
    units = [BLANK, *sorted(unit for unit in seen - {BLANK} if any(map(font.has, unit)))]
    bitmaps = np.stack([font.draw(unit, config.unit) for unit in units])
    tensors["bitmaps"] = torch.from_numpy(bitmaps)
    characters = set("".join(seen - {BLANK}))
    vocab = {
        "font": Path(config.font).name or "noto-cjk-sans-otc",
        "face": font.face,
        "units": units,
        "lacking": sorted(character for character in characters if not font.has(character)),
    }
    return Assets(vocab, tensors)


class GlyphReader(Encoder):
    config: GlyphConfig
    gap = (BLANK,)

    def __init__(self, config: GlyphConfig, assets: Assets) -> None:
        super().__init__()
        self.config = config
        self.assets = assets
        self.shape = (HEIGHT, WIDTHS[config.unit])
        self.bitmaps = dict(
            zip(assets.vocab["units"], assets.tensors["bitmaps"].numpy(), strict=True)
        )
        self._stored = frozenset(self.bitmaps)

    @cached_property
    def font(self) -> Font:
        face = self.assets.vocab["face"]
        if "font" in self.assets.tensors:  # The user's own.
            return Font(self.assets.tensors["font"].numpy().tobytes(), face)
        return packaged_font(face)

    def image(self, unit: str) -> NDArray[np.uint8]:
        """A unit that training never saw is drawn now, and read like any other."""
        stored = self.bitmaps.get(unit)
        return self.font.draw(unit, self.config.unit) if stored is None else stored

    def units(self) -> list[str]:
        counts = character_counts()
        units = [unit for unit in self.assets.vocab["units"] if unit != BLANK]
        return sorted(units, key=lambda unit: -counts[to_simplified(unit)])

    def joined(self, units: Sentence) -> str:
        return ("" if self.config.unit == "character" else " ").join(units)

    def _has_ink(self, unit: str) -> bool:
        return unit != BLANK and (unit in self.bitmaps or any(map(self.font.has, unit)))

    def read(self, text: str, as_spaced: bool = False) -> list[str]:
        units = units_of(text, self.config)[: self.config.length]
        return units if any(map(self._has_ink, units)) else []

    def note(self, text: str, as_spaced: bool = False) -> str:
        is_short = self.config.unit == "character" and len(text) <= self.config.length
        if is_short and self._stored.issuperset(text):
            return ""
        units = units_of(text, self.config)
        return clauses([self._lacking_note(units), self._wide_note(units), self._long_note(units)])

    def _lacking_note(self, units: list[str]) -> str:
        unseen = [unit for unit in units[: self.config.length] if unit not in self.bitmaps]
        characters = dict.fromkeys("".join(unseen))
        lacking = [character for character in characters if not self.font.has(character)]
        if not lacking:
            return ""
        return msg("not in the font, so left blank: {characters}", characters=" ".join(lacking[:8]))

    def _wide_note(self, units: list[str]) -> str:
        if self.config.unit != "word":
            return ""
        wide = [word for word in units if len(word) > 7 and self.font.overflows(word)]
        if not wide:
            return ""
        return msg("too wide for its image, so cut: {words}", words=" ".join(wide[:3]))

    def _long_note(self, units: list[str]) -> str:
        length = self.config.length
        if len(units) <= length:
            return ""
        if self.config.unit == "word":
            return msg(
                "only the first {length} of {count} words were read",
                length=length,
                count=len(units),
            )
        return msg(
            "only the first {length} of {count} characters were read",
            length=length,
            count=len(units),
        )

    def cut_note(self, texts: Sequence[str]) -> list[str]:
        length = self.config.length
        cut = sum(len(units_of(text, self.config)) > length for text in texts if len(text) > length)
        if not cut:
            return []
        numbers = {"count": cut, "total": len(texts), "length": length}
        if self.config.unit == "word":
            return [msg("{count:,} of {total:,} texts are cut to {length:,} words.", **numbers)]
        return [msg("{count:,} of {total:,} texts are cut to {length:,} characters.", **numbers)]

    def _frames(self, sentences: Sequence[Sentence], rows: dict[str, int]) -> tuple[Tensor, Tensor]:
        lengths = np.fromiter(map(len, sentences), np.int64)
        widest_window = max(self.config.sizes)
        if self.config.second_layer:
            widest_window += 2
        width = max(int(lengths.max()), widest_window)
        if self.config.pooling == "printed":
            width = self.config.length
        frames = np.zeros((len(sentences), width), np.int64)
        placed = map(rows.__getitem__, chain.from_iterable(sentences))
        frames[np.arange(width) < lengths[:, None]] = np.fromiter(placed, np.int64)
        if self.training and self.config.blanking:
            frames *= (torch.rand(frames.shape) >= self.config.blanking).numpy()
        return torch.from_numpy(frames), torch.from_numpy(lengths)

    def _distinct(self, sentences: Sequence[Sentence]) -> tuple[dict[str, int], Tensor]:
        units = dict.fromkeys(chain(BLANK, *sentences))
        images = np.array(list(map(self.image, units))).reshape(len(units), -1)
        return dict(zip(units, range(len(units)), strict=True)), torch.from_numpy(images)

    def batch(self, sentences: Sequence[Sentence]) -> GlyphBatch:
        rows, images = self._distinct(sentences)
        return GlyphBatch(images, *self._frames(sentences, rows))
