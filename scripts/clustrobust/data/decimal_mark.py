"""Whether a table's numbers have decimal points or decimal commas."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median

from clustrobust.data.cells import NUMBER
from clustrobust.data.records import Table, cells_of
from clustrobust.errors import InputError

MARKS = {"point": ".", "comma": ","}
_ENOUGH_VOTES = 200
_ENOUGH_CELLS = 20_000  # that either mark would explain
_ENOUGH_WHOLE = 3  # in a column; fewer may be rows of labels


def decimal_mark(path: Path, table: Table, positions: Sequence[int]) -> str:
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
    if not either:
        return "."
    # Among whole numbers, always three digits after the mark suggests thousands.
    whole = [sum(map(_is_count, column)) for column in table.spread(1000).columns(positions)]
    if table.delimiter == ";":
        if len(either) == 1 and not any(whole):
            return next(iter(either))
    elif set(either) == {"."} and median(whole) < _ENOUGH_WHOLE:
        return "."
    cell, line = either.get(",") or either["."]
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
