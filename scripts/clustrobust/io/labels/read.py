"""Reading a table of cluster labels, or an h5ad file's `obs`, written by clustrobust or by another tool."""

from collections.abc import Collection, Sequence
from itertools import compress, zip_longest
from pathlib import Path
from statistics import median_high

from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid, read_grid
from clustrobust.io.labels.columns import (
    Column,
    describes_items,
    first_is_run,
    is_spacer,
    may_be_run,
    names_items,
    names_setting,
    refuse_prose,
    select_runs,
)
from clustrobust.io.labels.values import are_wgcna_colours, is_word, labels_in, parse_run
from clustrobust.io.notes import Notes, listing
from clustrobust.io.patterns import Patterns
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.spreadsheet_cells import look_alike
from clustrobust.io.table.headings import names_total
from clustrobust.runs import Run

_TITLE_ROWS = 50
_PREVIEW_ROWS = 1000
_MAX_RUNS = 1000
_RUN_WORDS = {"run", "setting", "resolution", "algorithm", "method", "k", "variable"}
_SHAPE = "The table needs one row per gene, sample or cell, and one column per run."

Rows = list[list[str]]


def read_memberships(
    path: Path,
    unclustered: Collection[str] = (),
    *,
    runs: Sequence[str] = (),
    worksheet: str | None = None,
    encoding: str | None = None,
    notes: Notes | None = None,
) -> tuple[list[str], list[Run]]:
    """The ids, as written, and a run for each column of labels. Without ids, rows are named by their line.

    `unclustered` names labels that mean no cluster, besides an empty cell, -1 and the spellings of NA. `runs` has
    patterns for the names of the runs.
    """
    notes = notes or Notes()
    table: Grid | list[Column]
    if holds_cells(path) and not path.is_dir():
        table = _obs_columns(path)
    else:
        table = read_grid(path, notes, encoding=encoding, worksheet=worksheet)
    try:
        columns, lines = _columns(table, notes) if isinstance(table, Grid) else (table, range(len(table[0].cells)))
        items, chosen = _ids_and_runs(columns, lines, Patterns(runs), notes)
        found = [parse_run(*column, unclustered) for column in chosen]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    _warn_about_labels(chosen, unclustered, notes)
    return items, found


def _obs_columns(path: Path) -> list[Column]:
    from clustrobust.io.single_cell.read import open_cells  # slow to import, and no table needs it

    with open_cells(path) as cells:
        return [Column("barcode", cells.barcodes), *(Column(*trait) for trait in cells.traits.items())]


def _warn_about_labels(runs: Sequence[Column], unclustered: Collection[str], notes: Notes) -> None:
    by_run = {name: labels_in(cells) for name, cells in runs}
    labels = set().union(*by_run.values())
    if "grey" in labels and "grey" not in unclustered and are_wgcna_colours(labels):
        notes.warn("If these labels are WGCNA's colours, grey means no module: give --unclustered grey.")
    for name, run_labels in by_run.items():
        if alike := look_alike(run_labels):
            notes.warn(
                f"In column {name!r}, {listing(alike)} count as two clusters. If they are one, spell them alike."
            )
            break


def _columns(grid: Grid, notes: Notes) -> tuple[list[Column], list[int]]:
    """The table's columns, and the line of each of its rows."""
    position, header = _find_header(grid)
    rows, lines = grid.rows[position + 1 :], grid.lines[position + 1 :]
    _check_rows(grid, position, header)
    rows, lines = _without_units_and_totals(rows, lines, notes)
    table = zip_longest(header, zip_longest(*rows, fillvalue=""))
    padded = [Column(name or "", cells or ("",) * len(rows)) for name, cells in table]
    columns = [column for column in padded if not is_spacer(*column)]
    if len(columns) > _MAX_RUNS + 1:
        raise InputError(
            f"it has {len(columns):,} columns, and the limit is {_MAX_RUNS:,} runs. {_SHAPE} Is it transposed?"
        )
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
    could_be_run = [not has_ids_first, *(may_be_run(name) or name in wanted.wanted for name in names[1:])]
    candidates = list(compress(columns, could_be_run))
    if not candidates:
        raise InputError(f"there is no column of cluster labels. {_SHAPE}")
    items = _ids(
        [column.cells for column, is_candidate in zip(columns, could_be_run, strict=True) if not is_candidate], lines
    )
    if not any(map(names_setting, names)):
        _check_layout([name.lower() for name in names], items, has_ids_first=has_ids_first)
    chosen = _picked(candidates, wanted) if wanted.given else select_runs(candidates, notes)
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
        raise InputError(f"it seems to have a row for each id in each run. {_SHAPE} Pivot it.")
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
            raise InputError(
                "it has empty rows and no ids, so it is unclear whether those rows count. Add an `item` column."
            )
        return [f"line {line}" for line in lines]
    # pandas and the R language put row numbers in front of the ids unless told not to.
    numbered = any(list(columns[0]) == [str(start + row) for row in range(len(lines))] for start in (0, 1))
    return list(columns[1] if numbered and len(columns) > 1 else columns[0])


