import gzip
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from clustrobust.errors import InputError, TooLargeError
from clustrobust.io import limits
from clustrobust.io.delimited import read_grid
from clustrobust.io.notes import Notes
from clustrobust.io.spreadsheet_cells import is_missing
from support import ROOT

ROWS = [["id", "µg", "b"], ["007", "1", "2"], ["Müller", "3", "4"]]


def grid_of(tmp_path, content, notes=None, **options):
    path = tmp_path / "file"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_grid(path, notes or Notes(), **options)


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", " ", "   ", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_delimiters_and_line_ends(tmp_path, delimiter, end):
    grid = grid_of(tmp_path, (2 * end).join(delimiter.join(row) for row in ROWS))
    assert (grid.rows, grid.lines) == (ROWS, [1, 3, 5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: gzip.compress(gzip.compress(text))])
def test_encodings(tmp_path, encoding, pack):
    assert grid_of(tmp_path, pack("\n".join(map("\t".join, ROWS)).encode(encoding))).rows == ROWS


def test_one_greek_letter_among_numbers_is_utf8(tmp_path):
    name = "IFN-\N{GREEK SMALL LETTER GAMMA}"
    assert grid_of(tmp_path, f"{name}\t1\t2\n" + "g1\t0.123\t-1.2\n" * 30).rows[0][0] == name


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ('a,b\n"x, ""y""",1\n', ['x, "y"', "1"]),
        ('"a" "b"\n"x \\"y\\"" 1\n', ['x "y"', "1"]),
        ('a\tb\n"x" y\t5\' end\n', ['"x" y', "5' end"]),
        ('a\tb\n"x\t1\ny\t2\nz"\t3\n', ['"x', "1"]),
        ('a,b,c\n"two\nlines",1,2\n', ["two\nlines", "1", "2"]),
        ("a\tb\nC:\\new\\x\t1\n", ["C:\\new\\x", "1"]),
        ("sep=|\na|b\nx,y|1\n", ["x,y", "1"]),
        ("a;b;c\nx;1,5;2,5\n", ["x", "1,5", "2,5"]),
        ("a b c\nx 1,5 2,5\ny 1,5 2,5\n", ["x", "1,5", "2,5"]),
        ("a,b\nx;y;z,1\nx;y;z,2\n", ["x;y;z", "1"]),
        ("a,b\n1,2\n3,4\n5,6\n7,8\n", ["1", "2"]),
    ],
)
def test_quotes_and_competing_delimiters(tmp_path, text, second):
    assert grid_of(tmp_path, text).rows[1] == second


def test_workbook_skips_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("values")
    for row in ([], ["id", "a", "b"], ["007", 1.0, None], [12, 0.25, "NA"]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    notes = Notes()
    grid = grid_of(tmp_path, gzip.compress((tmp_path / "book.xlsx").read_bytes()), notes)
    assert (grid.rows, grid.lines) == ([["id", "a", "b"], ["007", "1", ""], ["12", "0.25", "NA"]], [2, 3, 4])
    assert "--worksheet values" in notes.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"\xd0\xcf\x11\xe0\x00\x00\x81", "binary"),
        (b"PK\x03\x04 and no more", "xlsx"),
        (gzip.compress(b"a\tb\n" * 50, mtime=0)[:-6], "cut off"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b'a,b\n"x,1\ny,2\n', "line 2"),
        (b'a,b\n"x,1\ny,2\nz",3\n', "line 2"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        grid_of(tmp_path, content)


def test_absent_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv: cannot be read"):
        read_grid(tmp_path / "absent.tsv", Notes())


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits_apply_to_unpacked_text(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(TooLargeError, match="more than 1,000"):
        grid_of(tmp_path, gzip.compress(b"a\t1\n" * 2000))


def test_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    with pytest.raises(TooLargeError):
        read_grid(tmp_path / "book.xlsx", Notes())


def test_missing_spellings():
    assert all(map(is_missing, ["", " NA ", "NaN", "null", "#N/A", "n/a", "-", "<NA>", "#DIV/0!"]))
    assert not any(map(is_missing, ["0", "-1", "NAB2"]))


def test_the_snakefile_can_import_these_without_numpy():
    code = "import sys; from clustrobust.study import datasets, estimates; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT / "scripts").returncode == 0
