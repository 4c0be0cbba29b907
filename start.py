"""Install what sentrep needs, then run the app, or with `test`, the tests. It needs only Python.

Inside a virtual or conda environment it installs there. Otherwise it makes one, called .venv.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def environment() -> "tuple[Path, Path]":
    """Its folder, and its Python."""
    if sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir():
        return Path(sys.prefix), Path(sys.executable)
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    has_pip = (python.parent / ("pip.exe" if os.name == "nt" else "pip")).exists()
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", folder]):
        sys.exit("Could not make .venv. On Debian or Ubuntu, first: sudo apt install python3-venv")
    return folder, python


def install(folder: Path, python: Path, files: "list[str]") -> None:
    lines = [line for file in files for line in (ROOT / file).read_text("utf-8").splitlines()]
    done = folder / f"sentrep-{hashlib.sha256(repr([ROOT, lines]).encode()).hexdigest()[:12]}.txt"
    if done.exists():
        return
    # A torch that is there already stays, if pyproject.toml accepts it. It may be a CUDA build.
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    dropped = ("-r",) if subprocess.call([python, "-c", probe]) else ("-r", "torch")
    wanted = done.with_suffix(".wanted")
    wanted.write_text("\n".join(line for line in lines if not line.startswith(dropped)), "utf-8")
    print(f"Installing into {folder}. The first time takes a few minutes.", flush=True)
    if subprocess.call([python, "-m", "pip", "install", "-q", "-r", wanted], cwd=ROOT):
        sys.exit("The installation failed, for the reason above. docs/install.md may help.")
    wanted.replace(done)


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit(f"sentrep needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    is_test = arguments[:1] == ["test"]
    folder, python = environment()
    if is_test:
        install(folder, python, ["requirements.txt", "requirements-dev.txt"])
        command = ["pytest", *arguments[1:]]
    else:
        install(folder, python, ["requirements.txt"])
        command = ["sentrep_core", "app", *arguments]
    try:
        return subprocess.call([python, "-m", *command], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