# Finding the header, below any title.


def _find_header(grid: Grid) -> tuple[int, list[str]]:
    """The header's position in the grid, and its names, with a blank one for an unnamed column of row names."""
    if len(grid.rows) < 2:
        raise InputError("there are no rows of labels. The table needs a header, and rows below it.")
    rows = [_without_trailing_blanks(row) for row in grid.rows[: _TITLE_ROWS + _PREVIEW_ROWS]]
    position = _below_title(rows)
    names, body, line = rows[position], rows[position + 1 :], grid.lines[position]
    if not body:
        raise InputError(f"there are no rows below the header on line {line}.")
    if _is_one_short(names, grid.rows[position + 1 : position + _PREVIEW_ROWS]):
        names = ["", *names]
    elif names[0] and not _is_surely_header(names) and _could_be_data(names, body):
        raise InputError(
            f"line {line} looks like data, not a header. Add a first row that names the columns, "
            "such as `item`, `k=2`, `k=3`."
        )
    # One word all along a row is a label, such as "noise".
    if _heads_numbers(body[0], body[1:]) and len(set(body[0][1:])) > 1:
        raise InputError(f"lines {line} and {grid.lines[position + 1]} both look like headers. Remove one.")
    return position, names


def _without_trailing_blanks(row: list[str]) -> list[str]:
    return row[: max(position for position, cell in enumerate(row) if cell) + 1]


def _below_title(rows: Sequence[list[str]]) -> int:
    """The first row that is plainly a header, or else the first that is as wide as the table and not a remark."""
    width = median_high(map(len, rows[len(rows) // 2 :]))
    wide = [position for position, row in enumerate(rows[:_TITLE_ROWS]) if len(row) >= width - 1]
    tabular = [position for position in wide if not _is_remark(rows[position], rows[position + 1 :], width)]
    for position in tabular:
        row = rows[position]
        if _is_surely_header(row) and not _could_be_data(row, [other for other in rows if other != row]):
            return position
    return next(iter(tabular), 0)


def _is_remark(row: Sequence[str], below: Sequence[list[str]], width: int) -> bool:
    # A header too may start with #, or be one cell when there is one run; but no second header follows it.
    if len(below) < 2 or not (row[0].startswith("#") or len(row) == 1):
        return False
    return (len(row) == 1 and width > 2) or _is_surely_header(below[0]) or _heads_numbers(below[0], below[1:])


def _is_surely_header(row: Sequence[str]) -> bool:
    return len(row) > 1 and (names_items(row[0]) or names_setting(row[-1]))


def _is_one_short(names: Sequence[str], body: Sequence[list[str]]) -> bool:
    if not names[0] or names_items(names[0]):
        return False
    longer = [row for row in body if len(row) > len(names)]
    if 2 * len(longer) <= len(body):
        return False
    # Longer only by a blank cell: either the last run is empty, or each line ends in a delimiter.
    return names_setting(names[0]) or any(row[len(names)] for row in longer)


def _could_be_data(row: Sequence[str], body: Sequence[list[str]]) -> bool:
    return any(
        cell and (not is_word(cell) or cell in _column(body, position))
        for position, cell in enumerate(row)
        if position > 0 or len(row) == 1
    )


def _heads_numbers(row: Sequence[str], below: Sequence[list[str]]) -> bool:
    """Whether a row has words, and only words, above the columns that hold numbers."""
    columns = {position: set(_column(below, position)) - {""} for position in range(1, len(row))}
    cells = [row[position] for position, column in columns.items() if column and not any(map(is_word, column))]
    return bool(cells) and all(map(is_word, cells))


def _column(rows: Sequence[list[str]], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row)]


# Rows of units, totals or dashes, which would otherwise count as data and change the chance level.


def _without_units_and_totals(rows: Rows, lines: list[int], notes: Notes) -> tuple[Rows, list[int]]:
    if len(rows) < 3:
        return rows, lines
    has_units = not rows[0][0] and _is_punctuation(rows[0])
    has_footer = _ends_in_total(rows) or (len(rows[-1]) < len(rows[-2]) and _is_punctuation(rows[-1]))
    start = 1 if has_units else 0
    stop = len(rows) - 1 if has_footer else len(rows)
    if skipped := lines[:start] + lines[stop:]:
        notes.warn(f"Rows that look like a total or a note were skipped: line {', '.join(map(str, skipped))}.")
    return rows[start:stop], lines[start:stop]


def _is_punctuation(row: Sequence[str]) -> bool:
    return not any(map(str.isalnum, "".join(row)))


def _ends_in_total(rows: Rows) -> bool:
    """A gene may be called Total too, but its label is not the sum of the others."""
    return names_total(rows[-1][0]) and any(
        last != "0" and last == str(sum(int(cell) for cell in above if cell.removeprefix("-").isdecimal()))
        for *above, last in zip_longest(*rows, fillvalue="")
    )
