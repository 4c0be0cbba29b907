"""The files in a zip or a folder, and the bytes of a compressed file, all within limits."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from sentrep_core.data.decoding import decode
from sentrep_core.data.limits import MB, Limits, limits, most_unpacked, too_much_unpacked
from sentrep_core.errors import InputError
from sentrep_core.files import read_input
from sentrep_core.messages import msg, term

Files = dict[PurePosixPath, bytes]
COMPRESSIONS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_UTF8_NAME = 0x800


def is_shown(path: PurePath) -> bool:
    """Not one of the files that a system leaves in every folder."""
    return not any(
        part.startswith((".", "__MACOSX")) or part in ("Thumbs.db", "desktop.ini")
        for part in path.parts
    )


def open_zip(content: bytes, name: str, limits: Limits) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError):
        raise InputError(
            msg("{name} is not a whole xlsx workbook or zip archive.", name=name)
        ) from None
    if sum(member.file_size for member in archive.infolist()) > limits.unpacked_bytes:
        raise too_much_unpacked(name, limits.unpacked_bytes)
    return archive


def _member_bytes(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    # A member may hold more than it declares, and zipfile can stop early only with these two.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            msg("{name} is compressed in an unusual way. Unpack it, and give its files.", name=name)
        )
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise InputError(msg("{name} is damaged, or needs a password.", name=name)) from None


def zip_files(archive: zipfile.ZipFile, name: str, limits: Limits) -> Files:
    members = [member for member in archive.infolist() if member.filename[-1:] not in ("/", "")]
    if sum(member.file_size for member in members) > limits.file_bytes:
        raise too_much_unpacked(name, limits.file_bytes)
    # Chinese Windows writes names in its own encoding, which zipfile takes for cp437.
    raw_names = [
        member.filename.encode("utf-8" if member.flag_bits & _UTF8_NAME else "cp437")
        for member in members
    ]
    names, _ = decode(b"\n".join(raw_names), msg("A file name in {name}", name=name))
    paths = map(PurePosixPath, names.split("\n"))
    return {
        path: _member_bytes(archive, member, name)
        for path, member in zip(paths, members, strict=False)
        if is_shown(path)
    }


def folder_files(folder: Path, suffixes: tuple[str, ...]) -> Files:
    """A file with another suffix, such as a recording, is listed with no content."""
    files = {}
    most = limits().file_bytes
    room = most
    for path in sorted(folder.rglob("*")):
        inside = PurePosixPath(path.relative_to(folder).as_posix())
        if not path.is_file() or not is_shown(inside):
            continue
        files[inside] = read_input(path, room + 1) if path.suffix.lower() in suffixes else b""
        room -= len(files[inside])
        if room < 0:
            megabytes = most // MB
            raise InputError(
                msg(
                    "{name} holds over {megabytes} MB. Split it.",
                    name=folder.name,
                    megabytes=megabytes,
                )
            )
    return files


class _Unpacking(io.RawIOBase):
    """Stops as soon as far more has come out than has gone in."""

    def __init__(self, packed: io.BufferedReader, unpacked: io.BufferedIOBase, name: str) -> None:
        self._packed = packed
        self._unpacked = unpacked
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(buffer)
        most = most_unpacked(self._packed.tell())
        if self._unpacked.tell() > most:
            raise too_much_unpacked(self._name, most)
        return count


def is_compressed(path: PurePath) -> bool:
    return path.suffix.lower() in COMPRESSIONS


@contextmanager
def open_unpacked(path: Path, name: str) -> Iterator[io.BufferedReader]:
    """A file of any size as a stream of bytes, be it plain, gz, bz2 or xz."""
    try:
        with path.open("rb") as file:
            if is_compressed(path):
                with COMPRESSIONS[path.suffix.lower()](file) as unpacked:
                    yield io.BufferedReader(_Unpacking(file, unpacked, name))
            else:
                yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = term(error.strerror) if isinstance(error, OSError) and error.strerror else error
        raise InputError(msg("Cannot read {name}: {cause}.", name=name, cause=cause)) from None
