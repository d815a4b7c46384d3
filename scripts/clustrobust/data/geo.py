"""GEO's DataSet SOFT files and series matrices, checked against their own headers."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from clustrobust.data import limits
from clustrobust.data.source import Source, listing
from clustrobust.data.text import is_missing
from clustrobust.data.values import Column, decimal_mark, to_matrix
from clustrobust.errors import InputError

_SOFT = re.compile(r'\s*(?:[#!].*\n\s*)*+"?\^(database|dataset|series|platform|sample)\b', re.IGNORECASE)
_SERIES = re.compile(r'\s*(?:#.*\n\s*)*+"?!(series|sample)_', re.IGNORECASE)
_SAMPLE = re.compile(r"GSM\d+")
_AGAIN = "Download it again."

Header = dict[str, list[str]]


@dataclass(frozen=True)
class Record:
    """A whole GEO file whose table agrees with its header. The table may have no rows."""

    accession: str  # blank if the file does not say
    header: Header  # every value of each lower-cased key
    columns: list[str]
    samples: list[int]  # positions in `columns`
    rows: list[list[str]]
    lines: list[int]


def is_geo(text: str) -> bool:
    return bool(_SOFT.match(text) or _SERIES.match(text))


def parse_record(path: Path, text: str) -> Record:
    limits.check_size(path, text.count("\t"), limits.MAX_CELLS, "cells")
    header, rows, lines = _split(text)
    is_series = not _SOFT.match(text)
    if not is_series and "^dataset" not in header and header.keys() & {"^series", "^platform", "^sample"}:
        raise InputError(f"{path}: a SOFT file, but not of a DataSet (GDS). For a series, use its series matrix.")
    kind = "series_matrix" if is_series else "dataset"
    # SOFT files from GEO's first years have no table markers.
    if not rows or ((is_series or "dataset_table_begin" in header) and f"{kind}_table_end" not in header):
        raise InputError(f"{path}: the file is cut off before !{kind}_table_end. {_AGAIN}")
    columns, rows, lines = rows[0], rows[1:], lines[1:]
    if columns[0].upper() != "ID_REF":
        raise InputError(f"{path}: the table starts with {columns[0][:40]!r}, not with its ID_REF line. {_AGAIN}")
    while not columns[-1]:
        columns.pop()
    samples = [at for at, name in enumerate(columns) if at and (is_series or _SAMPLE.fullmatch(name))]
    if not samples:
        raise InputError(f"{path}: the table has no sample columns (GSM...). {_AGAIN}")
    limits.check_size(path, len(rows) * len(columns), limits.MAX_CELLS, "cells")
    for line, row in zip(lines, rows, strict=True):
        # Editors strip the tabs of trailing blanks, so a short row is suspect only where no end marker follows.
        if any(row[len(columns) :]) or (len(row) <= samples[-1] and f"{kind}_table_end" not in header):
            raise InputError(f"{path}, line {line}: {len(row)} cells, but the table has {len(columns)}. {_AGAIN}")
        row.extend([""] * (len(columns) - len(row)))
    accession = _first(header, "series_geo_accession", "^dataset").upper()
    record = Record(accession, header, columns, samples, rows, lines)
    _check_against_header(path, record)
    return record


def read_geo(path: Path, text: str) -> Source:
    record = parse_record(path, text)
    if not record.rows:
        raise InputError(
            f"{path}: the table has {len(record.samples)} samples but no rows. GEO keeps the values of RNA-seq "
            "series in supplementary files: download the table of counts and give its path as the source."
        )
    cells = list(zip(*record.rows, strict=False))
    items = list(cells[0])
    columns = [Column(record.columns[at], cells[at]) for at in record.samples]
    names = [name.lower() for name in record.columns]
    # IDENTIFIER falls back on a clone or accession, so a symbol proper goes first.
    named = [cells[names.index(name)] for name in ("gene symbol", "identifier") if name in names]
    symbols = [next((column[at] for column in named if not _is_blank(column[at])), "") for at in range(len(items))]
    keys = ("dataset_sample_organism", "dataset_organism", "sample_organism_ch1")
    organisms = next((record.header[key] for key in keys if key in record.header), [])
    return Source(
        items,
        symbols,
        [column.name for column in columns],
        to_matrix(path, columns, items, record.lines, decimal_mark(path, columns, record.lines, "\t")),
        is_table=False,
        value_type=_first(record.header, "dataset_value_type").lower(),
        organism=", ".join(dict.fromkeys(organisms)),
    )


def _is_blank(symbol: str) -> bool:
    return is_missing(symbol) or symbol.lower() == "--control"


def _split(text: str) -> tuple[Header, list[list[str]], list[int]]:
    header: Header = defaultdict(list)
    rows: list[list[str]] = []
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if '"' in line:
            cells = [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]
        if not any(cells):
            continue
        # Inside the table, an id may start with a mark too.
        in_table = len(rows) > 0 and any(cells[1:])
        if in_table or not cells[0].startswith(("!", "^", "#")):
            rows.append(cells)
            lines.append(number)
        elif not cells[0].startswith("#"):
            key, _, value = cells[0].partition("=")
            header[key.strip().lstrip("!").lower()].extend(filter(None, [value.strip(), *cells[1:]]))
    return dict(header), rows, lines


def _first(header: Header, *keys: str) -> str:
    return next((header[key][0] for key in keys if header.get(key)), "")


def _check_against_header(path: Path, record: Record) -> None:
    header = record.header
    samples = [record.columns[at] for at in record.samples]
    for what, found, keys in (
        ("rows", len(record.rows), ("dataset_feature_count", "dataset_maximum_probes")),
        ("samples", len(samples), ("dataset_sample_count", "dataset_total_samples")),
    ):
        declared = _first(header, *keys)
        if declared.isdecimal() and int(declared) != found:
            raise InputError(f"{path}: the header declares {declared} {what}, but the table has {found}. {_AGAIN}")
    # A series matrix has every row that any of its samples has.
    longest = max((int(count) for count in header.get("sample_data_row_count", []) if count.isdecimal()), default=0)
    if len(record.rows) < longest:
        raise InputError(f"{path}: the header declares {longest} rows, but the table has {len(record.rows)}. {_AGAIN}")
    if differing := sorted(set(header.get("sample_geo_accession", samples)) ^ set(samples)):
        raise InputError(f"{path}: the header and the table do not both have samples {listing(differing)}. {_AGAIN}")
