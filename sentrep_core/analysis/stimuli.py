"""Which transparent and opaque words are matched, item by item, for an experiment?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from sentrep_core.analysis.words import flagged, select_words, word_form
from sentrep_core.data.export import ADDED_LATER, beside_input
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.text.segment import normalise

Layout = Literal["two-way", "four-way"]
TOLERANCES = {
    "log_frequency": 0.15, "length": 0.0, "log_family_size": 0.15, "c1_family": 15.0,
    "c2_family": 15.0, "strokes": 2.0,
}  # fmt: skip
USUAL_CUTS = {"two-way": (8, 70), "four-way": (10, 24)}
"""Most words are plain, so the middle of the scale is already transparent."""
_FIRST = "set condition word pinyin english percentile c1_percentile c2_percentile"
_TRIES = 4


@dataclass(frozen=True)
class Design:
    sets: int = 40
    layout: Layout = "two-way"
    cuts: tuple[int, int] = USUAL_CUTS["two-way"]
    """The percentiles up to which a word is opaque, and from which it is transparent."""
    tolerances: Mapping[str, float] = field(default_factory=dict)
    """For each column, how far apart any two words of a set may be."""
    repeat_characters: bool = False
    excluded: Sequence[str] = ()
    """Words, and single characters that no word may contain."""
    excluded_flags: Sequence[str] = ("name", "rare", "loanword", "single morpheme")
    seed: int = 0
    lengths: Sequence[int] = (2,)
    parts_of_speech: Sequence[str] = ()
    both_kinds: bool = True
    """Only words with both a vector and a gloss."""
    structures: Sequence[str] = ()
    sources: Sequence[str] = ("rated",)

    @property
    def reported(self) -> list[str]:
        """What should differ between the conditions, then what should not."""
        sides = ("",) if self.layout == "two-way" else ("c1_", "c2_")
        return [*(f"{side}transparency" for side in sides), *self.tolerances]


@dataclass(frozen=True, eq=False)
class Pool:
    words: pd.DataFrame
    own: list[str]
    """The columns that came from the user's files."""
    notes: list[str]

    @classmethod
    def joining(cls, measured: pd.DataFrame, files: Iterable[Input]) -> "Pool":
        """A column with a word among its numbers is left out, with the reason."""
        words, notes = measured, []
        for file in files:
            values = pd.DataFrame(index=file.table.frame.index)
            for column in file.numeric_columns:
                try:
                    values[column] = file.numbers(column)
                except InputError as error:
                    notes.append(f"This column cannot be matched on: {error}")
            words = with_norms(words, file.cells("word"), values)
        return cls(words, list(words.columns[measured.shape[1] :]), notes)

    @property
    def matchable(self) -> list[str]:
        return [c for c in dict.fromkeys([*TOLERANCES, *self.own]) if self.words[c].notna().any()]

    def tolerances(self, match: Mapping[str, float | None] | None = None) -> dict[str, float]:
        """With the usual columns if none are named, and the usual tolerance where one is None."""
        if match is None:
            match = dict.fromkeys(c for c in list(TOLERANCES)[:3] if c in self.matchable)
        if unknown := [column for column in match if column not in self.matchable]:
            raise InputError(
                f"Cannot match on {unknown[0]}. Choose from {', '.join(self.matchable)}."
            )
        usual = {c: TOLERANCES.get(c, usual_tolerance(self.words[c])) for c in match}
        given = {column: limit for column, limit in match.items() if limit not in (None, "")}
        limits = pd.to_numeric(pd.Series(usual | given, dtype=object), errors="coerce")
        if not (limits >= 0).all():
            raise InputError(f"A tolerance is a number from 0, unlike one of {given}.")
        return dict(zip(limits.index, limits.astype(float), strict=True))


@dataclass(frozen=True, eq=False)
class Stimuli:
    items: pd.DataFrame
    """`set` and `condition`, then the pool's columns."""
    candidates: dict[str, int]
    notes: list[str]
    relaxed: pd.DataFrame
    """When sets are lacking: how many there would be without each constraint, the most first."""

    @property
    def sets(self) -> int:
        return self.items["set"].nunique()


def _conditions(pool: pd.DataFrame, design: Design) -> dict[str, "pd.Series[bool]"]:
    def side(column: str, letter: str) -> "pd.Series[bool]":
        return pool[column] >= design.cuts[1] if letter == "T" else pool[column] <= design.cuts[0]

    if design.layout == "two-way":
        return {"transparent": side("percentile", "T"), "opaque": side("percentile", "O")}
    return {
        name: side("c1_percentile", name[0]) & side("c2_percentile", name[1])
        for name in ("TT", "TO", "OT", "OO")
    }


