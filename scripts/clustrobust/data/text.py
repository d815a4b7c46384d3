"""The one place where a user's file becomes rows of strings. The Snakefile uses it, so it imports no numpy."""

import csv
import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from clustrobust.data import limits
from clustrobust.data.workbook import NumberedRows, read_workbook
from clustrobust.errors import InputError

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "nil", "missing", "nd", "n.d.", "\\n"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "?"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#num!", "#value!", "#null!"}
)
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_LINES = 200
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA = re.compile(r"(?<=[\s;])[-+]?[\d.]*,\d+(?:[eE][-+]?\d+)?(?![^\s;])")


@dataclass(frozen=True)
class Grid:
    """A file's non-empty rows, which may differ in length. Cells are as written, less quotes and outer spaces."""

    rows: list[list[str]]
    lines: list[int]  # each row's line, or row of the worksheet, from 1
    delimiter: str  # " " for any run of spaces, "" for a workbook; ";" suggests decimal commas
    notes: list[str] = field(default_factory=list)  # for the user


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def read_grid(path: Path) -> Grid:
    """Read delimited text or an xlsx workbook, gzipped or not. The content tells which, not the name."""
    return parse_grid(path, read_content(path))


def parse_grid(path: Path, content: bytes | str) -> Grid:
    if isinstance(content, bytes):
        (rows, notes), delimiter = read_workbook(path, content), ""
    else:
        (rows, delimiter), notes = _split(path, content), []
    if not rows:
        raise InputError(f"{path}: the file is empty.")
    return Grid([cells for _, cells in rows], [line for line, _ in rows], delimiter, notes)


def read_content(path: Path) -> bytes | str:
    """A file's text, with \\n for every line end; or its bytes, if it is a workbook."""
    content = _unpack(path)
    if content.startswith(ZIP_MAGIC):
        return content
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    # The library ranks by likeness to prose, which a table has little of: valid UTF-8 is UTF-8.
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: binary, or text in an unknown encoding. Save it as xlsx, TSV or CSV in UTF-8.")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(f"{path}: a web page (HTML or XML), not data. Download the data file itself.")
    limits.check_size(path, text.count("\n"), limits.MAX_ROWS, "lines")
    return text


def _unpack(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            limits.check_size(path, path.stat().st_size, limits.MAX_BYTES, "bytes")
            zipped = stream.peek(2).startswith(GZIP_MAGIC)
            content = (gzip.GzipFile(fileobj=stream) if zipped else stream).read(limits.MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip file is damaged or cut off ({error}). Get a new copy.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    limits.check_size(path, len(content), limits.MAX_BYTES, "bytes once unpacked")
    return content


def _split(path: Path, text: str) -> tuple[NumberedRows, str]:
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = _find_delimiter(text)
    if delimiter == " ":
        text = re.sub(r"[ \t]+", " ", text)
    limits.check_size(path, text.count(delimiter), limits.MAX_CELLS, "cells")

    # Spreadsheets double a quote inside a cell, R's write.table escapes it, and many TSV writers quote nothing.
    quotings: list[dict[str, Any]] = [{}, {"escapechar": "\\"}]
    if delimiter == "\t":
        quotings.append({"quoting": csv.QUOTE_NONE})
    failures = []
    for quoting in quotings:
        try:
            return _split_lines(path, text, delimiter, quoting), delimiter
        except InputError as error:
            failures.append(error)
    raise failures[0]


def _split_lines(path: Path, text: str, delimiter: str, quoting: dict[str, Any]) -> NumberedRows:
    # Comments are free text, so their quotes need not pair up. Spaces that pad a cell hide its quotes.
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in text.split("\n"))
    padded = re.compile(f'(?<=") +(?={re.escape(delimiter)})') if delimiter != " " and '" ' in text else None
    tidy = ((padded.sub("", line) if padded else line).strip(" ") + "\n" for line in lines)
    reader = csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True, **quoting)
    rows = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_no_rows_swallowed(cells, delimiter)
            row = [cell.strip() for cell in cells]
            if any(row):
                rows.append((line, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: cannot be split into cells ({error}). Check its quotes.") from error
    return rows


def _check_no_rows_swallowed(cells: list[str], delimiter: str) -> None:
    """Two stray quotes join all between them into one cell, which then holds a row's worth of delimiters."""
    if delimiter != " " and any("\n" in cell and cell.count(delimiter) >= len(cells) - 1 for cell in cells):
        raise csv.Error("a quote is closed only on a later row")


def _find_delimiter(text: str) -> str:
    """The separator that most lines have outside quotes and decimal commas. Tabs are seldom anything else."""
    filled = (line for line in io.StringIO(text[: 2**22]) if line.strip() and not line.startswith("#"))
    lines = [_DECIMAL_COMMA.sub("0", _QUOTED.sub("q", line)) for line in islice(filled, _SAMPLE_LINES)]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in "\t;,"}
    best = max(counts, key=counts.__getitem__)
    if 3 * counts[best] < len(lines):
        return " "
    return "\t" if 2 * counts["\t"] >= counts[best] else best
