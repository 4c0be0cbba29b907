"""The run format: what a run's folder holds, and reading it without trusting it."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import filelock
import pandas as pd
from pydantic import BaseModel, ValidationError

from sentrep_core.config import MixedConfig, PretrainConfig, Task, TrainConfig
from sentrep_core.errors import InputError
from sentrep_core.families.family import Ability, Family
from sentrep_core.families.presets import stored_config
from sentrep_core.families.registry import family_named
from sentrep_core.files import parquet_table, retry_if_locked, write_whole
from sentrep_core.messages import msg, term
from sentrep_core.paths import app_folder, is_classroom
from sentrep_core.version import __version__

_FILE_NAME = re.compile(r"\w+\.\w+")
_FILES_OF_A_WHOLE_RUN = ("config.json", "status.json", "weights.safetensors")
FORMAT_VERSION = 1
State = Literal["queued", "running", "stopped", "interrupted", "failed", "finished"]
Need = Ability | Literal["any", "classes"]
Scores = dict[str, float | None]


class Record(BaseModel):
    """config.json: all that was decided before training began."""

    format_version: int = FORMAT_VERSION
    name: str
    created: str
    preset: str
    settings: dict[str, Any]
    """Every setting, so that a later change of a default leaves this run as it is."""
    task: Task
    labels: list[str]
    threads: int
    rows: dict[str, int]
    data_hashes: dict[str, str]
    held_out: dict[str, str] = {}
    """A digest of each held-out split's rows."""
    credits: list[str]
    notes: list[str]
    versions: dict[str, str]
    corpus: dict[str, Any] | None = None
    """The pretraining settings of a run that is only a corpus's vectors."""
    recipe: str = ""
    """What `sentrep rebuild` calls it, where its settings alone would not make it again."""


def corpus_record(name: str, config: PretrainConfig | None, credit: str) -> Record:
    averaging = MixedConfig(data="", word_layer="word", composition="average", damping=0.002)
    return Record(
        name=name,
        created=datetime.now(UTC).isoformat(timespec="seconds") if config else "",
        preset="corpus",
        settings=averaging.model_dump(mode="json"),
        task="paraphrase",
        labels=[],
        threads=config.threads if config else 0,
        rows={},
        data_hashes={},
        credits=[credit],
        notes=[],
        versions={"sentrep": __version__},
        corpus=config.model_dump() if config else {},
    )


class Status(BaseModel):
    """status.json: how far training has come."""

    state: State = "running"
    message: str = ""
    """In English. It is empty during the steps, which the numbers below describe."""
    device: str = ""
    step: int = 0
    steps: int = 0
    seconds: float = 0
    """All the time spent on it, from preparing to scoring, but not waiting in the queue."""
    rows_per_second: float = 0
    seconds_left: float | None = None
    best_epoch: int = 0
    scores: dict[str, Scores] = {}
    files: dict[str, tuple[int, str]] = {}
    """The size and SHA-256 of each file that a finished model is built from."""


