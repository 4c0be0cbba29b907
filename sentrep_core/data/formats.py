"""Telling a file's format, and rows from the text formats that name their own columns.

Those names come as line 0.
"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from sentrep_core.data.headings import is_heading
from sentrep_core.data.limits import Limits
from sentrep_core.data.rows import Row
from sentrep_core.data.unpacker import as_text
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import has_han

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"
_UNREAD = {
    rb"%PDF-": msg("a PDF"),
    rb"\x89PNG|\xff\xd8\xff|GIF8": msg("an image"),
    rb"{\\rtf": msg("an RTF document"),
    rb"\x1f\x8b": msg("compressed with gzip, or an R data file"),
    rb"BZh\d1AY": msg("compressed with bzip2"),
    rb"\xfd7zXZ": msg("compressed with xz"),
    rb"7z\xbc\xaf": msg("a 7z archive"),
    rb"Rar!\x1a": msg("a RAR archive"),
    rb"RD[AX]\d\n|X\n\0": msg("an R data file"),
    rb"\$FL[23]": msg("an SPSS file"),
    rb"<stata_dta>": msg("a Stata file"),
    rb"MATLAB \d": msg("a MATLAB file"),
    rb"\x93NUMPY": msg("a NumPy array"),
    rb"SQLite format": msg("an SQLite database"),
    rb"\x89HDF": msg("an HDF5 file"),
    rb"ARROW1|FEA1": msg("an Arrow or Feather file"),
    rb"\x80[\x02-\x05]": msg("a Python pickle"),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)": msg("a web page"),
    rb"(\xef\xbb\xbf)?<\?xml": msg("an XML file"),
    rb"(?s).{257}ustar[\0 ]": msg("a tar archive"),
    rb"\x28\xb5\x2f\xfd": msg("compressed with Zstandard"),
    rb'(\xef\xbb\xbf)?File type = "ooTextFile': msg("a Praat file"),
    rb"(\xef\xbb\xbf)?@(UTF8|Begin)\s": msg("a CHAT transcript"),
}
_UNREAD_ZIPS = {
    "word/document.xml": msg("a Word document"),
    "ppt/presentation.xml": msg("a PowerPoint file"),
    "Index/Document.iwa": msg("a Numbers or Pages file"),
}
_TABLE_STARTS = {
    ZIP: msg("a zip archive or a workbook"),
    OLE: msg("an old Word or Excel file"),
    PARQUET: msg("a Parquet file"),
}
_SUFFIX_KINDS = {
    ".csv": msg("a CSV table"),
    ".tsv": msg("a TSV table"),
    ".json": msg("a JSON file"),
    ".jsonl": msg("a JSON Lines file"),
    ".xml": msg("an XML file"),
    ".html": msg("a web page"),
    ".htm": msg("a web page"),
    ".epub": msg("an EPUB book"),
    ".mobi": msg("a Kindle book"),
    ".odt": msg("an OpenDocument text"),
    ".docx": msg("a Word document"),
    ".pptx": msg("a PowerPoint file"),
}
SPLITS = {"train", "training", "valid", "validation", "dev", "val", "test"}
_COMMENTED_HEADING = re.compile(r"# (\d+)\. (.*?)\.?\s*")


def _unread_kind(content: bytes) -> str:
    for start, kind in _UNREAD.items():
        if re.match(start, content):
            return kind
    return ""


def _refusal(name: str, kind: str) -> InputError:
    return InputError(
        msg(
            "{name} is {kind}, which sentrep does not read. Save the table as xlsx or CSV.",
            name=name,
            kind=kind,
        )
    )


def refuse_known_others(content: bytes, name: str) -> None:
    kind = _unread_kind(content)
    if kind:
        raise _refusal(name, kind)


def other_than_text(head: bytes, name: str) -> str:
    """What a file is, if it is known not to be running text."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _SUFFIX_KINDS:
        return _SUFFIX_KINDS[suffix]
    if re.match(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:', head):
        return _SUFFIX_KINDS[".json"]
    return _TABLE_STARTS.get(head[:4]) or _unread_kind(head)


def holds_a_workbook(members: Sequence[str], name: str) -> bool:
    """Of a zip. One that is another program's document is refused."""
    for member, kind in _UNREAD_ZIPS.items():
        if member in members:
            raise _refusal(name, kind)
    return any(member.startswith("xl/") or member == "content.xml" for member in members)


def rows_of_records(
    records: Sequence[tuple[int, Mapping[str, Any]]], name: str, limits: Limits
) -> list[Row]:
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    limits.check_shape(name, len(records), len(keys))
    rows = [(line, [as_text(record.get(key)) for key in keys]) for line, record in records]
    return [(0, keys), *rows]


def ibex_rows(text: str, name: str, limits: Limits) -> list[Row] | None:
    """Of Ibex's and PCIbex's results, where comments number the columns of the lines below."""
    if not text.startswith("#") or not re.search(r"^# 1\. .*\n# 2\. ", text, re.MULTILINE):
        return None
    headings: dict[int, str] = {}
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        heading = _COMMENTED_HEADING.fullmatch(line)
        if heading:
            headings[int(heading[1])] = heading[2]
        elif line.strip() and not line.startswith("#"):
            cells = [cell.replace("%2C", ",") for cell in line.split(",")]
            record = {
                headings.get(position, f"column{position}"): cell
                for position, cell in enumerate(cells, 1)
            }
            records.append((number, record))
    # Numbered comments may also be mere remarks, above a table with a header of its own.
    if not records or any(key not in headings.values() for key in records[0][1]):
        return None
    return rows_of_records(records, name, limits)


def _parsed(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str)


def _json_lines(text: str, name: str, limits: Limits) -> list[Row]:
    records = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            record = _parsed(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                msg(
                    "{name}, line {line}: JSON Lines needs one whole object a line.",
                    name=name,
                    line=number,
                )
            )
        if line.strip():
            records.append((number, record))
    return rows_of_records(records, name, limits)


def _all_objects(tables: Mapping[str, list[Any]]) -> bool:
    return all(isinstance(row, dict) for rows in tables.values() for row in rows)


def _word_record(word: str, value: object) -> dict[str, Any]:
    fields = value if isinstance(value, dict) else {"value": value}
    return {"word": word} | fields


def _items(whole: dict[str, Any], name: str) -> list[Any]:
    """The table in an object, in the layouts that pandas and data sets use."""
    values = list(whole.values())
    arrays = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    tables = {key: array for key, array in arrays.items() if isinstance(array[0], dict | list)}
    if tables.keys() == {"data"} and "columns" in arrays:
        return [arrays["columns"], *tables["data"]]
    if len(tables) == 1:
        return next(iter(tables.values()))
    if len(arrays) == 1 and len(whole) > 1 and not any(map(has_han, whole)):
        return next(iter(arrays.values()))
    if tables and tables.keys() <= SPLITS and _all_objects(tables):
        return [row | {"split": split} for split, rows in tables.items() for row in rows]
    is_by_word = len(whole) > 2 and all(map(has_han, whole)) and not any(map(is_heading, whole))
    if is_by_word:
        return [_word_record(word, value) for word, value in whole.items()]
    columns = [list(value.values()) if isinstance(value, dict) else value for value in values]
    are_lists = all(isinstance(column, list) for column in columns)
    if are_lists and len(set(map(len, columns))) == 1 and not tables:
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*columns, strict=True)]
    if tables or any(isinstance(value, dict) for value in values):
        raise InputError(
            msg(
                "{name} is JSON, but no one table. Give an array with an object for each row.",
                name=name,
            )
        )
    return [whole]


def json_rows(text: str, name: str, limits: Limits) -> list[Row] | None:
    """Of JSON Lines, or of an array, which may be in an object. None if the text is not JSON."""
    if not re.match(r'\s*(\[\s*[\[{"]|\{\s*")', text):
        return None
    if text.count("[") + text.count("{") > limits.cells:  # Before they are all built.
        raise InputError(
            msg("{name} spans over {cells:,} cells. Split it.", name=name, cells=limits.cells)
        )
    try:
        whole = _parsed(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\{.*\}\s*(\n|$)", text):
            return _json_lines(text, name, limits)
        if name.lower().endswith(".json") or re.match(r"\s*(\[\s*)?\{", text):
            raise InputError(
                msg("{name} is not whole JSON: {cause}", name=name, cause=error)
            ) from None
        return None
    if isinstance(whole, dict):
        whole = _items(whole, name)
    if all(isinstance(item, dict) for item in whole):
        return rows_of_records(list(enumerate(whole, start=1)), name, limits)
    return [
        (number, list(map(as_text, item if isinstance(item, list) else [item])))
        for number, item in enumerate(whole, start=1)
    ]
