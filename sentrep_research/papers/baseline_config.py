"""The settings of the papers' neural baselines."""

from typing import Literal

from pydantic import Field

from sentrep_core.config import Sizes, TrainConfig, Widths


class BaselineConfig(TrainConfig):
    """What the papers compare with. The experiments set these; there is no preset."""

    model: Literal["baseline"] = "baseline"
    kind: Literal["cnn", "one-hot-cnn", "deep-cnn", "charagram"] = "cnn"
    unit: Literal["character", "word"] = "character"
    length: int = Field(3000, ge=1, le=20_000)
    vectors: str = ""
    max_units: int = Field(20_000, ge=1, le=10**9)
    sizes: Sizes = (2, 3, 4)
    kernels: Widths = (100, 100, 100)
    output: int = Field(0, ge=0, le=4096)
    table_learning_rate: float = Field(2e-3, ge=0, le=1e6)
