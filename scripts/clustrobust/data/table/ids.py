"""Which column identifies the rows, and which has their gene symbols."""

import re
from collections.abc import Sequence
from pathlib import Path

from clustrobust.data.cells import is_missing, is_number, is_word
from clustrobust.data.notes import Notes, listing
from clustrobust.data.patterns import flags
from clustrobust.data.table.columns import Column, names_of
from clustrobust.data.table.headings import describes, is_annotation_heading, is_id_heading, plain, symbol_rank
from clustrobust.errors import InputError

NEARLY_ALL = 0.9  # the share of rows that a column must tell apart to identify them
_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Oct|Dec)(-\d+)?|\d{4}-\d\d-\d\d")
_NO_SYMBOL = "-666"  # in the Connectivity Map's GCT files


def position_named(path: Path, names: Sequence[str], wanted: str) -> int:
    for spelling in (str, plain):
        if found := [at for at, name in enumerate(names) if name and spelling(name) == spelling(wanted)]:
            return found[0]
    raise InputError(f"{path}: there is no column {wanted!r}. Give --id-column one of {listing(names, 12)}.")


def without_row_numbers(columns: list[Column]) -> list[Column]:
    """R and pandas number the rows in an unnamed column, and keep the numbers when rows are filtered."""
    first = columns[0]
    if len(columns) < 3 or columns[1].holds_values or plain(first.name) not in ("", "unnamed0", "index"):
        return columns
    are_counts = all(cell.isdecimal() and len(cell) < 8 and str(int(cell)) == cell for cell in first.cells)
    return columns[1:] if are_counts and max(map(int, first.cells)) <= 10 * len(first.cells) else columns


def find_ids(columns: list[Column], notes: Notes) -> Column:
    """The first column, unless it is a sample, or another tells the rows apart where it does not."""
    first = columns[0]
    if _starts_samples(columns):
        headed = [column for column in columns if is_id_heading(column.name) and not column.holds_values]
        ids, why = min(headed, key=lambda column: symbol_rank(column.name) == 0, default=first), "holds values"
    elif first.distinct_share < (1 if describes(first.name) or _is_prose(first) else NEARLY_ALL):
        rivals = [column for column in columns[1:] if _could_be_ids(column)]
        best = max(rivals, key=lambda column: (column.distinct_share, is_id_heading(column.name)), default=first)
        identifies = best.distinct_share >= NEARLY_ALL and best.distinct_share > first.distinct_share
        ids, why = best if identifies else first, "does not tell the rows apart"
    else:
        return first
    if ids is not first:
        notes.warn(
            f"Ids were taken from column {ids.name!r}, as the first column, {first.name!r}, {why}. "
            f"Confirm it with {flags('--id-column', [ids.name])}, or name another."
        )
    elif first.name and first.holds_values and not is_id_heading(first.name) and _is_numbers(first):
        notes.warn(
            f"The first column, {first.name!r}, was taken for ids. Confirm it with "
            f"{flags('--id-column', [first.name])}; or, if it is a sample, add a column of ids."
        )
    return ids


def _starts_samples(columns: list[Column]) -> bool:
    first = columns[0]
    is_unknown = first.name and not is_id_heading(first.name) and not is_annotation_heading(first.name)
    return bool(is_unknown) and first.holds_values and columns[1].holds_values


def _could_be_ids(column: Column) -> bool:
    is_text_or_code = not column.holds_values or plain(column.name).endswith("id")
    return is_text_or_code and not describes(column.name) and (is_id_heading(column.name) or not _is_prose(column))


def _is_prose(column: Column) -> bool:
    return 2 * sum(" " in cell for cell in column.cells) > len(column.cells)


def _is_numbers(column: Column) -> bool:
    return all(is_number(cell) or not cell for cell in column.cells)


def find_symbols(annotation: Sequence[Column], *, or_description: bool = False) -> Column | None:
    """GCT has no column for symbols, so `or_description` takes a Description of single words for them."""
    text = [column for column in annotation if any(map(is_word, column.cells))]
    ranked = [(rank, column) for column in text if (rank := symbol_rank(column.name)) is not None]
    if or_description:
        ranked += [(2, column) for column in text if plain(column.name) == "description" and not _is_prose(column)]
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def as_symbols(cells: Sequence[str]) -> list[str]:
    return ["" if is_missing(cell) or cell == _NO_SYMBOL else cell for cell in cells]


def doubt_ids(ids: Sequence[str], lines: Sequence[int], annotation: Sequence[Column], notes: Notes) -> None:
    if repeated := len(ids) - len(set(ids)):
        unique = names_of([column for column in annotation if not column.holds_values and column.distinct_share == 1])
        way_out = f" For distinct ids, give {flags('--id-column', unique[:1])}." if any(unique[:1]) else ""
        notes.warn(f"Rows that repeat an earlier id: {repeated:,}. Each stays a separate item.{way_out}")
    if "" in ids:
        notes.warn(
            f"Rows without an id: {ids.count(''):,}, the first on line {lines[ids.index('')]}. "
            "To leave them out, give --drop-rows ''."
        )
    dates = list(filter(_DATE.fullmatch, ids))
    if 0 < 2 * len(dates) < len(ids):
        notes.warn(f"Some ids look like gene names that a spreadsheet turned into dates: {listing(dates)}.")
