"""The encoders, and what they say of texts. What is named here imports no torch."""

from sentrep_core.models.labels import accuracy_on_classes, as_classes, foreign_labels
from sentrep_core.models.predictions import (
    NO_TOPIC,
    UNSURE,
    classify_texts,
    doubt_limits,
    doubts,
    summed_notes,
)
from sentrep_core.models.scoring import score_answers, worst_errors

__all__ = [
    "NO_TOPIC",
    "UNSURE",
    "accuracy_on_classes",
    "as_classes",
    "classify_texts",
    "doubt_limits",
    "doubts",
    "foreign_labels",
    "score_answers",
    "summed_notes",
    "worst_errors",
]
