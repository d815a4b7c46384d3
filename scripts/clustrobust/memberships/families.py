"""Picking the runs from a table that also describes its items, as Seurat's and scanpy's metadata do."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clustrobust.data.notes import Notes, listing
from clustrobust.data.patterns import flags, patterns_for
from clustrobust.data.table.headings import words
from clustrobust.errors import InputError
from clustrobust.memberships.cells import are_colours, are_measurements, is_word, labels_in
from clustrobust.memberships.columns import FEW_LABELS, has_many_words, names_setting

_DESCRIPTION = re.compile(
    r"\b(counts?|n ?features?|n ?genes|n ?umis?|percent|pct|scores?|doublets?|batch|ident|donor|patient|condition"
    r"|treatment|tissue|phase|sex|age|cell ?types?|remarks?)\b"
)


class Column(NamedTuple):
    name: str
    cells: Sequence[str]


def evident_runs(columns: list[Column], notes: Notes) -> list[Column]:
    """All the columns, unless some are plainly no runs; and then the one family that is named as a series."""
    if len(_series(columns)) == 1:
        return columns
    series = [family for family in _series(columns) if len(family) > 1 and not describes_items(family[0].name)]
    families = [family for family in series if not all(map(_is_no_labels, family))]
    strays = _besides(columns, *families)
    foreign = [column for column in strays if _is_foreign(column, families)]
    if len(families) == 1:
        only = _flags_for(families[0], columns)
        if foreign:
            remedy = f"Confirm the runs with {only}, or choose others."
            notes.leave_out("columns", _names(strays), f"as unlike the runs {listing(_names(families[0]), 3)}", remedy)
            return families[0]
        doubt = f"Scored as runs, although named unlike the rest: {listing(_names(strays))}."
        notes.warn(f"{doubt} If they are not, give {only}.")
    if not foreign or all(map(_is_no_labels, columns)):
        return columns
    choices = families or [_besides(columns, foreign) or columns]
    listed = "".join(f"\n  {_flags_for(runs, columns)}  ({listing(_names(runs), 3)})" for runs in choices)
    raise InputError(f"some columns do not look like runs: {listing(_names(foreign))}. Say which are, as in:{listed}")


def describes_items(name: str) -> bool:
    return not names_setting(name) and _DESCRIPTION.search(" ".join(words(name))) is not None


def _series(columns: Sequence[Column]) -> list[list[Column]]:
    """Names that differ in their numbers alone are one series, and so are all that name a setting."""
    found = defaultdict(list)
    for column in columns:
        stem = re.sub(r"[\W\d_]+", "", column.name) if re.search(r"\d", column.name) else (column.name,)
        found["=" if names_setting(column.name) else stem].append(column)
    return list(found.values())


def _is_foreign(column: Column, families: Sequence[Sequence[Column]]) -> bool:
    if describes_items(column.name) or _is_no_labels(column):
        return True
    labels = labels_in(column.cells)
    is_other_kind = all(map(is_word, labels)) and not are_colours(labels)
    among_numbers = not any(is_word(label) for family in families for label in labels_in(family[0].cells))
    return bool(families) and among_numbers and is_other_kind and not names_setting(column.name)


def _is_no_labels(column: Column) -> bool:
    """Prose, measurements or counts. Clusters that are numbered start at 0 or 1, or go by one of their items."""
    if names_setting(column.name):
        return False
    labels = labels_in(column.cells)
    whole = [int(label) for label in labels if label.isdecimal()]
    are_counts = len(whole) > FEW_LABELS and min(whole) > 1 and max(whole) > len(column.cells)
    return are_counts or has_many_words(column.cells) or are_measurements(labels, len(column.cells))


def _besides(columns: Sequence[Column], *others: Sequence[Column]) -> list[Column]:
    taken = {name for group in others for name in _names(group)}
    return [column for column in columns if column.name not in taken]


def _names(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def _flags_for(runs: Sequence[Column], columns: Sequence[Column]) -> str:
    return flags("--runs", patterns_for(_names(runs), _names(_besides(columns, runs))))
