import sys
from contextlib import suppress
from importlib import import_module

import typer

from sentrep_core.errors import InputError
from sentrep_core.launch import serve


def main() -> None:
    """The app starts without the other commands' imports. Bad flags get the usual message."""
    if sys.argv[1:2] == ["app"] and "--help" not in sys.argv:
        (alone := typer.Typer(add_completion=False)).command()(serve)
        with suppress(InputError, typer.TyperException):
            sys.exit(alone(sys.argv[2:], standalone_mode=False))
    import_module("sentrep_core.cli").main()


if __name__ == "__main__":
    main()
