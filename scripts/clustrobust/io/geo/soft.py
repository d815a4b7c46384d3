"""GEO's DataSet SOFT files and series matrices, checked against their own headers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.io import limits
from clustrobust.io.notes import listing
from clustrobust.io.spreadsheet_cells import CELL_END, Table, cells_of, fit_to_width, overflows, without_separators
from clustrobust.io.text import Text

DOWNLOAD_AGAIN = "Download it again."
_SOFT = re.compile(r'\s*(?:[#!].*\n\s*)*+"?\^(database|dataset|series|platform|sample|annotation)\b', re.IGNORECASE)
_SERIES = re.compile(r'\s*(?:#.*\n\s*)*+"?!(series|sample)_', re.IGNORECASE)
_TABLE_BEGIN = re.compile(r'\s*"?!(series_matrix|dataset)_table_begin', re.IGNORECASE)
_SAMPLE = re.compile(r"GSM\d+")
_LINE_PREFIXES = ("!", "^", "#")

Header = dict[str, list[str]]


@dataclass(frozen=True)
class Record:
    """A whole GEO file whose table agrees with its header. The table may have no rows."""

    accession: str  # blank if the file does not say
    header: Header  # every value of each lower-cased key
    table: Table
    samples: list[int]  # positions among the table's columns

    def first(self, *keys: str) -> str:
        return _first(self.header, *keys)


def is_geo(text: Text) -> bool:
    return is_soft(text) or bool(_SERIES.match(text.opening()))


def is_soft(text: Text) -> bool:
    return bool(_SOFT.match(text.opening()))


def parse_record(path: Path, text: Text) -> Record:
    header, records = _split(text.lines)
    kind = "dataset" if is_soft(text) else "series_matrix"
    has_end = f"{kind}_table_end" in header
    # SOFT files from GEO's first years have no table markers.
    if not records or ((kind == "series_matrix" or "dataset_table_begin" in header) and not has_end):
        raise InputError(f"{path}: the file is cut off before !{kind}_table_end. {DOWNLOAD_AGAIN}")
    names = cells_of(records.pop(min(records)))
    if names[0].upper() != "ID_REF":
        raise InputError(f"{path}: the table starts with {names[0][:40]!r}, not with its ID_REF line. {DOWNLOAD_AGAIN}")
    while not names[-1]:
        names.pop()
    samples = [at for at, name in enumerate(names) if at and (kind == "series_matrix" or _SAMPLE.fullmatch(name))]
    if not samples:
        raise InputError(f"{path}: the table has no sample columns (GSM...). {DOWNLOAD_AGAIN}")
    limits.check_size(path, len(records) * len(names), limits.MAX_CELLS, "cells")
    for line, record in records.items():
        width = record.count(CELL_END) + 1
        # Editors strip the tabs of trailing blanks, so a short row is suspect only where no end marker follows.
        if overflows(record, width, len(names)) or (width <= samples[-1] and not has_end):
            raise InputError(
                f"{path}, line {line}: the row has {width} cells, but the header has {len(names)}. {DOWNLOAD_AGAIN}"
            )
        records[line] = fit_to_width(record, width, len(names))
    table = Table(names, list(records.values()), list(records), "\t")
    _check_against_header(path, header, table, [names[at] for at in samples])
    return Record(_first(header, "series_geo_accession", "^dataset").upper(), header, table, samples)


def _split(lines: list[str]) -> tuple[Header, dict[int, str]]:
    """The header, and the table's records by line."""
    header: Header = defaultdict(list)
    records: dict[int, str] = {}
    for number, line in _rejoined_lines(lines):
        record = _unquoted(line)
        first, _, rest = record.partition(CELL_END)
        if not (first := first.strip()) and not rest.strip():
            continue
        # Inside the table, an id may start with one of these prefixes too.
        if not first.startswith(_LINE_PREFIXES) or (records and rest.strip()):
            records[number] = record
        elif not first.startswith("#"):
            key, _, value = first.partition("=")
            header[key.strip().lstrip("!").lower()].extend(filter(None, [value.strip(), *cells_of(rest)]))
    return dict(header), records


def _rejoined_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Above the table, a line without a prefix continues the one before: submitters paste text with line breaks."""
    begin = next((at for at, line in enumerate(lines) if _TABLE_BEGIN.match(line)), 0)
    starts = [at for at in range(begin) if lines[at].lstrip().removeprefix('"').startswith(_LINE_PREFIXES)]
    for start, end in zip(starts, [*starts[1:], begin], strict=False):
        yield start + 1, " ".join(lines[start:end])
    yield from enumerate(lines[begin:], begin + 1)


def _unquoted(line: str) -> str:
    quoted, quote, bare = line.rpartition('"')
    cells = [cell.strip() for cell in without_separators(quoted + quote).split("\t")] if quote else []
    cells = [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]
    return CELL_END.join(cells) + without_separators(bare).replace("\t", CELL_END)


def _first(header: Header, *keys: str) -> str:
    return next((header[key][0] for key in keys if header.get(key)), "")


def _check_against_header(path: Path, header: Header, table: Table, samples: list[str]) -> None:
    rows = len(table.records)
    for what, found, keys in (
        ("rows", rows, ("dataset_feature_count", "dataset_maximum_probes")),
        ("samples", len(samples), ("dataset_sample_count", "dataset_total_samples")),
    ):
        declared = _first(header, *keys)
        if declared.isdecimal() and int(declared) != found:
            raise InputError(
                f"{path}: the header declares {declared} {what}, but the table has {found}. {DOWNLOAD_AGAIN}"
            )
    # A series matrix has every row that any of its samples has.
    longest = max((int(count) for count in header.get("sample_data_row_count", []) if count.isdecimal()), default=0)
    if rows < longest:
        raise InputError(f"{path}: the header declares {longest} rows, but the table has {rows}. {DOWNLOAD_AGAIN}")
    if differing := sorted(set(header.get("sample_geo_accession", samples)) ^ set(samples)):
        raise InputError(f"{path}: the header and the table disagree on samples {listing(differing)}. {DOWNLOAD_AGAIN}")
