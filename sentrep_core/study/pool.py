"""The words that stimuli are drawn from, with a user's norms, and which of them a design allows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from sentrep_core.data.export import beside_input
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import clauses, msg
from sentrep_core.study.design import Design, Factor, Layout, column_label
from sentrep_core.study.labels import unfit_words
from sentrep_core.study.scripts import OTHER_REGIONS, TRADITIONAL, has_one_spelling, in_script
from sentrep_core.words.forms import word_form
from sentrep_core.words.formula import FULL_EVIDENCE
from sentrep_core.words.selection import flagged, select_words

TOLERANCES = {
    "zipf": 0.2,
    "log_frequency": 0.15,
    "length": 0.0,
    "log_family_size": 0.2,
    "c1_family": 15.0,
    "c2_family": 15.0,
    "strokes": 2.0,
    "word_structure": 0.0,
    "part_of_speech": 0.0,
}
_USUALLY_MATCHED = ("zipf", "length", "strokes", "part_of_speech", "log_family_size")
_CROSSED_TOLERANCES = {"zipf": 0.3, "strokes": 3.0, "log_family_size": 0.3}
"""Four words span more than two do."""
_PRIME_TOLERANCES = {"zipf": 0.7, "length": 0.0, "strokes": 6.0}
"""Wider, since a target has only a few related words to choose from. The means stay close."""


def with_norms(pool: pd.DataFrame, items: Sequence[str], values: pd.DataFrame) -> pd.DataFrame:
    """Add a user's columns by word. Norms by character give the first, the last and the sum."""
    forms = pd.Index([word_form(item) for item in items])
    # Where 後 and 后 are both listed, the one typed in Simplified is meant.
    order = np.argsort(forms != pd.Index(items), kind="stable")
    norms = values.set_axis(forms).iloc[order]
    norms = norms[~norms.index.duplicated()]
    if (forms.str.len() == 1).mean() > 0.9:
        characters = pool["form"].map(list).explode()
        spelled = norms.reindex(characters).set_axis(characters.index).groupby(level=0)
        sides = {
            "first": spelled.first(skipna=False),
            "last": spelled.last(skipna=False),
            "sum": spelled.sum(skipna=False, numeric_only=True),
        }
        added = pd.concat([part.add_suffix(f"_{side}") for side, part in sides.items()], axis=1)
    else:
        added = norms.reindex(pool["form"]).set_axis(pool.index)
    ours = pool.assign(set=0, condition="")  # The stimuli will need these two names too.
    renamed = beside_input(added, ours).drop(columns=ours.columns)
    return pd.concat([pool, renamed], axis=1)


