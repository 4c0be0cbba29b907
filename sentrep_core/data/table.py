"""A table as it was read, with how that was done."""

from dataclasses import dataclass, field, replace

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.messages import msg, term


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Indexed by each row's line in the file."""
    reading: Reading
    """How the file was read, with every guess filled in."""
    notes: list[str]
    sheets: list[str]
    sha256: str
    origins: dict[int, tuple[str, int]] = field(default_factory=dict)
    """Where several files were joined, the rows are counted through. Each one's file and line."""

    def origin(self, line: int) -> tuple[str, int]:
        return self.origins.get(line, (self.name, line))

    def choosing(self, columns: dict[str, str]) -> "Table":
        return replace(self, reading=self.reading.model_copy(update={"columns": columns}))

    @property
    def described(self) -> str:
        how = self.reading
        facts = [
            "1 row" if len(self.frame) == 1 else msg("{count:,} rows", count=len(self.frame)),
            msg("sheet {sheet}", sheet=how.sheet) if self.sheets else "",
            how.encoding,
            how.separator and msg("separator: {separator}", separator=term(how.separator)),
            msg("with header") if how.header else msg("no header"),
        ]
        return "; ".join(filter(None, facts)) + "."
