"""The mixed character-word model (paper A, section 3).

A word's vector does not depend on its sentence, so a batch computes each distinct word once.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import MixedConfig, TrainConfig
from sentrep_core.data.vectors import WordVectors
from sentrep_core.models.composition import Bags, Pooled, Steps, build_composition
from sentrep_core.models.encoder import Encoder, Fixed, Sentence, to_device
from sentrep_core.models.folded import Folded, Table
from sentrep_core.text.segment import cut, normalise, segment
from sentrep_core.text.vocabulary import Vocabulary

Senses = Mapping[str, Sequence[Sequence[str]]]
"""For each character with several senses, the words that use each."""

_FOLD_FROM = 5_000  # With fewer sentences, folding the vocabulary costs more than it saves.


class Rows(NamedTuple):
    rows: Tensor  # [N] in the pretrained table
    slots: Tensor  # [N] in the table of changes


class Words(NamedTuple):
    """W distinct words, made of C distinct characters in P places."""

    words: Rows
    known: Tensor  # [W, 1] whether the word has an atomic vector
    characters: Rows
    place_word: Tensor  # [P]
    place_character: Tensor  # [P]
    sizes: Tensor  # [W, 1] places in each word


class MixedBatch(NamedTuple):
    words: Words
    sentences: Bags | Steps


class WordParts(NamedTuple):
    atomic: Tensor  # [W, D], zero for an unknown word
    composed: Tensor  # [W, D]
    final: Tensor  # [W, D]
    characters: Tensor  # [P, D]
    gates: Tensor  # [P, D]


def _indices(values: Iterable[int]) -> Tensor:
    return torch.from_numpy(np.fromiter(values, dtype=np.int64))


class Changes(nn.Module):
    """How far training has moved the rows that it met. Slot 0 is for all others and stays zero."""

    def __init__(self, rows: Sequence[int], width: int) -> None:
        super().__init__()
        self.delta = nn.Parameter(torch.zeros(len(rows) + 1, width))
        self.slots = {row: slot for slot, row in enumerate(rows, start=1)}

    def locate(self, rows: Sequence[int]) -> Rows:
        slots = _indices(self.slots.get(row, 0) for row in rows)
        return Rows(_indices(rows).clamp(min=0), slots)

    def forward(self, slots: Tensor) -> Tensor:
        # Accelerators update a whole table faster than they sort a sparse gradient.
        return F.embedding(slots, self.delta, padding_idx=0, sparse=self.delta.is_cpu)


def fixed_from(
    pretrained: WordVectors, training_counts: Mapping[str, int], senses: Senses | None = None
) -> Fixed:
    vocab = {
        "source": pretrained.source,
        "words": pretrained.vocabulary.words,
        "counts": pretrained.vocabulary.counts,
        "training_counts": dict(training_counts),
        "senses": senses or {},
    }
    tensors = {"codes": torch.tensor(pretrained.codes), "scales": torch.tensor(pretrained.scales)}
    return Fixed(vocab, tensors)


def pretrained_from(fixed: Fixed) -> WordVectors:
    vocabulary = Vocabulary(fixed.vocab["words"], fixed.vocab["counts"])
    codes, scales = fixed.tensors["codes"].numpy(), fixed.tensors["scales"].numpy()
    if len(codes) != len(vocabulary.words):
        raise ValueError(f"{len(codes)} vectors for {len(vocabulary.words)} words")
    return WordVectors(vocabulary, codes, scales, fixed.vocab["source"])


class MixedEncoder(Encoder):
    config: MixedConfig
    initial: Tensor
    emphasis: Tensor
    fixed_file = "pretrained.safetensors"
    head_rate = 50.0  # The other layers start near their goal, and a classifier starts from noise.

    def __init__(
        self,
        config: MixedConfig,
        pretrained: WordVectors,
        training_counts: Mapping[str, int],
        senses: Senses | None = None,
    ) -> None:
        """Training may change the vectors of the words counted, and of their characters."""
        super().__init__()
        self.config = config
        self.pretrained, self.pull = pretrained, config.pull
        self.vocabulary = pretrained.vocabulary
        self.training_counts = training_counts
        self.has_gate = config.word_layer in ("gate", "mixed")
        self.has_both_parts = config.word_layer not in ("character", "word")
        self.sense_rows: dict[tuple[str, str], int] = {}
        initial = torch.from_numpy(pretrained.centred(config.vector_length))
        self.register_buffer("initial", self._with_senses(initial, senses or {}), persistent=False)
        self.width = width = initial.shape[1]
        rows = self.vocabulary.rows
        self.word_changes = Changes(sorted(rows[w] for w in training_counts if w in rows), width)
        # Without senses, a character has one row in every word.
        words = training_counts if senses else set("".join(training_counts))
        spelled = {row for word in words for row in self.spelling(word)}
        self.character_changes = Changes(sorted(spelled), width)
        if self.has_gate:
            # W[x; c] in two halves, so that each is applied once a word and once a character.
            self.gate_word = nn.Linear(width, width)
            self.gate_character = nn.Linear(width, width, bias=False)
            nn.init.normal_(self.gate_word.weight, std=0.01)
            nn.init.normal_(self.gate_character.weight, std=0.01)
            nn.init.zeros_(self.gate_word.bias)
        self.composition = build_composition(width, config)
        self.register_buffer("emphasis", self._emphasis(), persistent=False)

    def _emphasis(self) -> Tensor:
        """[words, 1]. The common words of any text say little about this one."""
        counts, damping = self.vocabulary.counts, self.config.damping
        if not damping or not counts:
            return torch.ones(len(self.vocabulary.words), 1)
        return damping / (damping + torch.tensor(counts)[:, None] / sum(counts))

    @classmethod
    def from_fixed(cls, config: TrainConfig, fixed: Fixed) -> Self:
        assert isinstance(config, MixedConfig)
        return cls(
            config, pretrained_from(fixed), fixed.vocab["training_counts"], fixed.vocab["senses"]
        )

    def _with_senses(self, table: Tensor, senses: Senses) -> Tensor:
        """Section 4.5: a row a sense, starting between the character and that sense's words."""
        rows, added = self.vocabulary.rows, list[Tensor]()
        for character, groups in senses.items():
            for words in groups:
                self.sense_rows |= {(word, character): len(table) + len(added) for word in words}
                centre = table[rows[character]] + table[[rows[word] for word in words]].mean(dim=0)
                added.append(F.normalize(centre, dim=0) * self.config.vector_length)
        return torch.cat([table, torch.stack(added)]) if added else table

    def spelling(self, word: str) -> list[int]:
        """The rows of the word's characters, or of their senses in this word."""
        rows, senses = self.vocabulary.rows, self.sense_rows
        if not self.has_both_parts:
            return []
        return [senses.get((word, c), rows[c]) if senses else rows[c] for c in word if c in rows]

    def can_read(self, word: str) -> bool:
        rows = self.vocabulary.rows
        return word in rows or (self.has_both_parts and any(part in rows for part in word))

    def read(self, text: str, as_spaced: bool = False) -> list[str]:
        rows = self.vocabulary.rows
        if self.config.word_layer == "character":
            return [character for character in normalise(text) if character in rows]
        return [word for word in cut(text, as_spaced) if word in rows or self.can_read(word)]

    @cached_property
    def _plain_characters(self) -> frozenset[str]:
        """A text of only these loses nothing."""
        if self.config.word_layer == "word":
            return frozenset()
        return frozenset([" ", *(w for w in self.vocabulary.words if len(w) == 1)])

    def note(self, text: str, as_spaced: bool = False) -> str:
        if self._plain_characters.issuperset(normalise(text)):
            return ""
        if self.config.word_layer == "character":
            text, as_spaced = " ".join(text), True
        tokens = segment(text, as_spaced)
        skipped = dict.fromkeys(t.typed for t in tokens if not self.can_read(t.form))
        return f"no vector, so left out: {' '.join(list(skipped)[:8])}" if skipped else ""

    def index_words(self, words: Sequence[str]) -> Words:
        rows = self.vocabulary.rows
        word_rows = [rows.get(word, -1) for word in words]
        spellings = list(map(self.spelling, words))
        sizes = _indices(map(len, spellings))
        distinct, place_character = _indices(chain(*spellings)).unique(return_inverse=True)
        return Words(
            words=self.word_changes.locate(word_rows),
            known=(_indices(word_rows) >= 0)[:, None],
            characters=self.character_changes.locate(distinct.tolist()),
            place_word=torch.repeat_interleave(sizes),
            place_character=place_character,
            sizes=sizes.clamp(min=1)[:, None],
        )

    def _index_sentences(self, sentences: Sequence[Sentence], tokens: Tensor) -> Bags | Steps:
        lengths = _indices(map(len, sentences))
        return self.composition.index(tokens, lengths)

    def batch(self, sentences: Sequence[Sentence]) -> MixedBatch:
        distinct: dict[str, int] = {}
        tokens = _indices(distinct.setdefault(word, len(distinct)) for word in chain(*sentences))
        return MixedBatch(
            self.index_words(list(distinct)), self._index_sentences(sentences, tokens)
        )

    def word_parts(self, batch: Words) -> WordParts:
        words, characters = batch.words, batch.characters
        atomic = (F.embedding(words.rows, self.initial) + self.word_changes(words.slots)) * (
            batch.known
        )  # [W, D]
        if not self.has_both_parts:
            return WordParts(atomic, torch.zeros_like(atomic), atomic, atomic[:0], atomic[:0])
        distinct = F.embedding(characters.rows, self.initial) + self.character_changes(
            characters.slots
        )  # [C, D]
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
                # Eq. 3's maximum, in a form whose gradient is quicker.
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

    def forward(self, batch: MixedBatch) -> Tensor:
        sentences: Tensor = self.composition(self._weighted(batch.words), batch.sentences)
        return sentences  # [B, D]

    def tables(self) -> list[nn.Parameter]:
        return [self.word_changes.delta, self.character_changes.delta]

    def rates(self) -> dict[nn.Parameter, float]:
        return dict.fromkeys(self.tables(), self.config.table_learning_rate)

    @torch.no_grad()
    def inspect(self, words: Sequence[str]) -> WordParts:
        """The parts of these words, on the host."""
        parts = self.word_parts(to_device(self.index_words(words), self.device))
        return to_device(parts, torch.device("cpu"))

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
