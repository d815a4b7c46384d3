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


@dataclass(frozen=True)
class ReadOptions:
    """The options that docs/how-to/data.md describes under "Options for reading"."""

    samples: Patterns = field(default_factory=Patterns)
    drop_rows: Patterns = field(default_factory=Patterns)
    id_column: str | None = None
    worksheet: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()
    transpose: bool = False
    decimal: str | None = None
    may_be_one_sample: bool = False  # not the user's: it is so for new samples, which need no correlations

    @classmethod
    def of(cls, samples: Sequence[str] | None, drop_rows: Sequence[str] | None, **others: Any) -> "ReadOptions":
        """From a sheet's plain values, in which None is the default."""
        given = {name: value for name, value in others.items() if value is not None}
        return cls(Patterns(samples), Patterns(drop_rows), **given)


@dataclass(frozen=True, eq=False)
class Source:
    """The values as they were read, before any transform."""

    items: list[str]
    symbols: list[str]  # one per gene; blank where the file has none
    samples: list[str]
    matrix: Floats  # genes x samples, NaN for a missing value
    notes: Notes
    is_table: bool = True  # a user's table rather than a file from GEO
    value_type: str = ""  # as a GEO DataSet declares it
    organism: str = ""
    platform: str = ""  # the accession that a GEO file names
    id_column: str = ""
    groups: dict[str, list[str]] = field(default_factory=dict)  # for each factor, each sample's level

    def with_items(self, kept: Bools) -> "Source":
        """Only the kept genes. Do not use this source afterwards, because the new one takes over its matrix."""
        rows = np.flatnonzero(kept)
        items, symbols = ([names[at] for at in rows] for names in (self.items, self.symbols))
        return replace(self, items=items, symbols=symbols, matrix=keep_rows(self.matrix, rows))

    def transposed(self) -> "Source":
        blank = [""] * len(self.samples)
        return replace(
            self, items=self.samples, symbols=blank, samples=self.items, matrix=self.matrix.T.copy(), groups={}
        )


# The rows and columns that --samples and --drop-rows leave in, whichever way round the file is.


def pick_rows(path: Path, ids: Sequence[str], options: ReadOptions, notes: Notes) -> list[int]:
    if options.transpose:
        return _pick_samples(path, ids, options, notes)
    return _pick_genes(path, ids, options, notes)


def pick_columns(path: Path, names: Sequence[str], options: ReadOptions, notes: Notes) -> list[int]:
    if options.transpose:
        return _pick_genes(path, names, options, notes)
    return _pick_samples(path, names, options, notes)


def _pick_samples(path: Path, names: Sequence[str], options: ReadOptions, notes: Notes) -> list[int]:
    what = "rows" if options.transpose else "columns"
    options.samples.require_matches("--samples", names, f"{what} of numbers", f"{path}: ")
    return _kept(path, names, list(map(options.samples.allows, names)), what, "--samples", notes)


def _pick_genes(path: Path, names: Sequence[str], options: ReadOptions, notes: Notes) -> list[int]:
    left_out = [name for entry in notes.left_out for name in entry.names]
    if unmatched := Patterns(options.drop_rows.wanted).unmatched([*left_out, *names]):
        notes.warn(
            f"{flags('--drop-rows', unmatched)} matches no gene. A pattern must match the whole id, including its case."
        )
    wanted = [not options.drop_rows.picks(name) for name in names]
    return _kept(path, names, wanted, "columns" if options.transpose else "rows", "--drop-rows", notes)


def _kept(path: Path, names: Sequence[str], wanted: Sequence[bool], what: str, flag: str, notes: Notes) -> list[int]:
    if not any(wanted):
        raise InputError(f"{path}: {flag} leaves none of the {what}. Narrow its patterns.")
    notes.leave_out(what, [name for name, kept in zip(names, wanted, strict=True) if not kept], f"by {flag}")
    return [at for at, kept in enumerate(wanted) if kept]
