"""The mixed character-word model (Wang, Zhang and Zong, section 3.1).

For a word with the atomic vector x, and the character vectors c_j:

    composed = Σ_j gate_j ⊙ c_j        (1)
    gate_j   = tanh(W [c_j; x])        (2)  The authors' code adds 1, and so does our default.
    final    = max(x, composed)        (3)

That gate adds a word's term to a character's, so it cannot tell how well the two fit. With
`fit_width`, it also opens in the dimensions where they agree, and one number scales all of it:

    gate_j   = fit_j · (1 + tanh(W [c_j; x] + a ⊙ x ⊙ c_j))
    fit_j    = sigmoid(MLP([x; c_j; x ⊙ c_j; position]))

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
from sentrep_core.messages import comma_list, msg
from sentrep_core.metrics import Floats
from sentrep_core.models.composition import Bags, Padded, Pooled, build_composition
from sentrep_core.models.encoder import Assets, Sentence, to_device
from sentrep_core.models.folded import Folded, FoldedTable
from sentrep_core.models.word_tables import Words, WordTables, indices
from sentrep_core.text.bulk import in_parts

_AGREEMENT = 10.0  # At the start. It makes that term about ±2.
_FOLD_FROM = 5_000  # With fewer sentences, folding the vocabulary costs more than it saves.
_FOLDED_AT_ONCE = 1024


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
        self.fit = CompatibilityGate(self.width, config) if config.fit_width else None
        self.composition = build_composition(self.width, config)

    def word_parts(self, batch: Words, openings: Tensor | None = None) -> "WordParts":
        return self.mix(batch, *self.look_up(batch), openings)

    def look_up(self, batch: Words) -> tuple[Tensor, Tensor]:
        atomic = self.word_changes(self.initial, batch.words) * batch.known  # [W, D]
        if not self.has_both_parts:
            return atomic, atomic[:0]
        return atomic, self.character_changes(self.initial, batch.characters)  # [C, D]

    def mix(
        self, batch: Words, atomic: Tensor, distinct: Tensor, openings: Tensor | None = None
    ) -> "WordParts":
        """`openings`, [P, 1], overrule the gates wherever they are not NaN."""
        if not self.has_both_parts:
            return WordParts(atomic, torch.zeros_like(atomic), atomic, atomic[:0], atomic[:0])
        placed = distinct.index_select(0, batch.place_character)  # [P, D]
        if self.has_gate:
            gates = self._gates(batch, atomic, distinct, placed)
        else:
            gates = (1 / batch.sizes).index_select(0, batch.place_word).expand_as(placed)
        if self.config.shorten:
            placed = placed * (1 - self.config.shorten * batch.known[batch.place_word])
        if openings is not None:
            gates = torch.where(openings.isnan(), gates, openings)
        gated = gates * placed * batch.repeats
        composed = torch.zeros_like(atomic).index_add_(0, batch.place_word, gated)  # Eq. 1
        match self.config.word_layer:
            case "mixed" | "max-pool":
                # Eq. 3, in a form whose gradient is quicker.
                final = composed + F.relu(atomic - composed) * batch.known
            case "gate":
                final = (atomic + composed) / (1 + batch.known)
            case _:
                final = atomic + composed
        return WordParts(atomic, composed, final, placed, gates)

    def _gates(self, batch: Words, atomic: Tensor, distinct: Tensor, placed: Tensor) -> Tensor:
        from_word = self.gate_word(atomic).index_select(0, batch.place_word)
        from_character = self.gate_character(distinct).index_select(0, batch.place_character)
        sums = from_word.add_(from_character)
        fits = None
        if self.fit:
            agreement, fits = self.fit(batch, atomic, distinct, placed)
            sums += agreement
        gates: Tensor = sums.tanh_()  # Eq. 2
        if self.config.gate == "authors":
            gates = 1 + gates
        if fits is not None:
            gates = gates * fits
        return gates  # [P, D]

    def gate_parameters(self) -> list[nn.Parameter]:
        return [
            parameter
            for name, parameter in self.named_parameters()
            if name.startswith(("gate_", "fit."))
        ]

    def rates(self) -> dict[nn.Parameter, float]:
        rates = super().rates()
        if self.config.guide:  # A guided gate learns from its ratings alone.
            rates |= dict.fromkeys(self.gate_parameters(), 0)
        return rates

    def _weighted(self, words: Words, openings: Tensor | None = None) -> Tensor:
        final = self.word_parts(words, openings).final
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
        return MixedBatch(self.index_words(list(distinct), merged=True), layout)

    def table_rows(self, batch: "MixedBatch") -> list[Tensor]:
        return [batch.words.words.slots, batch.words.characters.slots]

    @torch.no_grad()
    def inspect(self, words: Sequence[str]) -> "WordParts":
        """The parts of these words, on the host."""
        parts = self.word_parts(to_device(self.index_words(words), self.device))
        return to_device(parts, torch.device("cpu"))

    @torch.no_grad()
    def embed_with_gate(
        self, sentences: Sequence[Sentence], word: str, position: int, opening: float
    ) -> Floats:
        """With one character's gate in one word set: 0 closes it, and 1 lets all of it through."""
        batch = self.batch(sentences)
        words = list(dict.fromkeys(chain(*sentences)))
        batch = batch._replace(words=self.index_words(words))  # Every place by itself.
        openings = torch.full((len(batch.words.place_word), 1), torch.nan)
        first = int(torch.searchsorted(batch.words.place_word, words.index(word)))
        openings[first + len(self.spelling(word[: position - 1]))] = opening
        batch = to_device(batch, self.device)
        weighted = self._weighted(batch.words, openings.to(self.device))
        vectors: Floats = self.composition(weighted, batch.sentences).cpu().numpy()
        return vectors

    @torch.no_grad()
    def word_vectors(self, words: Sequence[str]) -> Floats:
        """Each word as a sentence of its own. One that cannot be read is NaN."""
        vectors = np.empty((len(words), self.width), np.float32)
        rest = np.arange(len(words))
        if self._is_folded and self.config.word_layer != "character":
            rows = np.array([self.vocabulary.rows.get(word, -1) for word in words], int)
            known = self._folded.known.vectors[rows[rows >= 0]]
            vectors[rows >= 0] = self._folded.composition.finish(known).cpu()
            rest = rest[rows < 0]
        vectors[rest] = self.embed([self.read_word(words[row]) for row in rest.tolist()]).numpy()
        return vectors

    def unit_vectors(self, units: Sequence[str], part: str = "final") -> Floats:
        parts = ["final", "atomic", "pretrained"]
        if self.has_both_parts:
            parts.append("composed")
        if part not in parts:
            raise InputError(
                msg(
                    "This model has no {part} vectors. Choose from {parts}.",
                    part=part,
                    parts=comma_list(parts),
                )
            )
        if part == "pretrained":
            return self.initial[[self.vocabulary.rows[word] for word in units]].cpu().numpy()
        chunks = (self.inspect(units[rows]) for rows in in_parts(units))
        return np.concatenate([getattr(chunk, part).numpy() for chunk in chunks])

    @property
    def _is_folded(self) -> bool:
        """Whether `_folded` has been computed, and so costs nothing more."""
        return "_folded" in self.__dict__

    @cached_property
    def _folded(self) -> Folded:
        composition = self.composition
        is_by_character = self.config.word_layer == "character"
        assert isinstance(composition, Pooled)
        characters = [word for word in self.vocabulary.words if len(word) == 1]
        words = characters if is_by_character else self.vocabulary.words
        table = self.emphasis.new_empty(len(words), self.width)
        for start in range(0, len(words), _FOLDED_AT_ONCE):
            rows = slice(start, start + _FOLDED_AT_ONCE)
            part = to_device(self.index_words(words[rows]), self.device)
            table[rows] = composition.fold(self._weighted(part))
        in_unknown = None
        if self.has_both_parts and characters:
            alone = to_device(self.index_words(characters), self.device)
            alone = alone._replace(known=torch.zeros_like(alone.known))
            in_unknown = FoldedTable(characters, self.word_parts(alone).final)
        return Folded(
            FoldedTable(words, table), composition, is_by_character, in_unknown, self.has_gate
        )

    def train(self, mode: bool = True) -> Self:
        self.__dict__.pop("_folded", None)
        return super().train(mode)

    @torch.no_grad()
    def encode(self, texts: Sequence[str], as_spaced: bool = False) -> Tensor:
        is_worth_it = len(texts) >= _FOLD_FROM or (len(texts) > 1 and self._is_folded)
        if as_spaced or not is_worth_it or not isinstance(self.composition, Pooled):
            return super().encode(texts, as_spaced)
        return self._folded.encode(texts)


