"""From a word as somebody typed it, to its form and its boundary."""

import re
from typing import NamedTuple

from sentrep_core.messages import msg
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import normalise, visible
from sentrep_core.words.lexicon import USUAL_BOUNDARY

MAX_LENGTH = 20
_SLASHED_VARIANTS = re.compile(r"(?P<first>[^/／、;；(（]+)[/／、;；].+")
# A bar is our boundary, but in 爸爸｜爸 it sets off a shorter variant, as in the HSK's lists.
_BARRED_VARIANTS = re.compile(r"(?P<first>[^|｜]{2,})｜(?P<shorter>[^|｜]+)")
_ITEM_NUMBER = re.compile(r"\d+[、.．)）]\s*(?=[\u3400-\u9fff])")
_BRACKETS = re.compile(r"[(（\[【][^()（）]*[)）\]】]")
_SENSE_NUMBER = re.compile(r"(?P<word>.*[\u3400-\u9fff])\s?[1-9１-９¹²³⁴-⁹₁-₉①-⑨]")
_BOUNDARY = re.compile(r"\s*[|｜]\s*|\s+")


class ParsedWord(NamedTuple):
    form: str
    boundary: int
    refusal: str
    """Any reason for having no boundary that the form does not show."""
    remark: str
    """What was taken off the word, if anything."""


def _first_variant(cell: str) -> str | None:
    if slashed := _SLASHED_VARIANTS.fullmatch(cell):
        return slashed["first"]
    barred = _BARRED_VARIANTS.fullmatch(cell)
    if barred and barred["shorter"] in barred["first"]:
        return barred["first"]
    return None


def _headword(cell: str) -> tuple[str, str]:
    """A dictionary's or a word list's cell without its extras, and a remark on what those were."""
    if cell.isalpha() or not has_han(cell):
        return cell, ""
    if number := _ITEM_NUMBER.match(cell):
        word, _ = _headword(cell[number.end() :])
        return word, msg("read as {word}, without its item number", word=word)
    if variant := _first_variant(cell):
        word, _ = _headword(variant.strip())
        return word, msg("read as {word}, the first of its variants", word=word)
    word = _BRACKETS.sub("", cell).strip()
    if word != cell and has_han(word):
        return word, msg("read as {word}, without what is in brackets", word=word)
    if sense := _SENSE_NUMBER.fullmatch(cell):
        word = sense["word"]
        return word, msg("read as {word}, without its sense number", word=word)
    return cell, ""


def as_written(word: str) -> str:
    """Without extras or a boundary, but in the script that it was typed in."""
    headword, _ = _headword(visible(word).strip())
    return _BOUNDARY.sub("", headword)


def word_form(word: str) -> str:
    return normalise(as_written(word))


def parse_word(word: str) -> ParsedWord:
    headword, remark = _headword(visible(word).strip())
    parts = [part for part in _BOUNDARY.split(normalise(headword)) if part]
    form = "".join(parts)
    if len(form) > MAX_LENGTH:
        refusal = msg("over {max_length} characters, so not a word", max_length=MAX_LENGTH)
        return ParsedWord("", 0, refusal, remark)
    if len(parts) > 2:
        return ParsedWord(form, 0, msg("more than one boundary is marked"), remark)
    if len(form) < 2 or not has_han(form):
        return ParsedWord(form, 0, "", remark)
    boundary = len(parts[0]) if len(parts) == 2 else USUAL_BOUNDARY
    return ParsedWord(form, boundary, "", remark)
