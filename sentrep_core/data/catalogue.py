"""The public data sets: where they are, on what terms, and fetching them on request."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from sentrep_core.config import Separator, Settings, Task
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.paths import data_folders


class DataFile(Settings):
    path: str
    url: str = ""
    sha256: str
    split: Literal["train", "valid", "test"] | None = None
    columns: dict[str, str] = {}
    header: bool = False
    separator: Separator = "tab"
    member: str = ""
    """The table's path inside a zip archive."""
    append: str = ""
    """A column to add to the text."""
    days: tuple[str, str] | None = None
    """The first and the last `date` of this split's rows."""


class DataSet(Settings):
    name: str
    title: str
    terms: str
    citation: str
    files: list[DataFile]
    task: Task | None = None
    classes: list[str] = []
    label_pattern: str = ""
    """Its group is the class. A row whose label does not match has no agreed class."""
    folder: str = ""
    """Where two sets share their files."""
    language: str = "Chinese"

    @property
    def credit(self) -> str:
        return f"{self.name}: {self.citation} Terms: {self.terms}"

    def place(self, file: DataFile) -> str:
        return f"{self.folder or self.name}/{file.path}"

    def find(self, file: DataFile) -> Path | None:
        paths = (folder / self.place(file) for folder in data_folders())
        return next((path for path in paths if path.is_file()), None)

    @property
    def is_at_hand(self) -> bool:
        return all(map(self.find, self.files))

    def _absent(self, file: DataFile) -> InputError:
        if file.url:
            advice = msg("Fetch it with `sentrep data {name}`.", name=self.name)
        else:
            advice = msg("It has no address.")
        return InputError(
            msg(
                "The data set {name} is not on this computer. {advice} SENTREP_DATA can name a "
                "folder that has {place}.",
                name=self.name,
                advice=advice,
                place=self.place(file),
            )
        )

    def require(self) -> None:
        if absent := [file for file in self.files if not self.find(file)]:
            raise self._absent(absent[0])

    def read(self, path: str) -> bytes:
        """A file's bytes, checked against the pinned hash."""
        file = next(file for file in self.files if file.path == path)
        place = self.find(file)
        if place is None:
            raise self._absent(file)
        content = place.read_bytes()
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise InputError(
                msg(
                    "{place} is not the published file: its SHA-256 differs. Fetch it again with "
                    "`sentrep data {name}`, or give your own file by its path.",
                    place=place,
                    name=self.name,
                )
            )
        return content

    def download(self, mirror: str = "") -> None:
        from sentrep_core.data.download import download

        for file in self.files:
            place = self.find(file)
            target = data_folders()[-1] / self.place(file)
            if place and place != target:  # The user's copy is left alone.
                continue
            if place and hashlib.sha256(place.read_bytes()).hexdigest() == file.sha256:
                continue
            if not file.url:
                raise self._absent(file)
            download(file.url, file.sha256, target, mirror)


@cache
def public_sets() -> dict[str, DataSet]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: DataSet(name=name, **entry) for name, entry in entries.items()}


def data_set(name: str) -> DataSet:
    if name not in public_sets():
        raise InputError(
            msg(
                "There is no data set {name}. There are: {data_sets}.",
                name=name,
                data_sets=", ".join(public_sets()),
            )
        )
    return public_sets()[name]