def _eligible(pool: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, list[str]]:
    excluded = {normalise(item) for item in design.excluded}
    characters = {item for item in excluded if len(item) == 1}
    forms = pool["form"].tolist()
    allowed: dict[str, Any] = {
        "length": design.lengths, "part_of_speech": design.parts_of_speech,
        "word_structure": design.structures, "score_source": design.sources,
    }  # fmt: skip
    rules = {
        "for their length, part of speech, structure or source": pd.Series(
            ~pool.index.isin(select_words(pool, **allowed).index)
        ),
        "without both a vector and a gloss": (pool["evidence"] != "vectors and glosses")
        & design.both_kinds,
        "as repeats": pool["form"].duplicated(),
        "with no score": pool["percentile"].isna(),
        "by your exclusions": pd.Series(
            [form in excluded or not characters.isdisjoint(form) for form in forms]
        ),
        "by their flags": flagged(pool, design.excluded_flags),
        "with a doubled character": pd.Series([len(set(form)) < len(form) for form in forms])
        & (not design.repeat_characters),
    } | {f"with no {column}": pool[column].isna() for column in design.tolerances}
    kept, notes = np.ones(len(pool), bool), []
    for reason, failing in rules.items():
        if lost := int((kept & failing.to_numpy(bool)).sum()):
            notes.append(f"{lost:,} {reason}")
        kept &= ~failing.to_numpy(bool)
    return pool[kept], [f"Of {len(pool):,} words, left out: {', '.join(notes)}."] * bool(notes)


def _match_once(
    groups: list[pd.DataFrame], design: Design, rng: np.random.Generator
) -> list[list[int]]:
    """Take the scarcest condition's words in random order, and give each its nearest partners."""
    allowed = np.array(list(design.tolerances.values()), dtype=float) + 1e-9
    values = [group[list(design.tolerances)].to_numpy(float) / allowed for group in groups]
    forms = [group["form"].tolist() for group in groups]
    free = [np.ones(len(group), bool) for group in groups]
    anchor, *others = np.argsort([len(group) for group in groups], kind="stable").tolist()
    used: set[str] = set()
    sets: list[list[int]] = []
    for first in rng.permutation(len(groups[anchor])).tolist():
        if len(sets) == design.sets:
            break
        chosen, taken = {anchor: first}, set(forms[anchor][first])
        if not design.repeat_characters and taken & used:
            continue
        low = high = values[anchor][first]
        for at in others:
            spread = np.maximum(values[at], high) - np.minimum(values[at], low)
            fitting = rng.permutation(np.flatnonzero(free[at] & (spread <= 1).all(axis=1)))
            nearest = fitting[
                np.argsort(np.square(spread[fitting]).sum(axis=1), kind="stable")
            ].tolist()
            barred = set() if design.repeat_characters else used | taken
            partner = next((row for row in nearest if barred.isdisjoint(forms[at][row])), None)
            if partner is None:
                break
            chosen[at] = partner
            taken |= set(forms[at][partner])
            low, high = np.minimum(low, values[at][partner]), np.maximum(high, values[at][partner])
        else:
            used |= taken
            for at, row in chosen.items():
                free[at][row] = False
            sets.append([chosen[at] for at in range(len(groups))])
    return sets


def _match(pool: pd.DataFrame, design: Design, tries: int) -> Stimuli:
    eligible, notes = _eligible(pool, design)
    groups = {name: eligible[rows] for name, rows in _conditions(eligible, design).items()}
    rng, best = np.random.default_rng(design.seed), list[list[int]]()
    for _ in range(tries):
        if len(best) < design.sets:
            best = max(best, _match_once(list(groups.values()), design, rng), key=len)
    chosen = [
        group.iloc[[rows[at] for rows in best]].assign(set=range(1, len(best) + 1), condition=name)
        for at, (name, group) in enumerate(groups.items())
    ]
    items = pd.concat(chosen).sort_values("set", kind="stable", ignore_index=True)
    ahead = list(dict.fromkeys([*_FIRST.split(), *design.reported]))
    rest = pool.columns.difference(ahead, sort=False)
    items = items[[*ahead, *sorted(rest, key=lambda name: name in ADDED_LATER)]]
    return Stimuli(
        items, {name: len(group) for name, group in groups.items()}, notes, pd.DataFrame()
    )


def _relaxations(design: Design) -> dict[str, Design]:
    looser = {
        f"matching on {column}": replace(
            design, tolerances={c: t for c, t in design.tolerances.items() if c != column}
        )
        for column in design.tolerances
    }
    if not design.repeat_characters:
        looser["the ban on repeated characters"] = replace(design, repeat_characters=True)
    if design.excluded or design.excluded_flags:
        looser["the exclusions"] = replace(design, excluded=(), excluded_flags=())
    middle = sum(design.cuts) // 2
    looser["the gap between the two percentiles"] = replace(design, cuts=(middle, middle + 1))
    return looser


