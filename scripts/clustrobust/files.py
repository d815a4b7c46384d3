"""Reading, hashing and writing files. A half-written file never has its final name."""

import csv
import functools
import gzip
import hashlib
import io
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

LIST_SEPARATOR = " | "  # between the notes, warnings or cautions that share one cell of a table
FORMULA = re.compile(r"\s*[-=+@]")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def checksum(path: Path) -> str | None:
    """`sha256`, remembered until the file changes. None for one that cannot be read, which is for a job to report."""
    try:
        return _remembered_sha256(path, version_of(path)) if path.is_file() else None
    except OSError:
        return None


def version_of(path: Path) -> tuple[int, ...]:
    """It changes whenever the file does, even if the file is given back its old date."""
    found = path.stat()
    return found.st_ino, found.st_size, found.st_ctime_ns


@functools.cache
def _remembered_sha256(path: Path, version: object) -> str:
    return sha256(path)


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], *, verbatim: bool = False) -> None:
    """Write rows, gzipped if the name ends in .gz. None and NaN are blank cells.

    Numbers get twelve digits. Unless `verbatim`, text that a spreadsheet would run as a formula gets a leading
    apostrophe.
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(as_cell(name, verbatim) for name in header)
    writer.writerows([as_cell(value, verbatim) for value in row] for row in rows)
    content = text.getvalue().encode()
    if path.suffix == ".gz":
        content = gzip.compress(content, compresslevel=6, mtime=0)
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def read_tsv(path: Path) -> list[dict[str, str]]:
    """The rows of a plain table from `write_tsv`, less its apostrophes; none if the table has not been made."""
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as stream:
        return [
            {column: cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for column, cell in row.items()}
            for row in csv.DictReader(stream, delimiter="\t")
        ]


def rows_if_readable(path: Path) -> list[dict[str, str]]:
    """For a table that has not yet been checked against its record, and may be damaged."""
    try:
        return read_tsv(path)
    except (OSError, ValueError, TypeError, csv.Error):
        return []


def as_cell(value: Any, verbatim: bool = False) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    if isinstance(value, str) and not verbatim and FORMULA.match(value):
        return f"'{value}"
    return value
