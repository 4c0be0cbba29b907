"""The one table reader, behind every upload and command. Every cell stays text."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sentrep_core.config import Reading
from sentrep_core.data import archives, folders, formats, packed
from sentrep_core.data.limits import Limits, limits, limits_for, too_much_unpacked
from sentrep_core.data.one_table import NoRowsError, best_sheet, table_of_rows, text_rows
from sentrep_core.data.table import Table
from sentrep_core.data.unpacker import CELL_BYTES
from sentrep_core.errors import InputError
from sentrep_core.files import read_input
from sentrep_core.messages import msg


def _of_classes(files: archives.Files, name: str, reading: Reading) -> Table:
    rows, encoding, notes = folders.class_rows(files, name, reading.encoding)
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()
    table = table_of_rows(
        rows, name, reading.model_copy(update={"encoding": encoding}), (), digest, limits()
    )
    return replace(table, notes=table.notes + notes)


def _each_table(
    files: archives.Files, name: str, reading: Reading, required: Sequence[str], allowed: Limits
) -> dict[PurePosixPath, Table]:
    """Of the files that hold one. The limits are for all of them together."""
    paths = folders.table_paths(files)
    if len(paths) > allowed.tables:
        raise InputError(
            msg("{name} holds over {count:,} files. Split it.", name=name, count=allowed.tables)
        )
    tables = {}
    rows = 0
    size = 0
    columns: set[str] = set()
    for path in paths:
        try:
            table = _parse(files[path], str(path), reading, required, allowed, is_inside=True)
        except NoRowsError:  # Pavlovia leaves such a file when a participant gives up.
            continue
        except InputError:
            if path.stem.lower() == "readme":
                continue
            raise
        if path.suffix.lower() in folders.TEXT_SUFFIXES and not table.reading.header:
            continue
        tables[path] = table
        rows += len(table.frame)
        columns.update(table.frame.columns)
        allowed.check_shape(name, rows, len(columns))
        size += sum(len(cell) + CELL_BYTES for cell in table.frame.to_numpy().flat)
        if size > allowed.unpacked_bytes:
            raise too_much_unpacked(name, allowed.unpacked_bytes)
    return tables


def _notes_by_file(files: archives.Files, kept: dict[PurePosixPath, Table]) -> list[str]:
    """Which files were left out, and each note on the others, once."""
    notes: list[str] = []
    left_out = [path for path in files if path not in kept]
    # Tables first, so that a participant's file is not lost among the logs.
    left_out.sort(key=lambda path: path.suffix.lower() not in folders.TABLE_SUFFIXES)
    if left_out:
        notes.append(
            msg(
                "Left out as empty, as a copy or as no table like the others: {files}.",
                files=folders.name_files(left_out),
            )
        )
    paths_by_note = defaultdict(list)
    for path, table in kept.items():
        for note in table.notes:
            paths_by_note[note].append(path)
    for note, paths in paths_by_note.items():
        notes.append(msg("{files}: {note}", files=folders.name_files(paths, 3), note=note))
    return notes


def _joined(
    files: archives.Files, name: str, reading: Reading, required: Sequence[str], allowed: Limits
) -> Table:
    stems = {path.stem.lower() for path in folders.table_paths(files)}
    if len(stems & formats.SPLITS) > 1:
        raise InputError(
            msg(
                "{name} holds a file for each split, and joining them would mix the splits. Give "
                "one of the files, or one table with a column called split.",
                name=name,
            )
        )
    tables = _each_table(files, name, reading, required, allowed)
    if not tables:
        raise InputError(
            msg(
                "{name} needs a table for each participant, or a subfolder for each class with a "
                ".txt file for each text.",
                name=name,
            )
        )
    frames = folders.alike({path: table.frame for path, table in tables.items()})
    frame, subject_notes = folders.stacked(frames)
    kept = {path: tables[path] for path in frames}
    notes = [msg("Joined the rows of {count:,} files.", count=len(kept)), *subject_notes]
    notes += _notes_by_file(files, kept)
    origins = [(str(path), line) for path in frames for line in frames[path].index]
    digests = [(str(path), tables[path].sha256) for path in frames]
    digest = hashlib.sha256(repr(digests).encode()).hexdigest()
    found = {"header": all(tables[path].reading.header for path in frames)}
    reading = reading.model_copy(update=found)
    return Table(name, frame, reading, notes, [], digest, dict(enumerate(origins, start=1)))


def _of_files(
    files: archives.Files, name: str, reading: Reading, required: Sequence[str], allowed: Limits
) -> Table:
    """Texts in subfolders are classes, unless words are wanted or other tables outnumber them."""
    texts = len(folders.class_places(files))
    tables = sum(path.suffix.lower() in folders.TABLE_SUFFIXES for path in files)
    if texts > tables and "word" not in required:
        return _of_classes(files, name, reading)
    return _joined(files, name, reading, required, allowed)


def _parse(
    content: bytes,
    name: str,
    reading: Reading,
    required: Sequence[str],
    allowed: Limits,
    is_inside: bool = False,
) -> Table:
    formats.refuse_known_others(content, name)
    digest = hashlib.sha256(content).hexdigest()
    if content.startswith(formats.ZIP):
        archive = archives.open_zip(content, name, allowed)
        if not formats.holds_a_workbook(archive.namelist(), name):
            if is_inside:
                raise InputError(
                    msg(
                        "{name} is a zip among other files or in a zip. Unpack it first.", name=name
                    )
                )
            files = archives.zip_files(archive, name, allowed)
            if len(files) != 1:
                return _of_files(files, name, reading, required, allowed)
            [(path, inside)] = files.items()
            table = _parse(inside, path.name, reading, required, allowed, is_inside=True)
            return replace(table, name=name)
    if content.startswith((formats.ZIP, formats.OLE)):
        sheets = packed.sheets(content, name, reading.sheet, allowed)
        return best_sheet(sheets, name, reading, required, digest, allowed)
    if content.startswith(formats.PARQUET):
        rows = packed.parquet_rows(content, name, allowed)
    else:
        rows, reading = text_rows(content, name, reading, required, allowed)
    return table_of_rows(rows, name, reading, required, digest, allowed)


def parse_table(
    content: bytes, name: str, reading: Reading | None = None, required: Sequence[str] = ()
) -> Table:
    """The `required` roles help to tell a header, a separator and a sheet."""
    return _parse(content, name, reading or Reading(), required, limits_for(len(content), name))


def parse_tables(
    uploads: Sequence[tuple[str, bytes]],
    reading: Reading | None = None,
    required: Sequence[str] = (),
) -> Table:
    """One table from files by their names, such as one for each participant."""
    if len(uploads) == 1:
        [(name, content)] = uploads
        return parse_table(content, name, reading, required)
    files = {}
    for number, (name, content) in enumerate(uploads, start=1):
        path = PurePosixPath(name)
        if path in files:  # Each participant's folder may hold a data.csv.
            path = path.with_stem(f"{path.stem} ({number})")
        files[path] = content
    name = msg("the upload")
    allowed = limits_for(sum(map(len, files.values())), name)
    return _joined(files, name, reading or Reading(), required, allowed)


def read_table(path: Path, reading: Reading | None = None, required: Sequence[str] = ()) -> Table:
    """A file, or a folder: of tables to join, or with a subfolder of texts for each class."""
    if not os.path.isdir(path):
        content = read_input(path, limits().file_bytes + 1)
        return parse_table(content, path.name, reading, required)
    name = path.resolve().name
    files = archives.folder_files(path, folders.TABLE_SUFFIXES + folders.TEXT_SUFFIXES)
    allowed = limits_for(sum(map(len, files.values())), name)
    return _of_files(files, name, reading or Reading(), required, allowed)
