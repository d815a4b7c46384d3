"""Turning a table's cells into numbers, whichever decimal mark they use."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats
from clustrobust.data.cells import NUMBER, is_missing, is_number, is_word, number, plain_number
from clustrobust.data.patterns import excepting, flags, literally
from clustrobust.data.records import CELL_END, RECORD_END, Table, cells_of
from clustrobust.data.source import Reading
from clustrobust.errors import InputError

_ENOUGH_VOTES = 200
_ENOUGH_CELLS = 20_000  # that either mark would explain
_BLOCK_CHARACTERS = 24_000_000
_USUAL_GAPS = ["", "NA", "NaN", "nan", "null", "NULL", "N/A", "n/a", "#N/A", "na", "-", "."]
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?|\d\d:\d\d:[\d.]+")


def to_matrix(path: Path, table: Table, positions: Sequence[int], items: Sequence[str], reading: Reading) -> Floats:
    """Rows x the columns at `positions`, NaN where missing. A cell that is neither a number nor missing is an error."""
    mark = _decimal_mark(path, table, positions)
    matrix = np.empty((len(items), len(positions)))
    step = 1 + _BLOCK_CHARACTERS * len(items) // sum(map(len, table.records))
    for start in range(0, len(items), step):
        block = table.rows(range(start, min(start + step, len(items))))
        parsed = _parsed(block, positions, mark, reading.missing)
        # pandas leaves as text a column with a thousands separator, a rarer spelling of a gap, or a mistake.
        unparsed = [at for at, kind in parsed.dtypes.items() if kind.kind not in "iuf"]
        for at, cells in zip(unparsed, block.columns(unparsed), strict=True):
            values = [np.nan if cell in reading.missing or is_missing(cell) else number(cell, mark) for cell in cells]
            if None in values:
                row = start + values.index(None)
                raise InputError(f"{path}, {_complaint(table, positions, at, row, items[row], mark, reading)}")
            parsed[at] = np.array(values)
        matrix[start : start + step] = parsed.to_numpy(float)
    blank_out(matrix, reading.missing)
    return matrix


def blank_out(matrix: Floats, missing: Sequence[str]) -> None:
    """A number that stands for a gap does so however it is written: 0 is also 0.00."""
    for spelling in filter(is_number, missing):
        matrix[matrix == plain_number(spelling)] = np.nan


def _parsed(table: Table, positions: Sequence[int], mark: str, missing: Sequence[str]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # of mixed columns, and that round_trip is now the default
        return pd.read_csv(
            io.BytesIO(RECORD_END.join(table.records).encode()),
            sep=CELL_END,
            lineterminator=RECORD_END,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            header=None,
            usecols=positions,
            decimal=mark,
            float_precision="round_trip",
            keep_default_na=False,
            na_values=[*_USUAL_GAPS, *filter(is_word, missing)],
        )


def _decimal_mark(path: Path, table: Table, positions: Sequence[int]) -> str:
    """The mark that most cells admit and the other cannot explain. Only cells such as 1,234 leave it open."""
    votes = {".": 0, ",": 0}
    either: dict[str, tuple[str, int]] = {}
    for cell, line in islice(_marked_cells(table, positions), _ENOUGH_CELLS):
        marks = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell)]
        if len(marks) == 2:
            either.setdefault("," if "," in cell else ".", (cell, line))
        elif marks:
            votes[marks[0]] += 1
            if votes[marks[0]] >= _ENOUGH_VOTES:
                return marks[0]
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if not either or (set(either) == {"."} and table.delimiter != ";"):
        return "."
    # Among whole numbers, always three digits after the mark suggests thousands.
    has_whole_numbers = any(cell.isdigit() for column in table.spread(1000).columns(positions) for cell in column)
    if len(either) == 1 and table.delimiter == ";" and not has_whole_numbers:
        return next(iter(either))
    cell, line = either.get(",") or either["."]
    raise InputError(
        f"{path}, line {line}: {cell!r} could have a decimal mark or a thousands separator. "
        "Save the numbers with a decimal point and no separator."
    )


def _marked_cells(table: Table, positions: Sequence[int]) -> Iterator[tuple[str, int]]:
    """Rows from all over the table come first, since a sorted one may start with large values only."""
    first, beyond = positions[0], len(table.names) - 1 - positions[-1]
    stride = 1 + len(table.records) // 100
    for row in (row for offset in range(stride) for row in range(offset, len(table.records), stride)):
        span = table.records[row].split(CELL_END, first)[-1].rsplit(CELL_END, beyond)[0]
        if "." in span or "," in span:
            cells = span.split(CELL_END)
            wanted = (cells[at - first] for at in positions)
            yield from ((cell.strip(), table.lines[row]) for cell in wanted if "." in cell or "," in cell)


def _complaint(
    table: Table, positions: Sequence[int], at: int, row: int, item: str, mark: str, reading: Reading
) -> str:
    cells, name = cells_of(table.records[row]), table.names[at]
    cell, place = cells[at], f"line {table.lines[row]} (row {item[:40]!r}), column {name[:40]!r}"
    if is_number(cell):
        return f"{place}: {cell!r} does not use the decimal mark of the other numbers, {mark!r}. Use one throughout."
    if _DATE.fullmatch(cell):
        return (
            f"{place}: {cell} is a date, most likely a number that is formatted as a date. In the spreadsheet, set the "
            f"cell's format to Number, and check its value. To make it a gap, give {flags('--missing', [cell])}."
        )
    if 2 * sum(is_word(cells[other]) for other in positions) > len(positions):
        what, by_rows = "row", not reading.transpose
    else:
        what, by_rows = "column", reading.transpose
    named = item if what == "row" else name
    without = flags("--drop-rows", [literally(named)]) if by_rows else flags("--samples", excepting([named]))
    return (
        f"{place}: {cell[:40]!r} is not a number. Correct it; or give {flags('--missing', [cell])} if it means a gap, "
        f"or {without} to leave out the {what}."
    )
