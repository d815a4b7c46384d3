"""Which columns of a label table are clustering runs, and which name or describe the rows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.labels.values import are_measurements, are_wgcna_colours, cell_labels, is_word, labels_in
from clustrobust.io.notes import Notes, listing
from clustrobust.io.patterns import flags, patterns_for
from clustrobust.io.table.headings import words

FEW_LABELS = 20  # this many different words may be labels, however few the rows

_ITEM_WORDS = re.compile(
    "((item|id|identifier|name|gene|probe|probeset|ref|orf|locus|tag|feature|transcript|protein|sample|cell|barcode|"
    "node|row|index|symbol|entrez|ensembl|accession|systematic|title|description|annotation|note|comment)s?)+"
)
_NAMELESS = re.compile(r"(Unnamed: \d+|X(\.\d+)?|\.\.\.\d+)?")  # with what pandas and the R language call them
_REMEDY = "Call it `item` if it holds the ids, or name it by its setting, like `k=5`, if it is a run."

_DESCRIPTION = re.compile(
    r"\b(counts?|n ?features?|n ?genes|n ?umis?|percent|pct|scores?|doublets?|batch|ident|donor|patient|condition"
    r"|treatment|tissue|phase|sex|age|cell ?types?|remarks?)\b"
)


# What a column's name and cells say about it.


def names_items(name: str) -> bool:
    return _ITEM_WORDS.fullmatch(re.sub(r"[\s_.#-]", "", name.lower())) is not None


def names_setting(name: str) -> bool:
    return re.fullmatch(r"[^=]+=.+", name) is not None


def is_spacer(name: str, cells: Sequence[str]) -> bool:
    return _NAMELESS.fullmatch(name) is not None and not any(map(cell_labels, set(cells)))


def _has_many_words(cells: Sequence[str]) -> bool:
    return len(_words(cells)) > max(FEW_LABELS, len(cells) / 2)


def may_be_run(name: str) -> bool:
    """Whether a column's name allows it to hold labels, rather than ids or an annotation."""
    return names_setting(name) or not (names_items(name) or name == "Unnamed: 0")


def refuse_prose(name: str, cells: Sequence[str]) -> None:
    if _has_many_words(cells) and not names_setting(name):
        raise InputError(f"column {name!r} has too many different words to be cluster labels. Remove it. {_REMEDY}")


def first_is_run(names: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """The first column holds the ids, unless the file was saved without them. It raises rather than guess."""
    name, cells = names[0], columns[0]
    if names_setting(name) or names_items(name):
        return names_setting(name)
    distinct, words = set(cells), _words(cells)
    unique = len(distinct) == len(cells)
    used_as_labels = any(words.intersection(column) for column in columns[1:])
    # run1, run2, run3: but the R language calls any column V1, V2, V3, the ids included.
    one_of_a_series = any(_stem(name) == _stem(other) for other in names[1:])
    if _NAMELESS.fullmatch(name):
        if unique or (words and not used_as_labels):
            return False
    elif unique:
        if not one_of_a_series or (words and not used_as_labels):
            return False
    elif words and not used_as_labels:
        if len(distinct) > len(cells) / 2 and not one_of_a_series:
            return False
    elif one_of_a_series or (any(cells) and len(distinct) <= len(cells) / 2):
        return True
    raise InputError(f"the first column ({name or 'unnamed'}) could hold either ids or cluster labels. {_REMEDY}")


def _words(cells: Sequence[str]) -> set[str]:
    return set(filter(is_word, set(cells)))


def _stem(name: str) -> str:
    return re.sub(r"[\d.]+", "", name)


# Picking the runs from a table that also describes its rows, as Seurat's and scanpy's metadata do.


class Column(NamedTuple):
    name: str
    cells: Sequence[str]


def select_runs(columns: list[Column], notes: Notes) -> list[Column]:
    """All the columns, unless some are plainly not runs. In that case, the one family that is named as a series."""
    if len(_series(columns)) == 1:
        return columns
    series = [family for family in _series(columns) if len(family) > 1 and not describes_items(family[0].name)]
    families = [family for family in series if not all(map(_cannot_be_labels, family))]
    others = _besides(columns, *families)
    non_runs = [column for column in others if _is_non_run(column, families)]
    if len(families) == 1:
        only = _flags_for(families[0], columns)
        if non_runs:
            remedy = f"Confirm the runs with {only}, or choose others."
            reason = f"because they do not look like the runs {listing(_names(families[0]), 3)}"
            notes.leave_out("columns", _names(others), reason, remedy)
            return families[0]
        warning = f"These columns were scored as runs, although they are named differently: {listing(_names(others))}."
        notes.warn(f"{warning} If they are not runs, give {only}.")
    if not non_runs or all(map(_cannot_be_labels, columns)):
        return columns
    choices = families or [_besides(columns, non_runs) or columns]
    listed = "".join(f"\n  {_flags_for(runs, columns)}  ({listing(_names(runs), 3)})" for runs in choices)
    raise InputError(
        f"some columns do not look like runs: {listing(_names(non_runs))}. Choose the runs, as in:{listed}"
    )


def describes_items(name: str) -> bool:
    return not names_setting(name) and _DESCRIPTION.search(" ".join(words(name))) is not None


def _series(columns: Sequence[Column]) -> list[list[Column]]:
    """Names that differ in their numbers alone are one series, and so are all that name a setting."""
    found = defaultdict(list)
    for column in columns:
        stem = re.sub(r"[\W\d_]+", "", column.name) if re.search(r"\d", column.name) else (column.name,)
        found["=" if names_setting(column.name) else stem].append(column)
    return list(found.values())


def _is_non_run(column: Column, families: Sequence[Sequence[Column]]) -> bool:
    if describes_items(column.name) or _cannot_be_labels(column):
        return True
    labels = labels_in(column.cells)
    is_other_kind = all(map(is_word, labels)) and not are_wgcna_colours(labels)
    among_numbers = not any(is_word(label) for family in families for label in labels_in(family[0].cells))
    return bool(families) and among_numbers and is_other_kind and not names_setting(column.name)


def _cannot_be_labels(column: Column) -> bool:
    """Prose, measurements or counts. Cluster numbers start at 0 or 1, or are the row number of a member."""
    if names_setting(column.name):
        return False
    labels = labels_in(column.cells)
    whole = [int(label) for label in labels if label.isdecimal()]
    are_counts = len(whole) > FEW_LABELS and min(whole) > 1 and max(whole) > len(column.cells)
    return are_counts or _has_many_words(column.cells) or are_measurements(labels, len(column.cells))


def _besides(columns: Sequence[Column], *others: Sequence[Column]) -> list[Column]:
    taken = {name for group in others for name in _names(group)}
    return [column for column in columns if column.name not in taken]


def _names(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def _flags_for(runs: Sequence[Column], columns: Sequence[Column]) -> str:
    return flags("--runs", patterns_for(_names(runs), _names(_besides(columns, runs))))
