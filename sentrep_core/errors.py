"""The one exception that pages and commands show as a message."""

import errno
from pathlib import Path


class InputError(ValueError):
    """Something the user can mend. The message names the cause and, where it can, the fix."""


def disk_problem(error: OSError, place: Path | str) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk is full, so {place} could not be written. Free some space."
    return f"Cannot write {place}: {error.strerror or error}."