@dataclass(frozen=True)
class Run:
    folder: Path
    alias: str = ""
    """The name under which the user keeps somebody else's folder."""

    @property
    def name_if_damaged(self) -> str:
        """Its name if that has been read already, or else its folder's."""
        return self.alias or str(self.__dict__.get("name", self.folder.name))

    def damaged(self, cause: str) -> InputError:
        name = self.name_if_damaged
        if is_classroom():  # The cause may name a path.
            return InputError(msg("The run {name} is damaged.", name=name))
        return InputError(
            msg(
                "The run {name} is damaged: {cause}. Its folder is {folder}.",
                name=name,
                cause=cause,
                folder=self.folder,
            )
        )

    def path(self, name: str) -> Path:
        """A path inside the folder. A link that leads out of it is refused."""
        path = self.folder / name
        try:
            is_plain = _FILE_NAME.fullmatch(name) and not path.is_symlink()  # Resolving is slow.
            inside = is_plain or path.resolve().is_relative_to(self.folder.resolve())
        except (OSError, RuntimeError, ValueError):
            inside = False
        if not inside:
            raise self.damaged(msg("{name} points outside its folder", name=name))
        return path

    def read(self, name: str) -> bytes:
        path = self.path(name)
        if not path.is_file():
            raise self.damaged(msg("{name} is missing", name=name))
        try:
            return retry_if_locked(path.read_bytes)
        except OSError as error:
            raise self.damaged(
                msg("{name} cannot be read ({cause})", name=name, cause=error.strerror)
            ) from None

    def read_checked(self, name: str) -> bytes:
        content = self.read(name)
        recorded = self.status().files.get(name)
        if recorded and recorded != fingerprint(content):
            raise self.damaged(msg("{name} is not the file that training wrote", name=name))
        return content

    @contextmanager
    def parsing(self, name: str) -> Iterator[None]:
        """Turn whatever a parser makes of a broken file into one message."""
        try:
            yield
        except InputError:
            raise
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise self.damaged(
                msg("{name} has no valid {place}", name=name, place=place or msg("content"))
            ) from None
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            raise self.damaged(
                msg("{name} cannot be understood ({cause})", name=name, cause=cause)
            ) from None

    @property
    def is_bare(self) -> bool:
        """Whether it is only vectors, with no config.json. Run format 1 allows that."""
        if any((self.folder / name).exists() for name in _FILES_OF_A_WHOLE_RUN):
            return False
        return (self.folder / "pretrained.safetensors").exists()

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == app_folder() / "checkpoints"

    @property
    def is_corpus(self) -> bool:
        return self.record.corpus is not None

    @cached_property
    def record(self) -> Record:
        if self.is_bare:
            return corpus_record(self.folder.name, None, "Skip-gram vectors.")
        with self.parsing("config.json"):
            stored = json.loads(self.read("config.json"))
            version = stored["format_version"]
            if version > FORMAT_VERSION:
                raise InputError(
                    msg(
                        "The run {name} has format {version}, and this sentrep reads up to "
                        "{newest}. Upgrade sentrep to open {folder}.",
                        name=self.alias or stored.get("name", self.folder.name),
                        version=version,
                        newest=FORMAT_VERSION,
                        folder=self.folder,
                    )
                )
            return Record.model_validate(stored)

    @cached_property
    def name(self) -> str:
        return self.alias or self.record.name

    @cached_property
    def config(self) -> TrainConfig:
        settings = self.record.settings
        try:
            config = stored_config(settings)
        except InputError as error:
            if is_classroom():
                raise self.damaged(error.message) from None
            # The problem is a whole sentence, which `damaged` would give a second full stop.
            raise InputError(
                msg(
                    "The run {name} is damaged: in config.json, {problem} Its folder is {folder}.",
                    name=self.name_if_damaged,
                    problem=error.message,
                    folder=self.folder,
                )
            ) from None
        return config.without_paths() if is_classroom() else config

    @property
    def family(self) -> Family[Any]:
        return family_named(self.config.model)

    @property
    def stamp(self) -> str:
        """Changes when the model does, so that caches can be keyed on it."""
        content = self.read("vocab.json") if self.is_bare else repr(self.status().files).encode()
        return hashlib.sha256(content).hexdigest()[:12]

    def lock(self, timeout: float) -> filelock.BaseFileLock:
        """Held by whoever trains the run. The system frees it when that process dies."""
        return filelock.FileLock(self.path("lock"), timeout=timeout)

    def _stored_status(self) -> Status:
        if self.is_bare:
            return Status(state="finished")
        with self.parsing("status.json"):
            return Status.model_validate_json(self.read("status.json"))

    def status(self) -> Status:
        status = self._stored_status()
        if status.state != "running":
            return status
        try:
            with self.lock(timeout=0):
                status = self._stored_status()  # It may have ended since the first look.
        except filelock.Timeout:
            return status
        except OSError:
            pass  # Nobody trains in a folder that cannot be written.
        if status.state == "running":
            status.state = "interrupted"
        return status

    def write_status(self, status: Status) -> None:
        write_whole(self.path("status.json"), status.model_dump_json(indent=1) + "\n")

    def write_record(self, record: Record) -> None:
        write_whole(self.path("config.json"), record.model_dump_json(indent=1) + "\n")

    def can(self, need: Need) -> bool:
        return not self.why_unsuited(need)

    def why_unsuited(self, need: Need) -> str:
        """Why this run cannot serve a page or command with that need, if it cannot."""
        name = self.name
        state = self.status().state
        abilities = self.family.abilities(self.config)
        if state != "finished":
            return msg(
                "{name} has no model yet: it is {state}, not finished.",
                name=name,
                state=term(state),
            )
        if need in ("words", "both parts") and "words" not in abilities:
            return msg("{name} does not read words, so it has no word vectors.", name=name)
        if need in ("both parts", "classes", "detectors") and self.is_corpus:
            return msg("{name} is a corpus's word vectors, with no gate and no classes.", name=name)
        if need == "both parts" and need not in abilities:
            return msg(
                "{name} has a word layer that does not mix words with characters.", name=name
            )
        if need == "detectors" and need not in abilities:
            return msg(
                "{name} does not read glyph images, so it has no n-gram detectors.", name=name
            )
        if need in ("classes", "detectors") and self.record.task != "classify":
            return msg("{name} was trained on pairs, so it has no classes for one text.", name=name)
        return ""

    def require(self, need: Need) -> None:
        reason = self.why_unsuited(need)
        if reason:
            raise InputError(reason)

    def confirm(self) -> None:
        """Before acting on a run that a user was shown: is it still the one in this folder?"""
        if not self.path("config.json").exists() and not self.is_bare:
            raise InputError(msg("The run {name} is gone, so nothing was done.", name=self.name))
        if Run(self.folder).record != self.record:
            raise InputError(
                msg("The run {name} has changed meanwhile, so nothing was done.", name=self.name)
            )

    def check(self) -> None:
        """A quick look for damage. Loading the model also checks the hashes."""
        _ = self.name, self.config  # Reading them raises if config.json is damaged.
        for name, (size, _) in self.status().files.items():
            if not self.path(name).is_file():
                raise self.damaged(msg("{name} is missing", name=name))
            actual = self.path(name).stat().st_size
            if actual != size:
                raise self.damaged(
                    msg(
                        "{name} has {actual:,} bytes, not {size:,}",
                        name=name,
                        actual=actual,
                        size=size,
                    )
                )

    def history(self) -> pd.DataFrame:
        """metrics.jsonl: the loss at intervals, and the validation scores after each epoch."""
        with self.parsing("metrics.jsonl"):
            lines = b"" if self.is_bare else self.read("metrics.jsonl")
            rows = [json.loads(line) for line in lines.splitlines()]
            history = pd.DataFrame(rows, dtype=float)
        columns = dict.fromkeys(["step", "epoch", "loss", "valid", *history])
        return history.reindex(columns=list(columns))

    def table(self, name: str) -> pd.DataFrame | None:
        """A stored table, such as analyses/confusion."""
        file = f"{name}.parquet"
        if not self.path(file).exists():
            return None
        with self.parsing(file):
            return parquet_table(self.read(file))

    def write_table(self, name: str, frame: pd.DataFrame) -> None:
        path = self.path(f"{name}.parquet")
        path.parent.mkdir(exist_ok=True)
        write_whole(path, frame.to_parquet(index=False, compression="zstd"))


def fingerprint(content: bytes) -> tuple[int, str]:
    return len(content), hashlib.sha256(content).hexdigest()
