"""A mixed model's word layer as tables, for encoding many texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from sentrep_core.models.composition import Pooled
from sentrep_core.text import bulk


class FoldedTable:
    def __init__(self, units: Sequence[str], vectors: Tensor) -> None:
        self.lookup = bulk.Lookup({unit: row for row, unit in enumerate(units)})
        self.vectors = vectors

    def sums(self, rows: bulk.Indices) -> tuple[Tensor, Tensor]:
        """The sum of each text's rows, and how many those were."""
        is_mark = rows < 0
        marks = np.flatnonzero(is_mark)
        tokens_before_mark = marks - np.arange(len(marks))
        bounds = np.append(0, tokens_before_mark[rows[marks] == bulk.ENDS])
        tokens = torch.from_numpy(rows[~is_mark]).to(self.vectors.device)
        offsets = torch.from_numpy(bounds).to(self.vectors.device)
        sums = F.embedding_bag(tokens, self.vectors, offsets, mode="sum", include_last_offset=True)
        return sums, offsets.diff()[:, None]


@dataclass(frozen=True)
class Folded:
    known: FoldedTable
    composition: Pooled
    is_by_character: bool
    in_unknown_words: FoldedTable | None
    """With no atomic vector to gate it, a character gives the same to every word."""
    is_gated: bool
    """Gated characters are summed, and others averaged."""

    def encode(self, texts: Sequence[str]) -> Tensor:
        unknown: list[str] = []
        if self.is_by_character:
            rows = self.known.lookup.characters(texts)
        else:
            rows, unknown = self.known.lookup.words(texts)
        sums, sizes = self.known.sums(rows)
        if unknown and self.in_unknown_words:
            # Each distinct unknown word is composed once, then added to every text that has it.
            word_rows, distinct = pd.factorize(np.array(unknown, object))
            composed, lengths = self._compose(self.in_unknown_words, distinct.tolist())
            text_ends = np.flatnonzero(rows == bulk.ENDS)
            text_rows = text_ends.searchsorted(np.flatnonzero(rows == bulk.UNKNOWN))
            is_read = lengths.cpu().numpy()[word_rows, 0] > 0
            in_texts = torch.from_numpy(text_rows[is_read]).to(sums.device)
            words = torch.from_numpy(word_rows[is_read]).to(sums.device)
            sums.index_add_(0, in_texts, composed.index_select(0, words))
            sizes += in_texts.bincount(minlength=len(texts))[:, None]
        return self.composition.finish(sums.div_(sizes)).cpu()  # No words give 0 / 0, or NaN.

    def _compose(self, characters: FoldedTable, words: list[str]) -> tuple[Tensor, Tensor]:
        """The vectors of unknown words, and how many characters of each could be read."""
        sums, lengths = characters.sums(characters.lookup.characters(words))
        return self.composition.fold(sums if self.is_gated else sums / lengths), lengths
