"""The mixed character-word model (Wang, Zhang and Zong, section 3.1).

For a word with the atomic vector x, and the character vectors c_j:

    composed = Σ_j gate_j ⊙ c_j        (1)
    gate_j   = tanh(W [c_j; x])        (2)  The authors' code adds 1, and so does our default.
    final    = max(x, composed)        (3)

`composition.py` then makes a sentence of its words. A word's vector does not depend on its
sentence, so a batch computes each distinct word once.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import MixedConfig
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.models.composition import Bags, Padded, Pooled, build_composition
from sentrep_core.models.encoder import Assets, Sentence, to_device
from sentrep_core.models.folded import Folded, Table
from sentrep_core.models.word_tables import Words, WordTables, indices

_FOLD_FROM = 5_000  # With fewer sentences, folding the vocabulary costs more than it saves.


class MixedEncoder(WordTables):
    """W distinct words are made of C distinct characters in P places, in D dimensions."""

    def __init__(self, config: MixedConfig, assets: Assets) -> None:
        super().__init__(config, assets)
        if self.has_gate:
            # W in two halves, so that each is applied once a word and once a character.
            self.gate_word = nn.Linear(self.width, self.width)
            self.gate_character = nn.Linear(self.width, self.width, bias=False)
            nn.init.normal_(self.gate_word.weight, std=0.01)
            nn.init.normal_(self.gate_character.weight, std=0.01)
            nn.init.zeros_(self.gate_word.bias)
        self.composition = build_composition(self.width, config)

    def word_parts(self, batch: Words) -> "WordParts":
        atomic = self.word_changes(self.initial, batch.words) * batch.known  # [W, D]
        if not self.has_both_parts:
            return WordParts(atomic, torch.zeros_like(atomic), atomic, atomic[:0], atomic[:0])
        distinct = self.character_changes(self.initial, batch.characters)  # [C, D]
        placed = distinct.index_select(0, batch.place_character)  # [P, D]
        if self.has_gate:
            from_word = self.gate_word(atomic).index_select(0, batch.place_word)
            from_character = self.gate_character(distinct).index_select(0, batch.place_character)
            gates = from_word.add_(from_character).tanh_()  # Eq. 2
            if self.config.gate == "authors":
                gates = 1 + gates
        else:
            gates = (1 / batch.sizes).index_select(0, batch.place_word).expand_as(placed)
        composed = torch.zeros_like(atomic).index_add_(0, batch.place_word, gates * placed)  # Eq. 1
        match self.config.word_layer:
            case "mixed" | "max-pool":
                # Eq. 3, in a form whose gradient is quicker.
                final = composed + F.relu(atomic - composed) * batch.known
            case "gate":
                final = (atomic + composed) / (1 + batch.known)
            case _:
                final = atomic + composed
        return WordParts(atomic, composed, final, placed, gates)

    def _weighted(self, words: Words) -> Tensor:
        final = self.word_parts(words).final
        if not self.config.damping:
            return final
        return final * torch.where(words.known, F.embedding(words.words.rows, self.emphasis), 1)

    def forward(self, batch: "MixedBatch") -> Tensor:
        sentences: Tensor = self.composition(self._weighted(batch.words), batch.sentences)
        return sentences  # [B, D]

    def batch(self, sentences: Sequence[Sentence]) -> "MixedBatch":
        distinct: dict[str, int] = {}
        tokens = indices(distinct.setdefault(word, len(distinct)) for word in chain(*sentences))
        layout = self.composition.index(tokens, indices(map(len, sentences)))
        return MixedBatch(self.index_words(list(distinct)), layout)

    def table_rows(self, batch: "MixedBatch") -> list[Tensor]:
        return [batch.words.words.slots, batch.words.characters.slots]

    @torch.no_grad()
    def inspect(self, words: Sequence[str]) -> "WordParts":
        """The parts of these words, on the host."""
        parts = self.word_parts(to_device(self.index_words(words), self.device))
        return to_device(parts, torch.device("cpu"))

    def unit_vectors(self, units: Sequence[str], part: str = "final") -> Floats:
        parts = ("final", "atomic", "pretrained", *["composed"] * self.has_both_parts)
        if part not in parts:
            raise InputError(f"This model has no {part} vectors. Choose from {', '.join(parts)}.")
        if part == "pretrained":
            return self.initial[[self.vocabulary.rows[word] for word in units]].cpu().numpy()
        chunks = (self.inspect(units[at : at + 2048]) for at in range(0, len(units) or 1, 2048))
        return np.concatenate([getattr(chunk, part).numpy() for chunk in chunks])

    @cached_property
    def _folded(self) -> Folded:
        composition, is_by_character = self.composition, self.config.word_layer == "character"
        assert isinstance(composition, Pooled)
        characters = [word for word in self.vocabulary.words if len(word) == 1]
        words = characters if is_by_character else self.vocabulary.words
        table = self.initial.new_empty(len(words), self.width)
        for at in range(0, len(words), 1024):
            part = to_device(self.index_words(words[at : at + 1024]), self.device)
            table[at : at + 1024] = composition.fold(self._weighted(part))
        in_unknown = None
        if self.has_both_parts and characters:
            alone = to_device(self.index_words(characters), self.device)
            alone = alone._replace(known=torch.zeros_like(alone.known))
            in_unknown = Table(characters, self.word_parts(alone).final)
        return Folded(Table(words, table), composition, is_by_character, in_unknown, self.has_gate)

    def train(self, mode: bool = True) -> Self:
        self.__dict__.pop("_folded", None)
        return super().train(mode)

    @torch.no_grad()
    def encode(self, texts: Sequence[str], as_spaced: bool = False) -> Tensor:
        is_worth_it = len(texts) >= _FOLD_FROM or (len(texts) > 1 and "_folded" in self.__dict__)
        if as_spaced or not is_worth_it or not isinstance(self.composition, Pooled):
            return super().encode(texts, as_spaced)
        return self._folded.encode(texts)


class MixedBatch(NamedTuple):
    words: Words
    sentences: Bags | Padded


class WordParts(NamedTuple):
    atomic: Tensor  # [W, D], zero for an unknown word
    composed: Tensor  # [W, D]
    final: Tensor  # [W, D]
    characters: Tensor  # [P, D]
    gates: Tensor  # [P, D]
