"""Reading and writing tables, and the catalogue of public data sets."""

from sentrep_core.data.catalogue import data_set, public_sets
from sentrep_core.data.columns import find_columns, rival_notes
from sentrep_core.data.datasets import ROLES, SAMPLES, Examples, load_examples, sample_table
from sentrep_core.data.decoding import ENCODINGS
from sentrep_core.data.export import (
    beside_input,
    check_for_excel,
    csv_bytes,
    csv_text,
    printable,
    xlsx_bytes,
    zip_bytes,
)
from sentrep_core.data.norms import NORM_SETS, norm_set
from sentrep_core.data.paraphrases import paraphrase_pairs
from sentrep_core.data.ratings import RATING_SETS, Layout, by_rater, likely_layout, rating_set
from sentrep_core.data.rows import SEPARATORS
from sentrep_core.data.sources import Input, open_input
from sentrep_core.data.surveys import turned_survey
from sentrep_core.data.table import Table
from sentrep_core.data.tables import parse_tables

__all__ = [
    "ENCODINGS",
    "NORM_SETS",
    "RATING_SETS",
    "ROLES",
    "SAMPLES",
    "SEPARATORS",
    "Examples",
    "Input",
    "Layout",
    "Table",
    "beside_input",
    "by_rater",
    "check_for_excel",
    "csv_bytes",
    "csv_text",
    "data_set",
    "find_columns",
    "likely_layout",
    "load_examples",
    "norm_set",
    "open_input",
    "paraphrase_pairs",
    "parse_tables",
    "printable",
    "public_sets",
    "rating_set",
    "rival_notes",
    "sample_table",
    "turned_survey",
    "xlsx_bytes",
    "zip_bytes",
]
