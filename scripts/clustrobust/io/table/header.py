"""Finding a table's header, and lining its rows up under it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io import limits
from clustrobust.io.delimited import Grid
from clustrobust.io.notes import Notes, listing
from clustrobust.io.spreadsheet_cells import (
    CELL_END,
    Table,
    cells_of,
    fit_to_width,
    is_missing,
    is_number,
    is_word,
    overflows,
    plain_number,
    preview_row_count,
)
from clustrobust.io.table.headings import is_id_heading

TITLE_ROWS = 20


def find_table(path: Path, grid: Grid, notes: Notes) -> Table:
    """Skip titles and comments, and name every column, whether or not the header has a cell above the ids."""
    filled = [at for at, record in enumerate(grid.records) if not _is_filler(record)]
    typical = _typical_rows(grid, filled or range(len(grid.records)))
    used = sorted({at for row in typical for at, cell in enumerate(row) if cell})
    if len(used) < 2:
        raise InputError(
            f"{path}: it has only one column. A table needs ids in its first column and one column per sample, "
            "separated by tabs, commas, semicolons or spaces."
        )
    width = Counter(map(len, typical)).most_common(1)[0][0]
    start = _header_position(path, grid, len(used), width)
    names, line = grid.row(start), grid.lines[start]
    body = without_footers(grid, [at for at in filled if at > start], notes)
    if not body:
        raise InputError(f"{path}: there are no rows below the header on line {line}.")
    if _is_one_short(names, grid, body, used[-1], width):
        names = ["", *names]
    if not _is_text_row(grid.row(body[0]), len(used)):
        _check_is_header(path, names[used[0] :], line, notes)
    note_titles(grid, start, notes)
    return table_from_rows(path, grid, names, body, width, notes)


def without_footers(grid: Grid, rows: Sequence[int], notes: Notes) -> Sequence[int]:
    end = len(rows) - len(list(takewhile(lambda at: grid.widths[at] == 1, reversed(rows))))
    if footers := [grid.row(at)[0] for at in rows[end:]]:
        notes.warn(f"Text below the table was skipped as a footnote: {listing(footers)}.")
    return rows[:end]


def note_titles(grid: Grid, start: int, notes: Notes) -> None:
    if titles := [str(grid.lines[at]) for at in range(start) if not grid.row(at)[0].startswith("#")]:
        notes.warn(f"Text above the header was skipped as a title: line {', '.join(titles[:6])}.")


def table_from_rows(path: Path, grid: Grid, names: list[str], body: Sequence[int], width: int, notes: Notes) -> Table:
    """The rows at `body` under these names. Most of them have `width` cells."""
    _check_lengths(path, grid, body, len(names), width, notes)
    full = max(len(names), width)
    limits.check_size(path, full * len(body), limits.MAX_CELLS, "cells")
    records = [fit_to_width(grid.records[at], grid.widths[at], full) for at in body]
    return Table(names + [""] * (full - len(names)), records, [grid.lines[at] for at in body], grid.delimiter)


def _typical_rows(grid: Grid, positions: Sequence[int]) -> list[list[str]]:
    """Rows from the lower half, which show the table's shape whatever stands above it."""
    lower = positions[len(positions) // 2 :]
    rows = list(map(grid.row, lower[:: 1 + len(lower) // preview_row_count(grid.widths[lower[0]])]))
    return [row for row in rows if any(map(is_number, row[1:]))] or rows


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_filler(record: str) -> bool:
    """A comment, or a row with neither id nor values. An id may start with #, if no space follows."""
    end = record.find(CELL_END)
    first = (record[:end] if end > 0 else record[:1]).strip()  # without splitting the whole record
    if not first:
        return all(map(is_missing, record.split(CELL_END)))
    if not first.startswith("#"):
        return False
    row = cells_of(record)
    has_values = any(cell and not is_word(cell) for cell in row[1:])
    return row[0] == "#" or row[0].startswith(("# ", "##")) or not has_values


def _is_text_row(row: list[str], columns: int) -> bool:
    words = sum(not is_missing(cell) for cell in row[1:])
    ends_in_na = row[-1] != "" and is_missing(row[-1])
    return words >= max(2, columns - 2) and not any(map(is_number, row[1:])) and not ends_in_na


def _header_position(path: Path, grid: Grid, columns: int, width: int) -> int:
    """The first row that spans most of the table. A title in one cell does not; one split into words must match."""
    for at in range(len(grid.records)):
        row, next_rows = grid.row(at), map(cells_of, grid.records[at + 1 : at + 1 + TITLE_ROWS])
        below = (other for other in next_rows if not all(map(is_missing, other)))
        if row[0].startswith("#"):
            # Some tools mark the header itself as a comment.
            following = next(below, ["#"])
            if not following[0].startswith("#") and _names_columns(row, following, columns):
                return at
        elif 2 * _filled(row) > columns or _filled(row) == columns - 1:
            fits = (width - 1, width)
            if len(row) in fits or not any(len(other) in fits and _is_text_row(other, columns) for other in below):
                return at
    raise InputError(f"{path}: no row names the table's {columns} columns. Put the sample names above the numbers.")


def _names_columns(comment: list[str], following: list[str], columns: int) -> bool:
    starts_values = any(map(is_number, following[1:])) and following[0] and not is_id_heading(following[0])
    return _filled(comment) >= columns and len(comment) <= len(following) + 1 and bool(starts_values)


def _is_one_short(names: list[str], grid: Grid, body: Sequence[int], last_used: int, width: int) -> bool:
    """The R language writes no heading for the ids. A spreadsheet that saves such a file pads the header's end."""
    if len(names) == width - 1:
        return any(grid.widths[at] == width and grid.row(at)[-1] for at in body)
    last_named = max(at for at, name in enumerate(names) if name)
    return last_named == last_used - 1 and bool(names[0]) and not is_id_heading(names[0])


def _check_is_header(path: Path, names: list[str], line: int, notes: Notes) -> None:
    """Samples may be named by numbers, such as times, but a first row of values must not pass for names."""
    present = [name for name in names[1:] if not is_missing(name)]
    numbers = [plain_number(name) for name in present if is_number(name)]
    if 2 * len(numbers) <= len(present) or not names[0] or is_id_heading(names[0]):
        return
    if len(numbers) < len(present) or not all(0 <= a < b for a, b in pairwise(numbers)):
        raise InputError(
            f"{path}, line {line}: expected sample names, but found values ({listing(present, 3)}). "
            "Add a header row; if this is one, write 'id' in its first cell."
        )
    notes.warn(f"Line {line} was used as the header, although its sample names are numbers: {listing(present)}.")


def _check_lengths(path: Path, grid: Grid, body: Sequence[int], names: int, width: int, notes: Notes) -> None:
    short = []
    for at in body:
        if overflows(grid.records[at], grid.widths[at], names):
            raise InputError(
                f"{path}, line {grid.lines[at]}: the row has {grid.widths[at]} cells, but the header has {names}. "
                "Name every column, and quote any text that holds the separator."
            )
        if 1 < grid.widths[at] < min(names, width):
            short.append(grid.lines[at])
    # Short rows are harmless if an editor stripped trailing separators, but that seldom affects only the last row.
    if short and (grid.delimiter == " " or short == [grid.lines[body[-1]]]):
        raise InputError(
            f"{path}, line {short[0]}: the row has fewer cells than the header's {names}. "
            "Check that the file is not cut off, and write NA for a missing value."
        )
    if short:
        notes.warn(
            f"Some rows end early, {len(short):,} in all, the first on line {short[0]}. Their last values were read as "
            "missing."
        )
