"""Rows from files that are not delimited text: workbooks, Parquet, JSON and folders of texts.

Where the format names the columns, those names come as line 0.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any

from sentrep_core.data.decoding import decode, likely_encoding
from sentrep_core.data.headings import is_heading
from sentrep_core.data.rows import MAX_BYTES, MAX_ROWS, Row
from sentrep_core.errors import InputError
from sentrep_core.files import read_input
from sentrep_core.text.script import has_han

MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_CELLS = 50_000_000
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREAD = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "an image",
    rb"{\\rtf": "an RTF document",
    rb"\x1f\x8b": "compressed with gzip, or an R data file",
    rb"BZh\d1AY": "compressed with bzip2",
    rb"\xfd7zXZ": "compressed with xz",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"RD[AX]\d\n|X\n\0": "an R data file",
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"MATLAB \d": "a MATLAB file",
    rb"\x93NUMPY": "a NumPy array",
    rb"SQLite format": "an SQLite database",
    rb"\x89HDF": "an HDF5 file",
    rb"ARROW1|FEA1": "an Arrow or Feather file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)": "a web page",
    rb"(\xef\xbb\xbf)?<\?xml": "an XML file",
}
_UNREAD_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "Index/Document.iwa": "a Numbers or Pages file",
}
_SPLITS = {"train", "training", "valid", "validation", "dev", "val", "test"}


def _refusal(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} is {kind}, which sentrep does not read. Save the table as xlsx or CSV."
    )


def refuse_known_others(content: bytes, name: str) -> None:
    for start, kind in _UNREAD.items():
        if re.match(start, content):
            raise _refusal(name, kind)


def as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float):  # A workbook has no whole numbers, and shows 15 digits.
        return "" if value != value else f"{value:.15g}"
    return "" if value is None else str(value)


def _archive(content: bytes, name: str) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError):
        raise InputError(f"{name} is not a whole xlsx workbook or zip archive.") from None
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it.")
    for member in _UNREAD_ZIPS.keys() & archive.namelist():
        raise _refusal(name, _UNREAD_ZIPS[member])
    return archive


def is_zip(content: bytes) -> bool:
    return content.startswith(_ZIP)


def is_workbook(content: bytes, name: str) -> bool:
    if not is_zip(content):
        return content.startswith(_OLE)
    return any(
        m.startswith("xl/") or m == "content.xml" for m in _archive(content, name).namelist()
    )


def sheets(content: bytes, name: str, wanted: str) -> Iterator[tuple[str, list[Row], list[str]]]:
    """The sheet named, or else each visible one: its name, its rows, and all the sheets' names."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
        names = [page.name for page in pages]
        if wanted and wanted not in names:
            raise InputError(f"{name} has no sheet {wanted}. It has: {', '.join(names)}.")
        shown = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
        for title in [wanted] if wanted else shown or names:
            sheet = book.get_sheet_by_name(title)
            if sheet.height * sheet.width > MAX_CELLS:
                raise InputError(
                    f"The sheet {title} of {name} spans over {MAX_CELLS:,} cells. Delete any "
                    "stray ones."
                )
            rows = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
            texts = ((number, list(map(as_text, cells))) for number, cells in rows)
            yield title, [(number, cells if any(cells) else []) for number, cells in texts], names
    except CalamineError as error:
        kind = (
            "an old Word file, a workbook with a password, or a damaged one"
            if content.startswith(_OLE)
            else "not a whole workbook"
        )
        raise InputError(f"{name} is {kind} ({error}).") from None


def _of_records(records: Sequence[tuple[int, Mapping[str, Any]]]) -> list[Row]:
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if len(keys) * len(records) > MAX_CELLS:
        raise InputError(f"These records have {len(keys):,} different keys, so they are no table.")
    return [(0, keys), *((n, [as_text(record.get(key)) for key in keys]) for n, record in records)]


