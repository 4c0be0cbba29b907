"""A rough estimate for a compound that nobody has rated, from its constituents' other words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_PRIOR_WORDS = 2.0
"""A constituent's own words are averaged with so many typical ones."""
_LONGEST_CONSTITUENT = 3


class RoughEstimator:
    """A longer constituent is met too seldom, so its last character stands in for it."""

    def __init__(self, rated: pd.DataFrame, columns: Sequence[str]) -> None:
        """`rated` is by form. Names are left out, since a made-up compound is meant to be read."""
        rated = rated[~rated["flags"].str.contains("name")]
        self.columns = list(columns)
        structures = pd.get_dummies(rated["word_structure"].to_numpy(object))
        values = pd.DataFrame(
            np.hstack([rated[self.columns], structures], dtype=float),
            columns=[*columns, *structures],
        )
        self.typical = values.mean()
        forms = rated.index.tolist()
        splits = zip(forms, rated["boundary"].tolist(), strict=True)
        self._as_first = self._means(values, [form[boundary - 1] for form, boundary in splits])
        self._as_second = self._means(values, [form[-1] for form in forms])
        self._known = {*self._as_first.index.tolist(), *self._as_second.index.tolist()}

    def _means(self, values: pd.DataFrame, characters: list[str]) -> pd.DataFrame:
        """By character, drawn towards the typical word."""
        # Numbers are much quicker to group by than texts.
        code_points = np.frombuffer("".join(characters).encode("utf-32-le"), np.uint32)
        groups = values.groupby(code_points)
        sums = groups.sum() + _PRIOR_WORDS * self.typical
        return sums.div(groups.size() + _PRIOR_WORDS, axis=0).rename(index=chr)

    def _expected(self, means: pd.DataFrame, parts: "pd.Series[str]") -> pd.DataFrame:
        values = means.reindex(parts.str[-1]).set_axis(parts.index).fillna(self.typical)
        is_known = [
            len(part) <= _LONGEST_CONSTITUENT
            and part[:1] in self._known
            and part[-1:] in self._known
            for part in parts.tolist()
        ]
        return values.where(pd.Series(is_known, parts.index))

    def estimate(self, first: "pd.Series[str]", second: "pd.Series[str]") -> pd.DataFrame:
        """NaN where a constituent is in no rated word, or is too long to be one."""
        by_first = self._expected(self._as_first, first)
        by_second = self._expected(self._as_second, second)
        scores = (by_first + by_second - self.typical)[self.columns].clip(0, 9)
        chances = (by_first * by_second / self.typical).drop(columns=self.columns)
        return scores.assign(word_structure=chances.fillna(0).idxmax(axis=1))
