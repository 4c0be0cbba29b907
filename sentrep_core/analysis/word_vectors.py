"""A mixed model's word vectors, for other tools."""

import numpy as np

from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.models.mixed import MixedEncoder

PARTS = ("final", "atomic", "composed", "pretrained")


def word_vectors(encoder: MixedEncoder, words: list[str], part: str = "final") -> Floats:
    if part not in PARTS:
        raise InputError(f"There are no {part} vectors. Choose from {', '.join(PARTS)}.")
    if part == "pretrained":
        return encoder.initial[[encoder.vocabulary.rows[word] for word in words]].cpu().numpy()
    if part == "composed" and not encoder.has_both_parts:
        raise InputError("This model does not compose words from their characters.")
    chunks = (encoder.inspect(words[at : at + 2048]) for at in range(0, len(words), 2048))
    return np.concatenate([getattr(parts, part).numpy() for parts in chunks])


def word2vec_bytes(encoder: MixedEncoder, part: str = "final", binary: bool = False) -> bytes:
    words = [word for word in encoder.vocabulary.words if word.split() == [word]]
    table = word_vectors(encoder, words, part).astype("<f4")
    layout = " ".join(["%.6g"] * table.shape[1])
    lines = (
        word.encode()
        + b" "
        + (row.tobytes() if binary else (layout % tuple(row.tolist())).encode())
        for word, row in zip(words, table, strict=True)
    )
    return b"\n".join([b"%d %d" % table.shape, *lines, b""])
