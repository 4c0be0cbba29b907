"""A table as it was read, with how that was done."""

from dataclasses import dataclass, field, replace

import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.messages import clauses, msg, term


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
        count = len(self.frame)
        facts: list[str] = [msg("1 row") if count == 1 else msg("{count:,} rows", count=count)]
        if self.sheets:
            facts.append(msg("sheet {sheet}", sheet=how.sheet))
        if how.encoding:
            facts.append(how.encoding)
        if how.separator:
            facts.append(msg("separator: {separator}", separator=term(how.separator)))
        facts.append(msg("with header") if how.header else msg("no header"))
        return msg("{facts}.", facts=clauses(facts))
