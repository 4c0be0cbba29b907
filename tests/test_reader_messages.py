"""The reader's notes and the settings' refusals keep their ids, and leave users' text alone."""

from gettext import NullTranslations
from string import Formatter

import pytest

from sentrep_core.config import GlyphConfig
from sentrep_core.config_help import setting_help, validated
from sentrep_core.data.columns import find_columns
from sentrep_core.data.tables import parse_table, parse_tables
from sentrep_core.errors import InputError
from sentrep_core.messages import translate


class Shouting(NullTranslations):
    """Whatever is translated comes out in capitals."""

    def gettext(self, message):
        parts = []
        for text, name, form, _ in Formatter().parse(message):
            parts.append(text.upper())
            if name:
                parts.append(f"{{{name}:{form}}}")
        return "".join(parts)


def shouted(message):
    return translate(message, Shouting())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"epochs": 0}, "epochs CANNOT BE 0: IT SHOULD BE GREATER THAN OR EQUAL TO 1."),
        ({"l2": 1e7}, "IT SHOULD BE LESS THAN OR EQUAL TO 1000000."),
        ({"epochs": "none"}, "epochs CANNOT BE none: IT SHOULD BE A WHOLE NUMBER."),
        ({"unit": "x"}, "IT SHOULD BE 'character' OR 'word'."),
        ({"sizes": ""}, "ITS LENGTH SHOULD BE AT LEAST 1."),
        ({"sizes": "2,2"}, "THE SETTING SIZES NAMES ONE N TWICE."),
        ({"epoch": 1}, "CALLED epoch. DID YOU MEAN epochs?"),
    ],
)
def test_a_refused_setting_is_translated_whole(values, expected):
    with pytest.raises(InputError) as raised:
        validated(GlyphConfig, values)
    assert shouted(raised.value.message).endswith(expected)


def test_a_settings_help_is_translated_with_its_range():
    expected = "PASSES OVER THE TRAINING ROWS. FROM 1, UP TO 1,000."
    assert shouted(setting_help(GlyphConfig, "epochs")) == expected


def test_how_a_file_was_read_is_translated():
    table = parse_table("word,rt\n花朵,500\n".encode(), "a.csv")
    assert shouted(table.described) == "1 ROW; utf-8; SEPARATOR: COMMA; WITH HEADER."


def test_a_note_on_joined_files_is_translated():
    content = "word,rt\n花朵,500\n\n马虎,600\n".encode()
    table = parse_tables([("p1.csv", content), ("p2.csv", content)])
    assert shouted(table.notes[-1]) == "p1.csv, p2.csv: LEFT OUT AS EMPTY: LINE 3."


def test_advice_on_columns_is_translated():
    table = parse_table("花朵,书店\n马虎,火车\n".encode(), "a.csv")
    with pytest.raises(InputError) as raised:
        find_columns(table, ["word"])
    assert "OR ADD A HEADER (word). IF EACH LINE" in shouted(raised.value.message)
