"""UMAP in a process of its own: it compiles for a minute, and can abort beside torch or threads.

A request is a file of vectors, named by its digest. The worker answers the newest first, and stays
a while for more, since compiling is most of the cost.
"""

import hashlib
import io
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import filelock
import numpy as np

from sentrep_core.errors import InputError
from sentrep_core.files import patiently, read_cached, write_cached, write_whole
from sentrep_core.metrics import Floats
from sentrep_core.paths import home
from sentrep_core.runs.jobs import ensure_running

_IDLE_SECONDS = 180
_KEPT_MAPS = 200
_KEPT_REQUESTS = 12


def _folder() -> Path:
    return home() / "cache" / "maps"


def _compiled() -> Path:
    return home() / "cache" / "numba"


def _as_bytes(array: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def _newest_first(pattern: str) -> list[Path]:
    dated = []
    for path in _folder().glob(pattern):
        with suppress(FileNotFoundError):
            dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated, reverse=True)]


def coordinates(vectors: Floats) -> Floats | None:
    """The map of these unit vectors if it is ready. Otherwise ask for it, and return None."""
    stem = (
        _folder()
        / hashlib.sha256(repr(vectors.shape).encode() + vectors.tobytes()).hexdigest()[:24]
    )
    if content := read_cached(stem.with_suffix(".map")):
        projected: Floats = np.load(io.BytesIO(content))
        return projected
    with suppress(FileNotFoundError):
        cause = stem.with_suffix(".failed").read_text(encoding="utf-8")
        stem.with_suffix(".failed").unlink()  # So that the next request tries again.
        raise InputError(f"UMAP failed: {cause}")
    if not any(stem.with_suffix(suffix).exists() for suffix in (".asked", ".working")):
        _folder().mkdir(parents=True, exist_ok=True)
        write_whole(stem.with_suffix(".asked"), _as_bytes(vectors))
    ensure_running("sentrep_core.umap_worker", _folder() / "lock")
    return None


def _project(vectors: Floats) -> Floats:
    from sklearn.neighbors import NearestNeighbors
    from umap.umap_ import UMAP

    count = min(15, len(vectors) // 2)
    # Exact, and quicker at this size than compiling UMAP's own search.
    distances, rows = NearestNeighbors(n_neighbors=count).fit(vectors).kneighbors(vectors)
    # PCA as the start: the spectral one fails on a graph in pieces.
    umap = UMAP(
        count,
        precomputed_knn=(rows, distances**2 / 2),
        init="pca",
        random_state=0,
        n_jobs=1,
        force_approximation_algorithm=True,
    )
    projected: Floats = umap.fit_transform(vectors)
    return projected


def _answer(request: Path) -> None:
    working = patiently(lambda: request.replace(request.with_suffix(".working")))
    try:
        projected = _project(np.load(working))
        write_cached(request.with_suffix(".map"), _as_bytes(projected), _KEPT_MAPS)
    except Exception as error:  # The page shows it, and keeps to PCA.
        shutil.rmtree(_compiled(), ignore_errors=True)  # In case that is what was damaged.
        write_whole(request.with_suffix(".failed"), f"{type(error).__name__}: {error}")
    working.unlink()


def work() -> None:
    os.environ.setdefault("NUMBA_CACHE_DIR", str(_compiled()))
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(filelock.Timeout), filelock.FileLock(_folder() / "lock", timeout=1):
        for abandoned in _folder().glob("*.working"):
            write_whole(abandoned.with_suffix(".failed"), "its process ended unexpectedly.")
            abandoned.unlink()
        last = time.monotonic()
        while time.monotonic() - last < _IDLE_SECONDS and _folder().exists():
            if not (requests := _newest_first("*.asked")):
                time.sleep(0.3)
                continue
            for old in requests[_KEPT_REQUESTS:]:
                old.unlink(missing_ok=True)
            _answer(requests[0])
            last = time.monotonic()


if __name__ == "__main__":
    work()
