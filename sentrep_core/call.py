"""The options that every public function takes, and one call's use of them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd

from sentrep_core import config
from sentrep_core.config_help import validated
from sentrep_core.data import export, sources
from sentrep_core.data.catalogue import public_sets
from sentrep_core.data.sources import Input, Source
from sentrep_core.errors import InputError
from sentrep_core.files import check_new_folder, check_writable, would_replace
from sentrep_core.messages import msg
from sentrep_core.progress import Progress, no_progress
from sentrep_core.runs.folder import Need
from sentrep_core.runs.model import Model, ModelLike, open_model

if TYPE_CHECKING:
    from sentrep_core.models.network import Network


class Options(TypedDict, total=False):
    """What every function takes, as every command does."""

    column: Mapping[str, str]
    """Columns by heading or number, such as {"word": "词语"}."""
    encoding: str
    separator: str
    header: bool | None
    sheet: str
    skip_lines: int | None
    device: str
    out: str | os.PathLike[str] | None
    """Also write the table, as a CSV for Excel or as an xlsx."""
    report: Callable[[str], None]
    """Takes the notes that a command prints. By default they are warnings."""
    progress: Progress


class Call:
    """One call's options, applied. What it is given to read, it will not write over."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        rest: dict[str, Any] = dict(options)
        self.device = rest.pop("device", "auto")
        self.out = rest.pop("out", None)
        self._tells_all = "report" in rest  # A plain file is no cause for a warning.
        self.report = rest.pop("report", lambda note: warnings.warn(note, stacklevel=4))
        self.progress = rest.pop("progress", no_progress)
        columns = {role: str(column) for role, column in (rest.pop("column", None) or {}).items()}
        self.reading = validated(config.Reading, rest | {"columns": columns})
        self._outputs: list[Path] = []
        if self.out:
            self.will_write(Path(self.out))

    def will_write(self, output: Path) -> None:
        check_writable(output)
        if any(output.resolve() == other.resolve() for other in self._outputs):
            raise InputError(
                msg(
                    "{output} is named for two outputs. Give each a name of its own.", output=output
                )
            )
        self._outputs.append(output)

    def will_export(self, folder: Path) -> None:
        """After the outputs that are files."""
        check_new_folder(folder)
        check_writable(folder / "any-file" if folder.exists() else folder)
        for output in self._outputs:
            if output.resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    msg(
                        "{output} is where the export goes. Choose another place for it.",
                        output=output,
                    )
                )

    def protect(self, source: object) -> None:
        """Refuse the call if an output would replace this file, folder or public data set."""
        if not isinstance(source, str | os.PathLike):
            return
        inputs = [Path(source)]
        if source in public_sets():
            public = public_sets()[str(source)]
            inputs += filter(None, map(public.find, public.files))
        for output in self._outputs:
            if any(would_replace(output, given) for given in inputs):
                raise InputError(
                    msg(
                        "{output} is an input file. Choose another name for the output.",
                        output=output,
                    )
                )

    def model(self, model: ModelLike) -> Model:
        opened = open_model(model, self.device)
        self.protect(opened.run.folder)
        return opened

    def read(
        self,
        source: Source,
        required: Sequence[str],
        optional: Sequence[str] = (),
        reading: config.Reading | None = None,
    ) -> Input:
        is_file = sources.is_path(source)
        if is_file:
            self.protect(source)
        given = sources.open_input(source, required, optional, reading or self.reading)
        table = given.table
        how = given.table.reading
        are_columns_guessed = len(table.frame.columns) > len(given.columns) and not how.header
        is_encoding_guessed = not self.reading.encoding and how.encoding in ("gb18030", "big5")
        if is_file and (are_columns_guessed or is_encoding_guessed or self._tells_all):
            roles = "".join(f" {role}: {column}." for role, column in given.columns.items())
            self.report(f"Read {table.name} as {table.described}{roles}")
        self.tell(table.notes if is_file else [])
        return given

    def tell(self, notes: Sequence[str]) -> None:
        for note in notes:
            self.report(note)

    def network(self, model: ModelLike, need: Need = "any") -> Network:
        opened = self.model(model)
        opened.run.require(need)
        return opened.network

    def result(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.out:
            export.write_table(Path(self.out), table)
        return table
