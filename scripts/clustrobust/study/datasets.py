"""The datasets of a study, from its sheet, and the rules for names that become file names.

Planning imports this module, so it uses no numpy.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from clustrobust._utils.schema import load_schema, validated
from clustrobust.errors import InputError
from clustrobust.io.delimited import Grid, read_grid
from clustrobust.io.geo.accessions import is_accession, is_platform
from clustrobust.io.notes import Notes
from clustrobust.io.patterns import from_cell
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.spreadsheet_cells import is_missing
from clustrobust.store.layout import claim_name, key

_REQUIRED = ("dataset", "source")
_LISTS = ("samples", "drop_rows", "missing")
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "on", "1", "1.0"], True) | dict.fromkeys(
    ["no", "n", "false", "f", "off", "0", "0.0"], False
)

GENERATED = "generated:separated"
READ_OPTIONS = ("samples", "drop_rows", "id_column", "worksheet", "encoding", "decimal", "missing", "transpose")
PREPARATION = (*READ_OPTIONS, "transform", "min_samples", "scale", "top")
STARTS = ("layer", "embedding")  # for files of single cells
ANNOTATIONS = ("gene_sets", "sample_table")


@dataclass(frozen=True)
class Dataset:
    name: str
    source: str  # as the sheet gives it
    path: Path | None  # None for an accession or generated data
    threshold: float | None
    organism: str
    preparation: dict[str, Any]
    symbols_path: Path | None = None
    platform: str | None = None  # whose table is fetched for the symbols
    annotations: dict[str, Path] = field(default_factory=dict)  # by their columns in the sheet, which are ANNOTATIONS
    starts: dict[str, str] = field(default_factory=dict)

    @property
    def cell_options(self) -> dict[str, Any]:
        return self.preparation | self.starts | {"symbols": self.platform or self.symbols_path}

    @property
    def origin(self) -> list[str | None]:
        """What is fetched or generated for it."""
        return [None if self.path else self.source, self.platform]

    @cached_property
    def holds_cells(self) -> bool:
        return self.path is not None and holds_cells(self.path)

    @property
    def accession(self) -> str | None:
        return self.source if is_accession(self.source) else None


def read_datasets(sheet: Path, defaults: Mapping[str, Any]) -> dict[str, Dataset]:
    """The sheet's datasets, by key. `defaults` fill its blank cells."""
    if not sheet.is_file():
        raise InputError(f"{sheet}: no such sheet. In `datasets`, give its path from the working directory.")
    schema = load_schema("sheet")
    taken: dict[str, str] = {}
    datasets = {}
    for line, cells in read_sheet(sheet):
        place = f"{sheet}, line {line}"
        row = validated({**defaults, **cells}, schema, place)
        claim_name(row["dataset"], taken, place)
        dataset = datasets[key(row["dataset"])] = _dataset(row, sheet.parent)
        if dataset.starts and not dataset.holds_cells:
            raise InputError(
                f"{dataset.source} is not an h5ad file, so it has no {next(iter(dataset.starts))}. Leave that out."
            )
    if not datasets:
        raise InputError(f"{sheet}: the sheet lists no dataset. Add a row with a `dataset` and a `source`.")
    return datasets


def _dataset(row: dict[str, Any], folder: Path) -> Dataset:
    source, symbols = row["source"], row.get("symbols", "")
    return Dataset(
        name=row["dataset"],
        source=source,
        path=None if is_accession(source) or source == GENERATED else folder / Path(source).expanduser(),
        threshold=row.get("threshold"),
        organism=row.get("organism", ""),
        preparation={option: row.get(option) for option in PREPARATION},
        symbols_path=folder / Path(symbols).expanduser() if symbols and not is_platform(symbols) else None,
        platform=symbols.upper() if is_platform(symbols) else None,
        annotations={kind: folder / Path(row[kind]).expanduser() for kind in ANNOTATIONS if kind in row},
        starts={name: row[name] for name in STARTS if name in row},
    )


def _number(cell: str) -> float:
    value = float(cell.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(cell)
    return value


def _whole_number(cell: str) -> int:
    value = _number(cell)
    # pandas writes 2 as 2.0 in a column with blanks, but 2.000 and 2,000 may mean two thousand.
    if not value.is_integer() or cell[-4:-3] in (".", ","):
        raise ValueError(cell)
    return int(value)


_TYPED: dict[str, tuple[Callable[[str], Any], str]] = {
    "threshold": (_number, "a number such as 0.85"),
    "min_samples": (_whole_number, "a whole number such as 3"),
    "top": (_whole_number, "a whole number such as 2000, with no separator"),
    "transpose": (lambda cell: _TRUTH[cell.lower()], "yes or no"),
    "transform": (str.lower, "text"),
    "scale": (str.lower, "text"),
}


def read_sheet(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Each dataset's line number, and its non-blank cells by lower-cased column name. Unknown columns stay text."""
    grid = read_grid(path, Notes())
    start = _header_position(path, grid)
    columns = [cell.lower().lstrip("# ") for cell in grid.rows[start]]
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(f"{path}, line {grid.lines[start]}: column {repeated[0]!r} appears twice. Delete one.")
    body = [
        (line, row)
        for line, row in zip(grid.lines[start + 1 :], grid.rows[start + 1 :], strict=True)
        if not row[0].startswith("#")
    ]
    if not body:
        raise InputError(f"{path}: no datasets below the header. Add a row for each.")
    if _has_row_numbers(columns, [row for _, row in body]):
        columns = columns if columns[0] else columns[1:]
        body = [(line, row[1:]) for line, row in body]
    return [(line, _typed_row(f"{path}, line {line}", columns, row)) for line, row in body]


def _header_position(path: Path, grid: Grid) -> int:
    """The first row that names the required columns; rows above it are titles."""
    found = [len({cell.lower().lstrip("# ") for cell in row} & set(_REQUIRED)) for row in grid.rows]
    if len(_REQUIRED) in found:
        return found.index(len(_REQUIRED))
    nearest = found.index(max(found))
    raise InputError(
        f"{path}, line {grid.lines[nearest]}: the header needs the columns 'dataset' and 'source', "
        f"but has {', '.join(repr(cell[:40]) for cell in grid.rows[nearest][:8])}."
    )


def _has_row_numbers(columns: list[str], rows: list[list[str]]) -> bool:
    """R and pandas write row numbers under a blank heading, or under none."""
    unnamed = not columns[0] or all(len(row) == len(columns) + 1 for row in rows)
    return unnamed and all(row[0].isdigit() for row in rows) and (not columns[0] or any(row[-1] for row in rows))


def _typed_row(place: str, columns: list[str], row: list[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for position, cell in enumerate(row):
        if not cell:
            continue
        name = columns[position] if position < len(columns) else ""
        if not name:
            raise InputError(f"{place}: {cell!r} is in column {position + 1}, which has no name. Name or clear it.")
        if name not in _TYPED:
            cells[name] = from_cell(cell) if name in _LISTS else cell
        elif not is_missing(cell) or (name in ("transform", "scale") and cell.lower() == "none"):
            convert, expected = _TYPED[name]
            try:
                cells[name] = convert(cell)
            except (ValueError, KeyError):
                raise InputError(f"{place}: {name} is {cell!r}. Write {expected}, or leave it blank.") from None
    return cells
