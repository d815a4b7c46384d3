"""Reads a results folder's tables for the figures and the page.

People pass figures and pages on, so every absolute path is first cut down to its file name.
"""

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
from clustrobust.tables.item_nouns import Nouns, nouns_for

COLUMNS_WITH_PATHS = ("source", "reason", "warnings", "notes", "detail", "options", "implementation", "values")
_FOLDERS = re.compile(r"(?<![\w:/.~<)\]}-])/(?:[^\s/'\"]+/)+")

Row = dict[str, Any]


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
        names = [name for name in COLUMNS_WITH_PATHS if name in table and len(table)]
        return table.assign(**{name: table[name].map(self.hide_paths) for name in names})

    @cached_property
    def hide_paths(self) -> "PathHider":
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
        """The rows of the datasets table, each with the options that only the job's status records."""
        rows = []
        for row in self.rows("datasets"):
            status = Status.find(Layout(self.root).status("prepare", key(row["dataset"])))
            rows.append(row | {name: status and status.metadata.get(name) for name in ("top", "smallest_group")})
        return rows

    @cached_property
    def nouns(self) -> Nouns:
        """What to call the rows and columns in text about the whole study."""
        return nouns_for(*(row["transform"] for row in self.rows("datasets", status="ok")))

    def nouns_of(self, dataset: str) -> Nouns:
        return nouns_for(self.row("datasets", dataset=dataset)["transform"])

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
        """Such as "22 of 24 datasets"."""
        return share(len(self.usable_datasets), len(self.datasets), "dataset")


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


class PathHider:
    """Cuts each absolute path down to its file name. A path with a space is found only if `known` has its folder."""

    def __init__(self, known: Iterable[object]) -> None:
        paths = [Path.home() / "file", *(PurePath(text) for text in _texts(list(known)) if text.startswith("/"))]
        folders = {f"{folder}/" for path in paths for folder in (path, *path.parents) if " " in str(folder)}
        self._spaced = sorted(folders, key=len, reverse=True)

    def __call__(self, content: Any) -> Any:
        """`content` is text, or lists and dicts that hold text."""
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
