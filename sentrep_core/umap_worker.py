"""UMAP in a process of its own: it compiles for a minute, and can abort beside torch or threads.

A request is a file of vectors, named by its digest. The worker answers the newest first, and stays
a while for more, since compiling is most of the cost.
"""

import hashlib
import io
import os
import time
from contextlib import suppress
from pathlib import Path

import filelock
import numpy as np

from sentrep_core.errors import InputError
from sentrep_core.jobs import ensure_running
from sentrep_core.metrics import Floats
from sentrep_core.paths import home
from sentrep_core.runs.files import write_whole

_IDLE_SECONDS = 180
_KEPT_MAPS = 200
_KEPT_REQUESTS = 12


def _folder() -> Path:
    return home() / "cache" / "maps"


def _write(path: Path, array: Floats) -> None:
    content = io.BytesIO()
    np.save(content, array)
    write_whole(path, content.getvalue())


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
    with suppress(FileNotFoundError):
        found: Floats = np.load(stem.with_suffix(".map"))
        return found
    with suppress(FileNotFoundError):
        cause = stem.with_suffix(".failed").read_text(encoding="utf-8")
        stem.with_suffix(".failed").unlink()  # So that the next request tries again.
        raise InputError(f"UMAP failed: {cause}")
    if not any(stem.with_suffix(suffix).exists() for suffix in (".asked", ".working", ".map")):
        _folder().mkdir(parents=True, exist_ok=True)
        _write(stem.with_suffix(".asked"), vectors)
    ensure_running("sentrep_core.umap_worker", _folder() / "lock")
    return None


def _nearest(vectors: Floats, count: int) -> tuple[np.ndarray, Floats]:
    """Exact, and quicker at this size than compiling UMAP's own search."""
    rows, distances = [], []
    for start in range(0, len(vectors), 1000):
        gaps = 1 - vectors[start : start + 1000] @ vectors.T
        np.fill_diagonal(gaps[:, start:], -1)  # UMAP expects a point to come first in its own list.
        near = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(gaps, near, 1).argsort(axis=1), 1)
        rows.append(near)
        distances.append(np.take_along_axis(gaps, near, 1).clip(min=0))
    return np.concatenate(rows), np.concatenate(distances)


def _project(vectors: Floats) -> Floats:
    from umap.umap_ import UMAP

    count = min(15, len(vectors) // 2)
    # PCA as the start: the spectral one fails on a graph in pieces.
    umap = UMAP(
        count,
        precomputed_knn=_nearest(vectors, count),
        init="pca",
        random_state=0,
        n_jobs=1,
        force_approximation_algorithm=True,
    )
    projected: Floats = umap.fit_transform(vectors)
    return projected


def _answer(request: Path) -> None:
    working = request.replace(request.with_suffix(".working"))
    try:
        _write(request.with_suffix(".map"), _project(np.load(working)))
    except Exception as error:  # The page shows it, and keeps to PCA.
        write_whole(request.with_suffix(".failed"), f"{type(error).__name__}: {error}")
    working.unlink()


def work() -> None:
    os.environ.setdefault("NUMBA_CACHE_DIR", str(home() / "cache" / "numba"))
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
            for old in requests[_KEPT_REQUESTS:] + _newest_first("*.map")[_KEPT_MAPS:]:
                old.unlink(missing_ok=True)
            _answer(requests[0])
            last = time.monotonic()


if __name__ == "__main__":
    work()
