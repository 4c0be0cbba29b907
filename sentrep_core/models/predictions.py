"""What does a model say of these texts or pairs? One row out for each row in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.messages import clauses, msg, term
from sentrep_core.metrics import Floats, cosines
from sentrep_core.progress import Progress, chunks, no_progress

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder
    from sentrep_core.models.network import Network

UNSURE = "unsure"
NO_TOPIC = "no topic"


def _notes(
    encoder: Encoder, texts: Sequence[str], answers: Floats, as_spaced: bool = False
) -> list[str]:
    """How each text was read. One that was not read has a row of NaN in `answers`."""
    notes = []
    for text, is_read in zip(texts, np.isfinite(answers[:, 0]).tolist(), strict=True):
        if is_read:
            notes.append(encoder.note(text, as_spaced))
        elif text.strip():
            notes.append(msg("nothing that the model can read"))
        else:
            notes.append(msg("empty"))
    return notes


def _note_column(notes: list[str]) -> pd.Series[str]:
    """Of objects, so that each note stays a message."""
    return pd.Series(notes, dtype=object)


def summed_notes(encoder: Encoder, texts: Sequence[str]) -> list[str]:
    """For results that have no row to put each text's note in."""
    notes = {
        number: note for number, text in enumerate(texts, start=1) if (note := encoder.note(text))
    }
    if not notes:
        return []
    first = min(notes)
    return [
        msg(
            "{count} of {total} texts were read in part. Text {number}: {note}.",
            count=len(notes),
            total=len(texts),
            number=first,
            note=notes[first],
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


def _pair_note(score: float, first_note: str, second_note: str) -> str:
    notes = [
        msg("{column}: {note}", column=term(column), note=note)
        for column, note in (("sentence1", first_note), ("sentence2", second_note))
        if note
    ]
    if notes:
        return clauses(notes)
    return msg("a vector is zero") if np.isnan(score) else ""


def similarities(
    network: Network,
    first: Sequence[str],
    second: Sequence[str],
    as_spaced: bool = False,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The cosine, and for a model with layers over pairs, also what those predict."""
    encoder = network.encoder
    scores = np.empty(len(first))
    notes: list[str] = []
    judged = []
    for rows in chunks(len(first), progress):
        first_vectors = encoder.encode(first[rows], as_spaced).numpy()
        second_vectors = encoder.encode(second[rows], as_spaced).numpy()
        scores[rows] = cosines(first_vectors, second_vectors)
        first_notes = _notes(encoder, first[rows], first_vectors, as_spaced)
        second_notes = _notes(encoder, second[rows], second_vectors, as_spaced)
        notes += map(_pair_note, scores[rows], first_notes, second_notes)
        if network.pairs:
            answers = network.judge(first_vectors, second_vectors)
            if network.pairs.labels:
                judged.append(_likeliest(answers, network.pairs.labels))
            else:
                judged.append(pd.DataFrame({"predicted": answers}))
    table = pd.DataFrame({"similarity": scores, "note": _note_column(notes)})
    return table.join(pd.concat(judged, ignore_index=True)) if judged else table


def classify_texts(
    network: Network, texts: Sequence[str], progress: Progress = no_progress
) -> pd.DataFrame:
    encoder = network.encoder
    # An empty table first, so that no texts at all still give the columns.
    tables = [_likeliest(np.empty((0, len(network.labels))), network.labels)]
    notes: list[str] = []
    for rows in chunks(len(texts), progress, 20_000):
        probabilities = network.classify(encoder.encode(texts[rows])).numpy()
        tables.append(_likeliest(probabilities, network.labels))
        notes += _notes(encoder, texts[rows], probabilities)
    table = pd.concat(tables, ignore_index=True).assign(note=_note_column(notes))
    return table.assign(doubt=doubts(table["confidence"].to_numpy(), len(network.labels)))
