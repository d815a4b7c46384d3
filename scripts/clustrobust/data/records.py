"""Rows held as one string each, since a string for each cell would take ten times a matrix's memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

# ASCII's own separators of cells and of records. To `str.strip` they are spaces.
CELL_END = "\x1f"
RECORD_END = "\x1e"


def record_of(cells: Iterable[str]) -> str:
    return CELL_END.join(map(without_separators, cells))


def without_separators(text: str) -> str:
    return text.replace(CELL_END, " ").replace(RECORD_END, " ")


def cells_of(record: str) -> list[str]:
    return [cell.strip() for cell in record.split(CELL_END)]


def fitted(record: str, width: int, wanted: int) -> str:
    """A record of `width` cells, cut or padded to the number that is wanted."""
    return record + CELL_END * (wanted - width) if width <= wanted else record.rsplit(CELL_END, width - wanted)[0]


def overflows(record: str, width: int, wanted: int) -> bool:
    """Whether fitting it would cut off more than blanks."""
    return width > wanted and any(map(str.strip, record.rsplit(CELL_END, width - wanted)[1:]))


def rows_to_see(width: int) -> int:
    """How many rows are enough for a first look at a table."""
    return max(20, min(200, 20_000 // width))


@dataclass(frozen=True)
class Table:
    """Named columns over records that have a cell for each."""

    names: list[str]  # some may be blank, or the same
    records: list[str]
    lines: list[int]  # each record's line in the file, or row in the worksheet, from 1
    delimiter: str

    def rows(self, positions: Iterable[int]) -> "Table":
        kept = list(positions)
        return replace(self, records=[self.records[at] for at in kept], lines=[self.lines[at] for at in kept])

    def spread(self, count: int) -> "Table":
        """At most this many rows, evenly spaced."""
        return self.rows(range(0, len(self.records), 1 + len(self.records) // count))

    def narrowed(self, positions: Sequence[int], rows: Iterable[int]) -> Iterator[str]:
        """The records of these rows, with only the cells at these positions, which ascend."""
        first, beyond = positions[0], len(self.names) - 1 - positions[-1]
        is_span = first + len(positions) + beyond == len(self.names)
        for row in rows:
            if is_span:
                yield self.records[row].split(CELL_END, first)[-1].rsplit(CELL_END, beyond)[0]
            else:
                yield CELL_END.join(map(self.records[row].split(CELL_END).__getitem__, positions))

    def columns(self, positions: Sequence[int]) -> list[list[str]]:
        """The cells at each position. Records are split no further in from either end than they must be."""
        width = len(self.names)
        from_left = max((at + 1 for at in positions if 2 * at < width), default=0)
        from_right = max((width - at for at in positions if 2 * at >= width), default=0)
        columns: list[list[str]] = [[] for _ in positions]
        for record in self.records if positions else ():
            left, right = record.split(CELL_END, from_left), record.rsplit(CELL_END, from_right)
            for at, column in zip(positions, columns, strict=True):
                column.append((left[at] if at < from_left else right[at - width]).strip())
        return columns

    def column(self, position: int) -> list[str]:
        return self.columns([position])[0]
