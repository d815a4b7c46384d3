"""A first look at each column: whether it is empty, text or numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from clustrobust.data.cells import is_missing, is_number
from clustrobust.data.records import Table, cells_of, rows_to_see


@dataclass(eq=False)
class Column:
    table: Table
    position: int
    holds_values: bool = True
    is_empty: bool = False

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    @cached_property
    def cells(self) -> list[str]:
        return self.table.column(self.position)

    @cached_property
    def distinct_share(self) -> float:
        """1 if no two rows have the same cell, and none is blank."""
        return len(set(self.cells) - {""}) / len(self.cells)


def survey(table: Table) -> list[Column]:
    """Only the columns that do not show numbers in a few rows are read in full."""
    columns = [Column(table, at) for at in range(len(table.names))]
    glance = zip(*map(cells_of, table.spread(rows_to_see(len(table.names))).records), strict=True)
    doubtful = [column for column, cells in zip(columns, glance, strict=True) if not _are_values(cells)]
    for column, cells in zip(doubtful, table.columns([column.position for column in doubtful]), strict=True):
        column.cells, column.holds_values, column.is_empty = cells, _are_values(cells), all(map(is_missing, cells))
    return columns


def names_of(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def _are_values(cells: Sequence[str]) -> bool:
    """Whether they are numbers, stray words aside. Annotation has hardly any numbers, and many different words."""
    if all(map(is_number, cells[:: 1 + len(cells) // 20])):
        return True
    counts = {cell: count for cell, count in Counter(cells).items() if not is_missing(cell)}
    words = [count for cell, count in counts.items() if not is_number(cell)]
    numbers = sum(counts.values()) - sum(words)
    return numbers > 0 and (3 * numbers >= sum(words) or len(words) <= 3)
