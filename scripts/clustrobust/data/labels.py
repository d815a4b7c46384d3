"""What the user knows of the samples or cells, from the columns and files that are named."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clustrobust.data.notes import listing
from clustrobust.data.sample_table import SampleTable, Traits, read_sample_table
from clustrobust.data.table.headings import words
from clustrobust.errors import InputError

_BATCH = re.compile(r"\b(batch|lane|plate|chip|flow ?cell|run|data ?set|study|site|orig ident|chemistry|tech)\b")

Named = str | SampleTable  # a column's name or a file's, or a table that is at hand


class Label(NamedTuple):
    name: str
    cells: list[str]  # one for each item
    is_batch: bool
    is_named: bool = True  # by the user. Nothing of any other may go into the report, which people pass on.


def gather_labels(items: Sequence[str], own: Traits, labels: Sequence[Named], batches: Sequence[Named]) -> list[Label]:
    """All columns of the files, and those of the dataset's `own` that are named or are headed as a batch."""
    found: dict[str, Label] = {}
    for given, traits, is_batch in _traits(items, own, labels, batches):
        for name, cells in traits.items():
            if name in found and found[name].cells != cells:
                name = f"{name} ({Path(given).name})"
            is_known_batch = name in found and found[name].is_batch
            found[name] = Label(name, cells, is_batch or is_known_batch or names_batch(name))
    unnamed = (name for name in own if names_batch(name) and name not in found)
    return [*found.values(), *(Label(name, own[name], is_batch=True, is_named=False) for name in unnamed)]


def names_batch(name: str) -> bool:
    return _BATCH.search(" ".join(words(name))) is not None


def label_file(given: str) -> Path | None:
    """None if it names a column."""
    path = Path(given).expanduser()
    return path if os.path.isfile(path) else None  # noqa: PTH113 (a name that is too long for a file is no error)


def _traits(
    items: Sequence[str], own: Traits, labels: Sequence[Named], batches: Sequence[Named]
) -> Iterator[tuple[str, Traits, bool]]:
    """The files come first, since a column may be one of theirs."""
    flagged = [*(("--labels", given) for given in labels), *(("--batch", given) for given in batches)]
    columns, named = dict(own), []
    for flag, given in flagged:
        table = given if isinstance(given, SampleTable) else (path := label_file(given)) and read_sample_table(path)
        if table:
            columns |= (traits := table.of_some(items))
            yield table.place, traits, flag == "--batch"
        else:
            named.append((flag, str(given)))
    for flag, name in named:
        if name not in columns:
            known = f"The columns are {listing(list(columns), 20)}." if columns else "The data have no such columns."
            raise InputError(f"{flag} {name} is neither a file nor a column. {known}")
        yield "own", {name: columns[name]}, flag == "--batch"
