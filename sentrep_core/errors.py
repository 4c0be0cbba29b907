"""The one exception that pages and commands show as a message."""

import errno
import importlib.util
from pathlib import Path


class InputError(ValueError):
    """Something the user can mend. The message names the cause and, where it can, the fix."""


def require_gensim() -> None:
    if not importlib.util.find_spec("gensim"):
        raise InputError(
            "This needs gensim, which has no build for Python 3.14. Install sentrep with Python "
            "3.11, 3.12 or 3.13 to use it."
        )


def disk_problem(error: OSError, place: Path | str) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk is full, so {place} could not be written. Free some space."
    return f"Cannot write {place}: {error.strerror or error}."
