"""Fetching one file over a poor connection, from its own address or from a mirror."""

import hashlib
import os
import time
from pathlib import Path

import requests

from sentrep_core.errors import InputError, disk_problem
from sentrep_core.messages import msg
from sentrep_core.paths import MIRROR

ORIGIN = "https://raw.githubusercontent.com"
PAUSES = (1, 2, 4, 0)
"""Seconds after each attempt that brought nothing new."""


def _continue(url: str, partial: Path) -> None:
    have = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    with requests.get(url, headers=headers, stream=True, timeout=30) as response:
        if response.status_code == 416:  # It is all here.
            return
        response.raise_for_status()
        with partial.open("ab" if response.status_code == 206 else "wb") as file:
            file.writelines(response.iter_content(1 << 14))


def _fetch(url: str, partial: Path) -> None:
    pauses = list(PAUSES)
    most = partial.stat().st_size
    while True:
        try:
            return _continue(url, partial)
        except requests.RequestException as error:
            status = error.response.status_code if error.response is not None else 500
            size = partial.stat().st_size
            if size > most:
                most = size
                continue
            pause = pauses.pop(0)
            if status >= 500 or status == 429:
                time.sleep(pause)
            if not pauses:
                raise


def download(url: str, sha256: str, target: Path, mirror: str = "") -> None:
    """What has come stays beside the target, so that the next attempt goes on from there."""
    mirror = (mirror or os.environ.get(MIRROR, "")).strip().rstrip("/")
    address = url.replace(ORIGIN, mirror or ORIGIN)
    partial = target.with_name(f"{target.name}.part")
    by_hand = msg(
        "Set {mirror} to a mirror of {origin}, or fetch {url} elsewhere and save it as {target}.",
        mirror=MIRROR,
        origin=ORIGIN,
        url=url,
        target=target,
    )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        _fetch(address, partial)
    except requests.RequestException as error:
        cause = (
            type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        )
        raise InputError(
            msg(
                "Could not download {address} ({cause}). {advice}",
                address=address,
                cause=cause,
                advice=by_hand,
            )
        ) from None
    except OSError as error:
        raise InputError(disk_problem(error, target)) from None
    if hashlib.sha256(partial.read_bytes()).hexdigest() != sha256:
        partial.unlink()
        raise InputError(
            msg(
                "What came from {address} is not the published file: its SHA-256 differs. Nothing "
                "was kept. A proxy or a sign-in page may be in the way. {advice}",
                address=address,
                advice=by_hand,
            )
        )
    partial.replace(target)
