"""design.json: writing it, and reading it without trusting it."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import pandas as pd
from pydantic import BaseModel, Field, StrictInt, ValidationError, model_validator

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.design import FORMAT_1_SETTINGS, MOST_SETS, Design, Factor, Lock
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.text import dictionary
from sentrep_core.version import __version__
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.forms import word_form

_FORMAT = 2
Word = Annotated[str, Field(min_length=1, max_length=100)]


class _Version(BaseModel):
    format: StrictInt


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

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """A setting that came later must not take today's default."""
        if saved["format"] == 1 and isinstance(saved.get("design"), dict):
            return saved | {"design": FORMAT_1_SETTINGS | saved["design"]}
        return saved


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


def _real_words(built: Stimuli) -> pd.DataFrame:
    """In a priming design, the `word` of an extra is its prime, which is always real."""
    extras = pd.concat([built.extras, built.practice])
    if len(extras) and not built.design.is_priming:
        extras = extras[extras["condition"] == "filler"]
    words = pd.concat([built.items, built.targets, extras])
    if len(extras) and built.design.is_priming:
        filler_targets = extras.loc[extras["condition"] == "filler", "target"]
        words = pd.concat([words, pd.DataFrame({"word": filler_targets})])
    return words[["word", *built.pool.own]]


def design_file(built: Stimuli) -> bytes:
    """With the words too, since a later lexicon, or a lost file of norms, would draw others."""
    if not built.sets:
        raise InputError(msg("No set could be matched, so there is no design to save."))
    words = _real_words(built)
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


def _kinds_of_extras(file: _File, name: str) -> list[str]:
    """Where the number of pseudowords was left open, it is what the others leave."""
    design = file.design
    found = len(file.extras)
    if design.pseudowords is None:
        rest = max(found - design.fillers - design.practice, 0)
        design = design.model_copy(update={"pseudowords": rest})
    places = design.places(sets=0, conditions=0)
    if found and found != len(places):
        raise InputError(
            msg(
                "The words of {name} no longer meet its design: it asks for {wanted} fillers, "
                "pseudowords and practice items, and has {found}. Draw it again with the new "
                "numbers.",
                name=name,
                wanted=len(places),
                found=found,
            )
        )
    return [place.kind for place in places[:found]]


def _check_words(file: _File, name: str) -> None:
    """The file names each real word twice, so an edit of one place shows.

    Whether the sets still match is judged when they are drawn, by the norms of that day.
    """
    real = [word for words in file.sets.values() for word in words]
    made_up = []
    for extra, kind in zip(file.extras, _kinds_of_extras(file, name), strict=True):
        *primes, target = extra.split("+")
        real += primes
        if kind == "filler":
            real.append(target)
        else:
            made_up.append(target)
    typed = [row.get("word") for row in file.words]
    listed = {word_form(word) for word in typed if isinstance(word, str)}
    misplaced = [word for word in real if word and word not in listed]
    if made_up:
        known = {*listed, *dictionary.jieba_words().tolist()}
        misplaced += [word for word in made_up if word and word in known]
    if misplaced:
        raise InputError(
            msg(
                "The words of {name} no longer meet its design: {word} was not drawn for its "
                "place. Undo the edit, load the design, and swap the word there.",
                name=name,
                word=misplaced[0],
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
