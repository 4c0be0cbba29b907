"""Two small Chinese sentence encoders that explain themselves. docs/library.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentrep_core.errors import InputError

if TYPE_CHECKING:
    from sentrep_core.functions import agreement, classify, evaluate, gates, load, ngrams  # noqa: I001
    from sentrep_core.functions import read_table, similarity, whole_lexicon, words
    from sentrep_core.runs.pretraining import pretrain
    from sentrep_core.runs.training import train
    from sentrep_core.responses import regress
    from sentrep_core.studies import compare_corpora, stimuli

__all__ = [
    "InputError",
    "agreement",
    "classify",
    "compare_corpora",
    "evaluate",
    "gates",
    "load",
    "ngrams",
    "pretrain",
    "read_table",
    "regress",
    "similarity",
    "stimuli",
    "train",
    "whole_lexicon",
    "words",
]
_HOMES = {"train": "runs.training", "pretrain": "runs.pretraining"}
_HOMES |= dict.fromkeys(["stimuli", "compare_corpora"], "studies")
_HOMES["regress"] = "responses"
__version__ = "0.1.0"


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # Or a misspelt name would pass the type checker.

    def __getattr__(name: str) -> Any:
        """Imported on first use, since only training needs torch from the start."""
        if name not in __all__:
            raise AttributeError(f"sentrep_core has no {name}. It has: {', '.join(__all__)}.")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'functions')}"), name)
