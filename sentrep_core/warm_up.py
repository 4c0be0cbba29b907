"""Load torch for the app while its first page opens."""

import gc
import sys
import threading
from functools import cache
from importlib import import_module


def _load() -> None:
    # What imports make is never garbage, and searching it takes a fifth of their time.
    gc.disable()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(2e-4)  # So that the server can hand the browser its files meanwhile.
    try:
        import_module("torch")
        gc.freeze()
    finally:
        gc.enable()
        sys.setswitchinterval(interval)


@cache
def warm_up() -> None:
    threading.Thread(target=_load, daemon=True).start()
