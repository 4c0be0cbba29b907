"""What a regression is asked."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentrep_core.errors import InputError
from sentrep_core.messages import msg

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = ("=", "!=", *ORDERINGS)
KEEPABLE = ("no-answers", "pseudowords", "fillers", "errors")
_FILTER = re.compile(r"(.+?)(<=|>=|!=|==|=|<|>)(.*)", re.DOTALL)


class Filter(NamedTuple):
    column: str
    comparison: str
    values: Sequence[str]
    """For = and !=, any of these. An ordering has one."""

    @classmethod
    def parse(cls, text: str) -> "Filter":
        match = _FILTER.fullmatch(text)
        if match is None:
            raise InputError(
                msg(
                    "A filter is written as block=2, block!=practice or rt>200, not as {text}.",
                    text=text,
                )
            )
        column, comparison, value = map(str.strip, match.groups())
        comparison = comparison.replace("==", "=")
        if comparison in ORDERINGS:
            return cls(column, comparison, [value])
        if value.startswith('"') and value.endswith('"'):
            return cls(column, comparison, [value[1:-1]])
        return cls(column, comparison, [part.strip() for part in value.split("|")])


@dataclass(frozen=True)
class Question:
    outcome: str
    measures: Sequence[str] = ("transparency",)
    controls: Sequence[str] = ()
    interaction: str = ""
    """A predictor by which each measure's effect may vary."""
    baselines: Mapping[str, str] = field(default_factory=dict)
    """The level that a predictor's others are compared with. It makes numbers categories."""
    logged: Sequence[str] = ()
    inverse: bool = False
    """Fit -1000/RT."""
    random: Sequence[str] | None = None
    """Of subject and word. None is each that has several rows."""
    slopes: bool = True
    filters: Sequence[Filter] = ()
    keep: Sequence[str] = ()
    """Of KEEPABLE, the rows that would otherwise be left out."""
    accuracy: str = ""
    """The column that marks wrong answers, if not the one that its heading suggests."""
    bounds: tuple[float, float] | None = None
    trim_sd: float | None = None

    @property
    def tested(self) -> list[str]:
        """The measures, and what they interact with."""
        if self.interaction and self.interaction not in self.measures:
            return [self.interaction, *self.measures]
        return list(self.measures)

    @property
    def predictors(self) -> list[str]:
        return list(dict.fromkeys([*self.controls, *self.tested]))

    def check(self) -> None:
        """What is wrong whatever the data."""
        if not self.measures:
            raise InputError(msg("Choose a measure to test."))
        names = [self.outcome, *self.controls, *self.measures]
        for name in names:
            if names.count(name) > 1 or name == self.outcome == self.interaction:
                raise InputError(
                    msg("{name} is named twice. Give each column one role.", name=name)
                )
        if list(self.measures) == [self.interaction]:
            raise InputError(
                msg("{interaction} cannot interact with itself.", interaction=self.interaction)
            )
        for name in self.logged:
            if name != self.outcome and name not in self.predictors:
                raise InputError(
                    msg("{name} is not in the model, so its log cannot be taken.", name=name)
                )
        for name in self.baselines:
            if name not in self.predictors:
                raise InputError(
                    msg("{name} is not a predictor, so it can have no baseline.", name=name)
                )
        if self.inverse and self.outcome in self.logged:
            raise InputError(
                msg(
                    "Choose either the log of {outcome} or -1000/RT, not both.",
                    outcome=self.outcome,
                )
            )
        for kind in self.keep:
            if kind not in KEEPABLE:
                raise InputError(
                    msg(
                        "Only no-answers, pseudowords, fillers and errors can be kept, not {kind}.",
                        kind=kind,
                    )
                )
        if self.bounds is not None and not self.bounds[0] < self.bounds[1]:
            raise InputError(msg("The lower bound of the trimming must be below the upper one."))
        if self.trim_sd is not None and not self.trim_sd > 0:
            raise InputError(
                msg("The number of standard deviations to trim at must be above zero.")
            )
