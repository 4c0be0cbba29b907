"""The one exception that pages and commands show as a message."""

import errno
import importlib.util
from pathlib import Path

from sentrep_core.messages import msg, term


class InputError(ValueError):
    """Something the user can mend. The message names the cause and, where it can, the fix."""

    @property
    def message(self) -> str:
        """With its id, which `str(error)` would lose."""
        message: str = self.args[0]
        return message


def require_gensim() -> None:
    if not importlib.util.find_spec("gensim"):
        raise InputError(
            msg(
                "This needs gensim, which has no build for Python 3.14. Install sentrep with "
                "Python 3.11, 3.12 or 3.13 to use it."
            )
        )


def disk_problem(error: OSError, place: Path | str) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return msg(
            "The disk is full, so {place} could not be written. Free some space.", place=place
        )
    return msg(
        "Cannot write {place}: {strerror}.", place=place, strerror=term(error.strerror or error)
    )
