"""Reading and writing tables, and the catalogue of public data sets."""

from sentrep_core.data.columns import rival_notes
from sentrep_core.data.surveys import turned_survey
from sentrep_core.data.tables import parse_tables

__all__ = ["parse_tables", "rival_notes", "turned_survey"]
