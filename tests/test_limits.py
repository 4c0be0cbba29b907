"""Small files that unpack to a great deal, odd cells in a workbook, and a classroom's limits."""

import bz2
import gzip
import io
import lzma
import struct
import subprocess
import sys
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import psutil
import pyarrow
import pyarrow.parquet
import pytest

from sentrep_core import InputError
from sentrep_core.data import limits, parse_tables
from sentrep_core.data.columns import numbers
from sentrep_core.data.limits import MB
from sentrep_core.data.ratings import rating_set
from sentrep_core.data.tables import parse_table
from sentrep_core.data.vectors import read_vector_file
from tests.conftest import ROOT, needs_gensim, sentrep
from tests.test_tables import workbook

WORDS = [["word", "rt"], ["书店", 596], ["马虎", 691]]
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, inside in files.items():
            archive.writestr(name, inside)
    return content.getvalue()


def edited(change):
    """A workbook of WORDS, after a change to its sheet."""
    book = openpyxl.Workbook()
    for row in WORDS:
        book.active.append(row)
    change(book.active)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def stray_cell(place):
    return edited(lambda sheet: sheet.__setitem__(place, "x"))


def shared_strings(rows):
    archive = zipfile.ZipFile(io.BytesIO(edited(lambda sheet: None)))
    parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>{'长' * 30_000}</t></si></sst>"
    cells = '<row><c t="s"><v>0</v></c></row>' * rows
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    return zipped(parts)


def stray_xls_cell(row, column):
    content = bytearray((ROOT / "tests/files/topics.xls").read_bytes())
    last_text_cell = content.rindex(b"\xfd\x00\x0a\x00")
    struct.pack_into("<HH", content, last_text_cell + 4, row, column)
    return bytes(content)


def ods_of(rows):
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
            "content.xml": "<office:document-content><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def repeated_ods(rows, columns, text="长"):
    return ods_of(
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
    )


def repeated_parquet(rows, length):
    column = pyarrow.DictionaryArray.from_arrays([0] * rows, ["长" * length])
    content = io.BytesIO()
    table = pyarrow.table({"word": column})
    pyarrow.parquet.write_table(table, content, compression="zstd", store_schema=False)
    return content.getvalue()


SWELLING = {
    "stray cell": (lambda: stray_cell("AU1048576"), "a stray cell"),
    "last cell": (lambda: stray_cell("XFD1048576"), "a stray cell"),
    "shared strings": (lambda: shared_strings(1000), "unpacks to over 8 MB"),
    "xls": (lambda: stray_xls_cell(65535, 255), "a stray cell"),
    "ods": (lambda: repeated_ods(2000, 100, "长" * 100), "unpacks to over 8 MB"),
    "ods, rows": (lambda: repeated_ods(200_000, 1), "lines. Split it"),
    "parquet, rows": (lambda: repeated_parquet(200_000, 1), "lines. Split it"),
    "parquet": (lambda: repeated_parquet(5000, 10_000), "unpacks to over 8 MB"),
    "zip": (lambda: zipped({"a.csv": ("a" * 999 + "\n") * 20_000}), "unpacks to over"),
    "zip in a zip": (lambda: zipped({"a.zip": zipped({"a.csv": "word\n花"})}), "Unpack it first"),
    "bzip2 in a zip": (lambda: zipped({"a.csv": "word\n花"}, zipfile.ZIP_BZIP2), "unusual way"),
    "many in a zip": (
        lambda: zipped({f"{n}.parquet": repeated_parquet(500, 10_000) for n in range(3)}),
        "unpacks to over 8 MB",
    ),
    "lines in a zip": (lambda: zipped({"a.csv": "a\n" * 200_000}), "lines. Split it"),
    "lists in a zip": (lambda: zipped({"a.json": "[" + "[]," * 2_000_000 + "[]]"}), "spans over"),
    "short rows under a wide header": (
        lambda: b"word,rt" + b",x" * 9000 + b"\na,1" * 500,
        "spans over",
    ),
    "one wide line": (lambda: b"a," * 20_000 + b"a", "20,001 columns"),
}


@pytest.mark.parametrize("kind", SWELLING)
def test_a_file_that_swells_is_refused_and_leaves_no_process(kind):
    make, cause = SWELLING[kind]
    before = set(psutil.Process().children())
    with pytest.raises(InputError, match=cause):
        parse_table(make(), "small")
    assert set(psutil.Process().children()) <= before


