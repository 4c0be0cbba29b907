"""What a kind of model declares, so that runs, commands and pages can serve it.

A declaration is read without torch, so each method imports what it needs of it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import Examples
from sentrep_core.data.vectors import WordVectors

if TYPE_CHECKING:
    from collections import Counter

    from sentrep_core.models.encoder import Assets, Encoder
    from sentrep_core.models.network import Network
    from sentrep_core.training.objectives import Loss

ConfigT = TypeVar("ConfigT", bound=TrainConfig)
Ability = Literal["words", "both parts", "detectors"]
"""Vectors of words; a mix of each word's own vector with its characters'; n-gram detectors."""
Announce = Callable[[str], None]
"""Shows what training is doing. If the user has asked it to stop, this ends it."""
TEACHER_OUTPUTS = "data/lessons.safetensors"


class Preset(NamedTuple):
    description: str
    settings: Mapping[str, Any]
    """Those that differ from the config's defaults."""


class Folder(Protocol):
    """The run's folder. What a family keeps under data/ is deleted once training has ended."""

    def path(self, name: str) -> Path: ...

    def table(self, name: str) -> pd.DataFrame | None: ...

    def write_table(self, name: str, frame: pd.DataFrame) -> None: ...


class FindVectors(Protocol):
    """Reads the word vectors of a model, a corpus or a file."""

    def __call__(self, source: str, most: int = ...) -> WordVectors: ...


class Prepared(NamedTuple):
    assets: Assets
    credits: tuple[str, ...] = ()
    """What the model learns from beside its data, for its card."""
    notes: tuple[str, ...] = ()
    """What the user should be told."""


class Family(ABC, Generic[ConfigT]):
    """A subclass needs the class attributes, `prepare` and `encoder`. The rest is optional."""

    name: ClassVar[str]
    """The setting `model`. One preset should have this name too."""
    description: ClassVar[str]
    config: type[ConfigT]
    presets: ClassVar[Mapping[str, Preset]]
    assets_file: ClassVar[str]

    @abstractmethod
    def prepare(
        self, config: ConfigT, examples: Examples, folder: Folder, find_vectors: FindVectors
    ) -> Prepared:
        """When a run is created: build what the encoder reads with, and store other inputs."""

    @abstractmethod
    def encoder(self, config: ConfigT, assets: Assets) -> Encoder:
        """With untrained weights."""

    def abilities(self, config: ConfigT) -> set[Ability]:
        """Any model can encode, compare and classify. These open further pages to it."""
        return set()

    def departures(self, config: ConfigT) -> list[str]:
        """How this config differs from the paper, for the model card."""
        return []

    def coverage(
        self, config: ConfigT, texts: list[str], find_vectors: FindVectors
    ) -> Coverage | None:
        """For the look at the data before training."""
        return None

    def before_training(
        self, network: Network, rows: pd.DataFrame, folder: Folder, announce: Announce
    ) -> None:
        """Once, before the first step."""

    def extra_losses(self, network: Network, folder: Folder) -> list[Loss]:
        """Beside the task's own, which is `training/objectives.py`'s `task_loss`."""
        return []

    def after_training(self, network: Network, folder: Folder, announce: Announce) -> None:
        """On the best epoch's weights, before they are stored."""

    def analyse(self, network: Network, rated: Mapping[str, pd.DataFrame], folder: Folder) -> None:
        """Store tables about the finished model. `rated` has any rated validation pairs."""


class Coverage(NamedTuple):
    counts: Counter[str]
    """Of the units of some texts."""
    lacking: set[str]
    """Those that the model would not be able to read."""
    warnings: tuple[str, ...] = ()
