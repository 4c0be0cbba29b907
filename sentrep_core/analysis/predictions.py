"""What does a model say of these texts or pairs? One row out for each row in."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
import torch

from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats, cosines
from sentrep_core.models.encoder import Encoder
from sentrep_core.models.network import Network, PairHead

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


def _likeliest(probabilities: Floats, labels: Sequence[str]) -> pd.DataFrame:
    confidence = probabilities.max(axis=1).astype(float)
    predicted = np.where(np.isnan(confidence), "", np.array(labels)[probabilities.argmax(axis=1)])
    return pd.DataFrame({"predicted": predicted, "confidence": confidence})


@torch.no_grad()
def judge_pairs(head: PairHead, first: Floats, second: Floats) -> pd.DataFrame:
    sides = (torch.from_numpy(side).to(head.steps.device) for side in (first, second))
    probabilities = head(*sides).softmax(dim=1)
    if head.labels:
        return _likeliest(probabilities.cpu().numpy(), head.labels)
    return pd.DataFrame({"predicted": (probabilities @ head.steps).cpu().numpy()})


def similarities(
    network: Network,
    first: Sequence[str],
    second: Sequence[str],
    as_spaced: bool = False,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The cosine, and for a model with layers over pairs, also what those predict."""
    encoder, scores, notes, judged = network.encoder, np.empty(len(first)), [], []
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
        if network.pairs:
            judged.append(judge_pairs(network.pairs, *vectors))
        for score, *both in zip(scores[rows], *remarks, strict=True):
            notes.append(
                "; ".join(filter(None, both)) or "a vector is zero" * bool(np.isnan(score))
            )
    found = pd.DataFrame({"similarity": scores, "note": notes})
    return found.join(pd.concat(judged, ignore_index=True)) if judged else found


def require_classifier(network: Network, name: str = "This model") -> None:
    if not network.labels:
        raise InputError(
            f"{name} was trained on pairs, not on labelled texts, so it has no classes for one text."
        )


def classify(
    network: Network, texts: Sequence[str], progress: Progress = no_progress
) -> pd.DataFrame:
    require_classifier(network)
    encoder = network.encoder
    found, notes = [_likeliest(np.empty((0, len(network.labels))), network.labels)], []
    for rows in chunks(len(texts), progress):
        sentences = [encoder.read(text) for text in texts[rows]]
        found.append(_likeliest(network.probabilities(sentences).numpy(), network.labels))
        notes += [
            reading_note(encoder, *both, False) for both in zip(texts[rows], sentences, strict=True)
        ]
    return pd.concat(found, ignore_index=True).assign(note=notes)
