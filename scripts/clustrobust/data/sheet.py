"""Reading a dataset sheet into typed rows. The Snakefile uses it, so it imports no numpy."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clustrobust.data.cells import is_missing
from clustrobust.data.grid import Grid, read_grid
from clustrobust.data.notes import Notes
from clustrobust.data.patterns import from_cell
from clustrobust.errors import InputError

_REQUIRED = ("dataset", "source")
_LISTS = ("samples", "drop_rows", "missing")
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "on", "1", "1.0"], True) | dict.fromkeys(
    ["no", "n", "false", "f", "off", "0", "0.0"], False
)


def _number(cell: str) -> float:
    value = float(cell.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(cell)
    return value


def _whole_number(cell: str) -> int:
    value = _number(cell)
    # pandas writes 2 as 2.0 in a column with blanks, but 2.000 and 2,000 may mean two thousand.
    if not value.is_integer() or cell[-4:-3] in (".", ","):
        raise ValueError(cell)
    return int(value)


_TYPED: dict[str, tuple[Callable[[str], Any], str]] = {
    "threshold": (_number, "a number such as 0.85"),
    "min_samples": (_whole_number, "a whole number such as 3"),
    "top": (_whole_number, "a whole number such as 2000, with no separator"),
    "transpose": (lambda cell: _TRUTH[cell.lower()], "yes or no"),
    "transform": (str.lower, "text"),
    "scale": (str.lower, "text"),
}


def read_sheet(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Each dataset's line number, and its non-blank cells by lower-cased column name. Unknown columns stay text."""
    grid = read_grid(path, Notes())
    start = _header_position(path, grid)
    columns = [cell.lower().lstrip("# ") for cell in grid.rows[start]]
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(f"{path}, line {grid.lines[start]}: column {repeated[0]!r} appears twice. Delete one.")
    body = [
        (line, row)
        for line, row in zip(grid.lines[start + 1 :], grid.rows[start + 1 :], strict=True)
        if not row[0].startswith("#")
    ]
    if not body:
        raise InputError(f"{path}: no datasets below the header. Add a row for each.")
    if _has_row_numbers(columns, [row for _, row in body]):
        columns = columns if columns[0] else columns[1:]
        body = [(line, row[1:]) for line, row in body]
    return [(line, _typed_row(f"{path}, line {line}", columns, row)) for line, row in body]


def _header_position(path: Path, grid: Grid) -> int:
    """The first row that names the required columns; rows above it are titles."""
    found = [len({cell.lower().lstrip("# ") for cell in row} & set(_REQUIRED)) for row in grid.rows]
    if len(_REQUIRED) in found:
        return found.index(len(_REQUIRED))
    nearest = found.index(max(found))
    raise InputError(
        f"{path}, line {grid.lines[nearest]}: the header needs the columns 'dataset' and 'source', "
        f"but has {', '.join(repr(cell[:40]) for cell in grid.rows[nearest][:8])}."
    )


def _has_row_numbers(columns: list[str], rows: list[list[str]]) -> bool:
    """R and pandas write row numbers under a blank heading, or under none."""
    unnamed = not columns[0] or all(len(row) == len(columns) + 1 for row in rows)
    return unnamed and all(row[0].isdigit() for row in rows) and (not columns[0] or any(row[-1] for row in rows))


def _typed_row(place: str, columns: list[str], row: list[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for position, cell in enumerate(row):
        if not cell:
            continue
        name = columns[position] if position < len(columns) else ""
        if not name:
            raise InputError(f"{place}: {cell!r} is in column {position + 1}, which has no name. Name or clear it.")
        if name not in _TYPED:
            cells[name] = from_cell(cell) if name in _LISTS else cell
        elif not is_missing(cell) or (name in ("transform", "scale") and cell.lower() == "none"):
            convert, expected = _TYPED[name]
            try:
                cells[name] = convert(cell)
            except (ValueError, KeyError):
                raise InputError(f"{place}: {name} is {cell!r}. Write {expected}, or leave it blank.") from None
    return cells
