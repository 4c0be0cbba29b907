"""What a user should see of the data before training starts."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from sentrep_core.config import GlyphConfig, MixedConfig, TrainConfig
from sentrep_core.data.datasets import Examples, all_texts
from sentrep_core.models.glyph_reader import chosen_font, units_of
from sentrep_core.runs.words import starting_vectors
from sentrep_core.text.glyphs import BLANK
from sentrep_core.text.segment import cut, normalise

_SAMPLE = 20_000


class Preview(NamedTuple):
    balance: pd.DataFrame | None
    """Rows of each class in each split."""
    coverage: float
    """The share of the training text's units that have a vector, or that the font can draw."""
    commonest_missing: list[str]
    warnings: list[str]


def _units(config: TrainConfig, texts: list[str]) -> tuple[Counter[str], set[str]]:
    """The units with their counts, and those that the model lacks."""
    if isinstance(config, GlyphConfig):
        counts = Counter(u for text in texts for u in units_of(text, config) if u != BLANK)
        font = chosen_font(config)[0]
        return counts, {unit for unit in counts if not all(map(font.has, unit))}
    assert isinstance(config, MixedConfig)
    by_character = config.word_layer == "character"
    counts = Counter(
        u for t in texts for u in ("".join(normalise(t).split()) if by_character else cut(t))
    )
    return counts, set(counts) - set(
        starting_vectors(config.vectors, config.max_words).vocabulary.rows
    )


def preview(config: TrainConfig, examples: Examples) -> Preview:
    train, balance, warnings = examples.splits["train"], None, []
    texts = all_texts(train.sample(min(len(train), _SAMPLE), random_state=0))
    counts, lacking = _units(config, texts)
    missing = Counter({unit: counts[unit] for unit in sorted(lacking)})
    if examples.labels:
        sizes = {split: rows["label"].value_counts() for split, rows in examples.splits.items()}
        balance = pd.DataFrame(sizes).fillna(0).astype(int).rename_axis("label").reset_index()
        if rare := balance.loc[balance["train"] < 5, "label"].tolist():
            warnings.append(f"These classes have under five training rows: {', '.join(rare[:8])}.")
    if isinstance(config, GlyphConfig):
        share = sum(len(units_of(text, config)) > config.length for text in texts) / len(texts)
        warnings += [f"{share:.0%} of the texts are cut to {config.length} {config.unit}s."] * (
            share > 0
        )
    if (held := len(examples.splits["valid"])) < 50:
        warnings.append(f"With {held} validation rows, the scores will be rough.")
    coverage = 1 - missing.total() / max(counts.total(), 1)
    return Preview(balance, coverage, [unit for unit, _ in missing.most_common(10)], warnings)
