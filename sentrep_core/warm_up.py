"""Load what the app will need, while its visitor reads."""

import ctypes
import gc
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_WORKER = ThreadPoolExecutor(1)
_M_ARENA_MAX = -8


def _load(work: Callable[[], object]) -> None:
    # What imports make is never garbage, and searching it takes a fifth of their time.
    gc.disable()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(2e-4)  # So that the server can hand the browser its files meanwhile.
    try:
        work()
        gc.freeze()
    finally:
        gc.enable()
        sys.setswitchinterval(interval)


def spare_memory() -> None:
    """Arrow's own allocator keeps what it has freed, and pypinyin would copy its dictionaries."""
    os.environ.setdefault("PYPINYIN_NO_DICT_COPY", "1")
    if sys.platform == "linux":  # Each click has a new thread, which would get a heap of its own.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    arrow = import_module("pyarrow")
    arrow.set_memory_pool(arrow.system_memory_pool())


def let_the_browser_draw() -> None:
    """It is still loading its chart libraries, and a laptop has few cores."""
    time.sleep(2)


def _await_tensor(name: str) -> Any:
    if name == "Tensor" and name in vars(torch := import_module("torch")):
        return torch.Tensor
    raise AttributeError(name)


class _TorchFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name) if name == "torch" else None
        if spec:
            vars(module := ModuleType(name))["__getattr__"] = _await_tensor  # Until torch's own.
            spec.loader.create_module = lambda _: module
        return spec or None


def guard_torch_import() -> None:
    """SciPy and scikit-learn read `sys.modules["torch"].Tensor`, even while another thread is
    importing torch. This makes them wait for it."""
    sys.meta_path.insert(0, _TorchFinder())


def load_torch() -> None:
    # Threads that spin while they wait for a core, behind the browser or a job, are slower.
    threads = max((os.cpu_count() or 1) // 2, 1)
    import_module("torch").set_num_threads(threads)
    import_module("threadpoolctl").threadpool_limits(threads, "blas")


@cache
def in_background(work: Callable[[], object]) -> None:
    """Once for each, and one after another."""
    _WORKER.submit(_load, work)


def release_memory() -> None:
    """Hand back to the system what a page's work has freed."""
    _WORKER.submit(lambda: import_module("pyarrow").default_memory_pool().release_unused())
