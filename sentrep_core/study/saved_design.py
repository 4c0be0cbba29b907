"""design.json, format 1: writing it, and reading it without trusting it."""

import json
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.design import MOST_SETS, Design, Factor, Lock
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.version import __version__
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.forms import word_form

_FORMAT = 1
Word = Annotated[str, Field(min_length=1, max_length=100)]


class _Version(BaseModel):
    format: int


class _File(BaseModel):
    pool: str
    size: int = Field(ge=0)
    model: str
    design: Design
    sets: dict[Annotated[int, Field(ge=1, le=9999)], list[Word]] = Field(
        min_length=1, max_length=MOST_SETS
    )
    extras: list[Annotated[str, Field(max_length=100)]]
    by_hand: list[int]
    words: list[dict[str, str | float | None]]


class SavedDesign(NamedTuple):
    design: Design
    """With its words, so that it gives the same lists."""
    words: pd.DataFrame
    """With the user's own columns."""
    origin: str
    size: int
    model: str

    def vetted(self, excluded: Sequence[str], locked: Sequence[str]) -> Design:
        """With more of the user's steps."""
        steps = {"excluded": (*self.design.excluded, *excluded), "locked": tuple(locked)}
        return self.design.model_copy(update=steps)


def design_file(built: Stimuli) -> bytes:
    """With the words too, since a later lexicon, or a lost file of norms, would draw others."""
    if not built.sets:
        raise InputError(msg("No set could be matched, so there is no design to save."))
    words = built.everything.query("condition != 'pseudoword'")[["word", *built.pool.own]]
    saved = {
        "format": _FORMAT,
        "sentrep": __version__,
        "pool": built.pool.origin,
        "size": built.pool.origin_size,
        "design": built.design.model_dump(),
        "sets": built.matcher.sets,
        "extras": built.places,
        "by_hand": built.unmatched,
        "model": built.pool.model,
        "words": json.loads(words.to_json(orient="records", double_precision=15)),
    }
    return json.dumps(saved, ensure_ascii=False, indent=1).encode()


def _parsed(content: bytes, name: str) -> _File:
    content = content.removeprefix(b"\xef\xbb\xbf")  # Notepad adds this mark.
    try:
        version = _Version.model_validate_json(content).format
    except ValidationError:
        raise InputError(msg("{name} is not a design that sentrep saved.", name=name)) from None
    if version > _FORMAT:
        raise InputError(msg("{name} is from a later sentrep. Upgrade to open it.", name=name))
    try:
        return _File.model_validate_json(content)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(
            msg("{name} was edited or damaged: it has no valid {place}.", name=name, place=place)
        ) from None


def _check_words(file: _File, name: str) -> None:
    """The file names each word twice, so an edit of one place shows."""
    typed = [row.get("word") for row in file.words]
    forms = {word_form(word) for word in typed if isinstance(word, str)}
    fillers = filter(None, file.extras[: file.design.fillers])
    wanted = file.design.fillers + file.design.pseudowords
    if file.extras and len(file.extras) != wanted:
        found = len(file.extras)
        raise InputError(
            msg(
                "The words of {name} no longer meet its design: it asks for {wanted} fillers and "
                "pseudowords, and has {found}. Draw it again with the new numbers.",
                name=name,
                wanted=wanted,
                found=found,
            )
        )
    chosen = [word for words in file.sets.values() for word in words]
    for word in [*chosen, *fillers]:
        if word not in forms:
            raise InputError(
                msg(
                    "The words of {name} no longer meet its design: {word} was not drawn for its "
                    "place. Undo the edit, load the design, and swap the word there.",
                    name=name,
                    word=word,
                )
            )


def _with_todays_names(design: Design, own_columns: list[str]) -> Design:
    """In a file of release b1abba7, a user's column may have one of our names, such as strokes.

    There ours is sentrep_strokes. Today theirs is input_strokes.
    """
    names = {}
    for column in own_columns:
        if column in CODEBOOK:
            names[column] = f"input_{column}"
            names[f"sentrep_{column}"] = column
    factors = []
    for factor in design.factors:
        column = Factor.parse(factor).column
        factors.append(names.get(column, column) + factor.removeprefix(column))
    tolerances = {names.get(column, column): limit for column, limit in design.tolerances.items()}
    return design.model_copy(update={"factors": tuple(factors), "tolerances": tolerances})


def read_design(content: bytes, name: str) -> SavedDesign:
    file = _parsed(content, name)
    _check_words(file, name)
    steps_so_far = len(file.design.excluded)
    sets = [str(Lock(number, words, steps_so_far)) for number, words in file.sets.items()]
    design = file.design.model_copy(
        update={
            "saved": tuple(sets),
            "locked": (),
            "extras": tuple(file.extras),
            "by_hand": tuple(file.by_hand),
        }
    )
    words = pd.DataFrame(file.words).astype({"word": str})
    design = _with_todays_names(design, list(words.columns.drop("word")))
    return SavedDesign(design, words, file.pool, file.size, file.model)
