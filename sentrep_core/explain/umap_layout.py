"""UMAP in a process of its own: it compiles for a minute, and can abort beside torch or threads."""

import hashlib
import io
import os
import shutil
import threading
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np

from sentrep_core.errors import InputError
from sentrep_core.files import read_cached, write_cached
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.paths import home

_IDLE_SECONDS = 180  # The process stays a while for more, since compiling is most of the cost.
_KEPT_MAPS = 200
_MOST_WAITING = 4
_requests: dict[Path, Future[None]] = {}
_asking = threading.Lock()


def _compiled_folder() -> Path:
    return home() / "cache" / "numba"


def _executor() -> Executor:
    # The standard library's pool would first run the page's own script in the new process.
    from joblib.externals.loky import get_reusable_executor

    settings = {"NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", str(_compiled_folder()))}
    executor: Executor = get_reusable_executor(1, timeout=_IDLE_SECONDS, env=settings)
    return executor


def _project(vectors: Floats, file: Path) -> None:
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
    content = io.BytesIO()
    np.save(content, umap.fit_transform(vectors))
    write_cached(file, content.getvalue(), _KEPT_MAPS)


def _request(vectors: Floats, file: Path) -> Future[None]:
    with _asking:
        if file not in _requests:
            for old in list(_requests)[: 1 - _MOST_WAITING]:
                _requests.pop(old).cancel()
            _requests[file] = _executor().submit(_project, vectors, file)
        return _requests[file]


def umap_coordinates(vectors: Floats, wait: bool = False) -> Floats | None:
    """The map of these unit vectors if it is ready. Otherwise ask for it, and return None."""
    digest = hashlib.sha256(repr(vectors.shape).encode() + vectors.tobytes()).hexdigest()
    file = home() / "cache" / "maps" / f"{digest[:24]}.map"
    content = read_cached(file)
    if content is None:
        request = _request(vectors, file)
        if request.cancelled() or not (wait or request.done()):
            return None
        error = request.exception()
        _requests.pop(file, None)  # So that the next call tries again, if it has to.
        if error:
            shutil.rmtree(_compiled_folder(), ignore_errors=True)  # In case that was damaged.
            cause = f"{type(error).__name__}: {error}"
            raise InputError(msg("UMAP failed: {cause}", cause=cause))
        content = file.read_bytes()
    coordinates: Floats = np.load(io.BytesIO(content))
    return coordinates
