"""The datasets of a study, from its sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from clustrobust.data.geo.accessions import is_accession, is_platform
from clustrobust.data.sheet import read_sheet
from clustrobust.data.single_cell.files import holds_cells
from clustrobust.errors import InputError
from clustrobust.folder.layout import key
from clustrobust.schema import load_schema, validated
from clustrobust.study.names import claim_name

GENERATED = "generated:separated"
READING = ("samples", "drop_rows", "id_column", "worksheet", "encoding", "decimal", "missing", "transpose")
PREPARATION = (*READING, "transform", "min_samples", "scale", "top")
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
    annotations: dict[str, Path] = field(default_factory=dict)  # its own, of ANNOTATIONS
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
                f"{dataset.source} is no h5ad file, so it has no {next(iter(dataset.starts))}. Leave that out."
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
