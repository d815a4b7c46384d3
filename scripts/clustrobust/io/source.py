"""An expression matrix as its file has it, and the user's options for reading that file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, keep_rows
from clustrobust.errors import InputError
from clustrobust.io.notes import Notes
from clustrobust.io.patterns import Patterns, flags

# What the user says about a file, and the expression matrix as that file has it, before any transform.


@dataclass(frozen=True)
class ReadOptions:
    """The options that docs/how-to/data.md describes under "Saying how a file is read"."""

    samples: Patterns = field(default_factory=Patterns)
    drop_rows: Patterns = field(default_factory=Patterns)
    id_column: str | None = None
    worksheet: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()
    transpose: bool = False
    decimal: str | None = None

    @classmethod
    def of(cls, samples: Sequence[str] | None, drop_rows: Sequence[str] | None, **others: Any) -> "ReadOptions":
        """From a sheet's plain values, in which None is the default."""
        given = {name: value for name, value in others.items() if value is not None}
        return cls(Patterns(samples), Patterns(drop_rows), **given)


@dataclass(frozen=True, eq=False)
class Source:
    items: list[str]
    symbols: list[str]  # one per item; blank where the file has none
    samples: list[str]
    matrix: Floats  # items x samples, NaN for a gap
    notes: Notes
    is_table: bool = True  # a user's table rather than a file from GEO
    value_type: str = ""  # as a GEO DataSet declares it
    organism: str = ""
    platform: str = ""  # the accession that a GEO file names
    id_column: str = ""
    groups: dict[str, list[str]] = field(default_factory=dict)  # for each factor, each sample's level

    def with_items(self, kept: Bools) -> "Source":
        """This source is spent, as the new one takes over its matrix."""
        rows = np.flatnonzero(kept)
        items, symbols = ([names[at] for at in rows] for names in (self.items, self.symbols))
        return replace(self, items=items, symbols=symbols, matrix=keep_rows(self.matrix, rows))

    def turned(self) -> "Source":
        blank = [""] * len(self.samples)
        return replace(
            self, items=self.samples, symbols=blank, samples=self.items, matrix=self.matrix.T.copy(), groups={}
        )


# The rows and columns that --samples and --drop-rows leave in, whichever way round the file is.


def pick_rows(path: Path, ids: Sequence[str], reading: ReadOptions, notes: Notes) -> list[int]:
    return (_pick_samples if reading.transpose else _pick_items)(path, ids, reading, notes)


def pick_columns(path: Path, names: Sequence[str], reading: ReadOptions, notes: Notes) -> list[int]:
    return (_pick_items if reading.transpose else _pick_samples)(path, names, reading, notes)


def _pick_samples(path: Path, names: Sequence[str], reading: ReadOptions, notes: Notes) -> list[int]:
    what = "rows" if reading.transpose else "columns"
    reading.samples.require_matches("--samples", names, f"{what} of numbers", f"{path}: ")
    return _kept(path, names, list(map(reading.samples.allows, names)), what, "--samples", notes)


def _pick_items(path: Path, names: Sequence[str], reading: ReadOptions, notes: Notes) -> list[int]:
    gone = [name for entry in notes.left_out for name in entry.names]
    if idle := Patterns(reading.drop_rows.wanted).idle([*gone, *names]):
        notes.warn(f"{flags('--drop-rows', idle)} matches no item. A pattern covers the whole id, in its own case.")
    wanted = [not reading.drop_rows.picks(name) for name in names]
    return _kept(path, names, wanted, "columns" if reading.transpose else "rows", "--drop-rows", notes)


def _kept(path: Path, names: Sequence[str], wanted: Sequence[bool], what: str, flag: str, notes: Notes) -> list[int]:
    if not any(wanted):
        raise InputError(f"{path}: {flag} leaves none of the {what}. Narrow its patterns.")
    notes.leave_out(what, [name for name, kept in zip(names, wanted, strict=True) if not kept], f"by {flag}")
    return [at for at, kept in enumerate(wanted) if kept]
