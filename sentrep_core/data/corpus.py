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


def paragraphs(files: Sequence[Path], encoding: str = "utf-8", name: str = "") -> Iterator[str]:
    """`name` is what a user calls the file, if that is not its own name."""
    for path in files:
        try:
            with smart_open.open(path.resolve(), encoding=encoding) as lines:
                yield from (line.removeprefix("\ufeff") for line in lines)
        except UnicodeError:
            raise InputError(
                f"{name or path.name} is not {encoding.upper()} text. Set its encoding, such as "
                "gb18030 or big5."
            ) from None
        except (OSError, EOFError, LookupError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"Cannot read {name or path}: {error}") from None