def build_stimuli(pool: pd.DataFrame, design: Design) -> Stimuli:
    """`pool` has the word measures, and any column to match on."""
    if design.sets < 1 or design.seed < 0 or design.layout not in get_args(Layout):
        raise InputError("A design is two-way or four-way, with a set or more and a seed from 0.")
    if design.cuts[0] >= design.cuts[1]:
        raise InputError(
            "The percentile for opaque words must be below the one for transparent words."
        )
    built = _match(pool, design, _TRIES)
    if built.sets == design.sets:
        return built
    # With no cap on the sets, so that the constraint which binds hardest stands out.
    most = 5 * design.sets
    counts = {
        name: _match(pool, replace(looser, sets=most), 1).sets
        for name, looser in _relaxations(design).items()
    }
    relaxed = pd.Series(counts, name="sets").sort_values(ascending=False, kind="stable")
    return replace(built, relaxed=relaxed.rename_axis("without").reset_index())


def shortfall(built: Stimuli, design: Design) -> str:
    """Which constraint binds, in a sentence."""
    scarcest = min(built.candidates, key=built.candidates.__getitem__)
    without, sets = built.relaxed.iloc[0]
    start = f"Only {built.sets} of {design.sets} sets could be matched."
    if built.candidates[scarcest] < design.sets:
        start += f" The {scarcest} condition has just {built.candidates[scarcest]} candidates."
    if sets <= built.sets:
        return f"{start} No single constraint binds: give more words, or loosen several."
    return f"{start} What binds most is {without}: without it there are at least {sets}."


def _anova(groups: list["pd.Series[float]"]) -> float:
    """Its p. Importing scipy.stats would add a second to the page's first opening."""
    from scipy.special import fdtrc

    values, between = pd.concat(groups), len(groups) - 1
    error = sum(len(group) * group.var(ddof=0) for group in groups)
    effect, within = max(len(values) * values.var(ddof=0) - error, 0), len(values) - len(groups)
    return float(fdtrc(between, within, effect / between / (error / within)))


def balance(items: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Each condition's mean and SD, the widest gap in a set, and a one-way ANOVA."""
    rows = []
    for column in columns:
        groups = {
            str(name): values.dropna()
            for name, values in items.groupby("condition", sort=False)[column]
        }
        row: dict[str, object] = {"variable": column}
        for name, values in groups.items():
            row |= {f"{name}_mean": values.mean(), f"{name}_sd": values.std()}
        within = items.groupby("set")[column]
        can_test = min(map(len, groups.values())) > 1 and any(
            v.nunique() > 1 for v in groups.values()
        )
        p_value = _anova(list(groups.values())) if can_test else np.nan
        rows.append(row | {"widest_gap": (within.max() - within.min()).max(), "p": p_value})
    return pd.DataFrame(rows)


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
            "sum": spelled.sum(skipna=False),
        }
        added = pd.concat([part.add_suffix(f"_{side}") for side, part in sides.items()], axis=1)
    else:
        added = norms.reindex(pool["form"]).set_axis(pool.index)
    both = beside_input(added, pool.assign(set=0, condition=""))
    return pd.concat([both.iloc[:, added.shape[1] : -2], both.iloc[:, : added.shape[1]]], axis=1)


def usual_tolerance(values: "pd.Series[float]") -> float:
    """About a quarter of a standard deviation, measured so that a long tail does not widen it."""
    low, high = values.quantile([0.16, 0.84])
    quarter = float(f"{(high - low) / 8:.1g}")
    return (
        float(max(round(quarter), 1))
        if (values.dropna() % 1 == 0).all() and high - low > 2
        else quarter
    )


def described(built: Stimuli, design: Design) -> str:
    """The design, for a methods section."""
    unit = "Words" if design.layout == "two-way" else "Constituents"
    matched = ", ".join(
        f"{column} (within {limit:g})" for column, limit in design.tolerances.items()
    )
    return (
        f"{unit} up to percentile {design.cuts[0]} counted as opaque, and from "
        f"{design.cuts[1]} as transparent. {built.sets} sets of "
        f"{len(built.candidates)} words were drawn with seed {design.seed}"
        + f", matched item by item on {matched}" * bool(matched)
        + ", with no character repeated" * (not design.repeat_characters)
        + "."
        + f" Words with these flags were left out: {', '.join(design.excluded_flags)}."
        * any(design.excluded_flags)
    )
