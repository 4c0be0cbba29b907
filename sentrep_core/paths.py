"""Where the app, the shipped models and the user's files are."""

import json
import os
from pathlib import Path

import platformdirs

MIXED_MODEL = "mixed-zh-guided"
PAPERS_MODEL = "mixed-zh"
"""With the gate that Wang et al. describe, and the skip-gram vectors that the others start from."""
GLYPH_MODEL = "glyph-news-2026"
CLASSROOM = "SENTREP_CLASSROOM"
SHARED = "SENTREP_SHARED"
DEVICE = "SENTREP_DEVICE"
MIRROR = "SENTREP_MIRROR"


def app_folder() -> Path:
    """The folder with app.py and checkpoints/, in an installed wheel or in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def home() -> Path:
    chosen = os.environ.get("SENTREP_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("sentrep")


def is_classroom() -> bool:
    """Whether the app is served to a network, where visitors may change nothing."""
    return os.environ.get(CLASSROOM, "").strip().lower() not in ("", "0", "false", "no")


def shared_folders() -> list[Path]:
    """The runs that a classroom may see, beside the shipped ones."""
    return [Path(folder) for folder in json.loads(os.environ.get(SHARED, "[]"))]


def data_folders() -> list[Path]:
    """Where data sets are looked for. Downloads go to the last."""
    chosen = os.environ.get("SENTREP_DATA")
    return [*([Path(chosen).expanduser()] if chosen else []), home() / "data"]
