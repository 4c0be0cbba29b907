"""One table from many files: a text a file in a folder a class, or a table a participant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import pandas as pd

from sentrep_core.data.archives import Files
from sentrep_core.data.decoding import decode, likely_encoding
from sentrep_core.data.formats import SPLITS, rows_of_records
from sentrep_core.data.headings import ROLES, heading_key
from sentrep_core.data.limits import limits
from sentrep_core.data.rows import Row
from sentrep_core.messages import msg

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl")
TEXT_SUFFIXES = (".txt", ".dat", "")


def name_files(paths: Sequence[object], most: int = 20) -> str:
    shown = ", ".join(map(str, paths[:most]))
    return f"{shown}, …" if paths[most:] else shown


def _shared_depth(paths: Sequence[PurePosixPath]) -> int:
    """How many folders all of these lie in."""
    depth = 0
    for names in zip(*(path.parent.parts for path in paths), strict=False):
        if len(set(names)) > 1:
            break
        depth += 1
    return depth


def class_places(files: Files) -> dict[PurePosixPath, dict[str, str]]:
    """Each text's label, which is its top folder, and any split above that."""
    paths = [path for path in sorted(files) if path.suffix.lower() in (".txt", "")]
    depth = _shared_depth(paths)
    places = {}
    for path in paths:
        folders = path.parent.parts[depth:]
        if len(folders) > 1 and folders[0].lower() in SPLITS:
            places[path] = {"label": folders[1], "split": folders[0]}
        elif folders:
            places[path] = {"label": folders[0]}
    return places


def class_rows(files: Files, name: str, encoding: str) -> tuple[list[Row], str, list[str]]:
    """A row for each text. With the encoding, and any note."""
    places = class_places(files)
    # Together, since one short file says little of its encoding.
    encoding = encoding or likely_encoding(b"".join(files[path] for path in places))
    records = []
    for path, place in places.items():
        text, _ = decode(files[path], str(path), encoding)
        records.append({"text": " ".join(text.split()), **place, "file": str(path)})
    notes: list[str] = []
    others = [path for path in files if path not in places]
    if others:
        count = len(others)
        listed = name_files(others, 3)
        notes.append(
            msg(
                "Left out {count:,} files that are not a class's .txt: {files}.",
                count=count,
                files=listed,
            )
        )
    return rows_of_records(list(enumerate(records, start=1)), name, limits()), encoding, notes


def table_paths(files: Files) -> list[PurePosixPath]:
    """One for each name, since PsychoPy can write the same trials as p1.csv and as p1.xlsx."""
    chosen: dict[PurePosixPath, PurePosixPath] = {}
    for suffix in TABLE_SUFFIXES + TEXT_SUFFIXES:
        for path in files:
            is_excels_lock = path.name.startswith("~$")
            if path.suffix.lower() == suffix and not is_excels_lock:
                chosen.setdefault(path.with_suffix(""), path)
    return sorted(chosen.values())


def alike(frames: Mapping[PurePosixPath, pd.DataFrame]) -> dict[PurePosixPath, pd.DataFrame]:
    """Those with most of the usual columns, and so not a README or a list of conditions.

    A heading in another letter case becomes the usual one.
    """
    headers = Counter(tuple(frame.columns) for frame in frames.values())
    usual = max(headers, key=lambda header: (headers[header], len(header)))
    spellings = {heading_key(column): column for column in usual}
    kept = {}
    for path, frame in frames.items():
        renamed = frame.rename(
            columns=lambda name: name if name in usual else spellings.get(heading_key(name), name)
        )
        if renamed.columns.is_unique:
            frame = renamed
        if len(frame.columns.intersection(list(usual))) > len(usual) / 2:
            kept[path] = frame
    return kept


def stacked(frames: Mapping[PurePosixPath, pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
    """One under another, with a `file` column. A file that names no subject is one itself."""
    columns = {heading_key(column): column for frame in frames.values() for column in frame.columns}
    named = [columns[key] for key in ROLES["rater"].split() if key in columns]
    subject = named[0] if named else "subject"
    depth = _shared_depth(list(frames))
    parts = []
    nameless = []
    for path, frame in frames.items():
        inside = PurePosixPath(*path.parts[depth:])
        part = frame.copy()
        if subject not in part or not part[subject].any():
            part[subject] = str(inside.with_suffix(""))
            nameless.append(inside)
        if "file" not in columns:
            part["file"] = str(inside)
        parts.append(part.astype(object))
    whole = pd.concat(parts).fillna("").astype(object)
    whole.index = pd.RangeIndex(1, len(whole) + 1, name="line")
    notes: list[str] = []
    if nameless:
        listed = name_files(nameless, 5)
        notes.append(
            msg("These files name no subject, so each is taken as one: {files}.", files=listed)
        )
    elif len(frames) > 1 and whole[subject].nunique() == 1:
        notes.append(
            msg(
                "Every file has the same {column}, so they count as one subject's. If each is "
                "another person's, choose file as the subject's column.",
                column=subject,
            )
        )
    return whole, notes
