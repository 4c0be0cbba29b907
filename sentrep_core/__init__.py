"""Two small Chinese sentence encoders that explain themselves.

`load`, the `encode` of what it returns, and `InputError` are public. Every module is internal.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sentrep_core.errors import InputError

if TYPE_CHECKING:
    from sentrep_core.runs.model import Model

__all__ = ["InputError", "load"]
__version__ = "0.1.0"


def load(model: str | os.PathLike[str], device: str = "auto") -> Model:
    """Open a shipped model or one of your runs by its name, or any run by its folder."""
    from sentrep_core.runs.model import load_model  # Here, so that --help needs no torch.

    return load_model(model, device)
