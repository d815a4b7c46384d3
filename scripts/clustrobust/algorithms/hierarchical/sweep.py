"""The sweep of each linkage: the distances, one tree, and a cut at each number of clusters.

Distances are condensed: the upper triangle, row by row, in one array that is never copied.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import VECTOR_WIDTH, add, larger, load, multiply, store, subtract, zeros
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.task import Task
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES
from clustrobust.data.missing import fill_missing
from clustrobust.errors import NotApplicableError
from clustrobust.graph.correlation import Correlations
from clustrobust.graph.linkage import agglomerate, cut, row_offsets
from clustrobust.runs import Run

TILE = 32 * VECTOR_WIDTH  # columns whose values stay in cache while the rows pass over them
BLOCK = 128  # rows of correlations held at once
LARGEST_DISTANCE = 1e140  # beyond this, Ward's sums of squares could overflow


def average(task: Task) -> Iterator[Run]:
    """UPGMA: clusters are as far apart as their members are on average."""
    return _cuts(task, "average")


def complete(task: Task) -> Iterator[Run]:
    """Clusters are as far apart as their two farthest members."""
    return _cuts(task, "complete")


def mcquitty(task: Task) -> Iterator[Run]:
    """WPGMA: a merged cluster's distance is the plain mean of its two parts' distances."""
    return _cuts(task, "mcquitty")


def ward(task: Task) -> Iterator[Run]:
    """Each merge adds least to the within-cluster sum of squares."""
    return _cuts(task, "ward")


def _cuts(task: Task, linkage: str) -> Iterator[Run]:
    """R's `cutree(hclust(dist(x), linkage), k)` for each k."""
    matrix, rows = task.matrix, np.arange(len(task.matrix))
    if task.options["gaps"] == "fill":
        matrix = fill_missing(matrix)
    elif task.options["gaps"] == "drop":
        rows = np.flatnonzero(~np.isnan(matrix).any(axis=1))
        if dropped := len(matrix) - len(rows):
            task.notes.append(f"Genes left unclustered because they have missing values: {dropped:,}.")
        matrix = matrix[rows]
    if max(task.values) > len(rows):
        remedy = " or set `gaps` to skip" if len(rows) < len(task.matrix) else ""
        raise NotApplicableError(f"{len(rows):,} genes cannot form {max(task.values):,} clusters. Lower k{remedy}.")

    merges, _ = agglomerate(distances_to_merge(matrix, task.options, task.min_samples), len(rows), linkage)
    for clusters in task.values:
        yield Run.from_labels(f"k={clusters}", cut(merges, int(clusters))).within(rows, len(task.matrix))


def distances_to_merge(matrix: Floats, options: Mapping[str, Any], min_samples: int = FEWEST_SHARED_SAMPLES) -> Floats:
    by_correlation = options["distance"] == "correlation"
    distances = correlation_distances(matrix, min_samples) if by_correlation else euclidean_distances(matrix)
    if options.get("variant") == "ward.D2":
        distances *= distances
    return distances


def euclidean_distances(matrix: Floats) -> Floats:
    """R's `dist`: squared differences over the shared samples, scaled up to all samples, then the root.

    A pair that shares no sample takes the largest distance among the others. Costs O(items^2 samples).
    """
    count, samples = matrix.shape
    matrix = np.ascontiguousarray(matrix, np.float64)
    blocks = (
        np.pad(matrix, ((0, -count % VECTOR_WIDTH), (0, 0)))
        .reshape(-1, VECTOR_WIDTH, samples)
        .transpose(0, 2, 1)
        .copy()
    )
    present = np.ascontiguousarray(~np.isnan(matrix.T), np.float64)
    distances = np.empty(count * (count - 1) // 2)
    _fill_euclidean(matrix, blocks, present, row_offsets(count), distances)
    return _replace_undefined(distances)


def correlation_distances(matrix: Floats, min_samples: int) -> Floats:
    """1 - r over the shared samples. A pair without a correlation takes the largest distance among the others."""
    count = len(matrix)
    correlations = Correlations(matrix, min_samples)
    offsets = row_offsets(count)
    distances = np.empty(count * (count - 1) // 2)
    for start in range(0, count, BLOCK):
        block = correlations.block(slice(start, min(start + BLOCK, count)), slice(start, count))
        for row, values in enumerate(block, start):
            np.subtract(1, values[row + 1 - start :], out=distances[offsets[row] + row + 1 : offsets[row] + count])
    return _replace_undefined(distances)


def _replace_undefined(distances: Floats) -> Floats:
    largest = distances.max(initial=0)
    if np.isnan(largest):
        largest = np.fmax.reduce(distances)
        if np.isnan(largest):
            raise NotApplicableError("No two genes have values in enough of the same samples to have a distance.")
        # In pieces, since a mask of the whole would add an eighth to the memory.
        for piece in np.array_split(distances, 1 + len(distances) // 2**20):
            piece[np.isnan(piece)] = largest
    if largest > LARGEST_DISTANCE:
        raise NotApplicableError(f"Some distances exceed {LARGEST_DISTANCE:g}. Log-transform or rescale the values.")
    return distances


@kernel(error_model="numpy")
def _fill_euclidean(matrix: Floats, blocks: Floats, present: Floats, offsets: Ints, distances: Floats) -> None:
    """Vectorised over pairs, not samples: each sum is then taken in sample order and rounds as R's does."""
    count, samples = matrix.shape
    sums, shared, totals = np.empty(TILE), np.empty(TILE), present.sum(axis=0)
    for tile in range(0, count, TILE):
        stop = min(tile + TILE, count)
        for row in range(stop - 1):
            start = max(tile, row + 1)
            for first in range(start - start % VECTOR_WIDTH, stop, VECTOR_WIDTH):
                total = zeros(sums)
                for sample in range(samples):
                    difference = subtract(load(blocks, first * samples + sample * VECTOR_WIDTH), matrix[row, sample])
                    total = add(total, larger(multiply(difference, difference), 0.0))  # NaN (missing) adds 0
                store(sums, first - tile, total)
            pair_sums, pair_totals = sums[start - tile :], totals[start:stop]
            for pair in range(len(pair_totals)):
                shared[pair] = pair_totals[pair]
            for sample in range(samples):
                if np.isnan(matrix[row, sample]):
                    lost = present[sample, start:stop]
                    for pair in range(len(lost)):
                        shared[pair] -= lost[pair]
            out = distances[offsets[row] + start : offsets[row] + stop]
            for pair in range(len(out)):
                out[pair] = np.sqrt(pair_sums[pair] / (shared[pair] / samples))
