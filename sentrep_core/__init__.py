"""Two small Chinese sentence encoders that explain themselves. docs/library.md is the manual."""

# The function `words` takes the place of the package of that name as an attribute here, so
# import from that package with `from sentrep_core.words import ...`.
from sentrep_core.api import (
    agreement,
    classify,
    compare_corpora,
    evaluate,
    gates,
    load,
    ngrams,
    pretrain,
    read_table,
    regress,
    senses,
    similarity,
    stimuli,
    train,
    whole_lexicon,
    words,
)
from sentrep_core.errors import InputError
from sentrep_core.version import __version__ as __version__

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
    "senses",
    "similarity",
    "stimuli",
    "train",
    "whole_lexicon",
    "words",
]
