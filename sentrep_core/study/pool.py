"""The words that stimuli are drawn from, with a user's norms, and which of them a design allows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from sentrep_core.data.export import beside_input
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg, term
from sentrep_core.study.design import Design, Factor
from sentrep_core.words.forms import word_form
from sentrep_core.words.selection import flagged, select_words

TOLERANCES = {
    "log_frequency": 0.15,
    "length": 0.0,
    "log_family_size": 0.15,
    "c1_family": 15.0,
    "c2_family": 15.0,
    "strokes": 2.0,
    "word_structure": 0.0,
    "part_of_speech": 0.0,
}
_MOST_LEVELS, _MOST_CONDITIONS = 6, 16


def with_norms(pool: pd.DataFrame, items: Sequence[str], values: pd.DataFrame) -> pd.DataFrame:
    """Add a user's columns by word. Norms by character give the first, the last and the sum."""
    forms = pd.Index([word_form(item) for item in items])
    # Where 後 and 后 are both listed, the one typed in Simplified is meant.
    order = np.argsort(forms != pd.Index(items), kind="stable")
    norms = values.set_axis(forms).iloc[order]
    norms = norms[~norms.index.duplicated()]
    if (forms.str.len() == 1).mean() > 0.9:
        letters = pool["form"].map(list).explode()
        spelled = norms.reindex(letters).set_axis(letters.index).groupby(level=0)
        sides = {
            "first": spelled.first(skipna=False),
            "last": spelled.last(skipna=False),
            "sum": spelled.sum(skipna=False, numeric_only=True),
        }
        added = pd.concat([part.add_suffix(f"_{side}") for side, part in sides.items()], axis=1)
    else:
        added = norms.reindex(pool["form"]).set_axis(pool.index)
    both = beside_input(added, pool.assign(set=0, condition=""))
    return pd.concat([both.iloc[:, added.shape[1] : -2], both.iloc[:, : added.shape[1]]], axis=1)


def usual_tolerance(values: "pd.Series[Any]") -> float:
    """About a quarter of a standard deviation, measured so that a long tail does not widen it."""
    if not is_numeric_dtype(values):
        return 0.0
    low, high = values.quantile([0.16, 0.84])
    quarter = float(f"{(high - low) / 8:.1g}")
    is_count = (values.dropna() % 1 == 0).all() and high - low > 2
    return float(max(round(quarter), 1)) if is_count else quarter


