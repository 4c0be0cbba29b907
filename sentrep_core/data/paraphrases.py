"""Which paraphrase pairs do a sentence's several translations give? (Wang et al., section 4.1.)"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, product

import pandas as pd

from sentrep_core.data.table import Table
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import cut

# A mark between digits belongs to a number, and a lone dot inside a word to an abbreviation.
_BREAK = re.compile(r"[，；：？。…;?]+|\.{2,}|(?<!\d)[,:]|[,:](?!\d)|\.(?![A-Za-z0-9])")


def _are_aligned(first: list[str], second: list[str]) -> bool:
    shorter, longer = sorted((len(first), len(second)))
    shared = (Counter(first) & Counter(second)).total()
    return 0.2 <= shared / shorter < 0.9 and longer <= 2 * shorter


def _sub_sentences(text: str, as_spaced: bool) -> list[tuple[str, list[str]]]:
    """Each with its words."""
    return [(part.strip(), words) for part in _BREAK.split(text) if (words := cut(part, as_spaced))]


def _sub_pairs(first: str, second: str, as_spaced: bool) -> Iterator[tuple[str, str]]:
    first_parts = _sub_sentences(first, as_spaced)
    second_parts = _sub_sentences(second, as_spaced)
    if len(first_parts) <= 1 and len(second_parts) <= 1:  # They are the sentences themselves.
        return
    for (left, left_words), (right, right_words) in product(first_parts, second_parts):
        if _are_aligned(left_words, right_words):
            yield left, right


def paraphrase_pairs(table: Table, as_spaced: bool, report: Callable[[str], None]) -> pd.DataFrame:
    """A row of the table holds one sentence's translations. A pair that recurs is kept once."""
    translations = table.frame.loc[:, table.frame.map(has_han).any()]
    count = len(translations.columns)
    if count < 2:
        raise InputError(
            msg(
                "{name} needs two or more Chinese columns. It has {count}.",
                name=table.name,
                count=count,
            )
        )
    report(f"Translations: {', '.join(translations.columns)}")
    rows: list[tuple[str, str, str, object]] = []
    for line, *texts in translations.itertuples():
        for first, second in combinations(dict.fromkeys(filter(None, texts)), 2):
            rows.append((first, second, "sentence", line))
            rows += [(*pair, "sub-sentence", line) for pair in _sub_pairs(first, second, as_spaced)]
    pairs = pd.DataFrame(rows, columns=["sentence1", "sentence2", "kind", "source"])
    sentences = zip(pairs["sentence1"], pairs["sentence2"], strict=True)
    in_either_order = pd.Series(list(map(frozenset, sentences)), dtype=object)
    return pairs[~in_either_order.duplicated()]
