"""Writing files so that a half-written one never has the final name."""

import csv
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

_FORMULA = re.compile(r"\s*[-=+@]")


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


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], *, verbatim: bool = False) -> None:
    """Write a table, gzipped if the name ends in .gz. None and NaN are blank cells.

    Unless `verbatim`, text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(_cell(name, verbatim) for name in header)
    writer.writerows([_cell(value, verbatim) for value in row] for row in rows)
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
            {column: cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell for column, cell in row.items()}
            for row in csv.DictReader(stream, delimiter="\t")
        ]


def _cell(value: Any, verbatim: bool) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    if isinstance(value, str) and not verbatim and _FORMULA.match(value):
        return f"'{value}"
    return value
