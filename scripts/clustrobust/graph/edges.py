"""Correlation graphs: an edge joins two rows whose |r| (or r, if `signed`) is at or above a threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.correlation import Correlations
from clustrobust.parallel import ordered_map

BLOCK_ROWS = 64


class _Strip(NamedTuple):
    """The edges from some consecutive rows to later rows, in row order."""

    counts: Ints  # of each row
    partners: Ints
    grades: Ints


def count_edges(
    matrix: Floats, min_samples: int, thresholds: Sequence[float], signed: bool = False, threads: int = 1
) -> list[tuple[int, int]]:
    """(vertices, edges) at each threshold, from one O(rows^2 samples) pass that stores no edges."""
    correlations = Correlations(matrix, min_samples)
    lowest = min(thresholds, default=np.inf)

    def count(first: int) -> tuple[int, list[int], Floats]:
        block = _strengths(correlations, first, BLOCK_ROWS, signed)
        passing = block[block >= lowest]
        strongest = np.fmax.reduce(block, axis=0)
        strongest[: len(block)] = np.fmax(strongest[: len(block)], np.fmax.reduce(block, axis=1))
        return first, [int(np.count_nonzero(passing >= threshold)) for threshold in thresholds], strongest

    edges, strongest = np.zeros(len(thresholds), np.int64), np.full(len(matrix), np.nan)
    for first, counts, block_strongest in ordered_map(count, range(0, len(matrix), BLOCK_ROWS), threads):
        edges += np.array(counts, np.int64)
        strongest[first:] = np.fmax(strongest[first:], block_strongest)
    return [(int(np.sum(strongest >= threshold)), int(n)) for threshold, n in zip(thresholds, edges, strict=True)]


def build_graph(matrix: Floats, min_samples: int, threshold: float, signed: bool = False, threads: int = 1) -> Graph:
    """The graph at one threshold, in O(rows^2 samples) time and 15 bytes an edge at the peak."""
    return build_graded_graph(matrix, min_samples, [threshold], signed, threads)[0]


def build_graded_graph(
    matrix: Floats, min_samples: int, thresholds: Sequence[float], signed: bool = False, threads: int = 1
) -> tuple[Graph, Ints]:
    """The graph at the first of the ascending `thresholds`, and a *grade* for each entry of its `neighbours`.

    An edge's grade is the index of the highest threshold that it passes.
    """
    correlations = Correlations(matrix, min_samples)

    def strip(first: int) -> _Strip:
        block = _strengths(correlations, first, BLOCK_ROWS, signed)
        cells = np.flatnonzero(block >= thresholds[0])
        passing = block.ravel()[cells]
        grades = np.zeros(len(cells), np.min_scalar_type(len(thresholds)))
        for threshold in thresholds[1:]:
            grades += passing >= threshold
        return _strip(cells, block.shape, first, grades)

    return _assemble(list(ordered_map(strip, range(0, len(matrix), BLOCK_ROWS), threads)), len(matrix))


def densest_graph(matrix: Floats, min_samples: int, edge_count: int, signed: bool = False) -> Graph:
    """The `edge_count` strongest edges, or all that there are; earlier rows win ties. Holds every correlation."""
    block = _strengths(Correlations(matrix, min_samples), 0, len(matrix), signed)
    cells = np.flatnonzero(~np.isnan(block))
    if edge_count < len(cells):
        strengths = block.ravel()[cells]
        strongest_left_out = np.partition(strengths, -edge_count - 1)[-edge_count - 1]
        kept = strengths > strongest_left_out
        kept[np.flatnonzero(strengths == strongest_left_out)[: edge_count - np.count_nonzero(kept)]] = True
        cells = cells[kept]
    return _assemble([_strip(cells, block.shape, 0, np.zeros(len(cells), np.uint8))], len(matrix))[0]


def _strengths(correlations: Correlations, first: int, height: int, signed: bool) -> Floats:
    """Rows from `first` against columns from `first`; NaN unless the column comes after the row."""
    block = correlations.block(slice(first, first + height), slice(first, None))
    block[:, : len(block)][np.tri(len(block), dtype=bool)] = np.nan
    return block if signed else np.abs(block, out=block)


def _strip(cells: Ints, shape: tuple[int, ...], first: int, grades: Ints) -> _Strip:
    row_starts = np.arange(shape[0] + 1) * shape[1]
    counts = np.diff(np.searchsorted(cells, row_starts))
    return _Strip(counts, (cells - np.repeat(row_starts[:-1] - first, counts)).astype(np.int32), grades)


def _assemble(strips: list[_Strip], row_count: int) -> tuple[Graph, Ints]:
    degrees = np.concatenate([strip.counts for strip in strips])
    for strip in strips:
        degrees += np.bincount(strip.partners, minlength=row_count)
    offsets = np.concatenate([[0], np.cumsum(degrees)])
    neighbours, grades = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], strips[0].grades.dtype)
    cursors, first = offsets.copy(), 0
    for strip in strips:
        _place(first, *strip, cursors, neighbours, grades)
        first += len(strip.counts)
    return Graph(offsets, neighbours), grades


@kernel
def _place(
    first: int, counts: Ints, partners: Ints, strip_grades: Ints, cursors: Ints, neighbours: Ints, grades: Ints
) -> None:
    """List each edge at both its ends. Edges arrive in row order, which leaves every list ascending."""
    edge = 0
    for row in range(first, first + len(counts)):
        for _ in range(counts[row - first]):
            partner = partners[edge]
            neighbours[cursors[row]], neighbours[cursors[partner]] = partner, row
            grades[cursors[row]] = grades[cursors[partner]] = strip_grades[edge]
            cursors[row] += 1
            cursors[partner] += 1
            edge += 1
