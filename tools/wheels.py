"""Show that the requirements come as wheels on every platform: python -m tools.wheels FOLDER

It needs uv, and downloads several gigabytes into FOLDER. pip judges markers by the computer that
it runs on, so uv says what each platform needs, and `pip download` then fetches just that.
"""

import subprocess
import sys
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# By uv's name for a platform, the tags that pip accepts for it.
PLATFORMS = {
    "x86_64-manylinux_2_28": [
        *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 29)),
        "manylinux2014_x86_64",
    ],
    "x86_64-pc-windows-msvc": ["win_amd64"],
    "aarch64-apple-darwin": ["macosx_14_0_arm64"],
}
PURE_PYTHON = ("jieba",)
"""Published only as source, which needs no compiler."""


def needed(python: str, platform: str) -> list[str]:
    lines = (ROOT / "requirements.txt").read_text("utf-8").replace("-e .", "")
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", "--no-annotate"]
    command += ["--quiet", "--python-version", python, "--python-platform", platform]
    pins = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [pin for pin in pins.stdout.split() if pin.partition("==")[0] not in PURE_PYTHON]


def main(folder: str) -> int:
    failures = 0
    for python, platform in product(PYTHONS, PLATFORMS):
        pins = needed(python, platform)
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder]
        command += ["--no-deps", "--only-binary=:all:", "--python-version", python]
        command += [f"--platform={tag}" for tag in PLATFORMS[platform]]
        if subprocess.call([*command, *pins]):
            failures += 1
            print(f"Python {python} on {platform}: a wheel is missing", flush=True)
        else:
            print(f"Python {python} on {platform}: {len(pins)} wheels", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
