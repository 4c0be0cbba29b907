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
        bounds = np.append(0, (marks - np.arange(len(marks)))[rows[marks] == bulk.ENDS])
        tokens, offsets = (
            torch.from_numpy(a).to(self.vectors.device) for a in (rows[~is_mark], bounds)
        )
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
        lookup = self.known.lookup
        rows, unknown = (
            (lookup.characters(texts), []) if self.is_by_character else lookup.words(texts)
        )
        sums, sizes = self.known.sums(rows)
        if unknown and (characters := self.in_unknown_words):
            places, distinct = pd.factorize(np.array(unknown, object))
            composed, lengths = characters.sums(characters.lookup.characters(distinct.tolist()))
            composed = self.composition.fold(composed if self.is_gated else composed / lengths)
            owners = np.flatnonzero(rows == bulk.ENDS).searchsorted(
                np.flatnonzero(rows == bulk.UNKNOWN)
            )
            is_read = lengths.cpu().numpy()[places, 0] > 0
            owned, used = (torch.from_numpy(a[is_read]).to(sums.device) for a in (owners, places))
            sums.index_add_(0, owned, composed.index_select(0, used))
            sizes += owned.bincount(minlength=len(texts))[:, None]
        return self.composition.finish(sums.div_(sizes)).cpu()  # No words give 0 / 0, or NaN.
