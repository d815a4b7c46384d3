"""Finding the row that names the runs, below any title."""

from collections.abc import Sequence
from statistics import median_high

from clustrobust.data.grid import Grid
from clustrobust.errors import InputError
from clustrobust.memberships.cells import is_word
from clustrobust.memberships.columns import names_items, names_setting

TITLE_ROWS = 50
SAMPLE_ROWS = 1000


def find_header(grid: Grid) -> tuple[int, list[str]]:
    """The header's position in the grid, and its names, with a blank one for R's nameless column of row names."""
    if len(grid.rows) < 2:
        raise InputError("there are no items. The table needs a header row and then one row per item.")
    rows = [_without_trailing_blanks(row) for row in grid.rows[: TITLE_ROWS + SAMPLE_ROWS]]
    position = _below_title(rows)
    names, body, line = rows[position], rows[position + 1 :], grid.lines[position]
    if not body:
        raise InputError(f"there are no items below the header on line {line}.")
    if _is_one_short(names, grid.rows[position + 1 : position + SAMPLE_ROWS]):
        names = ["", *names]
    elif names[0] and not _is_surely_header(names) and _could_be_item(names, body):
        raise InputError(
            f"line {line} looks like an item, not a header. Add a first row that names the columns, "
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
    wide = [position for position, row in enumerate(rows[:TITLE_ROWS]) if len(row) >= width - 1]
    tabular = [position for position in wide if not _is_remark(rows[position], rows[position + 1 :], width)]
    for position in tabular:
        row = rows[position]
        if _is_surely_header(row) and not _could_be_item(row, [other for other in rows if other != row]):
            return position
    return next(iter(tabular), 0)


def _is_remark(row: Sequence[str], below: Sequence[list[str]], width: int) -> bool:
    # A header too may start with #, or be one cell when R writes one run; but no second header follows it.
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


def _could_be_item(row: Sequence[str], body: Sequence[list[str]]) -> bool:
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
