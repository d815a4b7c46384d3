"""`score` and `export` write over their own earlier output, and over nothing else."""

import csv
import gzip
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from clustrobust.errors import InputError


def rows_of(path: Path, most: int | None = None) -> list[list[str]] | None:
    """None if the file is not a table that clustrobust could have written."""
    opener = gzip.open if path.suffix == ".gz" else open
    with suppress(OSError, EOFError, ValueError, csv.Error):
        if path.is_file():
            with opener(path, "rt", encoding="utf-8", newline="") as stream:
                return list(islice(csv.reader(stream, delimiter="\t"), most))
    return None


def has_header(path: Path, header: Sequence[str]) -> bool:
    """The first row comes first, since a user's file may be a large matrix."""
    return rows_of(path, 1) == [list(header)] and rows_of(path) is not None


def refuse_unless_ours(path: Path, is_ours: bool, flag: str) -> None:
    if os.path.lexists(path) and not is_ours:
        raise InputError(f"{flag} would overwrite {path}, which this command did not write. Give it another name.")
