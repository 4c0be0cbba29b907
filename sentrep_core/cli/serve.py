"""`sentrep app`."""

import json
import os
import sys
import threading
from importlib import import_module
from typing import Annotated
from urllib.parse import urlsplit

import typer

from sentrep_core.errors import InputError
from sentrep_core.paths import CLASSROOM, DEVICE, SHARED, app_folder
from sentrep_core.runs import find_listed

_OPEN_TO_ALL = "Anyone on this network can open the app, at this computer's address and this port."


def _host_name(address: str) -> str:
    """Streamlit compares names without their ports, and a teacher may paste a whole address."""
    if address.count(":") > 1 and "[" not in address and "//" not in address:
        return address  # IPv6, bare.
    try:
        name = urlsplit(address if "//" in address else f"//{address}").hostname
    except ValueError:
        name = None
    if not name:
        raise InputError(f"--host takes a name or an address, such as 192.168.1.20, not {address}.")
    return name


def _open_classroom(hosts: list[str], shared: list[str]) -> list[str]:
    """Returns Streamlit's flags for it."""
    folders = []
    for name in shared:
        run = find_listed(name).run
        run.check()
        run.require("any")
        folders.append(str(run.folder))
    names = ["localhost", *map(_host_name, hosts)] if hosts else ["*"]
    os.environ[SHARED] = json.dumps(folders)
    os.environ[CLASSROOM] = "1"
    print(_OPEN_TO_ALL, file=sys.stderr)
    return [
        "--server.address=0.0.0.0",
        "--server.maxUploadSize=20",
        "--client.showErrorDetails=none",  # A traceback names this computer's folders.
        *(f"--server.allowedHosts={name}" for name in names),
    ]


def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Serve your network, with runs read-only.")
    ] = False,
    host: Annotated[
        list[str] | None,
        typer.Option(help="In a classroom, answer only to these names or addresses."),
    ] = None,
    share: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="In a classroom, show this run of yours too."),
    ] = None,
    device: Annotated[str, typer.Option(help="Default: cuda if there is one, or else cpu.")] = "",
) -> None:
    """Open the app in a browser."""
    from streamlit.web.cli import main

    flags = [f"--server.port={port}"] if port else []
    if device:
        os.environ[DEVICE] = device
    if classroom:
        flags += _open_classroom(host or [], share or [])
    elif host or share:
        raise InputError("--host and --share go with --classroom.")
    # Every page waits for torch, so it loads while the browser fetches its own scripts.
    threading.Thread(target=import_module, args=["torch"], daemon=True).start()
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py")]
    main([*sys.argv[1:], *flags], prog_name="streamlit")
