"""Pretrained word vectors: our int8 table, and word2vec, GloVe and fastText files."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from sentrep_core.data.archives import is_compressed, open_unpacked
from sentrep_core.data.limits import MB
from sentrep_core.errors import InputError, message_of, require_gensim
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.text.segment import normalise
from sentrep_core.text.vocabulary import Vocabulary, choose_words

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_MOST_DIMENSIONS = 10_000
SCALES = ":scales"


def quantise(rows: Floats, bits: int = 8) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers with a scale a row. Cosines move by under 0.001, or about 0.01 with 4 bits."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    scales = np.maximum(largest / (2 ** (bits - 1) - 1), 1e-12).astype(np.float32)
    return np.round(rows / scales).astype(np.int8), scales


def packed(codes: NDArray[np.int8]) -> NDArray[Any]:
    """Codes that fit in four bits go two to a byte. Only such a result is unsigned."""
    if codes.shape[-1] % 2 or np.abs(codes).max(initial=0) > 7:
        return codes
    halves = (codes + 8).view(np.uint8)
    return halves[..., ::2] << 4 | halves[..., 1::2]


def unpacked(stored: NDArray[Any]) -> NDArray[np.int8]:
    if stored.dtype != np.uint8:
        return stored
    halves = np.stack([stored >> 4, stored & 15], axis=-1).reshape(*stored.shape[:-1], -1)
    return halves.view(np.int8) - np.int8(8)


def unpacked_weights(content: bytes) -> dict[str, NDArray[Any]]:
    stored = safetensors.numpy.load(content)
    for name in [name.removesuffix(SCALES) for name in stored if name.endswith(SCALES)]:
        stored[name] = unpacked(stored[name]) * stored.pop(name + SCALES)
    return stored


@dataclass(frozen=True, eq=False)
class WordVectors:
    vocabulary: Vocabulary
    codes: NDArray[np.int8]
    scales: Floats
    source: str
    """What they were learned from, for the model card."""
    skip_gram: str = ""
    """The shipped model whose skip-gram vectors went into these, if they hold more than that."""
    keeps_script: bool = False
    """Whether its words are as the corpus wrote them, and so perhaps Traditional."""

    @classmethod
    def stored(cls, vocab: Mapping[str, Any], tensors: Mapping[str, Any]) -> "WordVectors":
        vocabulary = Vocabulary(vocab["words"], vocab["counts"])
        codes = unpacked(np.asarray(tensors["codes"]))
        scales = np.asarray(tensors["scales"])
        if len(codes) != len(vocabulary.words):
            raise ValueError(f"{len(codes)} vectors for {len(vocabulary.words)} words")
        return cls(
            vocabulary,
            codes,
            scales,
            vocab["source"],
            vocab.get("skip_gram", ""),
            vocab.get("keeps_script", False),
        )

    def simplified(self) -> "WordVectors":
        """As the sentence models read them. Of two spellings, the commoner gives the vector."""
        if not self.keeps_script:
            return self
        spellings = self.vocabulary.spellings
        counts = self.vocabulary.counts
        rows = [self.vocabulary.rows[word] for word in spellings.values()]
        vocabulary = Vocabulary(list(spellings), counts and [counts[row] for row in rows])
        return WordVectors(vocabulary, self.codes[rows], self.scales[rows], self.source)

    @cached_property
    def centre(self) -> Floats:
        sums = np.zeros(self.codes.shape[1])
        for rows in self._parts(len(self.codes)):
            part = np.multiply(self.codes[rows], self.scales[rows], dtype=np.float32)
            sums += part.sum(axis=0, dtype=np.float64)
        return (sums / len(self.codes)).astype(np.float32)

    def _parts(self, count: int) -> list[slice]:
        """As floats the table is four times the size, so it is worked through in parts."""
        count = min(count, len(self.codes))
        return [slice(start, min(start + 500, count)) for start in range(0, count, 500)]

    def _centred(self, rows: Any) -> tuple[Floats, Floats]:
        table: Floats = np.multiply(self.codes[rows], self.scales[rows], dtype=np.float32)
        table -= self.centre
        return table, np.maximum(np.sqrt(np.einsum("wd,wd->w", table, table)), 1e-12)

    def centred(self, length: float = 1.0, rows: Any = slice(None)) -> Floats:
        """Without the direction that all skip-gram vectors share, and all of one length."""
        table, norms = self._centred(rows)
        table *= (length / norms)[:, None]
        return table

    @cached_property
    def norms(self) -> Floats:
        return np.concatenate([self._centred(rows)[1] for rows in self._parts(len(self.codes))])

    def cosines(self, direction: Floats, most: int) -> Floats:
        """Of the first rows of the centred table, with a vector of length one."""
        direction = direction.astype(np.float32)
        dots = np.concatenate([self.codes[rows] @ direction for rows in self._parts(most)])
        centred = dots * self.scales[:most, 0] - self.centre @ direction
        cosines: Floats = centred / self.norms[:most]
        return cosines


def from_skip_gram(
    learned: "KeyedVectors", counts: Mapping[str, int], most: int, source: str
) -> WordVectors:
    words = choose_words({word: counts.get(word, 0) for word in learned.index_to_key}, most)
    vocabulary = Vocabulary(words, [counts.get(word, 0) for word in words])
    return WordVectors(vocabulary, *quantise(learned[words]), source)


def _check_fasttext(file: io.BufferedReader, is_packed: bool) -> None:
    """gensim looks for the end of a word for ever, if the file ends among its words."""
    header = file.read(92)
    for _ in range(int.from_bytes(header[64:68], "little")):
        for byte in iter(lambda: file.read(1), b"\0"):
            if not byte:
                raise ValueError(msg("it ends among its words"))
        file.read(9)  # The word's count and kind.
    while is_packed and file.read(MB):
        pass


def _check_rows(file: io.BufferedReader, count: int, dimensions: int) -> None:
    """Go through what gensim will read, since it would hold a line of any length."""
    if dimensions > _MOST_DIMENSIONS:
        raise ValueError(msg("it has over {most:,} dimensions", most=_MOST_DIMENSIONS))
    lines = 0
    size = 0
    # A binary file's line ends fall anywhere, so its bytes are counted too.
    while lines <= count or size < count * 4 * dimensions:
        line = file.readline(MB)
        if not line:
            return
        if len(line) == MB:
            raise ValueError(msg("it has a line with no end"))
        lines += 1
        size += len(line)


def _open_vector_file(path: Path, most: int) -> "KeyedVectors":
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    name = str(path.resolve())
    with open_unpacked(path, path.name) as file:
        start = file.read(MB)
    if start.startswith(b"\x80") and b"gensim" in start[:200]:
        raise InputError(
            msg(
                "{name} is in gensim's own format, a pickle, which could run code when opened. "
                "Export it in Python: model = gensim.utils.SaveLoad.load(path), then "
                "getattr(model, 'wv', model).save_word2vec_format('vectors.txt').",
                name=path.name,
            )
        )
    if start.startswith(_FASTTEXT_MAGIC):
        with open_unpacked(path, path.name) as file:
            _check_fasttext(file, is_compressed(path))
        return load_facebook_vectors(name)
    first, _, rest = start.partition(b"\n")
    has_header = len(first.split()) == 2 and all(part.isdigit() for part in first.split())
    dimensions = int(first.split()[1]) if has_header else len(first.split()) - 1
    with open_unpacked(path, path.name) as file:
        _check_rows(file, most, dimensions)
    after_word = rest.partition(b" ")[2][:dimensions] if has_header else b""
    binary = bool(after_word.translate(None, b"0123456789.-+eEnaif \r\n"))
    return KeyedVectors.load_word2vec_format(
        name, binary=binary, no_header=not has_header, limit=most, unicode_errors="replace"
    )


def read_vector_file(path: Path, most: int) -> WordVectors:
    """A character that the file lacks starts as the mean of the words that contain it."""
    require_gensim()
    try:
        learned = _open_vector_file(path, most)
    except InputError:
        raise
    except Exception as error:  # gensim raises whatever its parser happens to meet.
        raise InputError(
            msg(
                "{name} is not a whole word2vec, GloVe or fastText vector file ({cause}).",
                name=path.name,
                cause=message_of(error),
            )
        ) from None
    rows: dict[str, Floats] = {}
    for word in learned.index_to_key[:most]:
        if word and "\ufffd" not in word:
            rows.setdefault(normalise(word), learned[word])
    if len(rows) < 2 or learned.vector_size < 2:
        raise InputError(
            msg("{name} has fewer than two UTF-8 words, each followed by a vector.", name=path.name)
        )
    for character, family in Vocabulary(list(rows)).families.items():
        if character not in rows:
            rows[character] = np.mean([rows[word] for word in family], axis=0)
    table = np.stack(list(rows.values()))
    if not np.isfinite(table).all():
        raise InputError(msg("{name} has vectors with NaN or infinite values.", name=path.name))
    return WordVectors(Vocabulary(list(rows)), *quantise(table), f"the vector file {path.name}")


def word2vec_bytes(words: Sequence[str], table: Floats, binary: bool) -> bytes:
    layout = " ".join(["%.6g"] * table.shape[1])
    lines = [b"%d %d" % table.shape]
    for word, row in zip(words, table.astype("<f4"), strict=True):
        numbers = row.tobytes() if binary else (layout % tuple(row.tolist())).encode()
        lines.append(word.encode() + b" " + numbers)
    return b"\n".join([*lines, b""])
