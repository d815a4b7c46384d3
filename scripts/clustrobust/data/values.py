"""Turning a table's cells into numbers, whichever decimal mark they use."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats
from clustrobust.data.cells import MISSING, is_missing, is_number, is_word, number, plain_number
from clustrobust.data.decimal_mark import MARKS, decimal_mark
from clustrobust.data.patterns import excepting, flags, literally
from clustrobust.data.records import CELL_END, RECORD_END, Table, cells_of
from clustrobust.data.source import Reading
from clustrobust.errors import InputError

_BLOCK_CELLS = 1_000_000
_USUAL_GAPS = sorted({"NaN", *MISSING, *map(str.upper, MISSING), *map(str.title, MISSING)})
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?|\d\d:\d\d:[\d.]+")


def to_matrix(path: Path, table: Table, positions: Sequence[int], items: Sequence[str], reading: Reading) -> Floats:
    """Rows x the columns at `positions`, NaN where missing. A cell that is neither a number nor missing is an error."""
    mark = MARKS[reading.decimal] if reading.decimal else decimal_mark(path, table, positions)
    matrix = np.empty((len(items), len(positions)))
    step = 1 + _BLOCK_CELLS // len(positions)
    for start in range(0, len(items), step):
        text = CELL_END.join(table.narrowed(positions, range(start, min(start + step, len(items)))))
        values = _parsed(text, mark, reading.missing)
        if values is None:  # a thousands separator, a rare spelling of a gap, or a mistake
            found = [
                np.nan if cell in reading.missing or is_missing(cell) else number(cell, mark) for cell in cells_of(text)
            ]
            if None in found:
                row, column = divmod(start * len(positions) + found.index(None), len(positions))
                complaint = _complaint(table, positions, positions[column], row, items[row], mark, reading)
                raise InputError(f"{path}, {complaint}")
            values = np.array(found)
        matrix[start : start + step] = values.reshape(-1, len(positions))
    blank_out(matrix, reading.missing)
    return matrix


def blank_out(matrix: Floats, missing: Sequence[str]) -> None:
    """A number that stands for a gap does so however it is written: 0 is also 0.00."""
    for spelling in filter(is_number, missing):
        matrix[matrix == plain_number(spelling)] = np.nan


def _parsed(cells: str, mark: str, missing: Sequence[str]) -> Floats | None:
    """None unless pandas takes them all for numbers. It reads one long column much faster than many short ones."""
    with warnings.catch_warnings(action="ignore"):  # that round_trip is now the default
        column = pd.read_csv(
            io.BytesIO((cells + CELL_END).encode()),
            sep=RECORD_END,
            lineterminator=CELL_END,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            names=["value"],
            low_memory=False,
            decimal=mark,
            float_precision="round_trip",
            keep_default_na=False,
            na_values=[*_USUAL_GAPS, *filter(is_word, missing)],
        )["value"]
    return column.to_numpy() if column.dtype.kind in "iuf" else None


def _complaint(
    table: Table, positions: Sequence[int], at: int, row: int, item: str, mark: str, reading: Reading
) -> str:
    cells, name = cells_of(table.records[row]), table.names[at]
    cell, place = cells[at], f"line {table.lines[row]} (row {item[:40]!r}), column {name[:40]!r}"
    if is_number(cell):
        if reading.decimal:
            return f"{place}: {cell!r} does not fit --decimal {reading.decimal}. Leave that out, or correct the cell."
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
