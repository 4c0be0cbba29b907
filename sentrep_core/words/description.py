"""A row of the word table, in sentences."""

from typing import Any

import pandas as pd

from sentrep_core.messages import msg, sentences
from sentrep_core.text import dictionary
from sentrep_core.words.lexicon import OPAQUE_BELOW
from sentrep_core.words.table import RARE_BELOW, ROUGH_ESTIMATE, codes_in, note_message

_LEVELS = {
    OPAQUE_BELOW: msg("opaque: its parts say little or nothing of its meaning"),
    4.5: msg("fairly opaque: its parts make sense only once you know the word"),
    6.5: msg("half transparent: its parts give the area of its meaning"),
    8.5: msg("fairly transparent: its meaning nearly follows from its parts"),
    10: msg("transparent: its meaning follows from its parts"),
}
"""By the rating at which each ends."""
_CLEAR_GAP = 2


def _on_sides(row: "pd.Series[Any]") -> str:
    gap = row["c1_rating"] - row["c2_rating"]
    if gap >= _CLEAR_GAP:
        return _lends_more(row["c1"], row["c2"])
    if gap <= -_CLEAR_GAP:
        return _lends_more(row["c2"], row["c1"])
    return ""


def _lends_more(more: str, less: str) -> str:
    return msg("{more} lends more of its meaning than {less} does.", more=more, less=less)


def _on_source(row: "pd.Series[Any]") -> str:
    if ROUGH_ESTIMATE in codes_in(row["note"]):
        return msg("This is an estimate, and a rough one, since the lexicon lacks the word.")
    if row["score_source"] == "rated":
        return msg("This is a model-labelled rating.")
    return msg("This is an estimate.")


def describe_word(row: "pd.Series[Any]") -> str:
    """A measured word, in a sentence or two."""
    word = row["word"]
    if pd.isna(row["transparency"]):
        note = note_message(row["note"])
        return msg("{word} has no transparency score: {note}.", word=word, note=note)
    level = next(text for end, text in _LEVELS.items() if row["predictability"] < end)
    on_whole = msg("{word} is {level}.", word=word, level=level)
    return sentences([on_whole, _on_sides(row), _on_source(row)])


def _merged_characters(form: str) -> str:
    """Each character that stands for several Traditional ones."""
    listed = ""
    for character in dict.fromkeys(form):
        spellings = dictionary.traditional_forms(character)
        if len(spellings) < 2:
            continue
        merger = msg(
            "{character} for {traditional}", character=character, traditional="/".join(spellings)
        )
        listed = msg("{first}, and {second}", first=listed, second=merger) if listed else merger
    return listed


def word_cautions(row: "pd.Series[Any]") -> str:
    """A sentence for each of the word's flags."""
    by_flag = {
        "name": msg("It is a name, and a name's characters may be chosen for their sound."),
        "loanword": msg("It is a loan, written for its sound."),
        "single morpheme": msg("It is a single morpheme, so it has no real constituents."),
        "abbreviation": msg("It is short for a longer expression."),
        "figurative": msg("Its commonest sense is figurative."),
        "several senses": msg("It has several senses, and the score is for the commonest."),
        "phrase": msg("It is a phrase or a fragment, rather than one word."),
        "function word": msg("It is a function word."),
        "coarse": msg("It can be coarse or offensive."),
        "mainland": msg("It is a mainland word, which readers in Taiwan may not know."),
        "Taiwan": msg("It is a Taiwan word, which mainland readers may not know."),
        "Hong Kong": msg("It is a Hong Kong or Cantonese word."),
        "dialect": msg("It is a dialect word."),
        "rare": msg(
            "It occurs under {count} times in the corpus, so its vector is shaky.",
            count=RARE_BELOW,
        ),
        "merged form": msg("Simplified writes {merged}.", merged=_merged_characters(row["form"])),
        "merged word": msg(
            "It stands for several Traditional words: {traditional}.",
            traditional=row["traditional"],
        ),
    }
    return sentences(by_flag[flag] for flag in codes_in(row["flags"]))
