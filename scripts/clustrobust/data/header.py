"""Finding a table's header, and lining its rows up under it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from clustrobust.data import limits
from clustrobust.data.source import listing
from clustrobust.data.text import Grid, is_missing
from clustrobust.data.values import Column, is_number, plain_number
from clustrobust.errors import InputError

_ID_HEADING = re.compile(
    r"(?:.*[^a-z])?(?:(?:gene|probe|probeset|transcript)?(?:id|name|symbol)s?)|genes?|probes?|"
    r"id_ref|orf|items?|features?|samples?|key|time",
    re.IGNORECASE,
)
_SAMPLE_ROWS = 200
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Table:
    columns: list[Column]  # all of one length; a name may be blank
    lines: list[int]
    warnings: list[str]


def is_id_heading(name: str) -> bool:
    return _ID_HEADING.fullmatch(name) is not None


def find_table(path: Path, grid: Grid) -> Table:
    """Skip titles and comments, and name every column, whether or not the header has a cell above the ids."""
    typical = _typical_rows(grid)
    used = sorted({at for row in typical for at, cell in enumerate(row) if cell})
    if len(used) < 2:
        raise InputError(
            f"{path}: found only one column. A table needs ids in its first column and one column per sample, "
            "separated by tabs, commas, semicolons or spaces."
        )
    width = Counter(len(row) for row in typical).most_common(1)[0][0]
    start = _header_position(path, grid, len(used), width)
    names, line = grid.rows[start], grid.lines[start]
    body = [at for at in range(start + 1, len(grid.rows)) if not _is_filler(grid.rows[at])]
    footers: list[str] = []
    while body and len(grid.rows[body[-1]]) == 1:
        footers.insert(0, grid.rows[body.pop()][0])
    rows, lines = [grid.rows[at] for at in body], [grid.lines[at] for at in body]
    if not rows:
        raise InputError(f"{path}: no rows below the header on line {line}.")
    if _is_one_short(names, rows, used[-1], width):
        names = ["", *names]
    warnings = _check_is_header(path, names[used[0] :], line)
    if footers:
        warnings.append(f"Skipped as a note below the table: {listing(footers)}.")
    if titles := [str(grid.lines[at]) for at in range(start) if not grid.rows[at][0].startswith("#")]:
        warnings.append(f"Skipped as a title above the header: line {', '.join(titles[:6])}.")
    if _is_text_row(rows[0], len(used)):
        raise InputError(
            f"{path}: line {line} and line {lines[0]} could each be the header, as neither holds values. "
            "Keep one row of sample names above the numbers, and delete the other."
        )
    warnings += _check_lengths(path, rows, lines, len(names), width, grid.delimiter)
    full = max(len(names), width)
    limits.check_size(path, full * len(rows), limits.MAX_CELLS, "cells")
    cells = zip(*(row if len(row) == full else (row + [""] * full)[:full] for row in rows), strict=True)
    return Table(
        [Column(*pair) for pair in zip(names + [""] * (full - len(names)), cells, strict=True)], lines, warnings
    )


def _typical_rows(grid: Grid) -> list[list[str]]:
    """Rows from the lower half, which show the table's shape whatever stands above it."""
    rows = [row for row in grid.rows if not _is_filler(row)] or grid.rows
    lower = rows[len(rows) // 2 :]
    lower = lower[:: 1 + len(lower) // _SAMPLE_ROWS]
    return [row for row in lower if any(map(is_number, row[1:]))] or lower


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_filler(row: list[str]) -> bool:
    """A comment, or a row with neither id nor values. An id may start with #, if no space follows."""
    if not row[0].startswith("#"):
        return not row[0] and all(map(is_missing, row))
    has_values = any(cell and (is_number(cell) or is_missing(cell)) for cell in row[1:])
    return row[0] == "#" or row[0].startswith(("# ", "##")) or not has_values


def _is_text_row(row: list[str], columns: int) -> bool:
    words = sum(not is_missing(cell) for cell in row[1:])
    return words >= max(2, columns - 2) and not any(map(is_number, row[1:])) and not is_missing(row[-1] or "x")


def _header_position(path: Path, grid: Grid, columns: int, width: int) -> int:
    """The first row that spans most of the table. A title in one cell does not; one split into words must match."""
    for at, row in enumerate(grid.rows):
        below = grid.rows[at + 1 : at + 1 + _TITLE_ROWS]
        if row[0].startswith("#"):
            # Some tools mark the header itself as a comment.
            if below and not below[0][0].startswith("#") and _names_columns(row, below[0], columns):
                return at
        elif 2 * _filled(row) > columns or _filled(row) == columns - 1:
            fits = (width - 1, width)
            if len(row) in fits or not any(len(other) in fits and _is_text_row(other, columns) for other in below):
                return at
    raise InputError(f"{path}: no row names the table's {columns} columns. Put the sample names above the numbers.")


def _names_columns(comment: list[str], following: list[str], columns: int) -> bool:
    starts_values = any(map(is_number, following[1:])) and following[0] and not is_id_heading(following[0])
    return _filled(comment) >= columns and len(comment) <= len(following) + 1 and bool(starts_values)


def _is_one_short(names: list[str], rows: list[list[str]], last_used: int, width: int) -> bool:
    """R writes no heading for the ids. A spreadsheet that saves such a file again pads the header on the right."""
    if len(names) == width - 1:
        return any(len(row) == width and row[-1] for row in rows)
    last_named = max(at for at, name in enumerate(names) if name)
    return last_named == last_used - 1 and bool(names[0]) and not is_id_heading(names[0])


def _check_is_header(path: Path, names: list[str], line: int) -> list[str]:
    """Samples may be named by numbers, such as times, but a first row of values must not pass for names."""
    present = [name for name in names[1:] if not is_missing(name)]
    numbers = [plain_number(name) for name in present if is_number(name)]
    if 2 * len(numbers) <= len(present) or not names[0] or is_id_heading(names[0]):
        return []
    if len(numbers) == len(present) and all(0 <= a < b for a, b in pairwise(numbers)):
        return [f"Line {line} was taken for the header, although its sample names are numbers: {listing(present)}."]
    raise InputError(
        f"{path}, line {line}: expected sample names, but found values ({listing(present, 3)}). "
        "Add a header row; if this is one, write 'id' in its first cell."
    )


def _check_lengths(
    path: Path, rows: list[list[str]], lines: list[int], names: int, width: int, delimiter: str
) -> list[str]:
    short = []
    for line, row in zip(lines, rows, strict=True):
        if len(row) > names and any(row[names:]):
            raise InputError(
                f"{path}, line {line}: {len(row)} cells, but the header has {names}. "
                "Name every column, and quote any text that holds the separator."
            )
        if 1 < len(row) < min(names, width):
            short.append(line)
    # Only editors that strip trailing separators make short rows innocently, and then seldom just the last.
    if short and (delimiter == " " or short == lines[-1:]):
        raise InputError(
            f"{path}, line {short[0]}: fewer cells than the header's {names}. "
            "Check that the file is not cut off, and write NA for a missing value."
        )
    if short:
        return [f"{len(short):,} rows end early, the first on line {short[0]}; their last values were read as gaps."]
    return []
