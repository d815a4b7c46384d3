"""Parsing the cells of a label table: which clusters a cell names, and a column of cells as a run."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust.errors import InputError
from clustrobust.io.patterns import excepting, flags
from clustrobust.io.spreadsheet_cells import is_missing
from clustrobust.runs import Run

_MOST_FRACTIONS = 50  # a few labels such as 2.1 and 2.2 name sub-clusters; many are measurements

_WGCNA_COLOURS = {"turquoise", "blue", "brown", "yellow", "green", "red"}  # those of the largest modules
_DECIMAL = re.compile(r"[-+]?\d+(\.\d*(e[-+]\d\d)?|,00?)", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?(e[-+]\d+)?", re.IGNORECASE)
_LIST = re.compile(r"[\[({]?-?\d+(\s*[,;]\s*\d+)+[\])}]?")


def plain_label(text: str) -> str:
    """One spelling for a label: `1.0`, `1,0` and `1.000e+00` are all `1`."""
    text = unicodedata.normalize("NFKC", text).strip()
    if _DECIMAL.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text


def cell_labels(cell: str) -> set[str]:
    """The clusters that a cell names."""
    return set(filter(None, map(_cluster_named, cell.split("|"))))


def labels_in(cells: Iterable[str]) -> set[str]:
    return set().union(*map(cell_labels, set(cells)))


@lru_cache(maxsize=4096)  # overlapping clusters give many different cells from few labels
def _cluster_named(text: str) -> str | None:
    label = plain_label(text)
    return None if label == "-1" or is_missing(label) else label


def is_word(cell: str) -> bool:
    """Whether a cell holds something other than numbers and marks of no cluster."""
    return not all(map(_NUMBER.fullmatch, cell_labels(cell)))


def are_wgcna_colours(labels: Collection[str]) -> bool:
    return not _WGCNA_COLOURS.isdisjoint(labels)


def are_measurements(labels: Iterable[str], item_count: int) -> bool:
    return sum(map(bool, map(_DECIMAL.fullmatch, labels))) > min(_MOST_FRACTIONS, item_count / 2)


def parse_run(name: str, cells: Sequence[str], unclustered: Iterable[str] = ()) -> Run:
    """A run from one cell per item. Clusters numbered 1, 2, 3... keep their order."""
    ignored = {plain_label(label) for label in unclustered}
    meanings = {cell: cell_labels(cell) - ignored for cell in dict.fromkeys(cells)}
    labels = sorted(set().union(*meanings.values()), key=lambda label: (len(label), label))
    _refuse_other_numbers(name, labels, len(cells))
    numbers = {label: number for number, label in enumerate(labels)}
    clusters_of = {cell: sorted(numbers[label] for label in meaning) for cell, meaning in meanings.items()}
    clusters = [clusters_of[cell] for cell in cells]
    items = np.repeat(np.arange(len(cells)), np.fromiter(map(len, clusters), np.int64))
    return Run(name, len(cells), items, np.array([number for of_item in clusters for number in of_item], np.int64))


def parse_numbers(name: str, numbers: Ints, unclustered: Iterable[str] = ()) -> Run:
    """The same as `parse_run` on whole numbers, but each distinct one is read only once."""
    distinct, places = np.unique(numbers, return_inverse=True)
    return Run.from_labels(name, parse_run(name, list(map(str, distinct.tolist())), unclustered).labels[places])


def _refuse_other_numbers(name: str, labels: Sequence[str], item_count: int) -> None:
    if listed := next(filter(_LIST.fullmatch, labels), None):
        raise InputError(f"column {name!r} holds {listed!r}, which is not a cluster label. Write two clusters as 3|7.")
    if are_measurements(labels, item_count):
        raise InputError(
            f"column {name!r} holds measurements such as {next(filter(_DECIMAL.fullmatch, labels))}, not cluster "
            f"labels. Give a table of labels, or leave the column out with {flags('--runs', excepting([name]))}."
        )
