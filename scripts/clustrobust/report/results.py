"""Reads a results folder's tables for the figures and the page."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

from clustrobust.files import read_tsv
from clustrobust.report.catalogue import OPTIONAL_TABLES
from clustrobust.study.layout import Layout

Row = dict[str, Any]

HIERARCHICAL = "hierarchical"

# Columns that can hold a user's words, so that "NA", "007" and "1e5" stay as written.
TEXT = {
    *("dataset", "algorithm", "method", "label", "family", "setting", "values", "options", "implementation"),
    *("citation", "organism", "source", "sha256", "sample", "quantity", "reading", "status", "reason", "notes"),
    *("run", "run_a", "run_b", "stable_from", "stable_to", "basis", "cautions", "warnings", "flag", "detail"),
}
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def read_typed(path: Path) -> list[Row]:
    """A table's rows. A blank is "" in a text column and None in any other."""
    return [
        {column: cell if column in TEXT else _number(cell) for column, cell in row.items()} for row in read_tsv(path)
    ]


def _number(cell: str) -> Any:
    match = NUMBER.fullmatch(cell)
    if match:
        return float(cell) if match.lastindex else int(cell)
    return None if cell in ("", "NA") else cell


class Results:
    """The tables under one results folder, each read once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._tables: dict[str, list[Row]] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = {}

    def rows(self, table: str, **where: str) -> list[Row]:
        """The rows whose columns equal `where`, in the table's order. An absent optional table has none."""
        if table not in self._tables:
            path = Layout(self.root).table(table)
            self._tables[table] = read_typed(path.resolve(strict=table not in OPTIONAL_TABLES))
        index = (table, *where)
        if index not in self._groups:
            groups = self._groups[index] = {}
            for row in self._tables[table]:
                groups.setdefault(tuple(row[column] for column in where), []).append(row)
        return self._groups[index].get(tuple(where.values()), [])

    def row(self, table: str, **where: str) -> Row:
        """The first such row; empty if there is none."""
        return next(iter(self.rows(table, **where)), {})

    def figure(self, name: str, suffix: str) -> Path:
        return self.root / "figures" / f"{name}.{suffix}"

    @cached_property
    def datasets(self) -> list[str]:
        return [row["dataset"] for row in self.rows("datasets")]

    @cached_property
    def usable_datasets(self) -> list[str]:
        return [row["dataset"] for row in self.rows("datasets", status="ok")]

    @cached_property
    def algorithms(self) -> list[str]:
        return [row["algorithm"] for row in self.rows("algorithms")]

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {row["algorithm"]: row["label"] for row in self.rows("algorithms")}
        uses = Counter(labels.values())
        distinct = {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()}
        return {HIERARCHICAL: "Hierarchical"} | distinct

    def label(self, algorithm: str) -> str:
        """The name to show, which differs between two listings of one method."""
        return self._labels.get(algorithm, algorithm)
