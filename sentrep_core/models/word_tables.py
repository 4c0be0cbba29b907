"""The mixed model's vocabulary and vectors, and from words to the rows that they use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.config import MixedConfig
from sentrep_core.data.vectors import WordVectors, packed
from sentrep_core.messages import msg
from sentrep_core.models.encoder import Assets, Encoder, Sentence
from sentrep_core.text.segment import COMPOSED, KNOWN, SKIPPED, Token, cut, normalise, segment

_LONG_WORD = 64  # Characters.
Senses = Mapping[str, Sequence[Sequence[str]]]
"""For each character with several senses, the words that use each."""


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
    sizes: Tensor  # [W, 1] characters in each word
    repeats: Tensor  # [P, 1] how many of those each place stands for


def indices(values: Iterable[int]) -> Tensor:
    return torch.from_numpy(np.fromiter(values, dtype=np.int64))


def _merge_repeats(
    spellings: list[list[int]], word_rows: list[int]
) -> tuple[list[list[int]], Tensor]:
    """Spell each unknown word with each character once. Also how often each stood there, [P, 1]."""
    merged = []
    repeats: list[int] = []
    for spelling, row in zip(spellings, word_rows, strict=True):
        if row < 0:
            counts = Counter(spelling)
            merged.append(list(counts))
            repeats += counts.values()
        else:
            merged.append(spelling)
            repeats += [1] * len(spelling)
    return merged, indices(repeats)[:, None].float()


class StartingTable(nn.Module):
    """`WordVectors.centred`, for the rows asked for. Whole, it would be four times the size."""

    codes: Tensor
    scales: Tensor
    centre: Tensor
    factors: Tensor

    def __init__(self, vectors: WordVectors, length: float) -> None:
        super().__init__()
        buffers = {
            "codes": vectors.codes,
            "scales": vectors.scales,
            "centre": vectors.centre,
            "factors": length / vectors.norms[:, None],
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def __getitem__(self, rows: Tensor | Sequence[int] | int) -> Tensor:
        if not isinstance(rows, Tensor):
            rows = torch.tensor(rows, dtype=torch.long, device=self.codes.device)
        table = F.embedding(rows, self.codes) * F.embedding(rows, self.scales)
        return table.sub_(self.centre).mul_(F.embedding(rows, self.factors))

    def extend(self, vectors: Tensor) -> None:
        ones = torch.ones(len(vectors), 1)
        self.codes = torch.cat([self.codes, vectors + self.centre])
        self.scales = torch.cat([self.scales, ones])
        self.factors = torch.cat([self.factors, ones])


class Changes(nn.Module):
    """How far training has moved the rows that it met. Slot 0 is for all others and stays zero."""

    def __init__(self, rows: Sequence[int], width: int) -> None:
        super().__init__()
        self.delta = nn.Parameter(torch.zeros(len(rows) + 1, width))
        self.slots = {row: slot for slot, row in enumerate(rows, start=1)}

    def locate(self, rows: Sequence[int]) -> Rows:
        slots = indices(self.slots.get(row, 0) for row in rows)
        return Rows(indices(rows).clamp(min=0), slots)

    def forward(self, initial: StartingTable, located: Rows) -> Tensor:
        # An accelerator fills a dense gradient faster than it sorts a sparse one.
        changes = F.embedding(located.slots, self.delta, padding_idx=0, sparse=self.delta.is_cpu)
        return initial[located.rows] + changes


def build_assets(
    pretrained: WordVectors, training_counts: Mapping[str, int], senses: Senses | None = None
) -> Assets:
    vocab = {
        "source": pretrained.source,
        "words": pretrained.vocabulary.words,
        "counts": pretrained.vocabulary.counts,
        "training_counts": dict(training_counts),
        "senses": senses or {},
        "skip_gram": pretrained.skip_gram,
        "keeps_script": pretrained.keeps_script,
    }
    tensors = {
        "codes": torch.tensor(packed(pretrained.codes)),
        "scales": torch.tensor(pretrained.scales),
    }
    return Assets(vocab, tensors)


class WordTables(Encoder):
    config: MixedConfig
    emphasis: Tensor
    has_words = True
    head_rate = 50.0  # The other layers start near their goal, and a classifier starts from noise.

    def __init__(self, config: MixedConfig, assets: Assets) -> None:
        """Training may change the vectors of the words counted, and of their characters."""
        super().__init__()
        self.config = config
        pretrained = WordVectors.stored(assets.vocab, assets.tensors)
        senses = assets.vocab["senses"]
        training_counts: Mapping[str, int] = assets.vocab["training_counts"]
        self.pull = config.pull
        self.vocabulary = pretrained.vocabulary
        # A change needs no more precision than the vector that it changes.
        self.table_bits = 4 if assets.tensors["codes"].dtype == torch.uint8 else 8
        self.training_counts = training_counts
        self.has_gate = config.word_layer in ("gate", "mixed")
        self.has_both_parts = config.word_layer not in ("character", "word")
        self.sense_rows: dict[tuple[str, str], int] = {}
        self.initial = StartingTable(pretrained, config.vector_length)
        self._add_senses(senses)
        self.width = pretrained.codes.shape[1]
        rows = self.vocabulary.rows
        trained = [rows[word] for word in training_counts if word in rows]
        self.word_changes = Changes(sorted(trained), self.width)
        # Without senses, a character has one row in every word.
        words = training_counts if senses else set("".join(training_counts))
        spelled = {row for word in words for row in self.spelling(word)}
        self.character_changes = Changes(sorted(spelled), self.width)
        self.register_buffer("emphasis", self._emphasis(), persistent=False)

    def _emphasis(self) -> Tensor:
        """[words, 1]. The common words of any text say little about this one."""
        counts = self.vocabulary.counts
        damping = self.config.damping
        if not damping or not counts:
            return torch.ones(len(self.vocabulary.words), 1)
        return damping / (damping + torch.tensor(counts)[:, None] / sum(counts))

    def _add_senses(self, senses: Senses) -> None:
        """Section 4.5: a row a sense, starting between the character and that sense's words."""
        rows = self.vocabulary.rows
        table = self.initial
        added: list[Tensor] = []
        for character, groups in senses.items():
            for words in groups:
                for word in words:
                    self.sense_rows[word, character] = len(table.codes) + len(added)
                centre = table[rows[character]] + table[[rows[word] for word in words]].mean(dim=0)
                added.append(F.normalize(centre, dim=0) * self.config.vector_length)
        if added:
            table.extend(torch.stack(added))

    def spelling(self, word: str) -> list[int]:
        """The rows of the word's characters, or of their senses in this word."""
        if not self.has_both_parts:
            return []
        rows = self.vocabulary.rows
        if not self.sense_rows:
            return [rows[character] for character in word if character in rows]
        return [
            self.sense_rows.get((word, character), rows[character])
            for character in word
            if character in rows
        ]

    def can_read(self, word: str) -> bool:
        rows = self.vocabulary.rows
        return word in rows or (self.has_both_parts and any(part in rows for part in word))

    def read(self, text: str, as_spaced: bool = False) -> list[str]:
        rows = self.vocabulary.rows
        if self.config.word_layer == "character":
            return [character for character in normalise(text) if character in rows]
        return [word for word in cut(text, as_spaced) if word in rows or self.can_read(word)]

    def read_word(self, word: str) -> list[str]:
        units = word if self.config.word_layer == "character" else [word]
        return list(filter(self.can_read, units))

    def tokens(self, text: str, as_spaced: bool = False) -> list[Token]:
        if self.config.word_layer == "character":
            return segment(" ".join(text), as_spaced=True)
        return segment(text, as_spaced)

    def status(self, unit: str) -> str:
        if unit in self.vocabulary.rows:
            return KNOWN
        return COMPOSED if self.can_read(unit) else SKIPPED

    def units(self) -> list[str]:
        return self.vocabulary.words

    @cached_property
    def _plain_characters(self) -> frozenset[str]:
        """A text of only these loses nothing."""
        if self.config.word_layer == "word":
            return frozenset()
        return frozenset([" ", *(word for word in self.vocabulary.words if len(word) == 1)])

    def note(self, text: str, as_spaced: bool = False) -> str:
        if self._plain_characters.issuperset(normalise(text)):
            return ""
        tokens = self.tokens(text, as_spaced)
        skipped = dict.fromkeys(token.typed for token in tokens if not self.can_read(token.form))
        if not skipped:
            return ""
        return msg("no vector, so left out: {words}", words=" ".join(list(skipped)[:8]))

    def index_words(self, words: Sequence[str], merged: bool = False) -> Words:
        """If `merged`, a long unknown word has one place for each of its different characters."""
        rows = self.vocabulary.rows
        word_rows = [rows.get(word, -1) for word in words]
        spellings = list(map(self.spelling, words))
        sizes = indices(map(len, spellings))
        places = sizes
        repeats = torch.ones(int(sizes.sum()), 1)
        if merged and len(words) and sizes.max() > _LONG_WORD:
            spellings, repeats = _merge_repeats(spellings, word_rows)
            places = indices(map(len, spellings))
        distinct, place_character = indices(chain(*spellings)).unique(return_inverse=True)
        return Words(
            words=self.word_changes.locate(word_rows),
            known=(indices(word_rows) >= 0)[:, None],
            characters=self.character_changes.locate(distinct.tolist()),
            place_word=torch.repeat_interleave(places),
            place_character=place_character,
            sizes=sizes.clamp(min=1)[:, None],
            repeats=repeats,
        )

    def size(self, sentence: Sentence) -> int:
        return max(len(sentence), len("".join(sentence)) // 2)

    def tables(self) -> list[nn.Parameter]:
        return [self.word_changes.delta, self.character_changes.delta]

    def rates(self) -> dict[nn.Parameter, float]:
        return dict.fromkeys(self.tables(), self.config.table_learning_rate)
