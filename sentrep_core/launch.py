"""`sentrep app`. The library is imported late, while the browser loads its own scripts."""

import os
import sys
import time
from importlib import import_module
from typing import Annotated

import typer

from sentrep_core.errors import InputError
from sentrep_core.paths import CLASSROOM, DEVICE, app_folder
from sentrep_core.warm_up import in_background, spare_memory

_OPEN_TO_ALL = "Anyone on this network can open the app, at this computer's address and this port."


def _load_once_listening() -> None:
    from streamlit import runtime

    for _ in range(100):  # Not for ever, since the server may fail to start.
        if runtime.exists() and runtime.get_instance().state != runtime.RuntimeState.INITIAL:
            spare_memory()
            import_module("sentrep_core.api")
            return
        time.sleep(0.03)


def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Serve your network, with runs read-only.")
    ] = False,
    host: Annotated[
        list[str] | None,
        typer.Option(help="In a classroom, answer only to these names or addresses."),
    ] = None,
    device: Annotated[str, typer.Option(help="Default: cuda if there is one, or else cpu.")] = "",
) -> None:
    """Open the app in a browser."""
    from streamlit.web.cli import main

    flags = [f"--server.port={port}"] if port else []
    if device:
        os.environ[DEVICE] = device
    if host and not classroom:
        raise InputError("--host goes with --classroom.")
    if classroom:
        os.environ[CLASSROOM] = "1"
        flags += ["--server.address=0.0.0.0", "--server.maxUploadSize=20"]
        flags += [
            f"--server.allowedHosts={name}" for name in (["localhost", *host] if host else "*")
        ]
        print(_OPEN_TO_ALL, file=sys.stderr)
    sys.setswitchinterval(5e-4)  # Or a working page keeps the browser waiting for its files.
    in_background(_load_once_listening)
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py")]
    main([*sys.argv[1:], *flags], prog_name="streamlit")
