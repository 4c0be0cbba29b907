"""Which words are more transparent in one corpus than in another?"""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import is_han
from sentrep_core.words.forms import word_form
from sentrep_core.words.lexicon import look_up, usual_boundaries
from sentrep_core.words.space import WordSpace

Measure = Literal["caoss", "cosine"]
_LEAST_SHARED = 10
_WITH_NEIGHBOURS = 100


def _side(space: WordSpace, words: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    spelled = list(map(space.spelling, words["form"]))
    counts = np.array(list(map(space.vocabulary.count, spelled)), float)
    values = space.measures(spelled, words["boundary"].tolist())[measure].to_numpy()
    total = sum(space.vocabulary.counts or [1])
    return pd.DataFrame({"count": counts, "per_million": 1e6 * counts / total, measure: values})


def _standard(
    side: pd.DataFrame, measure: Measure, is_shared: "pd.Series[bool]"
) -> "pd.Series[float]":
    """Cosines rise with a word's count, and differ in scale between spaces. Both are taken out."""
    logs = np.log10(side["count"].fillna(1).clip(lower=1))
    powers = np.vander(logs, 3)
    trend = np.linalg.lstsq(powers[is_shared], side[measure][is_shared])[0]
    residuals: pd.Series[float] = side[measure] - powers @ trend
    return (residuals / residuals[is_shared].std()).where(is_shared)


def _longer_words(space: WordSpace) -> set[str]:
    return {word_form(word) for word in space.vocabulary.words if len(word) > 1 and is_han(word)}


def _neighbours(space: WordSpace, word: str) -> str:
    spelled = space.spelling(word)
    near = space.neighbours(space.vectors([spelled])[0], 5, [spelled])
    return " ".join(near["word"])


def _add_neighbours(table: pd.DataFrame, spaces: Sequence[WordSpace]) -> None:
    """For the words at both ends of the table, since the search is slow."""
    from_top = np.arange(len(table))
    from_bottom = from_top[::-1]
    ends = table["word"][np.minimum(from_top, from_bottom) < _WITH_NEIGHBOURS]
    for name, space in zip(("first", "second"), spaces, strict=True):
        neighbours = [_neighbours(space, word) for word in ends]
        table[f"{name}_neighbours"] = pd.Series(neighbours, ends.index, object)


def compare_spaces(
    spaces: Sequence[WordSpace], asked: Sequence[str] | None, measure: Measure, least: int
) -> pd.DataFrame:
    """The words asked for, or else all that both have, the more transparent in the first on top."""
    if measure not in get_args(Measure):
        raise InputError(msg("The measure is caoss or cosine, not {measure}.", measure=measure))
    in_both = set.intersection(*map(_longer_words, spaces))
    wanted = list(map(word_form, asked or ()))
    forms = list(dict.fromkeys([*sorted(in_both), *wanted]))
    words = look_up(forms, usual_boundaries(forms))
    sides = [_side(space, words, measure) for space in spaces]
    is_usable = [(side["count"] >= least) & side[measure].notna() for side in sides]
    is_shared = is_usable[0] & is_usable[1]
    if is_shared.sum() < _LEAST_SHARED:
        raise InputError(
            msg(
                "Only {count} words occur {least} times in both corpora, and a comparison needs "
                "{least_shared}. Give more text, or lower the least count.",
                count=is_shared.sum(),
                least=least,
                least_shared=_LEAST_SHARED,
            )
        )
    table = pd.DataFrame({"word": forms})
    scores = [_standard(side, measure, is_shared) for side in sides]
    table["difference"] = scores[0] - scores[1]
    for name, side, score in zip(("first", "second"), sides, scores, strict=True):
        table = table.join(side.assign(score=score).add_prefix(f"{name}_"))
    table = table.join(words[["transparency", "english", "flags"]])
    too_rare = msg("under {least} times in a corpus, or has no constituents there", least=least)
    table["note"] = pd.Series(["" if shared else too_rare for shared in is_shared], dtype=object)
    if asked is None:
        table = table[is_shared].sort_values("difference", ascending=False, ignore_index=True)
    else:
        table = table.set_index("word", drop=False).loc[wanted].reset_index(drop=True)
    _add_neighbours(table, spaces)
    return table if asked is None else table.assign(word=list(asked))
