"""The catalogue's sets that give each word or character numbers to match on."""

from dataclasses import replace

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.sources import Input, open_input
from sentrep_core.data.tables import parse_table
from sentrep_core.messages import msg

NORM_SETS = {
    "subtlex-ch": msg("SUBTLEX-CH: frequencies in subtitles"),
    "concreteness": msg("Concreteness, rated by people"),
    "meld-sch": msg("MELD-SCH: lexical decision times"),
    "sclp-strokes": msg("SCLP: characters' strokes and frequencies"),
}
_PUBLISHED_MEAN = "Mean of Valid Ratings"


def _rows(name: str) -> pd.DataFrame:
    source = data_set(name)
    path = source.files[0].path
    return parse_table(source.read(path), path, Reading(header=True)).frame


def _norms(name: str) -> pd.DataFrame:
    """The words are in the first column."""
    rows = _rows(name)
    if name == "concreteness":  # Published with 1 for concrete and 5 for abstract.
        turned = 6 - pd.to_numeric(rows[_PUBLISHED_MEAN])
        return rows[["Word", _PUBLISHED_MEAN]].assign(concreteness=turned.round(6))
    if name == "meld-sch":
        return rows.loc[rows["lexicality"] == "1", ["word", "RT", "zRT", "ERR"]]
    if name == "sclp-strokes":
        return rows.loc[rows["lexicality"] == "1", ["item", "num_strokes", "logCHR"]]
    return rows


def norm_set(name: str) -> Input:
    norms = _norms(name)
    given = open_input(norms, ["word"], reading=Reading(columns={"word": norms.columns[0]}))
    return replace(given, table=replace(given.table, name=name))