def parquet_rows(content: bytes, name: str) -> list[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        count = file.metadata.num_rows
        if count > MAX_ROWS or count * file.metadata.num_columns > MAX_CELLS:
            raise InputError(f"{name} has {count:,} rows, which is too many. Split it.")
        columns = [column for column in file.schema_arrow.names if not column.startswith("__index")]
        return _of_records(list(enumerate(file.read(columns).to_pylist(), start=1)))
    except (pyarrow.ArrowException, OSError):
        raise InputError(f"{name} is not a whole Parquet file.") from None


def _parsed(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str)


def _json_lines(text: str, name: str) -> list[Row]:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            record = _parsed(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{name}, line {number}: JSON Lines needs one whole object a line.")
        records += [(number, record)] * bool(line.strip())
    return _of_records(records)


def _items(whole: dict[str, Any], name: str) -> list[Any]:
    """The table in an object, in the layouts that pandas and data sets use."""
    values = list(whole.values())
    arrays = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    tables = {key: array for key, array in arrays.items() if isinstance(array[0], dict | list)}
    if tables.keys() == {"data"} and "columns" in arrays:
        return [arrays["columns"], *tables["data"]]
    if len(tables) == 1 or (len(arrays) == 1 < len(whole) and not has_han(str([*whole]))):
        return next(iter((tables or arrays).values()))
    if (
        tables
        and tables.keys() <= _SPLITS
        and all(isinstance(r, dict) for t in tables.values() for r in t)
    ):
        return [row | {"split": split} for split, rows in tables.items() for row in rows]
    if all(map(has_han, whole)) and len(whole) > 2 and not any(map(is_heading, whole)):  # By word.
        return [
            {"word": k} | (v if isinstance(v, dict) else {"value": v}) for k, v in whole.items()
        ]
    columns = [list(value.values()) if isinstance(value, dict) else value for value in values]
    if (
        all(isinstance(c, list) for c in columns)
        and len(set(map(len, columns))) == 1
        and not tables
    ):
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*columns, strict=True)]
    if tables or any(isinstance(value, dict) for value in values):
        raise InputError(
            f"{name} is JSON, but no one table. Give an array with an object for each row."
        )
    return [whole]


def json_rows(text: str, name: str) -> list[Row] | None:
    """Of JSON Lines, or of an array, which may be in an object. None if the text is not JSON."""
    if not re.match(r'\s*(\[\s*[\[{"]|\{\s*")', text):
        return None
    try:
        whole = _parsed(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\{.*\}\s*(\n|$)", text):
            return _json_lines(text, name)
        if name.lower().endswith(".json") or re.match(r"\s*(\[\s*)?\{", text):
            raise InputError(f"{name} is not whole JSON: {error}") from None
        return None
    if isinstance(whole, dict):
        whole = _items(whole, name)
    if all(isinstance(item, dict) for item in whole):
        return _of_records(list(enumerate(whole, start=1)))
    return [
        (number, list(map(as_text, item if isinstance(item, list) else [item])))
        for number, item in enumerate(whole, start=1)
    ]


def _is_shown(path: PurePosixPath) -> bool:
    return not any(
        p.startswith((".", "__MACOSX")) or p in ("Thumbs.db", "desktop.ini") for p in path.parts
    )


def zip_files(content: bytes, name: str) -> dict[PurePosixPath, bytes]:
    members = [member for member in _archive(content, name).infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise InputError(f"{name} unpacks to over {MAX_BYTES >> 20} MB. Split it.")
    # Chinese Windows writes names in its own encoding, which zipfile takes for cp437.
    raw = (m.filename.encode("utf-8" if m.flag_bits & 0x800 else "cp437") for m in members)
    paths = map(PurePosixPath, decode(b"\n".join(raw), f"A file name in {name}")[0].split("\n"))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {
                p: archive.read(m) for p, m in zip(paths, members, strict=False) if _is_shown(p)
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(f"{name} is damaged, or needs a password.") from None


def folder_files(folder: Path) -> dict[PurePosixPath, bytes]:
    files, room = {}, MAX_BYTES
    for path in sorted(folder.rglob("*")):
        if path.is_file() and _is_shown(
            inside := PurePosixPath(path.relative_to(folder).as_posix())
        ):
            files[inside] = read_input(path, room + 1)
            if (room := room - len(files[inside])) < 0:
                raise InputError(f"{folder.name} holds over {MAX_BYTES >> 20} MB. Split it.")
    return files


def class_rows(
    files: Mapping[PurePosixPath, bytes], name: str, encoding: str
) -> tuple[list[Row], str, list[str]]:
    """A text for each file, labelled by its top folder. With the encoding, and any note."""
    paths = [path for path in sorted(files) if path.suffix.lower() in (".txt", "")]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth, places = len(list(takewhile(lambda names: len(set(names)) == 1, levels))), {}
    for path in paths:
        folders = path.parent.parts[depth:]
        has_split = len(folders) > 1 and folders[0].lower() in _SPLITS
        if folders:
            places[path] = {"label": folders[has_split]} | (
                {"split": folders[0]} if has_split else {}
            )
    if not places:
        raise InputError(
            f"{name} needs a subfolder for each class, with a .txt file for each text."
        )
    # Together, since one short file says little of its encoding.
    encoding = encoding or likely_encoding(b"".join(files[path] for path in places))
    records = [
        {"text": " ".join(decode(files[path], str(path), encoding)[0].split())}
        | place
        | {"file": str(path)}
        for path, place in places.items()
    ]
    others = [str(path) for path in files if path not in places]
    note = f"Left out {len(others):,} files that are not a class's .txt: {', '.join(others[:3])}."
    return _of_records(list(enumerate(records, start=1))), encoding, [note] * bool(others)
