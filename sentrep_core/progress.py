"""How long work says how far it has come."""

from collections.abc import Callable, Iterator

Progress = Callable[[int, int], None]
"""Called with how many items are done, and of how many."""


def no_progress(done: int, total: int) -> None:
    pass


def chunks(total: int, progress: Progress, size: int = 5000) -> Iterator[slice]:
    for start in range(0, total, size):
        yield slice(start, start + size)
        progress(min(start + size, total), total)
