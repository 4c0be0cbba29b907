"""A classifier's topics under the names that the pages show, and back from those names."""

from collections.abc import Sequence

from pages._ui.text import class_name
from pages._ui.translation import LANGUAGES, catalogue, tr
from sentrep_core.messages import translate
from sentrep_core.models import as_classes
from sentrep_core.runs import Run


def shown_topic(run: Run, label: str) -> str:
    """In the visitor's language. A label from their file may be no class at all, and stays."""
    return tr(class_name(run, label)) if label in run.record.labels else label


def labels_as_classes(run: Run, labels: Sequence[str]) -> list[str]:
    """A shipped model's topics may be labelled as any language of the app shows them."""
    if not run.is_shipped:
        return list(labels)
    names = {
        translate(class_name(run, label), catalogue(language)): label
        for language in LANGUAGES
        for label in run.record.labels
    }
    return as_classes(labels, names)
