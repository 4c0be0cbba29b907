"""What a user asks of a list of stimuli."""

import re
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from sentrep_core.config import Settings
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.text.script import Script
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.forms import word_form

Layout = Literal["two-way", "four-way", "priming"]
USUAL_CUTS = {"two-way": (2, 60), "four-way": (6, 15), "priming": (2, 60)}
"""Nearly all familiar words are plain, so only the very end of the scale is opaque."""
USUAL_FLAGS = (
    "name",
    "rare",
    "loanword",
    "single morpheme",
    "abbreviation",
    "phrase",
    "function word",
    "coarse",
    "dialect",
)
CONTENT_WORDS = ("noun", "verb", "adjective", "idiom")
USUAL_LEAST_ZIPF = 3.3
PRIME_CONDITIONS = (
    msg("same-morpheme"),
    msg("same-character"),
    msg("semantic"),
    msg("unrelated"),
)
CONFOUNDS = (
    "zipf",
    "strokes",
    "c1_frequency",
    "c2_frequency",
    "c1_family",
    "c2_family",
    "part_of_speech",
    "word_structure",
)
"""The balance shows these, whether or not they are matched."""
MOST_SETS = 2000
FORMAT_1_SETTINGS = {
    "script": "as-typed",
    "least_zipf": 0.0,
    "screened": False,
    "percentiles_among": "rated",
    "drop_opposed": False,
    "practice": 0,
    "longest_run": 0,
}
"""What a design's file means by leaving these out, as those of format 1 do."""
ExtraKind = Literal["filler", "pseudoword"]
_TRANSPARENCY_CUTS = {
    "transparency": (3, 60),  # Wider, since another factor divides the few opaque words.
    "c1_transparency": USUAL_CUTS["four-way"],
    "c2_transparency": USUAL_CUTS["four-way"],
}


def column_label(column: str) -> str:
    """Ours can be translated, and a user's cannot. One of theirs never keeps a name of ours."""
    return term(column) if column in CODEBOOK else column


def level_label(column: str, level: str) -> str:
    return term(level) if column in CODEBOOK else level


class Factor(NamedTuple):
    column: str
    cuts: tuple[int, int]
    """The percentiles up to which a value is low, and from which it is high."""
    levels: tuple[str, ...] = ()
    """In place of low and high: the values of a category."""

    @classmethod
    def parse(cls, text: str) -> "Factor":
        """COLUMN, COLUMN:LOW:HIGH or COLUMN=LEVEL|LEVEL."""
        if cuts := re.fullmatch(r"(.+):(\d+):(\d+)", text):
            return cls(cuts[1], (int(cuts[2]), int(cuts[3])))
        column, _, levels = text.partition("=")
        usual = _TRANSPARENCY_CUTS.get(column, (40, 60))
        return cls(column, usual, tuple(filter(None, levels.split("|"))))

    @property
    def is_transparency(self) -> bool:
        return self.column in _TRANSPARENCY_CUTS


class Lock(NamedTuple):
    number: int
    forms: list[str]
    after: int | None = None
    """How many exclusions had been made when the set was approved, if that is known."""

    @classmethod
    def parse(cls, text: str) -> "Lock":
        parts = re.fullmatch(r"([1-9]\d{0,3}):([^@]+)(?:@(\d{1,6}))?", text)
        if parts is None:
            raise InputError(
                msg("A lock is a set's number and words, as in 3:书店+马虎, not {text}.", text=text)
            )
        number, words, after = parts.groups()
        forms = [word_form(word) for word in words.split("+")]
        return cls(int(number), forms, int(after) if after else None)

    def __str__(self) -> str:
        text = f"{self.number}:{'+'.join(self.forms)}"
        return text if self.after is None else f"{text}@{self.after}"


class Place(NamedTuple):
    """Of a trial that belongs to no set."""

    kind: ExtraKind
    is_practice: bool


