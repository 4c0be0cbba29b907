"""A row of the word table, in sentences."""

import re
from typing import Any, Literal, NamedTuple

import pandas as pd

from sentrep_core.messages import msg, sentences
from sentrep_core.text import dictionary
from sentrep_core.text.script import to_traditional
from sentrep_core.words.forms import as_written
from sentrep_core.words.lexicon import OPAQUE_BELOW
from sentrep_core.words.table import RARE_BELOW, ROUGH_ESTIMATE, codes_in, note_message

GlossLanguage = Literal["en", "zh-Hans", "zh-Hant"]
_LEVELS = {
    OPAQUE_BELOW: msg("opaque: its parts say little or nothing of its meaning"),
    4.5: msg("fairly opaque: its parts make sense only once you know the word"),
    6.5: msg("half transparent: its parts give the area of its meaning"),
    8.5: msg("fairly transparent: its meaning nearly follows from its parts"),
    10: msg("transparent: its meaning follows from its parts"),
}
"""By the rating at which each ends."""
_CLEAR_GAP = 2
_BETWEEN_GLOSSES = re.compile(r"; (?![^(]*\))")


class Constituent(NamedTuple):
    text: str
    """In the script that the word was typed in."""
    meaning: str
    """Of its sense in this word, or empty if none is labelled."""
    rating: float
    is_phonetic: bool


def written_form(row: "pd.Series[Any]") -> str:
    """The word in the script that it was typed in, a character for each of its form's."""
    written = as_written(row["word"])
    return written if len(written) == len(row["form"]) else str(row["form"])


def gloss_in(language: GlossLanguage, english: str, simplified: str) -> str:
    if language == "en":
        return english
    return to_traditional(simplified) if language == "zh-Hant" else simplified


def constituents(row: "pd.Series[Any]", language: GlossLanguage = "en") -> list[Constituent]:
    """Both, or none for a word that has no boundary."""
    if not row["c1"]:
        return []
    written = written_form(row)
    boundary = len(row["c1"])
    found = []
    for side, text in (("c1", written[:boundary]), ("c2", written[boundary:])):
        meaning = gloss_in(language, row[f"{side}_meaning"], row[f"{side}_meaning_zh"])
        is_phonetic = row[f"{side}_meaning"] == "for its sound"
        found.append(Constituent(text, meaning, row[f"{side}_rating"], is_phonetic))
    return found


def _on_constituent(part: Constituent) -> str:
    if not part.meaning:
        return msg("{part} is rated {rating:.1f} of 9", part=part.text, rating=part.rating)
    if part.is_phonetic:
        return msg(
            "{part} is used for its sound ({rating:.1f} of 9)", part=part.text, rating=part.rating
        )
    return msg(
        "{part} is “{meaning}” ({rating:.1f} of 9)",
        part=part.text,
        meaning=part.meaning,
        rating=part.rating,
    )


def _on_constituents(row: "pd.Series[Any]", language: GlossLanguage) -> str:
    if not row["c1"]:
        return ""
    first, second = constituents(row, language)
    if pd.isna(first.rating) or pd.isna(second.rating):
        return ""
    return msg(
        "In it, {first}, and {second}.",
        first=_on_constituent(first),
        second=_on_constituent(second),
    )


def describe_senses(
    row: "pd.Series[Any]", language: GlossLanguage = "en", reading: str = "pinyin"
) -> str:
    """What the word means, and each constituent's sense and rating, to be read aloud."""
    on_word = ""
    if row["english"]:
        on_word = msg(
            "{word} ({reading}) means “{english}”.",
            word=written_form(row),
            reading=row[reading],
            english=_BETWEEN_GLOSSES.split(row["english"])[0],
        )
    elif row[reading]:
        on_word = msg("{word} is read {reading}.", word=written_form(row), reading=row[reading])
    return sentences([on_word, _on_constituents(row, language)])


def with_second_meaning(row: "pd.Series[Any]", meaning: "pd.Series[Any]") -> "pd.Series[Any]":
    """A row of `second_meanings`, with the spelling and the constituents of its word's row."""
    form = row["form"]
    return pd.Series({"word": row["word"], "form": form, "c1": form[:1], **meaning.to_dict()})


def describe_second_meaning(row: "pd.Series[Any]", language: GlossLanguage = "en") -> str:
    """Of a row from `with_second_meaning`."""
    on_word = msg(
        "{word} ({reading}) can also mean “{meaning}”.",
        word=written_form(row),
        reading=row["pinyin"],
        meaning=gloss_in(language, row["english"], row["meaning_zh"]),
    )
    return sentences([on_word, _on_constituents(row, language)])


def describe_level(row: "pd.Series[Any]") -> str:
    level = next(text for end, text in _LEVELS.items() if row["predictability"] < end)
    return msg("{word} is {level}.", word=row["word"], level=level)


def _on_sides(row: "pd.Series[Any]") -> str:
    first, second = constituents(row)
    gap = first.rating - second.rating
    if gap >= _CLEAR_GAP:
        return _lends_more(first.text, second.text)
    if gap <= -_CLEAR_GAP:
        return _lends_more(second.text, first.text)
    return ""


def _lends_more(more: str, less: str) -> str:
    return msg("{more} lends more of its meaning than {less} does.", more=more, less=less)


def _on_source(row: "pd.Series[Any]") -> str:
    if ROUGH_ESTIMATE in codes_in(row["note"]):
        return msg("This is an estimate, and a rough one, since the lexicon lacks the word.")
    if row["score_source"] == "rated":
        return ""
    return msg("This is an estimate.")


def describe_word(row: "pd.Series[Any]") -> str:
    """A measured word, in a sentence or two."""
    word = row["word"]
    if pd.isna(row["transparency"]):
        note = note_message(row["note"])
        return msg("{word} has no transparency score: {note}.", word=word, note=note)
    return sentences([describe_level(row), _on_sides(row), _on_source(row)])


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
