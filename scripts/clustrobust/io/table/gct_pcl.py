"""Reading GCT, and Eisen's PCL and CDT: the formats that declare which rows and columns are annotation."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid
from clustrobust.io.notes import Notes
from clustrobust.io.spreadsheet_cells import Table, is_missing, is_number, plain_number
from clustrobust.io.table.header import TITLE_ROWS, note_titles, table_from_rows, without_footers

_GCT = re.compile(r"#1[.,]([23])")
_EISEN_COLUMNS = ("GWEIGHT", "GORDER")
_EISEN_ROWS = ("EWEIGHT", "EORDER")
_GENE_LEAF, _SAMPLE_LEAF = "GID", "AID"  # in a CDT, the column and the row that name the leaves of its trees
_MOST_EISEN_ROWS = 50


class Declared(NamedTuple):
    table: Table  # without the rows that describe the samples
    format: str
    ids: int  # position of the column of ids
    first_sample: int


def declared_table(path: Path, grid: Grid, notes: Notes) -> Declared | None:
    """The table, if the file has one of these formats. None of them allows a title, but one is tolerated."""
    for start in range(min(TITLE_ROWS, len(grid.records))):
        first = grid.row(start)
        version = None if any(first[1:]) else _GCT.fullmatch(first[0])
        if version or _is_eisen_header(grid, start):
            note_titles(grid, start, notes)
            rest = replace(grid, records=grid.records[start:], lines=grid.lines[start:]) if start else grid
            return _gct(path, rest, version[1], notes) if version else _eisen(path, rest, notes)
        if any(map(is_number, first[1:])):
            break
    return None


def _is_eisen_header(grid: Grid, at: int) -> bool:
    names = grid.row(at)
    if any(name.upper() in _EISEN_COLUMNS for name in names) or names[0] == _GENE_LEAF:
        return True
    return at == 0 and len(grid.records) > 1 and grid.row(1)[0].upper() in _EISEN_ROWS


def _gct(path: Path, grid: Grid, version: str, notes: Notes) -> Declared:
    """Line 2 counts the rows and samples; in 1.3 also the fields that describe each row, and each sample."""
    sizes = " ".join(grid.row(1)).split() if len(grid.records) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(
            f"{path}: in GCT 1.{version}, line 2 gives the numbers of rows and samples, and the header follows. "
            "Correct it, or delete line 1 to have the file read as a plain table."
        )
    rows, samples, row_fields, sample_fields = map(int, sizes if len(sizes) == 4 else [*sizes, "1", "0"])
    names = _without_trailing_blanks(grid.row(2))
    body = without_footers(grid, range(3 + sample_fields, len(grid.records)), notes)
    for what, declared, found in (("samples", samples, len(names) - 1 - row_fields), ("rows", rows, len(body))):
        if found != declared or not found:
            raise InputError(
                f"{path}, line {grid.lines[1]}: it declares {declared:,} {what}, but the table has {max(found, 0):,}. "
                "If the file is cut off, get a new copy; if you have edited it, correct that line."
            )
    notes.leave_out("rows", [grid.row(at)[0] for at in range(3, body[0])], "as GCT's description of the samples")
    table = table_from_rows(path, grid, names, body, len(names), notes)
    # GTEx numbers the rows, and puts the ids in the first field.
    is_numbered = version == "3" and row_fields > 0 and list(map(plain_number, table.column(0))) == list(range(rows))
    return Declared(table, "GCT", 1 if is_numbered else 0, 1 + row_fields)


def _eisen(path: Path, grid: Grid, notes: Notes) -> Declared:
    """Annotation lies left of GWEIGHT and above EWEIGHT. A CDT's first column names the leaves of its tree."""
    names = _without_trailing_blanks(grid.row(0))
    ids = 1 if names[0].upper() == _GENE_LEAF else 0
    marked = [at for at, name in enumerate(names) if name.upper() in _EISEN_COLUMNS]
    if marked:
        first_sample = marked[-1] + 1
    elif len(names) > ids + 1 and names[ids + 1].upper() == "NAME":
        first_sample = ids + 2
    else:
        first_sample = ids + 1
    start = 1
    for at in range(1, min(_MOST_EISEN_ROWS, len(grid.records))):
        row = grid.row(at)
        if row[0].upper() in (_SAMPLE_LEAF, *_EISEN_ROWS):
            start = at + 1
        elif len(row) >= first_sample and not is_missing(row[first_sample - 1]):
            break  # a gene, which has a weight or a name
    body = without_footers(grid, range(start, len(grid.records)), notes)
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {grid.lines[0]}.")
    notes.leave_out("rows", [grid.row(at)[0] for at in range(1, start)], "as PCL's or CDT's description of the samples")
    table = table_from_rows(path, grid, names, body, len(names), notes)
    return Declared(table, "PCL or CDT", ids, first_sample)


def _without_trailing_blanks(names: list[str]) -> list[str]:
    return names[: 1 + max(at for at, name in enumerate(names) if name)]
