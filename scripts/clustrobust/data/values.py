"""Turning columns of text into numbers, whichever decimal mark they use."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.data.text import is_missing
from clustrobust.errors import InputError

_SPACES = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUS = "\N{MINUS SIGN}"


def _number_pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"[-+{_MINUS}]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.I)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans(_MINUS, "-", "," + _SPACES),
    ",": str.maketrans(_MINUS + ",", "-.", "." + _SPACES),
}
_ENOUGH_EVIDENCE = 200


class Column(NamedTuple):
    name: str
    cells: Sequence[str]


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def plain_number(cell: str) -> float:
    """A lone number such as a heading, in which a comma can only be the decimal mark; NaN for anything else."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def decimal_mark(path: Path, columns: Sequence[Column], lines: Sequence[int], delimiter: str) -> str:
    """The mark that most cells admit and the other cannot explain. Only cells such as 1,234 leave it open."""
    votes = {".": 0, ",": 0}
    either: dict[str, tuple[str, int]] = {}
    for column in columns:
        if not _has_mark("".join(column.cells)):
            continue
        for line, cell in zip(lines, column.cells, strict=True):
            if not _has_mark(cell):
                continue
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 2:
                either.setdefault("," if "," in cell else ".", (cell, line))
            elif marks:
                votes[marks[0]] += 1
                if votes[marks[0]] >= _ENOUGH_EVIDENCE:
                    return marks[0]
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if not either or (set(either) == {"."} and delimiter != ";"):
        return "."
    # Among whole numbers, always three digits after the mark suggests thousands.
    has_whole_numbers = any(cell.isdigit() for column in columns for cell in column.cells)
    if len(either) == 1 and delimiter == ";" and not has_whole_numbers:
        return next(iter(either))
    cell, line = either.get(",") or either["."]
    raise InputError(
        f"{path}, line {line}: {cell!r} could have a decimal mark or a thousands separator. "
        "Save the numbers with a decimal point and no separator."
    )


def _has_mark(text: str) -> bool:
    return "." in text or "," in text


def to_matrix(path: Path, columns: Sequence[Column], items: Sequence[str], lines: Sequence[int], mark: str) -> Floats:
    """Items x columns, NaN where missing. A cell that is neither a number nor missing is an error."""
    matrix = np.empty((len(items), len(columns)))
    for position, column in enumerate(columns):
        try:
            matrix[:, position] = _plain_values(column.cells, mark)
        except ValueError:
            for row, cell in enumerate(column.cells):
                if _NUMBER[mark].fullmatch(cell):
                    matrix[row, position] = float(cell.translate(_PLAIN[mark]))
                elif is_missing(cell):
                    matrix[row, position] = np.nan
                else:
                    place = f"{path}, line {lines[row]} (row {items[row][:40]!r}), column {column.name[:40]!r}"
                    raise InputError(f"{place}: {_complaint(cell, mark)}") from None
    return matrix


def _plain_values(cells: Sequence[str], mark: str) -> list[float]:
    """The fast way, for a column of unadorned numbers and the commonest gaps."""
    joined = "".join(cells)
    if "_" in joined or (mark == "," and "." in joined):  # float() would take 1_2, and 1.234 for a fraction
        raise ValueError
    if mark == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    return [np.nan if cell in {"", "NA", "null"} else float(cell) for cell in cells]


def _complaint(cell: str, mark: str) -> str:
    if is_number(cell):
        return f"{cell!r} does not use the decimal mark of the other numbers, {mark!r}. Use one throughout."
    return f"{cell[:40]!r} is not a number. Correct it or leave it blank; delete the column if it is not a sample."
