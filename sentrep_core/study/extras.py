"""Fillers, pseudowords and practice. Each place has its own candidates, so vetting moves few.

In a priming design, a place holds a prime and its target, written prime+target.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats
from sentrep_core.study.design import Design, Place
from sentrep_core.study.labels import read_pseudowords
from sentrep_core.study.pseudowords import made_up, shapes
from sentrep_core.study.scripts import is_read_back, spelling

_SHAPE = ["strokes", "c1_frequency", "c2_frequency"]
_SHAPE_UNITS = np.array([0.7, 0.5, 0.5])
"""Differences that count alike."""
_CHANCE = 4.0
"""Added to those distances at most, so that another seed gives other pseudowords."""
_PER_DOUBT = 4.0
"""Times the square of a pseudoword's doubts, so that the least doubted come first."""
_SAME_ZIPF = 0.2
_TRIES_PER_PSEUDOWORD = 60
_MOST_TRIES = 10_000


class Extra(NamedTuple):
    place: Place
    forms: list[str]
    """A word, or a prime and its target. Empty if none was found."""


class _Strings(NamedTuple):
    forms: list[str]
    shapes: Floats
    doubts: Floats


class _Candidates:
    """A place imitates one of the stimuli, and its candidates are the most like that first."""

    def __init__(
        self, words: pd.DataFrame, drawn: pd.DataFrame, design: Design, known: set[str]
    ) -> None:
        self.design = design
        self.known = known
        self.words = words.sample(frac=1, random_state=design.seed)
        self.forms: list[str] = self.words["form"].tolist()
        self.models = drawn.sample(frac=1, random_state=design.seed)
        self._model_shapes = shapes(self.models["word"], self.models["form"])[_SHAPE].to_numpy()
        self._generated: dict[int, _Strings] = {}

    def _model(self, index: int) -> "pd.Series[float]":
        return self.models.iloc[index % len(self.models)]

    def real_words(self, index: int) -> Iterator[str]:
        """As long and about as frequent as the model."""
        model = self._model(index)
        gaps = np.abs(self.words["zipf"].fillna(0).to_numpy() - np.nan_to_num(model["zipf"]))
        is_other_length = self.words["length"].to_numpy() != model["length"]
        for row in np.lexsort([gaps // _SAME_ZIPF, is_other_length]):
            yield self.forms[row]

    def _usable(self, forms: Iterable[str]) -> _Strings:
        script = self.design.script
        usable = [
            form
            for form in forms
            if self.known.isdisjoint([form, form[::-1]]) and is_read_back(form, script)
        ]
        shown = pd.Series([spelling(form, script) for form in usable], dtype="str")
        measured = shapes(shown, pd.Series(usable, dtype="str"))[_SHAPE].to_numpy()
        doubts = np.array([read_pseudowords().get(form, 0) for form in usable], float)
        return _Strings(usable, measured, doubts)

    @cached_property
    def _read(self) -> _Strings:
        return self._usable(read_pseudowords())

    def _unread(self, length: int) -> _Strings:
        if length not in self._generated:
            donors = [form for form in self.forms if len(form) == length]
            wanted = (self.design.pseudowords or len(self.models)) + self.design.practice
            tries = min(_TRIES_PER_PSEUDOWORD * wanted * (length - 1) ** 2, _MOST_TRIES)
            rng = np.random.default_rng([self.design.seed, 1, length])
            self._generated[length] = self._usable(made_up(donors, tries, rng))
        return self._generated[length]

    def _nearest(self, strings: _Strings, index: int) -> Iterator[str]:
        """In strokes and in the characters' frequencies. Chance decides among the close ones."""
        model = self._model_shapes[index % len(self.models)]
        distances = np.nansum(np.square((strings.shapes - model) / _SHAPE_UNITS), axis=1)
        distances += _PER_DOUBT * strings.doubts**2
        distances += _CHANCE * np.random.default_rng([self.design.seed, 2]).random(len(distances))
        return (strings.forms[row] for row in np.argsort(distances, kind="stable"))

    def pseudowords(self, index: int) -> Iterator[str]:
        """Those that have been read come first."""
        length = int(self._model(index)["length"])
        if length == 2:
            yield from self._nearest(self._read, index)
        yield from self._nearest(self._unread(length), index)


def _parts(texts: Iterable[str]) -> set[str]:
    return {part for text in texts for part in (text, *text)}


class _Dealer:
    """Gives each place the first of its candidates that is still free."""

    def __init__(self, targets: _Candidates, primes: _Candidates, sets: int) -> None:
        self.design = targets.design
        self.targets = targets
        self.primes = primes
        # Half of the sets' primes share a character with their target. As many of the
        # pseudowords' primes must, or sharing one would give the answer away.
        self._sharing = 0.5 * sets / (sets + self.design.fillers)

    def units(self, forms: Iterable[str]) -> set[str]:
        """What these take from all other items."""
        return set(forms) if self.design.repeat_characters else _parts(forms)

    @cached_property
    def _primes_by_character(self) -> dict[tuple[int, str], list[str]]:
        families: dict[tuple[int, str], list[str]] = {}
        for form in self.primes.forms:
            for placed in enumerate(form):
                families.setdefault(placed, []).append(form)
        return families

    def _prime(self, target: str, index: int, shares: bool, taken: set[str]) -> str:
        if shares:
            position = index // 2 % len(target)
            family = self._primes_by_character.get((position, target[position]), [])
            primes: Iterable[str] = family
        else:
            primes = self.primes.real_words(index)
        for prime in primes:
            if taken.isdisjoint([prime, *prime]) and len(set(prime) & set(target)) == shares:
                return prime
        return ""

    def deal(self, place: Place, index: int, taken: set[str]) -> list[str]:
        """Adds what it gives to `taken`."""
        is_word = place.kind == "filler"
        candidates = self.targets.real_words(index) if is_word else self.targets.pseudowords(index)
        is_its_turn = int((index + 1) * self._sharing) > int(index * self._sharing)
        shares = is_its_turn and not is_word and not place.is_practice
        for form in candidates:
            if not taken.isdisjoint([form, *form]):
                continue
            forms = [form]
            if self.design.is_priming:
                forms.insert(0, self._prime(form, index, shares, taken))
            if all(forms):
                taken |= self.units(forms)
                return forms
        return []


def _saved_places(design: Design) -> list[Place]:
    """Vetting may have cost a set since the pseudowords were counted, so the file says how many."""
    if design.pseudowords is not None:
        return design.places(0, 0)
    count = max(len(design.extras) - design.fillers - design.practice, 0)
    return design.model_copy(update={"pseudowords": count}).places(0, 0)


def draw_extras(
    words: pd.DataFrame,
    first_sets: Sequence[Sequence[str]],
    final: Iterable[str],
    barred: set[str],
    design: Design,
    known: set[str],
) -> list[Extra]:
    """Drawn beside the sets as first drawn, then mended where the `final` words clash."""

    def like(forms: Iterable[str]) -> _Candidates:
        models = words[words["form"].isin(list(forms))]
        return _Candidates(words, models if len(models) else words, design, known)

    drawn = [form for forms in first_sets for form in forms]
    if design.is_priming:
        targets = like(forms[-1] for forms in first_sets)
        primes = like(form for forms in first_sets for form in forms[:-1])
    else:
        targets = primes = like(drawn)
    dealer = _Dealer(targets, primes, len(first_sets))
    if design.saved:
        places = _saved_places(design)
        first_choices = [text.split("+") if text else [] for text in design.extras]
    else:
        places = design.places(len(first_sets), len(first_sets[0]))
        taken = dealer.units(drawn)
        first_choices = [dealer.deal(place, index, taken) for index, place in enumerate(places)]
    taken = barred | dealer.units(final)
    stays = [taken.isdisjoint(_parts(forms)) for forms in first_choices]
    for forms, is_staying in zip(first_choices, stays, strict=True):
        taken |= dealer.units(forms) if is_staying else set()
    return [
        Extra(place, forms if stays[index] else dealer.deal(place, index, taken))
        for index, (place, forms) in enumerate(zip(places, first_choices, strict=False))
    ]
