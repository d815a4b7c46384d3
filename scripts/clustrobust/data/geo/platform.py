"""The gene symbols of a GEO platform's probes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from clustrobust.data.cells import is_missing
from clustrobust.data.geo.accessions import is_platform
from clustrobust.data.geo.entities import Entity, entities
from clustrobust.data.notes import Notes
from clustrobust.data.table.headings import plain, symbol_rank
from clustrobust.errors import InputError


class Platform(NamedTuple):
    accession: str  # blank if the file does not say
    symbols: dict[str, str]  # by probe


def parse_platform(path: Path, lines: Sequence[str], notes: Notes) -> Platform:
    """From a platform's SOFT or annotation file, or from a family file that holds it."""
    found = [entity for entity in entities(lines) if entity.kind in ("platform", "annotation")]
    if len(found) != 1:
        raise InputError(f"{path}: it has {len(found)} platforms. Give --symbols the file of one, or its accession.")
    return platform_of(path, found[0], notes)


def platform_of(path: Path, entity: Entity, notes: Notes) -> Platform:
    table, declared = entity.table(path), entity.first("data_row_count")
    if declared.isdecimal() and int(declared) > len(table):
        notes.warn(
            f"The platform in {path.name} declares {int(declared):,} probes but lists {len(table):,}, so the others "
            "get no symbol. Give --symbols its full table."
        )
    accession = next(filter(is_platform, [entity.name, entity.first("platform")]), "")
    return Platform(accession.upper(), symbols_in(table))


def symbols_in(table: pd.DataFrame) -> dict[str, str]:
    """Each id's symbols. Gene names are more often long descriptions, and yeast's open reading frames a last resort."""
    by_heading = {plain(str(name)): table.iloc[:, at] for at, name in enumerate(table.columns)}
    headings = sorted((name for name in by_heading if symbol_rank(name) == 0), key=lambda name: "sym" not in name)
    columns = [by_heading[name] for name in headings[:1]]
    if "geneassignment" in by_heading:  # Affymetrix's "transcript // symbol // title /// transcript // ..."
        columns.append(by_heading["geneassignment"].dropna().map(_assigned))
    columns += [by_heading[name] for name in ("orf", "platformorf") if name in by_heading]
    symbols: dict[str, str] = {}
    for column in reversed(columns):
        symbols |= {
            str(probe): str(cell).strip() for probe, cell in column.dropna().items() if not is_missing(str(cell))
        }
    return symbols


def _assigned(cell: object) -> str:
    fields = (assignment.split("//") for assignment in str(cell).split("///"))
    return "///".join(dict.fromkeys(field[1].strip() for field in fields if len(field) > 1))
