"""A user's own labels, beside a model's classes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sentrep_core.text.script import to_simplified


class Accuracy(NamedTuple):
    rows: int
    """How many are labelled with one of the model's classes."""
    share_right: float


def as_classes(labels: Sequence[str], other_names: Mapping[str, str]) -> list[str]:
    """A label that is another name of a class, in either script, becomes that class."""
    classes = {to_simplified(name): label for name, label in other_names.items()}
    meant = {label: classes.get(to_simplified(label.strip()), label) for label in set(labels)}
    return [meant[label] for label in labels]


def foreign_labels(labels: Iterable[str], classes: Iterable[str]) -> list[str]:
    """Those that are no class of the model's. An empty cell is no label."""
    return sorted(set(labels) - {"", *classes})


def accuracy_on_classes(
    labels: Sequence[str], predicted: Sequence[str], classes: Iterable[str]
) -> Accuracy | None:
    """On the rows labelled with one of the classes, if any. An unread text counts as wrong."""
    known = set(classes)
    is_right = [
        label == answer for label, answer in zip(labels, predicted, strict=True) if label in known
    ]
    if not is_right:
        return None
    return Accuracy(len(is_right), sum(is_right) / len(is_right))
