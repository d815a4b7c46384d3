"""Annotations of the samples or cells: sample tables, label files, and the columns inside an expression file.

Planning imports this module, so it uses no numpy.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.files import read_json, write_json
from clustrobust.io.delimited import read_grid
from clustrobust.io.notes import Notes, listing
from clustrobust.io.spreadsheet_cells import is_missing, is_word
from clustrobust.io.table.headings import words

Traits = dict[str, list[str]]  # for each column, each sample's cell; blank if it has none

_NO_REPLICATES = "none"  # in place of a column's name
_CONDITIONS = ("condition", "group")
_DONOR = "individual"  # among GEO's factors

_BATCH = re.compile(r"\b(batch|lane|plate|chip|flow ?cell|run|data ?set|study|site|orig ident|chemistry|tech)\b")


# Sample tables, and the conditions that they give.


@dataclass(frozen=True)
class SampleTable:
    place: str
    columns: Traits

    def of(self, samples: Sequence[str]) -> Traits:
        """The traits of these samples, in their order. Their names need not be in the first column."""
        wanted = set(samples)
        key = max(self.naming_columns(), key=lambda name: len(wanted.intersection(self.columns[name])))
        names = self.columns[key]
        if absent := [sample for sample in samples if sample not in names]:
            raise InputError(
                f"{self.place} has no row for {len(absent)} of the {len(samples)} samples: {listing(absent, 3)}. Its "
                f"rows are named {listing(names, 3)}. Spell the names as in the data, or leave samples out with "
                "--samples."
            )
        if repeated := [name for name, count in Counter(names).items() if count > 1 and name in wanted]:
            raise InputError(f"{self.place} has several rows for {listing(repeated, 3)}. Keep one for each sample.")
        rows = list(map(names.index, samples))
        return {name: [cells[row] for row in rows] for name, cells in self.columns.items() if name != key}

    def of_some(self, items: Sequence[str]) -> Traits:
        """As `of`, but blank for a sample or cell without a row. A table with no header keeps its first row."""
        wanted = set(items)
        key = max(self.columns, key=lambda name: len(wanted.intersection(self.columns[name])))
        if key in wanted and key not in self.columns[key]:
            columns = {f"column {at}": [name, *cells] for at, (name, cells) in enumerate(self.columns.items(), 1)}
            return SampleTable(self.place, columns).of_some(items)
        names = self.columns[key]
        if wanted.isdisjoint(names):
            raise InputError(
                f"{self.place} has a row for none of the samples or cells, such as {listing(items, 3)}. Its rows are "
                f"named {listing(names, 3)}. Spell the names as in the data."
            )
        if repeated := [name for name, count in Counter(names).items() if count > 1 and name in wanted]:
            raise InputError(f"{self.place} has several rows for {listing(repeated, 3)}. Keep one for each.")
        filled = {name: cells for name, cells in self.columns.items() if name != key and any(cells)}
        by_name = {name: dict(zip(names, cells, strict=True)) for name, cells in filled.items()}
        return {name: [cells.get(item, "") for item in items] for name, cells in by_name.items()}

    def naming_columns(self) -> list[str]:
        """The columns that could hold the samples' names: the first, and any text column whose cells mostly differ."""
        first, *others = self.columns
        distinct = [name for name in others if _are_words(self.columns[name]) and _mostly_differ(self.columns[name])]
        return [first, *distinct]

    def condition_columns(self, named: Sequence[str]) -> list[str]:
        """The named columns, or else one headed `condition` or `group`, or else all text columns with repeats."""
        if list(named) == [_NO_REPLICATES]:
            return []
        if unknown := [name for name in named if name not in self.columns]:
            raise InputError(
                f"{self.place} has no column {unknown[0]!r}. Give --condition one of {listing(list(self.columns), 12)}."
            )
        headed = [name for word in _CONDITIONS for name in self.columns if name.lower() == word]
        factors = [name for name, cells in self.columns.items() if _are_words(cells) and not _mostly_differ(cells)]
        return list(named) or headed[:1] or factors