class Design(Settings):
    sets: int = Field(40, ge=1, le=MOST_SETS)
    layout: Layout = "two-way"
    cuts: tuple[int, int] = USUAL_CUTS["two-way"]
    """The layout's percentiles: up to which a word is opaque, and from which it is transparent."""
    factors: tuple[str, ...] = Field((), max_length=4)
    """As `Factor.parse` takes them. They take the layout's place, or divide a priming's targets."""
    percentiles_among: Literal["filtered", "familiar", "rated"] = "filtered"
    """For transparency: the filtered words, or the lexicon's familiar or rated ones."""
    bounds: dict[str, tuple[float, float]] = {}
    """Where each factor's percentiles fell. A draw fills this in, so that a saved one has it."""
    script: Script = "simplified"
    tolerances: dict[str, float] = {}
    """For each column, how far apart any two words of a set may be. A category must be equal."""
    drop_opposed: bool = False
    """Stop matching on a column that works against a factor, and not only warn of it."""
    repeat_characters: bool = False
    excluded: tuple[str, ...] = ()
    """In order: words, characters that no word may contain, and swaps, written OLD=NEW."""
    locked: tuple[str, ...] = ()
    saved: tuple[str, ...] = ()
    """Sets from a design's file, written as locks are. Unlike those, they can be changed."""
    by_hand: tuple[int, ...] = ()
    """Those of them that were locked though they did not meet the design."""
    excluded_flags: tuple[str, ...] = USUAL_FLAGS
    least_zipf: float = Field(USUAL_LEAST_ZIPF, ge=0, le=8)
    screened: bool = True
    """Leave out the words that are model-labelled as unfit to be stimuli."""
    seed: int = Field(0, ge=0, lt=2**32)
    lengths: tuple[int, ...] = (2,)
    parts_of_speech: tuple[str, ...] = CONTENT_WORDS
    both_kinds: bool = True
    """Only words with both a vector and a gloss."""
    structures: tuple[str, ...] = ()
    sources: tuple[str, ...] = ("rated",)
    fillers: int = Field(0, ge=0, le=2000)
    pseudowords: int | None = Field(None, ge=0, le=2000)
    """None is as many as a list has words."""
    practice: int = Field(10, ge=0, le=100)
    extras: tuple[str, ...] = ()
    """A saved design's forms for its `places`, with an empty one for each that was not found."""
    lists: int = Field(0, ge=0, le=200)
    """0 is one for each condition."""
    rotate: bool = False
    """A list has one word of each set, in a Latin square. Otherwise it has them all."""
    longest_run: int = Field(4, ge=0)
    """The most like answers in a row. 0 is any number."""

    @property
    def is_priming(self) -> bool:
        return self.layout == "priming"

    @property
    def is_rotated(self) -> bool:
        """Nobody may see a target twice, so priming always is."""
        return self.rotate or self.is_priming

    def places(self, sets: int, conditions: int) -> list[Place]:
        """Fillers, pseudowords and then practice, for so many sets as were found."""
        pseudowords = self.pseudowords
        if pseudowords is None:
            pseudowords = self.fillers + (sets if self.is_rotated else sets * conditions)
        practice_pseudowords = self.practice // 2 if pseudowords else 0
        counts = {
            Place("filler", is_practice=False): self.fillers,
            Place("pseudoword", is_practice=False): pseudowords,
            Place("filler", is_practice=True): self.practice - practice_pseudowords,
            Place("pseudoword", is_practice=True): practice_pseudowords,
        }
        return [place for place, count in counts.items() for _ in range(count)]

    @property
    def crossed(self) -> list[Factor]:
        if self.factors or self.is_priming:
            return [Factor.parse(text) for text in self.factors]
        if self.layout == "two-way":
            return [Factor("transparency", self.cuts)]
        return [Factor("c1_transparency", self.cuts), Factor("c2_transparency", self.cuts)]

    @property
    def varied(self) -> list[str]:
        """What should differ between the conditions. A priming's factors are its targets'."""
        return [] if self.is_priming else [factor.column for factor in self.crossed]

    @property
    def reported(self) -> list[str]:
        """What should differ between the conditions, then what should not."""
        return [*self.varied, *self.tolerances]

    @property
    def balanced(self) -> list[str]:
        """What the balance shows: those, and then the usual confounds."""
        return list(dict.fromkeys([*self.reported, *CONFOUNDS]))

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        for factor in self.crossed:
            if not 0 <= factor.cuts[0] < factor.cuts[1] <= 100:
                raise ValueError(
                    msg(
                        "The low percentile of {column} must be below the high one, and both from "
                        "0 to 100.",
                        column=column_label(factor.column),
                    )
                )
        if twice := [name for name in self.reported if self.reported.count(name) > 1]:
            raise ValueError(
                msg(
                    "{column} is a factor, so it cannot also be matched or crossed again.",
                    column=column_label(twice[0]),
                )
            )
        return self
