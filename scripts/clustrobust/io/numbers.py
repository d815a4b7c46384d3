"""Turning a table's cells into numbers, whether it has decimal points or decimal commas."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.io.patterns import excepting, flags, literally
from clustrobust.io.source import ReadOptions
from clustrobust.io.spreadsheet_cells import (
    CELL_END,
    MISSING,
    NUMBER,
    RECORD_END,
    Table,
    cells_of,
    is_missing,
    is_number,
    is_word,
    number,
    plain_number,
)

_MARKS = {"point": ".", "comma": ","}
_ENOUGH_VOTES = 200  # cells that only one decimal mark can explain
_ENOUGH_CELLS = 20_000  # that either mark would explain
_ENOUGH_WHOLE = 3  # in a column; fewer may be rows of labels

_BLOCK_CELLS = 1_000_000
_MISSING_SPELLINGS = sorted({"NaN", *MISSING, *map(str.upper, MISSING), *map(str.title, MISSING)})
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:.]+)?|\d\d:\d\d:[\d.]+")


def to_matrix(path: Path, table: Table, positions: Sequence[int], items: Sequence[str], options: ReadOptions) -> Floats:
    """Rows x the columns at `positions`, NaN where missing. A cell that is neither a number nor missing is an error."""
    mark = _MARKS[options.decimal] if options.decimal else _detect_decimal_mark(path, table, positions)
    matrix = np.empty((len(items), len(positions)))
    step = 1 + _BLOCK_CELLS // len(positions)
    for start in range(0, len(items), step):
        text = CELL_END.join(table.narrowed(positions, range(start, min(start + step, len(items)))))
        values = _parse_quickly(text, mark, options.missing)
        if values is None:  # a thousands separator, a rare spelling of NA, or a mistake
            found = [
                np.nan if cell in options.missing or is_missing(cell) else number(cell, mark) for cell in cells_of(text)
            ]
            if None in found:
                row, column = divmod(start * len(positions) + found.index(None), len(positions))
                problem = _describe_bad_cell(table, positions, positions[column], row, items[row], mark, options)
                raise InputError(f"{path}, {problem}")
            values = np.array(found)
        matrix[start : start + step] = values.reshape(-1, len(positions))
    mark_missing(matrix, options.missing)
    return matrix


def mark_missing(matrix: Floats, missing: Sequence[str]) -> None:
    """Replace with NaN the numbers that --missing names, however they were written: 0 also covers 0.00."""
    for spelling in filter(is_number, missing):
        matrix[matrix == plain_number(spelling)] = np.nan


def _parse_quickly(cells: str, mark: str, missing: Sequence[str]) -> Floats | None:
    """None unless pandas can parse every cell. It reads one long column much faster than many short ones."""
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
            na_values=[*_MISSING_SPELLINGS, *filter(is_word, missing)],
        )["value"]
    return column.to_numpy() if column.dtype.kind in "iuf" else None


def _detect_decimal_mark(path: Path, table: Table, positions: Sequence[int]) -> str:
    """Each cell that is a number under only one mark votes for it. Cells such as 1,234 are ambiguous."""
    votes = {".": 0, ",": 0}
    ambiguous: dict[str, tuple[str, int]] = {}  # for each mark, the first such cell and its line
    for cell, line in islice(_marked_cells(table, positions), _ENOUGH_CELLS):
        marks = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell)]
        if len(marks) == 2:
            ambiguous.setdefault("," if "," in cell else ".", (cell, line))
        elif marks:
            votes[marks[0]] += 1
            if votes[marks[0]] >= _ENOUGH_VOTES:
                return marks[0]
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if not ambiguous:
        return "."
    # Among whole numbers, always three digits after the mark suggests thousands.
    whole = [sum(map(_is_count, column)) for column in table.evenly_spaced(1000).columns(positions)]
    if table.delimiter == ";":
        if len(ambiguous) == 1 and not any(whole):
            return next(iter(ambiguous))
    elif set(ambiguous) == {"."} and median(whole) < _ENOUGH_WHOLE:
        return "."
    cell, line = ambiguous.get(",") or ambiguous["."]
    fraction, thousands = ("comma", "point") if "," in cell else ("point", "comma")
    raise InputError(
        f"{path}, line {line}: {cell!r} could have a decimal mark or a thousands separator. Give --decimal {fraction} "
        f"if it is a fraction, or --decimal {thousands} if it is {re.sub('[.,]', '', cell)}."
    )


def _is_count(cell: str) -> bool:
    """A zero is often written bare among fractions."""
    return cell.isdecimal() and cell != "0"


def _marked_cells(table: Table, positions: Sequence[int]) -> Iterator[tuple[str, int]]:
    """Rows from all over the table come first, since a sorted one may start with large values only."""
    stride = 1 + len(table.records) // 100
    rows = [row for offset in range(stride) for row in range(offset, len(table.records), stride)]
    for row, record in zip(rows, table.narrowed(positions, rows), strict=True):
        if "." in record or "," in record:
            yield from ((cell, table.lines[row]) for cell in cells_of(record) if "." in cell or "," in cell)


def _describe_bad_cell(
    table: Table, positions: Sequence[int], at: int, row: int, item: str, mark: str, options: ReadOptions
) -> str:
    cells, name = cells_of(table.records[row]), table.names[at]
    cell, place = cells[at], f"line {table.lines[row]} (row {item[:40]!r}), column {name[:40]!r}"
    if is_number(cell):
        if options.decimal:
            return f"{place}: {cell!r} does not fit --decimal {options.decimal}. Leave that out, or correct the cell."
        return f"{place}: {cell!r} does not use the decimal mark of the other numbers, {mark!r}. Use one throughout."
    if _DATE.fullmatch(cell):
        return (
            f"{place}: {cell} is a date, most likely a number that is formatted as a date. In the spreadsheet, set the "
            f"cell's format to Number, and check its value. To treat it as missing, give {flags('--missing', [cell])}."
        )
    if 2 * sum(is_word(cells[other]) for other in positions) > len(positions):
        what, culprit, is_gene = "row", item, not options.transpose
    else:
        what, culprit, is_gene = "column", name, options.transpose
    without = flags("--drop-rows", [literally(culprit)]) if is_gene else flags("--samples", excepting([culprit]))
    return (
        f"{place}: {cell[:40]!r} is not a number. Correct it, or give {flags('--missing', [cell])} if it marks a "
        f"missing value, or {without} to leave out the {what}."
    )