def read_sample_table(path: Path) -> SampleTable:
    """A header, and a row for each sample. Titles and comments above the header are skipped."""
    grid = read_grid(path, Notes())
    numbered = [(line, row) for line, row in zip(grid.lines, grid.rows, strict=True) if not row[0].startswith("# ")]
    filled = [len(row) - row.count("") for _, row in numbered]
    least = 1 if max(filled, default=0) < 3 else max(filled) // 2 + 1  # cells in a header; the first may be empty
    start = next((at for at, count in enumerate(filled) if count >= least), 0)
    if len(numbered) < start + 2 or max(filled) < 2:
        raise InputError(f"{path}: a sample table needs a header, a row for each sample, and a column for each trait.")
    (_, header), *body = numbered[start:]
    if all(len(row) == len(header) + 1 for _, row in body):  # the R language writes no heading above the rows' names
        header = ["", *header]
    for line, row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: the row has more cells than the header has names. Name every column."
            )
    names = [name or f"column {at + 1}" for at, name in enumerate(header)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{path}: column {repeated[0]!r} appears twice. Rename or delete one.")
    rows = [row + [""] * (len(names) - len(row)) for _, row in body]
    return SampleTable(str(path), {name: [row[at] for row in rows] for at, name in enumerate(names)})


def conditions_of(
    samples: Sequence[str], groups: Traits, table: SampleTable | None, named: Sequence[str]
) -> tuple[list[str], str]:
    """Each sample's condition, blank if it has none, and the columns used. `groups` are a GEO DataSet's subsets.

    Samples are replicates if they agree in all the columns that make a condition.
    """
    if table and (columns := table.condition_columns(named)):
        groups = table.of(samples)
    else:
        columns = _group_columns(groups, named)
    rows = ([groups[name][at] for name in columns if name in groups] for at in range(len(samples)))
    return ["" if all(map(is_blank, row)) else "\t".join(row) for row in rows], f"by {listing(columns)}"


def _group_columns(groups: Traits, named: Sequence[str]) -> list[str]:
    if list(named) == [_NO_REPLICATES]:
        return []
    if unknown := [name for name in named if name not in groups]:
        remedy = f"Give --condition one of {listing(list(groups), 12)}." if groups else "Give --sample-table too."
        raise InputError(f"The dataset has no sample groups called {unknown[0]!r}. {remedy}")
    return list(named) or [name for name in groups if name != _DONOR]


def is_blank(cell: str) -> bool:
    """Among treatments, `none` and a dash are the controls."""
    return is_missing(cell) and cell.lower() not in ("none", "nil", "null", "-")


def _are_words(cells: Sequence[str]) -> bool:
    return any(map(is_word, cells))


def _mostly_differ(cells: Sequence[str]) -> bool:
    return 2 * len(set(cells)) > len(cells)


# Annotations and labels, which the clusters are compared with.


@dataclass(frozen=True)
class Annotations:
    """What a file says of its samples or cells, besides their expression."""

    traits: Traits = field(default_factory=dict)
    depths: list[float] | None = None  # the total count of each sample or cell
    picture_name: str = ""  # of the file's own UMAP or t-SNE
    picture: list[list[float]] | None = None  # each cell's coordinates in it

    def save(self, path: Path) -> None:
        write_json(path, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Annotations":
        return cls(**read_json(path))


Named = str | SampleTable  # a column's name or a file's, or a table that is at hand


class Label(NamedTuple):
    name: str
    cells: list[str]  # one for each sample or cell
    is_batch: bool
    is_named: bool = True  # by the user. Other labels must stay out of the report, which people pass on.


def gather_labels(
    items: Sequence[str], traits: Traits, labels: Sequence[Named], batches: Sequence[Named]
) -> list[Label]:
    """All columns of the given files, and those of the dataset's `traits` that are named or are headed as a batch."""
    found: dict[str, Label] = {}
    for origin, columns, is_batch in _named_traits(items, traits, labels, batches):
        for name, cells in columns.items():
            if name in found and found[name].cells != cells:
                name = f"{name} ({Path(origin).name})"
            was_batch = name in found and found[name].is_batch
            found[name] = Label(name, cells, is_batch or was_batch or _is_batch_heading(name))
    unnamed = (name for name in traits if _is_batch_heading(name) and name not in found)
    return [*found.values(), *(Label(name, traits[name], is_batch=True, is_named=False) for name in unnamed)]


def _is_batch_heading(name: str) -> bool:
    return _BATCH.search(" ".join(words(name))) is not None


def label_file(given: str) -> Path | None:
    """The file that a value of --labels or --batch names, or None if it names a column."""
    path = Path(given).expanduser()
    return path if os.path.isfile(path) else None  # noqa: PTH113 (a name that is too long for a file is no error)


def _named_traits(
    items: Sequence[str], traits: Traits, labels: Sequence[Named], batches: Sequence[Named]
) -> Iterator[tuple[str, Traits, bool]]:
    """Each file or column: its origin, its traits, and whether it is a batch. Files go first, as they add columns."""
    flagged = [*(("--labels", given) for given in labels), *(("--batch", given) for given in batches)]
    columns, named = dict(traits), []
    for flag, given in flagged:
        if isinstance(given, SampleTable):
            table = given
        elif path := label_file(given):
            table = read_sample_table(path)
        else:
            named.append((flag, given))
            continue
        added = table.of_some(items)
        columns |= added
        yield table.place, added, flag == "--batch"
    for flag, name in named:
        if name not in columns:
            hint = f"The columns are {listing(list(columns), 20)}." if columns else "The data have no such columns."
            raise InputError(f"{flag} {name} is neither a file nor a column. {hint}")
        yield "own", {name: columns[name]}, flag == "--batch"
