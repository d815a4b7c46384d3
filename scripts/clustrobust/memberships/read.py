"""Reading a table of runs, or an h5ad file's `obs`, written by us or by any other tool."""

from collections.abc import Collection, Sequence
from itertools import compress, zip_longest
from pathlib import Path

from clustrobust.data.cells import look_alike
from clustrobust.data.grid import Grid, read_grid
from clustrobust.data.notes import Notes, listing
from clustrobust.data.patterns import Patterns
from clustrobust.data.single_cell.files import holds_cells
from clustrobust.errors import InputError
from clustrobust.memberships.cells import are_colours, labels_in, parse_run
from clustrobust.memberships.columns import first_is_run, is_spacer, may_be_run, names_setting, refuse_prose
from clustrobust.memberships.families import Column, describes_items, evident_runs
from clustrobust.memberships.header import find_header
from clustrobust.memberships.margins import without_margins
from clustrobust.runs import Run

MAX_RUNS = 1000
_RUN_WORDS = {"run", "setting", "resolution", "algorithm", "method", "k", "variable"}
_SHAPE = "The table needs one row per item and one column per run."


def read_memberships(
    path: Path,
    unclustered: Collection[str] = (),
    *,
    runs: Sequence[str] = (),
    worksheet: str | None = None,
    encoding: str | None = None,
    notes: Notes | None = None,
) -> tuple[list[str], list[Run]]:
    """The ids, as written, and a run for each column of labels. Without ids, items are named by their line.

    `unclustered` names labels that mean no cluster, besides an empty cell, -1 and the spellings of NA. `runs` has
    patterns for the names of the runs.
    """
    notes = notes or Notes()
    table = (
        _obs(path)
        if holds_cells(path) and not path.is_dir()
        else read_grid(path, notes, encoding=encoding, worksheet=worksheet)
    )
    try:
        columns, lines = _columns(table, notes) if isinstance(table, Grid) else (table, range(len(table[0].cells)))
        items, chosen = _ids_and_runs(columns, lines, Patterns(runs), notes)
        found = [parse_run(*column, unclustered) for column in chosen]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    _doubt_labels(chosen, unclustered, notes)
    return items, found


def _obs(path: Path) -> list[Column]:
    from clustrobust.data.single_cell.read import open_cells  # slow to import, and no table needs it

    with open_cells(path) as cells:
        return [Column("barcode", cells.barcodes), *(Column(*trait) for trait in cells.traits.items())]


def _doubt_labels(runs: Sequence[Column], unclustered: Collection[str], notes: Notes) -> None:
    by_run = {name: labels_in(cells) for name, cells in runs}
    labels = set().union(*by_run.values())
    if "grey" in labels and "grey" not in unclustered and are_colours(labels):
        notes.warn("If these labels are WGCNA's colours, grey means no module: give --unclustered grey.")
    for name, own in by_run.items():
        if alike := look_alike(own):
            notes.warn(
                f"In column {name!r}, {listing(alike)} count as two clusters. If they are one, spell them alike."
            )
            break


def _columns(grid: Grid, notes: Notes) -> tuple[list[Column], list[int]]:
    """The table's columns, and the line of each of its rows."""
    position, header = find_header(grid)
    rows, lines = grid.rows[position + 1 :], grid.lines[position + 1 :]
    _check_rows(grid, position, header)
    rows, lines = without_margins(rows, lines, notes)
    table = zip_longest(header, zip_longest(*rows, fillvalue=""))
    padded = [Column(name or "", cells or ("",) * len(rows)) for name, cells in table]
    columns = [column for column in padded if not is_spacer(*column)]
    if len(columns) > MAX_RUNS + 1:
        raise InputError(f"{len(columns):,} columns, and the limit is {MAX_RUNS:,} runs. {_SHAPE} Is it transposed?")
    for name, cells in columns[1:]:
        if not name:
            line, cell = next((line, cell) for line, cell in zip(lines, cells, strict=True) if cell)
            raise InputError(f"line {line} has {cell!r} in a column without a name. Name the column or remove it.")
    return columns, lines


def _ids_and_runs(
    columns: list[Column], lines: Sequence[int], wanted: Patterns, notes: Notes
) -> tuple[list[str], list[Column]]:
    names = [column.name for column in columns]
    has_ids_first = not describes_items(names[0]) or len(set(columns[0].cells)) > len(lines) / 2
    has_ids_first = has_ids_first and not first_is_run(names, [column.cells for column in columns])
    are_open = [not has_ids_first, *(may_be_run(name) or name in wanted.wanted for name in names[1:])]
    candidates = list(compress(columns, are_open))
    if not candidates:
        raise InputError(f"there is no column of cluster labels. {_SHAPE}")
    items = _ids([column.cells for column, is_open in zip(columns, are_open, strict=True) if not is_open], lines)
    if not any(map(names_setting, names)):
        _check_layout([name.lower() for name in names], items, has_ids_first=has_ids_first)
    chosen = _picked(candidates, wanted) if wanted.given else evident_runs(candidates, notes)
    for column in chosen:
        refuse_prose(*column)
    return items, chosen


def _picked(columns: list[Column], wanted: Patterns) -> list[Column]:
    wanted.require_matches("--runs", [column.name for column in columns], "columns of labels")
    if chosen := [column for column in columns if wanted.allows(column.name)]:
        return chosen
    raise InputError("--runs leaves none of the columns. Narrow its exceptions.")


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
