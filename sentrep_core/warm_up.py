"""Load torch for the app while its first page opens."""

import gc
import os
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
        # Threads that spin while they wait for a core, behind the browser or a job, are slower.
        threads = max((os.cpu_count() or 1) // 2, 1)
        import_module("torch").set_num_threads(threads)
        import_module("threadpoolctl").threadpool_limits(threads, "blas")
        gc.freeze()
    finally:
        gc.enable()
        sys.setswitchinterval(interval)


@cache
def warm_up() -> None:
    threading.Thread(target=_load, daemon=True).start()
