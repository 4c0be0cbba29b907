"""What does a model say of these texts or pairs? One row out for each row in."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.metrics import cosines
from sentrep_core.models.encoder import Encoder
from sentrep_core.models.network import Network

Progress = Callable[[int, int], None]
"""Called with how many items are done, and of how many."""


def no_progress(done: int, total: int) -> None:
    pass


def chunks(total: int, progress: Progress, size: int = 5000) -> Iterator[slice]:
    for start in range(0, total, size):
        yield slice(start, start + size)
        progress(min(start + size, total), total)


def reading_note(encoder: Encoder, text: str, units: Sequence[str], as_spaced: bool) -> str:
    if units:
        return encoder.note(text, as_spaced)
    return "nothing that the model can read" if text.strip() else "empty"


def summed_notes(encoder: Encoder, texts: Sequence[str]) -> list[str]:
    """For results that have no row to put each text's note in."""
    notes = [(at, note) for at, text in enumerate(texts, start=1) if (note := encoder.note(text))]
    if not notes:
        return []
    return [
        f"{len(notes)} of {len(texts)} texts were read in part. Text {notes[0][0]}: {notes[0][1]}."
    ]


def similarities(
    encoder: Encoder,
    first: Sequence[str],
    second: Sequence[str],
    as_spaced: bool = False,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    scores, notes = np.empty(len(first)), []
    for rows in chunks(len(first), progress):
        vectors, remarks = [], []
        for side, texts in (("sentence1", first[rows]), ("sentence2", second[rows])):
            sentences = [encoder.read(text, as_spaced) for text in texts]
            vectors.append(encoder.embed(sentences).numpy())
            found = (
                reading_note(encoder, *both, as_spaced)
                for both in zip(texts, sentences, strict=True)
            )
            remarks.append([note and f"{side}: {note}" for note in found])
        scores[rows] = cosines(*vectors)
        for score, *both in zip(scores[rows], *remarks, strict=True):
            notes.append(
                "; ".join(filter(None, both)) or "a vector is zero" * bool(np.isnan(score))
            )
    return pd.DataFrame({"similarity": scores, "note": notes})


def require_classifier(network: Network, name: str = "This model") -> None:
    if not network.labels:
        raise InputError(
            f"{name} was trained on pairs, not on labelled texts, so it has no classes."
        )


def classify(
    network: Network, texts: Sequence[str], progress: Progress = no_progress
) -> pd.DataFrame:
    require_classifier(network)
    encoder = network.encoder
    best, confidence, notes = np.empty(len(texts), int), np.empty(len(texts)), []
    for rows in chunks(len(texts), progress):
        sentences = [encoder.read(text) for text in texts[rows]]
        probabilities = network.probabilities(sentences).numpy()
        best[rows], confidence[rows] = probabilities.argmax(axis=1), probabilities.max(axis=1)
        notes += [
            reading_note(encoder, *both, False) for both in zip(texts[rows], sentences, strict=True)
        ]
    predicted = np.where(np.isnan(confidence), "", np.array(network.labels)[best])
    return pd.DataFrame({"predicted": predicted, "confidence": confidence, "note": notes})
