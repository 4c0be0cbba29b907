"""Plain text files, compressed or not, read a paragraph at a time."""

import lzma
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import smart_open

from sentrep_core.errors import InputError

_TEXT_SUFFIXES = (".txt", ".gz", ".bz2", ".xz")


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        inside = sorted(p for p in path.rglob("*") if p.suffix in _TEXT_SUFFIXES and p.is_file())
        if path.is_dir() and not inside:
            raise InputError(f"{path} has no files that end in {', '.join(_TEXT_SUFFIXES)}.")
        files += inside or [path]
    return files


def paragraphs(files: Sequence[Path]) -> Iterator[str]:
    for path in files:
        try:
            with smart_open.open(path.resolve(), encoding="utf-8-sig") as lines:
                yield from lines
        except UnicodeDecodeError:
            raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {error}") from None
