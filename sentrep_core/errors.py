"""The one exception that pages and commands show as a message."""

import errno
import importlib.util
from pathlib import Path

from sentrep_core.messages import Message, msg, term


class InputError(ValueError):
    """Something the user can mend. The message names the cause and, where it can, the fix."""

    @property
    def message(self) -> str:
        """With its id, which `str(error)` would lose."""
        message: str = self.args[0]
        return message


def message_of(error: BaseException) -> str:
    """Our message if it carries one, or else its own English."""
    if error.args and isinstance(error.args[0], Message):
        return error.args[0]
    return str(error)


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
    cause = term(error.strerror) if error.strerror else str(error)
    return msg("Cannot write {place}: {cause}.", place=place, cause=cause)