class CompatibilityGate(nn.Module):
    """Its first layer is in parts, so that each is applied once a word and once a character."""

    def __init__(self, width: int, config: MixedConfig) -> None:
        super().__init__()
        self.scale = width**0.5 / config.vector_length  # Makes x ⊙ c as long as x.
        self.agreement = nn.Parameter(torch.full((width,), _AGREEMENT))
        self.word = nn.Linear(width, config.fit_width)
        self.character = nn.Linear(width, config.fit_width, bias=False)
        self.product = nn.Linear(width, config.fit_width, bias=False)
        self.position = nn.Linear(3, config.fit_width, bias=False)
        self.output = nn.Linear(config.fit_width, 1)

    def forward(
        self, batch: Words, atomic: Tensor, distinct: Tensor, placed: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The term inside the tanh, [P, D], and the factor, [P, 1]."""
        owners = batch.place_word
        beside = F.pad(owners, (1, 1), value=-1)
        is_first = owners != beside[:-2]
        is_last = owners != beside[2:]
        position = torch.column_stack([is_first, is_last, 1 / batch.sizes[owners]])
        products = atomic.index_select(0, owners) * placed * self.scale
        hidden = self.product(products)
        hidden += self.word(atomic).index_select(0, owners)
        hidden += self.character(distinct).index_select(0, batch.place_character)
        # In a word with no atomic vector, a character has one gate wherever it stands.
        hidden += self.position(position * batch.known[owners])
        return self.agreement * products, self.output(hidden.relu_()).sigmoid()


class MixedBatch(NamedTuple):
    words: Words
    sentences: Bags | Padded


class WordParts(NamedTuple):
    atomic: Tensor  # [W, D], zero for an unknown word
    composed: Tensor  # [W, D]
    final: Tensor  # [W, D]
    characters: Tensor  # [P, D]
    gates: Tensor  # [P, D]