@dataclass(frozen=True, eq=False)
class Pool:
    words: pd.DataFrame
    own: list[str] = field(default_factory=list)
    """The columns that came from the user's files."""
    notes: list[str] = field(default_factory=list)
    origin: str = msg("the model's vocabulary")
    model: str = ""
    size: int = 0
    """How many words the origin had, if they are not all here."""

    @classmethod
    def joining(
        cls, measured: pd.DataFrame, files: Iterable[Input], origin: str, model: str
    ) -> "Pool":
        """A column with a word among its numbers is left out, with the reason."""
        words, notes = measured, []
        for file in files:
            others = file.table.frame.drop(columns=list(file.columns.values()))
            values = others.where(others != "")
            for column in file.numeric_columns:
                try:
                    values[column] = file.numbers(column)
                except InputError as error:
                    notes.append(
                        msg("This column cannot be matched on: {error}", error=term(error))
                    )
                    del values[column]
            words = with_norms(words, file.cells("word"), values.dropna(axis=1, how="all"))
        return cls(words, list(words.columns[measured.shape[1] :]), notes, origin, model)

    @property
    def origin_size(self) -> int:
        return self.size or len(self.words)

    @cached_property
    def columns(self) -> list[str]:
        """Those to cross or to match on."""
        numeric = [
            c for c in self.words.select_dtypes("number") if not str(c).endswith(("_low", "_high"))
        ]
        names = dict.fromkeys([*TOLERANCES, *self.own, *map(str, numeric)])
        return [name for name in names if self.words[name].notna().any()]

    @cached_property
    def _doubled(self) -> NDArray[np.bool_]:
        return np.array([len(set(form)) < len(form) for form in self.words["form"].tolist()], bool)

    def require(self, columns: Iterable[str], verb: str) -> None:
        if unknown := [column for column in columns if column not in self.columns]:
            raise InputError(
                msg(
                    "Cannot {verb} {unknown}. Choose from {columns}.",
                    verb=term(verb),
                    unknown=unknown[0],
                    columns=", ".join(self.columns),
                )
            )

    def tolerances(
        self, match: Mapping[str, float | None] | None = None, factors: Sequence[str] = ()
    ) -> dict[str, float]:
        """With the usual columns if none are named, and the usual tolerance where one is None."""
        if match is None:
            free = set(self.columns) - {Factor.parse(factor).column for factor in factors}
            match = dict.fromkeys(column for column in list(TOLERANCES)[:3] if column in free)
        self.require(match, msg("match on"))
        usual = {
            c: TOLERANCES[c] if c in TOLERANCES else usual_tolerance(self.words[c]) for c in match
        }
        given = {column: limit for column, limit in match.items() if limit not in (None, "")}
        limits = pd.to_numeric(pd.Series(usual | given, dtype=object), errors="coerce")
        if not (limits >= 0).all():
            raise InputError(
                msg("A tolerance is a number from 0, unlike one of {given}.", given=given)
            )
        return dict(zip(limits.index, limits.astype(float), strict=True))

    def eligible(self, design: Design) -> tuple[pd.DataFrame, list[str]]:
        """The words that pass the design's filters, and how many each filter took."""
        self.require(design.tolerances, msg("match on"))
        self.require([factor.column for factor in design.crossed], "cross")
        allowed: dict[str, Any] = {
            "length": design.lengths,
            "part_of_speech": design.parts_of_speech,
            "word_structure": design.structures,
            "score_source": design.sources,
        }
        needed = ["form", "evidence", "flags", "percentile", "c1_percentile", "c2_percentile"]
        columns = [*needed, *allowed, "log_frequency", "strokes", *design.reported]
        words = self.words[list(dict.fromkeys(columns))]
        rules = {
            msg("for their length, part of speech, structure or source"): ~words.index.isin(
                select_words(words, **allowed).index
            ),
            msg("without both a vector and a gloss"): (
                words["evidence"] != msg("vectors and glosses")
            )
            & design.both_kinds,
            msg("as repeats"): words["form"].duplicated(),
            msg("with no score"): words["percentile"].isna(),
            msg("by their flags"): flagged(words, design.excluded_flags),
            msg("with a doubled character"): self._doubled & (not design.repeat_characters),
        } | {
            msg("with no {column}", column=term(column)): words[column].isna()
            for column in design.reported
        }
        kept, notes = np.ones(len(words), bool), []
        for reason, failing in rules.items():
            if lost := int((kept & np.asarray(failing, bool)).sum()):
                notes.append(f"{lost:,} {reason}")
            kept &= ~np.asarray(failing, bool)
        return words[kept], [
            msg(
                "Of {count:,} words, left out: {notes}.",
                count=len(words),
                notes=comma_list(map(term, notes)),
            )
        ] * bool(notes)


def _levels(words: pd.DataFrame, factor: Factor) -> dict[str, "pd.Series[bool]"]:
    values, (low, high) = words[factor.column], factor.cuts
    if factor.is_transparency and not factor.levels:
        places = words[factor.column.replace("transparency", "percentile")]
        return {"transparent": places >= high, "opaque": places <= low}
    if is_numeric_dtype(values) and not factor.levels and values.nunique() != 2:
        lowest, highest = values.quantile([low / 100, high / 100])
        return {"high": (values >= highest) & (values > lowest), "low": values <= lowest}
    texts = values.map("{:g}".format) if is_numeric_dtype(values) else values
    common = texts.value_counts().index.tolist()
    levels = factor.levels or sorted(common)
    if not 2 <= len(levels) <= _MOST_LEVELS or set(levels) - set(common):
        raise InputError(
            msg(
                "The factor {column} needs 2 to {most_levels} of its values, as in "
                "{column}={common}. It has: {common2}.",
                column=factor.column,
                most_levels=_MOST_LEVELS,
                common="|".join(common[:2]),
                common2=", ".join(common[:12]),
            )
        )
    return {level: texts == level for level in levels}


def conditions(words: pd.DataFrame, design: Design) -> dict[tuple[str, ...], pd.DataFrame]:
    """By a level of each factor."""
    if words.empty:
        raise InputError(msg("No word passes the filters. Loosen them, or give more words."))
    factors = [_levels(words, factor) for factor in design.crossed]
    if (count := np.prod(list(map(len, factors)))) > _MOST_CONDITIONS:
        raise InputError(
            msg(
                "These factors make {count} conditions. The most is {most_conditions}.",
                count=count,
                most_conditions=_MOST_CONDITIONS,
            )
        )
    return {
        levels: words[np.all([of[name] for of, name in zip(factors, levels, strict=True)], axis=0)]
        for levels in product(*factors)
    }


def condition_name(levels: Sequence[str], design: Design) -> str:
    if not design.factors and design.layout == "four-way":
        return "".join(level[0].upper() for level in levels)
    return "/".join(levels)
