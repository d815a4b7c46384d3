"""Rows around a table of runs that are no items, and would count towards chance: units, a total or a rule."""

from collections.abc import Sequence
from itertools import zip_longest

from clustrobust.data.notes import Notes
from clustrobust.data.table.headings import names_total

Rows = list[list[str]]


def without_margins(rows: Rows, lines: list[int], notes: Notes) -> tuple[Rows, list[int]]:
    if len(rows) < 3:
        return rows, lines
    has_units = not rows[0][0] and _is_punctuation(rows[0])
    has_footer = _ends_in_total(rows) or (len(rows[-1]) < len(rows[-2]) and _is_punctuation(rows[-1]))
    start, stop = int(has_units), len(rows) - has_footer
    if skipped := lines[:start] + lines[stop:]:
        notes.warn(f"Skipped as a total or a note, and no item: line {', '.join(map(str, skipped))}.")
    return rows[start:stop], lines[start:stop]


def _is_punctuation(row: Sequence[str]) -> bool:
    return not any(map(str.isalnum, "".join(row)))


def _ends_in_total(rows: Rows) -> bool:
    """An item may be called Total too, but its label is not the sum of the others."""
    return names_total(rows[-1][0]) and any(
        last != "0" and last == str(sum(int(cell) for cell in above if cell.removeprefix("-").isdecimal()))
        for *above, last in zip_longest(*rows, fillvalue="")
    )
