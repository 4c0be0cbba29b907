"""An experiment is a list of cells. Each result is kept as a line, so that a rerun resumes."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import filelock
import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import Examples, load_examples
from sentrep_core.runs.files import write_whole
from sentrep_core.runs.folder import Run

STORED = Path(__file__).with_name("results")
Line = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    key: Mapping[str, str | int]
    basis: object
    """What the result depends on. A result with another basis is stale, and is computed again."""
    compute: Callable[[], Mapping[str, Any]]

    @property
    def digest(self) -> str:
        basis = self.basis
        if isinstance(basis, TrainConfig):
            basis = basis.model_dump(exclude_defaults=True)
        return hashlib.sha256(json.dumps(basis, sort_keys=True).encode()).hexdigest()[:12]


def _read(path: Path) -> list[Line]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def _frame(lines: Iterable[Line]) -> pd.DataFrame:
    return pd.DataFrame([line["key"] | line["result"] for line in lines])


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    cells: Callable[[int], Iterable[Cell]]
    """Given the number of seeds."""
    summarise: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy
    seeds: int = 1

    def stored_lines(self, folder: Path = STORED) -> list[Line]:
        return _read(folder / f"{self.name}.jsonl")

    def stored(self) -> pd.DataFrame:
        """The results that come with sentrep, a row a cell."""
        return _frame(self.stored_lines())

    def run(self, folder: Path, seeds: int | None, report: Callable[[str], None]) -> pd.DataFrame:
        folder.mkdir(parents=True, exist_ok=True)
        cells, path, found = (
            list(self.cells(seeds or self.seeds)),
            folder / f"{self.name}.jsonl",
            [],
        )
        for number, cell in enumerate(cells, start=1):
            wanted = (cell.key, cell.digest)
            line = next((x for x in _read(path) if (x["key"], x["basis"]) == wanted), None)
            if line is None:
                report(f"{self.name}, cell {number} of {len(cells)}: {dict(cell.key)}")
                began, result = time.monotonic(), dict(cell.compute())
                seconds = round(time.monotonic() - began, 1)
                line = {
                    "key": dict(cell.key),
                    "result": result,
                    "basis": cell.digest,
                    "seconds": seconds,
                }
                with filelock.FileLock(folder / ".lock"):
                    kept = [other for other in _read(path) if other["key"] != cell.key]
                    write_whole(
                        path,
                        "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in [*kept, line]),
                    )
            found.append(line)
        return _frame(found)


@contextmanager
def trained(
    config: TrainConfig, examples: Examples | None = None, with_ngrams: bool = False
) -> Iterator[Run]:
    """A run that is thrown away afterwards."""
    from sentrep_core.training.loop import train
    from sentrep_core.training.start import create_run

    with TemporaryDirectory() as scratch:
        run = create_run(
            config, examples or load_examples(config), config.model, out=Path(scratch) / "run"
        )
        train(run, with_ngrams=with_ngrams)
        yield run
