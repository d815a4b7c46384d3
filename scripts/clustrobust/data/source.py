"""What the user says about a file, and the expression matrix as that file has it, before any transform."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clustrobust.arrays import Bools, Floats
from clustrobust.data.notes import Notes
from clustrobust.data.patterns import Patterns
from clustrobust.data.rows import keep_rows


@dataclass(frozen=True)
class Reading:
    """The options that docs/data.md describes under "Saying how a file is read"."""

    samples: Patterns = field(default_factory=Patterns)
    drop_rows: Patterns = field(default_factory=Patterns)
    id_column: str | None = None
    worksheet: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()
    transpose: bool = False
    decimal: str | None = None

    @classmethod
    def of(cls, samples: Sequence[str] | None, drop_rows: Sequence[str] | None, **others: Any) -> "Reading":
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
