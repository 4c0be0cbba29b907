"""What does a model say of these texts or pairs? One row out for each row in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.messages import msg, term
from sentrep_core.metrics import Floats, cosines
from sentrep_core.progress import Progress, chunks, no_progress

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder
    from sentrep_core.models.network import Network

UNSURE, NO_TOPIC = "unsure", msg("no topic")
_UNREAD = msg("nothing that the model can read")


def _notes(
    encoder: Encoder, texts: Sequence[str], answers: Floats, as_spaced: bool = False
) -> list[str]:
    return [
        encoder.note(text, as_spaced) if is_read else _UNREAD if text.strip() else "empty"
        for text, is_read in zip(texts, np.isfinite(answers[:, 0]).tolist(), strict=True)
    ]


def summed_notes(encoder: Encoder, texts: Sequence[str]) -> list[str]:
    """For results that have no row to put each text's note in."""
    notes = [(at, note) for at, text in enumerate(texts, start=1) if (note := encoder.note(text))]
    if not notes:
        return []
    return [
        msg(
            "{count} of {count2} texts were read in part. Text {notes}: {notes2}.",
            count=len(notes),
            count2=len(texts),
            notes=notes[0][0],
            notes2=term(notes[0][1]),
        )
    ]


def doubt_limits(classes: int) -> dict[str, float]:
    """The top probabilities under which each applies. Near-equal odds mean that no class fits."""
    return {NO_TOPIC: min(3.5 / classes, 0.35), UNSURE: 0.6}


def doubts(confidence: Floats | float, classes: int) -> NDArray[np.str_]:
    limits = doubt_limits(classes)
    return np.select([np.less(confidence, limit) for limit in limits.values()], list(limits), "")


def _likeliest(probabilities: Floats, labels: Sequence[str]) -> pd.DataFrame:
    confidence = probabilities.max(axis=1).astype(float)
    predicted = np.where(np.isnan(confidence), "", np.array(labels)[probabilities.argmax(axis=1)])
    return pd.DataFrame({"predicted": predicted, "confidence": confidence})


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
            vectors.append(encoder.encode(texts, as_spaced).numpy())
            side_notes = _notes(encoder, texts, vectors[-1], as_spaced)
            remarks.append([note and f"{side}: {note}" for note in side_notes])
        scores[rows] = cosines(*vectors)
        if network.pairs:
            answers, labels = network.judge(*vectors), network.pairs.labels
            judged.append(
                _likeliest(answers, labels) if labels else pd.DataFrame({"predicted": answers})
            )
        for score, *both in zip(scores[rows], *remarks, strict=True):
            notes.append(
                "; ".join(filter(None, both)) or msg("a vector is zero") * bool(np.isnan(score))
            )
    table = pd.DataFrame({"similarity": scores, "note": notes})
    return table.join(pd.concat(judged, ignore_index=True)) if judged else table


def classify_texts(
    network: Network, texts: Sequence[str], progress: Progress = no_progress
) -> pd.DataFrame:
    encoder = network.encoder
    tables, notes = [_likeliest(np.empty((0, len(network.labels))), network.labels)], []
    for rows in chunks(len(texts), progress, 20_000):
        probabilities = network.classify(encoder.encode(texts[rows])).numpy()
        tables.append(_likeliest(probabilities, network.labels))
        notes += _notes(encoder, texts[rows], probabilities)
    table = pd.concat(tables, ignore_index=True).assign(note=notes)
    return table.assign(doubt=doubts(table["confidence"].to_numpy(), len(network.labels)))
