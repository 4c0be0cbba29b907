"""The glyph model (paper B, 3D-ConvLM): n-gram detectors over images of characters or words."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentrep_core.config import GlyphConfig, TrainConfig
from sentrep_core.errors import InputError
from sentrep_core.models.detectors import DIRECTIONS, Detectors
from sentrep_core.models.encoder import Encoder, Fixed, Sentence, by_length
from sentrep_core.text.glyphs import HEIGHT, PACKAGED_FACE, WIDTHS, Font, packaged_font
from sentrep_core.text.segment import visible

BLANK = " "
_COMPONENTS = 400  # All of a character's pixels, and enough of a word's to tell it from others.
_CACHED_UNITS = 4000  # So few that their sums stay in the processor's cache.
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
        raise InputError(f"Cannot read the font {config.font}: {error.strerror}.") from None
    return Font(content, config.face, Path(config.font).name), content


def fixed_from(config: GlyphConfig, texts: Iterable[str]) -> Fixed:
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
    return Fixed(vocab, tensors)


class GlyphEncoder(Encoder):
    config: GlyphConfig
    mean: Tensor
    whitening: Tensor
    fixed_file = "glyphs.safetensors"

    def __init__(self, config: GlyphConfig, fixed: Fixed) -> None:
        super().__init__()
        self.config, self.fixed = config, fixed
        self._needs_maps = config.pooling == "printed" or config.second_layer
        self.shape = (HEIGHT, WIDTHS[config.unit])
        self.bitmaps = dict(
            zip(fixed.vocab["units"], fixed.tensors["bitmaps"].numpy(), strict=True)
        )
        self._stored = frozenset(self.bitmaps)
        widths = [HEIGHT * WIDTHS[config.unit], *config.glyph_layers]
        if config.whiten:
            pixels, widths[0] = widths[0], min(widths[0], _COMPONENTS)
            self.register_buffer("mean", torch.zeros(pixels))
            self.register_buffer("whitening", torch.eye(pixels, widths[0]))
        self.glyph_layers = nn.Sequential()
        for below, above in pairwise(widths):
            if self.glyph_layers:
                self.glyph_layers.append(nn.ReLU())
            self.glyph_layers.append(nn.Linear(below, above))
        self.glyph_dropout = nn.Dropout(config.glyph_dropout)
        self.detectors = [
            Detectors(
                n, widths[-1], config.kernels, DIRECTIONS[config.directions], config.second_layer
            )
            for n in config.sizes
        ]
        self.by_size = nn.ModuleList(self.detectors)
        self.width = sum(
            len(group.bias) * self._pooled_positions(group) for group in self.detectors
        )

    @classmethod
    def from_fixed(cls, config: TrainConfig, fixed: Fixed) -> Self:
        assert isinstance(config, GlyphConfig)
        return cls(config, fixed)

    def _pooled_positions(self, group: Detectors) -> int:
        positions = self.config.length - group.span + 1
        return (positions - 7) // 3 + 1 if self.config.pooling == "printed" else 1

    @torch.no_grad()
    def fit_whitening(self) -> None:
        """Glyphs share most of their ink, and what tells them apart has little variance."""
        pixels = self.fixed.tensors["bitmaps"].flatten(1) / 255
        variances, axes = torch.linalg.eigh(torch.cov(pixels.T))
        variances, axes = variances[-_COMPONENTS:], axes[:, -_COMPONENTS:]
        gains = (variances.clamp(min=0) + 0.3 * variances.mean() + 1e-6).rsqrt()
        self.mean.copy_(pixels.mean(dim=0))
        self.whitening.copy_(axes * gains)

    @cached_property
    def font(self) -> Font:
        own, face = self.fixed.tensors.get("font"), self.fixed.vocab["face"]
        return packaged_font(face) if own is None else Font(own.numpy().tobytes(), face)

    def image(self, unit: str) -> NDArray[np.uint8]:
        """A unit that training never saw is drawn now, and read like any other."""
        stored = self.bitmaps.get(unit)
        return self.font.draw(unit, self.config.unit) if stored is None else stored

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
            notes.append(f"not in the font, so left blank: {' '.join(lacking[:8])}")
        if kind == "word" and (wide := [u for u in units if len(u) > 7 and self.font.overflows(u)]):
            notes.append(f"too wide for its image, so cut: {' '.join(wide[:3])}")
        if len(units) > length:
            notes.append(f"only the first {length} of {len(units)} {kind}s were read")
        return "; ".join(notes)

    def cut_note(self, texts: Sequence[str]) -> list[str]:
        length, unit = self.config.length, self.config.unit
        cut = sum(len(units_of(text, self.config)) > length for text in texts if len(text) > length)
        return [f"{cut:,} of {len(texts):,} texts are cut to {length:,} {unit}s."] * bool(cut)

    def reading_notes(self, texts: Sequence[str]) -> list[str]:
        """What `note` would say of a run's texts, summed up."""
        lacking = self.fixed.vocab["lacking"]
        blank = f"The font lacks {len(lacking)} characters, left blank: {''.join(lacking[:20])}"
        return [blank] * bool(lacking) + self.cut_note(texts)

    def _frames(self, sentences: Sequence[Sentence], rows: dict[str, int]) -> tuple[Tensor, Tensor]:
        lengths = np.fromiter(map(len, sentences), np.int64)
        width = max(int(lengths.max()), *(group.span for group in self.detectors))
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

    def pixels(self, images: Tensor) -> Tensor:
        pixels = images / 255
        return (pixels - self.mean) @ self.whitening if self.config.whiten else pixels

    def features(self, images: Tensor) -> Tensor:
        features: Tensor = self.glyph_dropout(self.glyph_layers(self.pixels(images)))
        return features  # [G, F]

    def feature_maps(self, batch: GlyphBatch) -> list[Tensor]:
        """For each n, every detector at every window: [B, P, K]."""
        glyphs = self.features(batch.images)
        return [group(glyphs, batch.frames) for group in self.detectors]

    def pool(self, maps: Sequence[Tensor], lengths: Tensor) -> Tensor:
        groups = zip(self.detectors, maps, strict=True)
        if self.config.pooling == "printed":
            return torch.cat([group.pool_as_printed(found) for group, found in groups], dim=1)
        return torch.cat([group.pool_globally(found, lengths) for group, found in groups], dim=1)

    def _tables(self, images: Tensor) -> list[Tensor]:
        glyphs = self.features(images)
        return [group.table(glyphs) for group in self.detectors]

    def _strongest(self, tables: Sequence[Tensor], frames: Tensor, lengths: Tensor) -> Tensor:
        groups = zip(self.detectors, tables, strict=True)
        return torch.cat([group.strongest(table, frames, lengths) for group, table in groups], 1)

    def forward(self, batch: GlyphBatch) -> Tensor:
        if self._needs_maps:
            return self.pool(self.feature_maps(batch), batch.lengths)
        return self._strongest(
            self._tables(batch.images), batch.frames, batch.lengths
        )  # [B, width]

    @torch.no_grad()
    def embed(self, sentences: Sequence[Sentence]) -> Tensor:
        """Each distinct character is projected once for all the texts."""
        if self._needs_maps or self.config.unit == "word":
            return super().embed(sentences)
        rows, images = self._distinct(sentences)
        tables = self._tables(images.to(self.device))
        result = torch.full((len(sentences), self.width), torch.nan)
        for chosen in by_length(sentences, _CACHED_UNITS):
            frames, lengths = self._frames([sentences[row] for row in chosen], rows)
            result[chosen] = self._strongest(
                tables, frames.to(self.device), lengths.to(self.device)
            ).to(result)
        return result

    def rates(self) -> dict[nn.Parameter, float]:
        rate = self.config.learning_rate * self.config.glyph_rate
        return dict.fromkeys(self.glyph_layers.parameters(), rate)
