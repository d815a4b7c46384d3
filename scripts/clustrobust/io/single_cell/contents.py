"""What a file of single cells holds, whatever its format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from clustrobust._utils.arrays import Ints
from clustrobust.errors import InputError, TooLargeError
from clustrobust.io.notes import Notes
from clustrobust.io.sample_table import Traits

MOST_VALUES = 1_000_000_000  # that are not zero, in a matrix that has to be read whole
BLOCK_VALUES = 20_000_000  # zeros included
MAIN, RAW = "X", "raw"


@dataclass(frozen=True, eq=False)
class Layer:
    """A matrix of cells x features, which may still be on disk."""

    name: str
    values: Any  # sparse, or anything whose rows can be sliced
    ids: Sequence[str]
    symbols: Sequence[str]
    other_types: Sequence[str] = ()  # as in `Features`
    rows: Ints | None = None  # if given, `blocks` has only these cells, in ascending order

    @cached_property
    def genes(self) -> Ints:
        """The features that are genes, and not antibodies or peaks. If there are no genes, all features."""
        are_genes = np.array(self.other_types, object) == ""
        return np.flatnonzero(are_genes) if are_genes.any() else np.arange(len(self.ids))

    def blocks(self) -> Iterator[csr_array]:
        """Copies of a few cells x genes at a time, so that no step holds a second whole matrix."""
        cells, features = self.values.shape
        step = max(1, BLOCK_VALUES // features)
        for start in range(0, cells, step):
            rows = self._by_rows[start : start + step]
            # scipy has no sparse float16.
            block = csr_array(rows.astype(float)) if isinstance(rows, np.ndarray) else csr_array(rows, copy=True)
            if self.rows is not None:
                block = block[self.rows[(self.rows >= start) & (self.rows < start + step)] - start]
            yield (block[:, self.genes] if len(self.genes) < features else block).astype(float)

    @cached_property
    def _by_rows(self) -> Any:
        return self.values.tocsr() if issparse(self.values) else self.values


@dataclass(frozen=True, eq=False)
class Cells:
    """A file's matrices, embeddings (`obsm`) and annotations (`obs`)."""

    place: str  # the file's name, with which an error message begins
    barcodes: list[str]
    layers: dict[str, Layer]
    embeddings: Mapping[str, Any] = field(default_factory=dict)
    traits: Traits = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        for layer in self.layers.values():
            if (shape := tuple(layer.values.shape)) != (len(self.barcodes), len(layer.ids)):
                raise InputError(
                    f"{self.place}: the matrix has {shape[0]:,} cells and {shape[1]:,} features, but "
                    f"{len(self.barcodes):,} barcodes and {len(layer.ids):,} features are listed. Get a new copy."
                )


def check_value_count(place: object, count: int) -> None:
    if count > MOST_VALUES:
        raise TooLargeError(f"{place}: it has {count:,} non-zero values, and the limit is {MOST_VALUES:,}. Split it.")
