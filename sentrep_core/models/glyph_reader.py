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
from sentrep_core.messages import msg, term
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
                "Cannot read the font {font}: {strerror}.",
                font=config.font,
                strerror=term(error.strerror),
            )
        ) from None
    return Font(content, config.face, Path(config.font).name), content


def build_assets(config: GlyphConfig, texts: Iterable[str]) -> Assets:
    """Rendering differs between platforms, so a run keeps its bitmaps, and a user's own font."""
    font, content = chosen_font(config)
    tensors = {"font": torch.frombuffer(bytearray(content), dtype=torch.uint8)} if content else {}
    seen = {unit for text in texts for unit in units_of(text, config)[: config.length]}
    units = [BLANK, *sorted(unit for unit in seen - {BLANK} if any(map(font.has, unit)))]
    tensors["bitmaps"] = torch.from_numpy(np.stack([font.draw(u, config.unit) for u in units]))
    vocab = {
        "font": Path(config.font).name or "noto-cjk-sans-otc",
        "face": font.face,
        "units": units,
        "lacking": sorted({c for unit in seen - {BLANK} for c in unit if not font.has(c)}),
    }
    return Assets(vocab, tensors)


class GlyphReader(Encoder):
    config: GlyphConfig
    gap = (BLANK,)

    def __init__(self, config: GlyphConfig, assets: Assets) -> None:
        super().__init__()
        self.config, self.assets = config, assets
        self.shape = (HEIGHT, WIDTHS[config.unit])
        self.bitmaps = dict(
            zip(assets.vocab["units"], assets.tensors["bitmaps"].numpy(), strict=True)
        )
        self._stored = frozenset(self.bitmaps)

    @cached_property
    def font(self) -> Font:
        own, face = self.assets.tensors.get("font"), self.assets.vocab["face"]
        return packaged_font(face) if own is None else Font(own.numpy().tobytes(), face)

    def image(self, unit: str) -> NDArray[np.uint8]:
        """A unit that training never saw is drawn now, and read like any other."""
        stored = self.bitmaps.get(unit)
        return self.font.draw(unit, self.config.unit) if stored is None else stored

    def units(self) -> list[str]:
        counts = character_counts()
        return sorted(self.assets.vocab["units"][1:], key=lambda unit: -counts[to_simplified(unit)])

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
        units, kind, length = units_of(text, self.config), self.config.unit, self.config.length
        unseen = [unit for unit in dict.fromkeys(units[:length]) if unit not in self.bitmaps]
        notes = []
        if lacking := [c for c in dict.fromkeys("".join(unseen)) if not self.font.has(c)]:
            notes.append(
                msg("not in the font, so left blank: {lacking}", lacking=" ".join(lacking[:8]))
            )
        if kind == "word" and (wide := [u for u in units if len(u) > 7 and self.font.overflows(u)]):
            notes.append(msg("too wide for its image, so cut: {wide}", wide=" ".join(wide[:3])))
        if len(units) > length:
            notes.append(
                msg(
                    "only the first {length} of {count} {kind}s were read",
                    length=length,
                    count=len(units),
                    kind=term(kind),
                )
            )
        return "; ".join(notes)

    def cut_note(self, texts: Sequence[str]) -> list[str]:
        length, unit = self.config.length, self.config.unit
        cut = sum(len(units_of(text, self.config)) > length for text in texts if len(text) > length)
        return [
            msg(
                "{cut:,} of {count:,} texts are cut to {length:,} {unit}s.",
                cut=cut,
                count=len(texts),
                length=length,
                unit=term(unit),
            )
        ] * bool(cut)

    def _frames(self, sentences: Sequence[Sentence], rows: dict[str, int]) -> tuple[Tensor, Tensor]:
        lengths = np.fromiter(map(len, sentences), np.int64)
        width = max(int(lengths.max()), max(self.config.sizes) + 2 * self.config.second_layer)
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
