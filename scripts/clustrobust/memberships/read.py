"""Reading a table of runs, written by us or by any other tool."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from clustrobust.data.grid import Grid, read_grid
from clustrobust.data.notes import Notes
from clustrobust.errors import InputError
from clustrobust.memberships.cells import parse_run
from clustrobust.memberships.columns import first_is_run, is_run, is_spacer, names_setting
from clustrobust.memberships.header import find_header
from clustrobust.runs import Run

MAX_RUNS = 1000
_RUN_WORDS = {"run", "setting", "resolution", "algorithm", "method", "k", "variable"}
_SHAPE = "The table needs one row per item and one column per run."


def read_memberships(path: Path, unclustered: Iterable[str] = ()) -> tuple[list[str], list[Run]]:
    """The ids, as written, and a run for each column of labels. Without ids, items are named by their line.

    `unclustered` names labels that mean no cluster, besides an empty cell, -1 and the spellings of NA.
    """
    grid = read_grid(path, Notes())
    try:
        return _interpret(grid, list(unclustered))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _interpret(grid: Grid, unclustered: Sequence[str]) -> tuple[list[str], list[Run]]:
    position, header = find_header(grid)
    rows, lines = grid.rows[position + 1 :], grid.lines[position + 1 :]
    _check_rows(grid, position, header)
    table = zip_longest(header, zip_longest(*rows, fillvalue=""))
    padded = [(name or "", cells or ("",) * len(rows)) for name, cells in table]
    named = [(name, cells) for name, cells in padded if not is_spacer(name, cells)]
    names, columns = [name for name, _ in named], [cells for _, cells in named]
    if len(names) > MAX_RUNS + 1:
        raise InputError(f"{len(names):,} columns, and the limit is {MAX_RUNS:,} runs. {_SHAPE} Is it transposed?")
    for name, cells in named[1:]:
        if not name:
            line, cell = next((line, cell) for line, cell in zip(lines, cells, strict=True) if cell)
            raise InputError(f"line {line} has {cell!r} in a column without a name. Name the column or remove it.")

    are_runs = [first_is_run(names, columns), *(is_run(name, cells) for name, cells in named[1:])]
    if not any(are_runs):
        raise InputError(f"there is no column of cluster labels. {_SHAPE}")
    items = _ids([cells for cells, run in zip(columns, are_runs, strict=True) if not run], lines)
    if not any(map(names_setting, names)):
        _check_layout([name.lower() for name in names], items, has_ids_first=not are_runs[0])
    return items, [parse_run(*column, unclustered) for column, run in zip(named, are_runs, strict=True) if run]


def _check_layout(names: Sequence[str], items: Sequence[str], *, has_ids_first: bool) -> None:
    if len(set(items)) <= len(items) / 2 and _RUN_WORDS.intersection(names):
        raise InputError(f"it seems to have a row for each item in each run. {_SHAPE} Pivot it.")
    if all(map(names_setting, items)) or (has_ids_first and names[0] in _RUN_WORDS):
        raise InputError(f"its rows seem to be runs. {_SHAPE} Transpose it.")


def _check_rows(grid: Grid, position: int, header: Sequence[str]) -> None:
    for row, line in zip(grid.rows[position + 1 :], grid.lines[position + 1 :], strict=True):
        if row == grid.rows[position]:
            raise InputError(f"line {line} repeats the header. Keep one table in the file.")
        if grid.delimiter == " " and len(row) != len(header):
            raise InputError(
                f"line {line} has {len(row)} cells under {len(header)} names. "
                "Spaces cannot mark an empty cell: write NA, or separate the cells with tabs."
            )


def _ids(columns: Sequence[Sequence[str]], lines: Sequence[int]) -> list[str]:
    if not columns:
        if lines[-1] - lines[0] >= len(lines):
            raise InputError("it has empty rows and no ids, so they may or may not be items. Add an `item` column.")
        return [f"line {line}" for line in lines]
    # R and pandas put row numbers in front of the ids unless told not to.
    numbered = any(list(columns[0]) == [str(start + row) for row in range(len(lines))] for start in (0, 1))
    return list(columns[1] if numbered and len(columns) > 1 else columns[0])
