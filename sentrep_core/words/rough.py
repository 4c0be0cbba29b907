"""A rough estimate for a compound that nobody has rated, from its constituents' other words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_PRIOR_WORDS = 2.0
"""A constituent's own words are averaged with so many typical ones."""


class RoughEstimator:
    def __init__(self, rated: pd.DataFrame, columns: Sequence[str]) -> None:
        """`rated` is by form. Names are left out, since a made-up compound is meant to be read."""
        rated = rated[~rated["flags"].str.contains("name")]
        forms, kinds = (
            rated.index.tolist(),
            pd.get_dummies(rated["word_structure"].to_numpy(object)),
        )
        values = pd.DataFrame(
            np.hstack([rated[list(columns)], kinds], dtype=float), columns=[*columns, *kinds]
        )
        self.columns, self.typical, self.sides = list(columns), values.mean(), []
        firsts = [form[at - 1] for form, at in zip(forms, rated["boundary"].tolist(), strict=True)]
        # A longer constituent is met too seldom, so its last character stands in.
        for lasts in (firsts, [form[-1] for form in forms]):
            groups = values.groupby(np.frombuffer("".join(lasts).encode("utf-32-le"), np.uint32))
            sums = groups.sum() + _PRIOR_WORDS * self.typical
            self.sides.append(sums.div(groups.size() + _PRIOR_WORDS, axis=0).rename(index=chr))

    def estimate(self, first: "pd.Series[str]", second: "pd.Series[str]") -> pd.DataFrame:
        """NaN where a constituent is in no rated word, or is too long to be one."""
        known, means = {c for side in self.sides for c in side.index.tolist()}, []
        for side, parts in zip(self.sides, (first, second), strict=True):
            values = side.reindex(parts.str[-1]).set_axis(parts.index).fillna(self.typical)
            is_known = [len(p) <= 3 and p[:1] in known and p[-1:] in known for p in parts.tolist()]
            means.append(values.where(pd.Series(is_known, parts.index)))
        scores = (means[0] + means[1] - self.typical)[self.columns].clip(0, 9)
        chances = (means[0] * means[1] / self.typical).drop(columns=self.columns)
        return scores.assign(word_structure=chances.fillna(0).idxmax(axis=1))
