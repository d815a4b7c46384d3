"""The datasets of a study, from its sheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustrobust.data.accessions import is_accession
from clustrobust.data.sheet import read_sheet
from clustrobust.errors import InputError
from clustrobust.folder.layout import key
from clustrobust.schema import load_schema, validated
from clustrobust.study.names import claim_name

GENERATED = "generated:separated"
PREPARATION = ("transform", "min_samples", "scale", "top", "transpose")


@dataclass(frozen=True)
class Dataset:
    name: str
    source: str  # as the sheet gives it
    path: Path | None  # None for an accession or generated data
    threshold: float | None
    organism: str
    preparation: dict[str, Any]

    @property
    def accession(self) -> str | None:
        return self.source if is_accession(self.source) else None


def read_datasets(sheet: Path) -> dict[str, Dataset]:
    """The sheet's datasets, by key."""
    if not sheet.is_file():
        raise InputError(f"{sheet}: no such sheet. In `datasets`, give its path from the working directory.")
    schema = load_schema("sheet")
    taken: dict[str, str] = {}
    datasets = {}
    for line, cells in read_sheet(sheet):
        place = f"{sheet}, line {line}"
        row = validated(cells, schema, place)
        claim_name(row["dataset"], taken, place)
        source = row["source"]
        path = None if is_accession(source) or source == GENERATED else sheet.parent / Path(source).expanduser()
        preparation = {option: row.get(option) for option in PREPARATION}
        name = row["dataset"]
        datasets[key(name)] = Dataset(name, source, path, row.get("threshold"), row.get("organism", ""), preparation)
    if not datasets:
        raise InputError(f"{sheet}: the sheet lists no dataset. Add a row with a `dataset` and a `source`.")
    return datasets