def _quarter_of_sd(values: "pd.Series[Any]") -> float:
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
        words = measured
        notes: list[str] = []
        for file in files:
            others = file.table.frame.drop(columns=list(file.columns.values()))
            values = others.where(others != "")
            for column in file.numeric_columns:
                try:
                    values[column] = file.numbers(column)
                except InputError as error:
                    notes.append(
                        msg("This column cannot be matched on: {reason}", reason=error.message)
                    )
                    del values[column]
            words = with_norms(words, file.cells("word"), values.dropna(axis=1, how="all"))
        own = [column for column in words.columns if column not in measured]
        return cls(words, own, notes, origin, model)

    @property
    def origin_size(self) -> int:
        return self.size or len(self.words)

    @cached_property
    def columns(self) -> list[str]:
        """Those to cross or to match on."""
        numeric = self.words.select_dtypes("number").columns
        scores = [name for name in numeric if not name.endswith(("_low", "_high"))]
        names = dict.fromkeys([*TOLERANCES, *self.own, *scores])
        return [name for name in names if self.words[name].notna().any()]

    @cached_property
    def _has_doubled_character(self) -> NDArray[np.bool_]:
        return np.array([len(set(form)) < len(form) for form in self.words["form"].tolist()], bool)

    def _check_matchable(self, columns: Iterable[str]) -> None:
        for column in columns:
            if column not in self.columns:
                raise InputError(
                    msg(
                        "Cannot match on {column}. Choose from {columns}.",
                        column=column,
                        columns=", ".join(self.columns),
                    )
                )

    def _check_crossable(self, factors: Iterable[Factor]) -> None:
        for factor in factors:
            if factor.column not in self.columns:
                raise InputError(
                    msg(
                        "Cannot cross {column}. Choose from {columns}.",
                        column=factor.column,
                        columns=", ".join(self.columns),
                    )
                )

    def usual_tolerance(self, column: str, factors: Sequence[str], layout: Layout) -> float:
        usual = TOLERANCES
        if layout == "priming":
            usual = TOLERANCES | _PRIME_TOLERANCES
        elif layout == "four-way" or len(factors) > 1:
            usual = TOLERANCES | _CROSSED_TOLERANCES
        return usual[column] if column in usual else _quarter_of_sd(self.words[column])

    def tolerances(
        self,
        match: Mapping[str, float | None] | None = None,
        factors: Sequence[str] = (),
        layout: Layout = "two-way",
    ) -> dict[str, float]:
        """With the usual columns if none are named, and the usual tolerance where one is None."""
        if match is None:
            free = set(self.columns)
            if layout != "priming":
                free -= {Factor.parse(factor).column for factor in factors}
            columns = _PRIME_TOLERANCES if layout == "priming" else _USUALLY_MATCHED
            match = dict.fromkeys(column for column in columns if column in free)
        self._check_matchable(match)
        usual = {column: self.usual_tolerance(column, factors, layout) for column in match}
        given = {column: limit for column, limit in match.items() if limit not in (None, "")}
        limits = pd.to_numeric(pd.Series(usual | given, dtype=object), errors="coerce")
        if not (limits >= 0).all():
            raise InputError(
                msg("A tolerance is a number from 0, unlike one of {given}.", given=given)
            )
        return dict(zip(limits.index, limits.astype(float), strict=True))

    def _unwanted(self, words: pd.DataFrame, design: Design) -> dict[str, Any]:
        """Each reason to leave a word out, with the words that it applies to."""
        selected = select_words(
            words,
            length=design.lengths,
            part_of_speech=design.parts_of_speech,
            word_structure=design.structures,
            score_source=design.sources,
        )
        is_selected = words.index.isin(selected.index)
        unwanted: dict[str, Any] = {}
        unwanted[msg("for their length, part of speech, structure or source")] = ~is_selected
        if design.both_kinds:
            lacks_one = words["evidence"] != FULL_EVIDENCE
            unwanted[msg("without both a vector and a gloss")] = lacks_one
        unwanted[msg("as repeats")] = words["form"].duplicated()
        unwanted[msg("with no score")] = words["percentile"].isna()
        unwanted[msg("by their flags")] = flagged(words, design.excluded_flags)
        if design.least_zipf:
            reason = msg("with a Zipf frequency under {least:g}", least=design.least_zipf)
            unwanted[reason] = ~(words["zipf"] >= design.least_zipf)
        if design.screened:
            unwanted[msg("as unfit to be stimuli")] = words["form"].isin(unfit_words())
        if design.screened and any(factor.is_transparency for factor in design.crossed):
            is_disputed = words["form"].isin(unfit_words(["disputed"]))
            unwanted[msg("whose transparency could be disputed")] = is_disputed
        regions = OTHER_REGIONS[design.script]
        is_foreign = flagged(words, regions) | words["form"].isin(unfit_words(regions))
        unwanted[msg("as words of another region")] = is_foreign
        if not design.repeat_characters:
            unwanted[msg("with a doubled character")] = self._has_doubled_character
        for column in [*(factor.column for factor in design.crossed), *design.tolerances]:
            unwanted[msg("with no {column}", column=column_label(column))] = words[column].isna()
        return unwanted

    def eligible(self, design: Design) -> tuple[pd.DataFrame, list[str]]:
        """The words that pass the filters, in the script, and a note of what each filter took."""
        self._check_matchable(design.tolerances)
        self._check_crossable(design.crossed)
        words = self.words
        kept = np.ones(len(words), bool)
        losses = []
        for reason, is_unwanted in self._unwanted(words, design).items():
            leaving = kept & np.asarray(is_unwanted, bool)
            if leaving.any():
                losses.append(msg("{count:,} {reason}", count=int(leaving.sum()), reason=reason))
            kept &= ~leaving
        passing = in_script(words[kept], design.script)
        if design.script in TRADITIONAL:
            is_sure = has_one_spelling(words[kept], design.script)
            passing = passing[is_sure]
            if count := int((~is_sure).sum()):
                reason = msg("with several Traditional spellings")
                losses.append(msg("{count:,} {reason}", count=count, reason=reason))
        if not losses:
            return passing, []
        note = msg(
            "Of {count:,} words, left out: {losses}.", count=len(words), losses=clauses(losses)
        )
        return passing, [note]
