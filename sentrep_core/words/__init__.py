"""All that concerns words: the lexicon, senses, measures and agreement. It opens no run."""

from sentrep_core.words.agreement import (
    agreement_table,
    disagreements,
    rater_agreement,
    raters_ceiling,
)
from sentrep_core.words.codebook import (
    CODEBOOK,
    MEASURES,
    SIDE_MEASURES,
    codebook_table,
    methods_paragraph,
)
from sentrep_core.words.description import (
    GlossLanguage,
    constituents,
    describe_level,
    describe_second_meaning,
    describe_senses,
    describe_word,
    gloss_in,
    with_second_meaning,
    word_cautions,
    written_form,
)
from sentrep_core.words.forms import as_written, parse_word, word_form
from sentrep_core.words.frequency import binned_trend, frequency_correlations, frequency_finding
from sentrep_core.words.groups import compare_groups
from sentrep_core.words.guide import GUIDED, GUIDED_GATE_CAVEAT, KEPT_OUT, UNRATED
from sentrep_core.words.inventory import character_senses_table, labelled_family, second_meanings
from sentrep_core.words.lexicon import STRUCTURES
from sentrep_core.words.relatives import family_table, word_neighbours
from sentrep_core.words.selection import FLAGS, KINDS, flagged, select_words, word_kinds
from sentrep_core.words.senses import SenseMethod
from sentrep_core.words.table import look_up_word

__all__ = [
    "CODEBOOK",
    "FLAGS",
    "GUIDED",
    "GUIDED_GATE_CAVEAT",
    "KEPT_OUT",
    "KINDS",
    "MEASURES",
    "SIDE_MEASURES",
    "STRUCTURES",
    "UNRATED",
    "GlossLanguage",
    "SenseMethod",
    "agreement_table",
    "as_written",
    "binned_trend",
    "character_senses_table",
    "codebook_table",
    "compare_groups",
    "constituents",
    "describe_level",
    "describe_second_meaning",
    "describe_senses",
    "describe_word",
    "disagreements",
    "family_table",
    "flagged",
    "frequency_correlations",
    "frequency_finding",
    "gloss_in",
    "labelled_family",
    "look_up_word",
    "methods_paragraph",
    "parse_word",
    "rater_agreement",
    "raters_ceiling",
    "second_meanings",
    "select_words",
    "with_second_meaning",
    "word_cautions",
    "word_form",
    "word_kinds",
    "word_neighbours",
    "written_form",
]
