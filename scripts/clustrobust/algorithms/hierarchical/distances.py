"""Condensed distance matrices: the upper triangle, row by row, in one array that is never copied."""

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.errors import NotApplicableError
from clustrobust.graph.correlation import Correlations
from clustrobust.graph.linkage import row_offsets
from clustrobust.kernels import kernel

TILE = 512  # columns whose values stay in cache while the rows pass over them
BLOCK = 128  # rows of correlations held at once
LARGEST = 1e140  # beyond this, Ward's sums of squares could overflow


def euclidean_distances(matrix: Floats) -> Floats:
    """R's `dist`: squared differences over the shared samples, scaled up to all samples, then the root.

    A pair that shares no sample takes the largest distance among the others. Costs O(items^2 samples).
    """
    count, samples = matrix.shape
    columns = np.full((samples + -samples % 4, count), np.nan)  # the kernel takes four samples at a time
    columns[:samples] = matrix.T
    present = np.isfinite(columns[:samples]).astype(np.float64)
    distances = np.empty(count * (count - 1) // 2)
    _fill_euclidean(columns, present, present.sum(axis=0), row_offsets(count), distances, np.empty(TILE))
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
            raise NotApplicableError("No two items share enough samples to have a distance.")
        # In pieces, since a mask of the whole would add an eighth to the memory.
        for piece in np.array_split(distances, 1 + len(distances) // 2**20):
            piece[np.isnan(piece)] = largest
    if largest > LARGEST:
        raise NotApplicableError(f"Some distances exceed {LARGEST:g}. Log-transform or rescale the values.")
    return distances


@kernel(error_model="numpy")
def _fill_euclidean(
    columns: Floats, present: Floats, totals: Floats, offsets: Ints, distances: Floats, shared: Floats
) -> None:
    """Vectorised over pairs, not samples: each sum is then taken in sample order and rounds as R's does."""
    samples, count = present.shape
    for tile in range(0, count, TILE):
        stop = min(tile + TILE, count)
        for row in range(stop - 1):
            start = max(tile, row + 1)
            sums = distances[offsets[row] + start : offsets[row] + stop]
            tile_totals = totals[start:stop]
            for pair in range(len(sums)):
                sums[pair] = 0.0
                shared[pair] = tile_totals[pair]
            for sample in range(0, samples, 4):
                a, others_a = columns[sample, row], columns[sample, start:stop]
                b, others_b = columns[sample + 1, row], columns[sample + 1, start:stop]
                c, others_c = columns[sample + 2, row], columns[sample + 2, start:stop]
                d, others_d = columns[sample + 3, row], columns[sample + 3, start:stop]
                for pair in range(len(sums)):
                    total = sums[pair] + _square(a - others_a[pair]) + _square(b - others_b[pair])
                    sums[pair] = total + _square(c - others_c[pair]) + _square(d - others_d[pair])
            for sample in range(samples):
                if not present[sample, row]:
                    lost = present[sample, start:stop]
                    for pair in range(len(sums)):
                        shared[pair] -= lost[pair]
            for pair in range(len(sums)):
                sums[pair] = np.sqrt(sums[pair] / (shared[pair] / samples))


@kernel
def _square(difference: float) -> float:
    """Zero for a gap, as NaN fails every comparison."""
    square = difference * difference
    return square if square > 0.0 else 0.0
