"""Load torch for the app while its first page opens."""

import gc
import threading
from functools import cache
from importlib import import_module


def _load() -> None:
    # What imports make is never garbage, and searching it takes a fifth of their time.
    gc.disable()
    try:
        import_module("torch")
        gc.freeze()
    finally:
        gc.enable()


@cache
def warm_up() -> None:
    threading.Thread(target=_load, daemon=True).start()