def test_a_stray_cell_on_a_later_sheet_does_not_cost_the_table():
    content = edited(lambda sheet: sheet.parent.create_sheet("b").append(["x"]))
    book = openpyxl.load_workbook(io.BytesIO(content))
    book["b"]["XFD1048576"] = "x"
    saved = io.BytesIO()
    book.save(saved)
    table = parse_table(saved.getvalue(), "a.xlsx", None, ["word"])
    assert table.frame["word"].tolist() == ["书店", "马虎"]


@pytest.mark.parametrize(("value", "shown_as"), [(1e12, "[h]:mm:ss"), (-1e18, "yyyy-mm-dd")])
def test_an_absurd_date_is_refused_with_its_line(write, value, shown_as):
    def change(sheet):
        sheet["B3"] = value
        sheet["B3"].number_format = shown_as

    sentrep("read-table", write(edited(change), "a.xlsx")).refuses("line 3: a cell is formatted")


def test_error_cells_are_empty_with_a_note():
    table = parse_table(workbook(a=[[], *WORDS, ["花生", "#DIV/0!"], ["雨衣", "#N/A"]]), "a.xlsx")
    assert numbers(table, "rt").isna().tolist() == [False, False, True, True]
    assert "Cells with an error such as #DIV/0! count as empty: lines 5, 6." in table.notes


def test_libreoffices_error_cells_get_the_note_too():
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    error = (
        '<table:table-cell office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
    )
    rows = [text.format("word") + text.format("rt"), text.format("书店") + error]
    content = ods_of("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert parse_table(content, "a.ods").notes[0].endswith("count as empty: line 2.")


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_line_with_no_end_is_refused(write, suffix, home):
    needs_gensim()
    packed = PACKERS[suffix](b"a" * MB) * 40
    sentrep("pretrain", write(packed, f"a.txt.{suffix}")).refuses("unpacks to over")
    with pytest.raises(InputError, match="a line with no end"):
        read_vector_file(write(packed, f"a.vec.{suffix}"), 100)


def test_a_vector_file_cannot_claim_endless_dimensions(write):
    needs_gensim()
    with pytest.raises(InputError, match="over 10,000 dimensions"):
        read_vector_file(write("2 2000000000\n花 1 2\n", "a.vec"), 100)


def test_a_fasttext_file_that_ends_among_its_words_is_refused(tmp_path):
    needs_gensim()
    from gensim.models import FastText
    from gensim.models.fasttext import save_facebook_model

    path = tmp_path / "a.bin"
    save_facebook_model(
        FastText([["花钱", "花朵"]], vector_size=4, min_count=1, bucket=9), str(path)
    )
    path.write_bytes(path.read_bytes()[:95])
    # In a process of its own, since the fault is a loop with no end.
    code = (
        "import pathlib, sys; from sentrep_core.data.vectors import read_vector_file; "
        "read_vector_file(pathlib.Path(sys.argv[1]), 9)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, path], cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert "it ends among its words" in done.stderr


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"word\n" + b"a\n" * 100_002, "over 100,000 lines"),
        (lambda: (b"1," * 999 + b"1\n") * 2002, "over 2,000,000 cells"),
        (lambda: (b"a" * 9999 + b"\n") * 2200, "larger than 20 MB"),
    ],
)
def test_a_classroom_takes_only_small_tables(monkeypatch, make, cause):
    monkeypatch.setenv("SENTREP_CLASSROOM", "1")
    with pytest.raises(InputError, match=cause):
        parse_table(make(), "a.csv")


def test_a_classroom_still_opens_the_widest_public_set(monkeypatch, real_data):
    monkeypatch.setenv("SENTREP_CLASSROOM", "1")
    assert len(rating_set("meld-sch")) > 12_000


def test_a_classroom_unpacks_less(monkeypatch):
    assert limits.limits_for(5 * MB, "a").unpacked_bytes == 508 * MB
    monkeypatch.setenv("SENTREP_CLASSROOM", "1")
    assert limits.limits_for(5 * MB, "a").unpacked_bytes == 50 * MB


def test_the_limits_hold_for_several_files_together(monkeypatch):
    content = pd.DataFrame(WORDS[1:], columns=WORDS[0]).to_csv(index=False).encode()
    uploads = [(f"p{n}.csv", content) for n in range(4)]
    monkeypatch.setattr(limits, "OWN", replace(limits.OWN, rows=7))
    assert len(parse_tables(uploads[:3]).frame) == 6
    with pytest.raises(InputError, match="over 7 lines"):
        parse_tables(uploads)
