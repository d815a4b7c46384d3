"""Reading a results folder's tables for the figures and the page, without the paths of the sender's folders."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from clustrobust.files import read_json
from clustrobust.plot.inputs import labels_of
from clustrobust.plot.text import share
from clustrobust.store.columns import COLUMNS, OPTIONAL_TABLES, TEXT_COLUMNS
from clustrobust.store.dataframes import frame_of, read_frame
from clustrobust.store.layout import Layout, key
from clustrobust.store.status import Status

PROSE = ("source", "reason", "warnings", "notes", "detail", "options", "implementation", "values")  # columns
_FOLDERS = re.compile(r"(?<![\w:/.~<)\]}-])/(?:[^\s/'\"]+/)+")

Row = dict[str, Any]


# Keeping the sender's folders out of figures and pages, which get passed on.


class PathHider:
    """Cuts each absolute path down to its last name. One with a space is found only if `known` has its folder."""

    def __init__(self, known: Iterable[object]) -> None:
        paths = [Path.home() / "file", *(PurePath(text) for text in _texts(list(known)) if text.startswith("/"))]
        folders = {f"{folder}/" for path in paths for folder in (path, *path.parents) if " " in str(folder)}
        self._spaced = sorted(folders, key=len, reverse=True)

    def __call__(self, content: Any) -> Any:
        """Text, or lists and dicts that hold it."""
        if isinstance(content, dict):
            return {name: self(value) for name, value in content.items()}
        if isinstance(content, list | tuple):
            return list(map(self, content))
        if not isinstance(content, str) or "/" not in content:
            return content
        for folder in self._spaced:
            content = content.replace(folder, "/folder/")
        return _FOLDERS.sub("", content)


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts(part)
    else:
        yield str(content)


# Reads a results folder's tables for the figures and the page.


def records(frame: pd.DataFrame) -> list[Row]:
    """Rows for templates and JSON, in which a blank is None and a whole number is an int."""

    def plain(cell: Any) -> Any:
        if not isinstance(cell, float):
            return cell
        if not math.isfinite(cell):
            return None if math.isnan(cell) else str(cell)  # JSON has no infinity
        return int(cell) if cell.is_integer() else cell

    names = list(frame)
    return [dict(zip(names, map(plain, row), strict=True)) for row in frame.to_numpy(object).tolist()]


class ReportTables:
    """The tables under one results folder, each read once, with no absolute path left in them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._tables: dict[str, pd.DataFrame] = {}
        self._records: dict[str, list[Row]] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = {}

    def table(self, name: str) -> pd.DataFrame:
        """An absent optional table has no rows, and a column that an earlier release did not write is blank."""
        if name not in self._tables:
            path = Layout(self.root).table(name)
            absent = name in OPTIONAL_TABLES and not path.exists()
            table = frame_of(name, []) if absent else self.without_paths(read_frame(path))
            lacking = (column for column in COLUMNS[name].split() if column not in table)
            self._tables[name] = table.assign(**{new: "" if new in TEXT_COLUMNS else math.nan for new in lacking})
        return self._tables[name]

    def without_paths(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(
            **{name: table[name].map(self.hide_paths) for name in PROSE if name in table and len(table)}
        )

    @cached_property
    def hide_paths(self) -> PathHider:
        layout = Layout(self.root)
        provenances = [read_json(file) for file in (layout.provenance, layout.choice_provenance) if file.exists()]
        return PathHider([self.root.absolute(), *provenances])

    def rows(self, table: str, **where: str) -> list[Row]:
        """The rows whose columns equal `where`. The page asks thousands of times, too often to filter a frame."""
        if table not in self._records:
            self._records[table] = records(self.table(table))
        index = (table, *where)
        if index not in self._groups:
            groups = self._groups[index] = {}
            for row in self._records[table]:
                groups.setdefault(tuple(row[column] for column in where), []).append(row)
        return self._groups[index].get(tuple(where.values()), [])

    def row(self, table: str, **where: str) -> Row:
        """The first such row; empty if there is none."""
        return next(iter(self.rows(table, **where)), {})

    def figure(self, name: str, suffix: str) -> Path:
        return self.root / "figures" / f"{name}.{suffix}"

    @cached_property
    def datasets(self) -> list[str]:
        return self.table("datasets").dataset.tolist()

    @cached_property
    def usable_datasets(self) -> list[str]:
        return [row["dataset"] for row in self.rows("datasets", status="ok")]

    @cached_property
    def prepared(self) -> list[Row]:
        """The table of datasets, and each one's `top`, which only its job's status has."""
        statuses = (Status.find(Layout(self.root).status("prepare", key(name))) for name in self.datasets)
        return [
            row | {"top": own and own.metadata.get("top")}
            for row, own in zip(self.rows("datasets"), statuses, strict=True)
        ]

    @cached_property
    def algorithms(self) -> list[str]:
        return self.table("algorithms").algorithm.tolist()

    @cached_property
    def labels(self) -> dict[str, str]:
        return labels_of(self.table("algorithms"))

    def label(self, algorithm: str) -> str:
        return self.labels.get(algorithm, algorithm)

    @property
    def coverage(self) -> str:
        return share(len(self.usable_datasets), len(self.datasets), "dataset")
