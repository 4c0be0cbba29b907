"""An experiment is a list of cells. Each result is kept as a line, so that a rerun resumes."""

import hashlib
import json
import time
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import data_set
from sentrep_core.files import write_whole

STORED = Path(__file__).with_name("results")
_DESCRIPTIONS = tomllib.loads(STORED.with_name("experiments.toml").read_text(encoding="utf-8"))
Line = dict[str, Any]
Result = Mapping[str, Any]


@dataclass(frozen=True)
class Options:
    seeds: int
    slow_seeds: int
    """For recurrent models and other slow cells."""
    vectors: Path | None = None
    """For the bag-of-words baseline."""
    corpus: Path | None = None
    """Where the mainland's headlines are."""


@dataclass(frozen=True)
class Cell:
    key: Mapping[str, str | int]
    basis: object
    """What the result depends on. A result with another basis is stale, and is computed again."""
    compute: Callable[..., Result]
    after: "Cell | None" = None
    """A cell whose result `compute` takes, such as the search for a learning rate."""
    needs: str = ""
    """A measure that its result lacks if it was computed without that measure's data."""

    @property
    def digest(self) -> str:
        basis = self.basis
        if isinstance(basis, TrainConfig):
            # Without the settings that are off, so that adding one leaves the results current.
            basis = {key: value for key, value in basis.model_dump().items() if value}
        content = json.dumps([basis, self.after.digest] if self.after else basis, sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:12]


class Claim(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def _read(path: Path) -> list[Line]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def _frame(lines: Iterable[Line]) -> pd.DataFrame:
    return pd.DataFrame([line["key"] | line["result"] for line in lines])


def _line_for(cell: Cell, path: Path, report: Callable[[str], None], wait: float = -1) -> Line:
    """Computed under a lock of its own, so that several processes can share an experiment."""
    earlier = [_line_for(cell.after, path, report, wait)["result"]] if cell.after else []
    name = hashlib.sha256(json.dumps([path.name, dict(cell.key)]).encode()).hexdigest()[:16]
    with filelock.FileLock(path.parent / ".locks" / name, timeout=wait):
        for done in _read(path):
            is_same = done["key"] == cell.key and done["basis"] == cell.digest
            if is_same and (not cell.needs or cell.needs in done["result"]):
                return done
        report(", ".join(f"{name} {value}" for name, value in cell.key.items()))
        began = time.monotonic()
        result = dict(cell.compute(*earlier))
        line: Line = {"key": dict(cell.key), "result": result, "basis": cell.digest}
        line["seconds"] = round(time.monotonic() - began, 1)
        with filelock.FileLock(path.parent / ".locks" / "write"):
            kept = [stored for stored in _read(path) if stored["key"] != cell.key]
            texts = [json.dumps(stored, ensure_ascii=False) + "\n" for stored in [*kept, line]]
            write_whole(path, "".join(texts))
    return line


def _report_at(report: Callable[[str], None], place: str, key: str) -> None:
    report(f"{place}: {key}")


@dataclass(frozen=True)
class Experiment:
    name: str
    cells: Callable[[Options], Iterable[Cell]]
    tabulate: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy
    judge: Callable[[pd.DataFrame, pd.DataFrame], list[Claim]] = lambda table, cells: []
    title: str = ""
    method: str = ""
    seeds: int = 1
    store: str = ""
    """The file of its cells, where several tables are read from the same runs."""
    data: Sequence[str] = ()
    """The data sets that it cannot do without."""
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def summarise(self, cells: pd.DataFrame) -> pd.DataFrame:
        table = self.tabulate(cells)
        if "mean" in table:
            places = zip(table["row"], table["column"], strict=True)
            figures = [self.published.get(row, {}).get(column) for row, column in places]
            table.insert(2, "published", pd.Series(figures, dtype=float))
        return table

    def claims(self, cells: pd.DataFrame) -> list[Claim]:
        return self.judge(self.summarise(cells), cells)

    def check_data(self) -> None:
        for source in map(data_set, self.data):
            source.require()

    def path(self, folder: Path) -> Path:
        return folder / f"{self.store or self.name}.jsonl"

    def stored_lines(self, folder: Path = STORED) -> list[Line]:
        return _read(self.path(folder))

    def stored(self) -> pd.DataFrame:
        """The results that come with sentrep, a row a cell."""
        return _frame(self.stored_lines())

    def run(
        self, folder: Path, options: Options | None = None, report: Callable[[str], None] = print
    ) -> pd.DataFrame:
        self.check_data()
        (folder / ".locks").mkdir(parents=True, exist_ok=True)
        cells = list(self.cells(options or Options(self.seeds, self.seeds)))
        cells.sort(key=lambda cell: cell.key.get("seed", 0))  # So a part is a whole, thin table.
        # First those that no other process is computing. Then wait for the rest.
        for number, cell in enumerate(cells, start=1):
            place = f"{self.name}, cell {number} of {len(cells)}"
            with suppress(filelock.Timeout):
                _line_for(cell, self.path(folder), partial(_report_at, report, place), wait=0)
        return _frame(_line_for(cell, self.path(folder), report) for cell in cells)


def described(name: str, *parts: Any) -> Experiment:
    """With what experiments.toml says of it."""
    return Experiment(name, *parts, **_DESCRIPTIONS[name])
