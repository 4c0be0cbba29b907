"""The drawn words as tables, with their measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from sentrep_core.study.conditions import condition_name
from sentrep_core.study.design import PRIME_CONDITIONS
from sentrep_core.study.extras import Extra
from sentrep_core.study.plan import Plan
from sentrep_core.study.pool import Pool
from sentrep_core.study.priming import TARGET, shared_position
from sentrep_core.study.pseudowords import described_pseudowords
from sentrep_core.study.scripts import in_script

_LEADING_COLUMNS = (
    "set",
    "condition",
    "word",
    "target",
    "shared_character",
    "pinyin",
    "english",
    "percentile",
    "c1_percentile",
    "c2_percentile",
)
Measure = Callable[[list[str]], pd.DataFrame]
"""Gives the columns of locked words that the pool lacks."""
Sets = dict[int, list[str]]


@dataclass(frozen=True, eq=False)
class Tables:
    plan: Plan
    pool: Pool
    measure: Measure

    def _described(self, forms: Sequence[str]) -> pd.DataFrame:
        """The pool's columns for these words, in their order and in the design's script."""
        rows = self.pool.words[self.pool.words["form"].isin(forms)]
        if absent := sorted(set(forms) - set(rows["form"])):
            rows = pd.concat([rows, self.measure(absent)])
        by_form = rows.drop_duplicates("form").set_index("form", drop=False)
        ordered = by_form.loc[list(forms)].astype({"word": "str"}).reset_index(drop=True)
        return in_script(ordered, self.plan.design.script)

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        leading = [name for name in _LEADING_COLUMNS if name in table]
        return table[list(dict.fromkeys([*leading, *self.plan.design.reported, *table.columns]))]

    def _with_levels(self, table: pd.DataFrame, levels: Sequence[Sequence[str]]) -> pd.DataFrame:
        if not self.plan.design.factors:
            return table
        columns = {
            f"{factor.column}_level": [str(of_row[index]) for of_row in levels]
            for index, factor in enumerate(self.plan.design.crossed)
        }
        return table.assign(**columns)

    def between_items(self, sets: Sets) -> pd.DataFrame:
        numbers = sorted(sets)
        levels = list(self.plan.groups) * len(sets)
        items = self._described([form for number in numbers for form in sets[number]]).assign(
            set=[number for number in numbers for _ in self.plan.groups],
            condition=[str(condition_name(of_item, self.plan.design)) for of_item in levels],
        )
        return self._with_levels(self._in_order(items), levels)

    def _target_levels(self, form: str) -> Sequence[str]:
        """Empty ones for a locked target that is at no level."""
        for levels, words in self.plan.groups.items():
            if (words["form"] == form).any():
                return levels
        return [""] * len(self.plan.design.crossed)

    def targets(self, sets: Sets) -> pd.DataFrame:
        forms = [sets[number][TARGET] for number in sorted(sets)]
        table = self._in_order(self._described(forms).assign(set=sorted(sets)))
        return self._with_levels(table, list(map(self._target_levels, forms)))

    def primes(self, sets: Sets, targets: pd.DataFrame) -> pd.DataFrame:
        numbers = sorted(sets)
        of_targets = targets.loc[targets.index.repeat(TARGET)].reset_index(drop=True)
        shown = zip(of_targets["set"], of_targets["word"], strict=True)
        items = self._described([form for n in numbers for form in sets[n][:TARGET]]).assign(
            set=of_targets["set"],
            condition=list(map(str, PRIME_CONDITIONS)) * len(sets),
            target=of_targets["word"],
            shared_character=[word[shared_position(sets[number])] for number, word in shown],
            target_form=of_targets["form"],
        )
        levels = [f"{factor.column}_level" for factor in self.plan.design.crossed]
        return self._in_order(items).join(of_targets[levels])

    def extras(self, extras: Sequence[Extra]) -> pd.DataFrame:
        """The real words first. In a priming design, a row describes the prime."""
        found = [extra for extra in extras if extra.forms]
        if not found:
            return pd.DataFrame()
        fillers = [extra.forms[-1] for extra in found if extra.place.kind == "filler"]
        pseudowords = [extra.forms[-1] for extra in found if extra.place.kind == "pseudoword"]
        parts = [self._described(fillers).assign(condition="filler")]
        if pseudowords:
            made_up = described_pseudowords(pseudowords, self.plan.design.script)
            parts.append(made_up.assign(condition="pseudoword"))
        table = pd.concat(parts, ignore_index=True)
        if not self.plan.design.is_priming:
            return table
        return self._described([extra.forms[0] for extra in found]).assign(
            condition=table["condition"], target=table["word"], target_form=table["form"]
        )
