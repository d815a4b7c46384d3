"""What has been done to a matrix of cells already, and its values on a log scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.io.single_cell.contents import Cells, Layer

COUNTS, LINEAR, LOGGED, SCALED = "counts", "linear", "logged", "scaled"
UNLOGGED = (COUNTS, LINEAR)
PER_CELL = 10_000
LOG_CEILING = 30  # log2 of a million is 20


class Survey(NamedTuple):
    scale: str
    totals: Floats  # of each cell


def likely_scale(layer: Layer) -> str:
    """By the first cells alone."""
    block = next(layer.blocks())
    return _scale(_extremes(block.data[np.isfinite(block.data)]), block.sum(axis=1))


def survey(cells: Cells, layer: Layer) -> Survey:
    """Read the whole matrix, and refuse it if a value is missing."""
    totals: list[Floats] = []
    extremes = []
    for block in layer.blocks():
        if len(faults := np.flatnonzero(~np.isfinite(block.data))):
            cell = sum(map(len, totals)) + np.searchsorted(block.indptr, faults[0], "right") - 1
            gene = layer.ids[layer.genes[block.indices[faults[0]]]]
            raise InputError(
                f"{cells.place}: {layer.name} has {_word(block.data[faults[0]])} for cell {cells.barcodes[cell]!r} and "
                f"gene {gene!r}. Write 0 where nothing was counted, or remove such cells and genes."
            )
        totals.append(block.sum(axis=1))
        extremes.append(_extremes(block.data))
    return Survey(_scale(np.max(extremes, axis=0), np.concatenate(totals)), np.concatenate(totals))


def linear_blocks(layer: Layer, scale: str) -> Iterator[csr_array]:
    """Counts per 10,000. Logged values are only unlogged, as they have been normalised."""
    for block in layer.blocks():
        if scale in UNLOGGED:
            totals = block.sum(axis=1)
            block.data *= np.repeat(PER_CELL / np.where(totals > 0, totals, 1), np.diff(block.indptr))
        yield block if scale in UNLOGGED else block.expm1()


def log_blocks(layer: Layer, scale: str) -> Iterator[csr_array]:
    return (block.log1p() for block in linear_blocks(layer, scale)) if scale in UNLOGGED else layer.blocks()


def _extremes(values: Floats) -> Floats:
    """How far the values go below zero, above it, and from whole numbers."""
    return np.array([-values.min(initial=0), values.max(initial=0), np.abs(values - values.round()).max(initial=0)])


def _scale(extremes: Floats, totals: Floats) -> str:
    below, above, fraction = extremes
    if below > 0:
        return SCALED
    if fraction == 0:
        return COUNTS
    sums = totals[totals > 0]
    return LINEAR if above > LOG_CEILING or np.allclose(sums, sums[:1], rtol=1e-4) else LOGGED


def _word(value: float) -> str:
    return "a missing value (NaN)" if np.isnan(value) else "an infinite value"
