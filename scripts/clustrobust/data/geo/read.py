"""Reading an expression file from GEO: a DataSet, a series matrix or a family file."""

from pathlib import Path

from clustrobust.data.cells import is_missing
from clustrobust.data.geo.entities import entities, sample_groups
from clustrobust.data.geo.family import NO_ROWS, read_family
from clustrobust.data.geo.record import is_soft, parse_record
from clustrobust.data.notes import Notes
from clustrobust.data.records import Table
from clustrobust.data.selection import pick_columns, pick_rows
from clustrobust.data.source import Reading, Source
from clustrobust.data.table.ids import position_named
from clustrobust.data.text import Text
from clustrobust.data.values import to_matrix
from clustrobust.errors import InputError


def read_geo(path: Path, text: Text, reading: Reading, notes: Notes) -> Source:
    found = entities(text.lines) if is_soft(text) else []
    kinds = {entity.kind for entity in found}
    if "dataset" not in kinds and kinds & {"series", "platform", "sample", "annotation"}:
        return read_family(path, found, reading, notes)
    record = parse_record(path, text)
    table = record.table
    if not table.records:
        raise InputError(f"{path}: the table has {len(record.samples)} samples but no rows. {NO_ROWS}")
    position = position_named(path, table.names, reading.id_column) if reading.id_column else 0
    ids = table.column(position)
    rows = pick_rows(path, ids, reading, notes)
    table, items = table.rows(rows), [ids[at] for at in rows]
    chosen = pick_columns(path, [table.names[at] for at in record.samples], reading, notes)
    positions = [record.samples[at] for at in chosen]
    samples = [table.names[at] for at in positions]
    keys = ("dataset_sample_organism", "dataset_organism", "sample_organism_ch1")
    organisms = next((record.header[key] for key in keys if key in record.header), [])
    return Source(
        items,
        _symbols(table),
        samples,
        to_matrix(path, table, positions, items, reading),
        notes,
        is_table=False,
        value_type=record.first("dataset_value_type").lower(),
        organism=", ".join(dict.fromkeys(organisms)),
        platform=record.first("dataset_platform", "sample_platform_id", "series_platform_id"),
        id_column=table.names[position],
        groups=sample_groups(found, samples),
    )


def _symbols(table: Table) -> list[str]:
    """IDENTIFIER falls back on a clone or an accession, so a symbol proper goes first."""
    names = [name.lower() for name in table.names]
    named = table.columns([names.index(name) for name in ("gene symbol", "identifier") if name in names])
    return [next((cells[at] for cells in named if _is_symbol(cells[at])), "") for at in range(len(table.records))]


def _is_symbol(cell: str) -> bool:
    return not is_missing(cell) and cell.lower() != "--control"
