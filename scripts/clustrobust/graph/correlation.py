"""Pearson correlation over the samples that two rows share, a block at a time."""

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints

TILE = 128  # columns worked on together, so that they stay in cache
# Correcting for missing values loses digits once little of a row's variance is left; such pairs are summed afresh.
LEAST_VARIANCE_LEFT = 0.02
RECOMPUTE = 2.0  # marks those pairs; no correlation has this value


class Correlations:
    """Pairwise-complete Pearson r between a matrix's rows, as R's `cor(use = "pairwise")` gives it.

    A pair has none (NaN) if it shares fewer than `min_samples` samples or one row is constant over them.
    Every sum runs in sample order, so r is bitwise symmetric and does not depend on how blocks are cut,
    which BLAS does not promise. A pair costs O(samples).
    """

    def __init__(self, matrix: Floats, min_samples: int) -> None:
        self._values = np.array(matrix, dtype=np.float64, order="C")
        self._min_samples = max(int(min_samples), 2)
        self._rows = np.arange(len(matrix))
        self._scores = _standardised(self._values, self._min_samples)
        missing_rows, missing_samples = np.nonzero(np.isnan(self._values))
        self._missing_offsets = np.searchsorted(missing_rows, np.arange(len(matrix) + 1))
        self._missing_samples = missing_samples.copy()

    def block(self, rows: slice | Ints, columns: slice | Ints) -> Floats:
        """A new array of r between each of `rows` and each of `columns`. Releases the GIL."""
        rows, columns = self._rows[rows].copy(), self._rows[columns].copy()
        out = np.empty((len(rows), len(columns)))
        _products(self._scores, rows, columns, np.zeros((self._scores.shape[1], TILE)), np.empty((2, TILE)), out)
        if len(self._missing_samples):
            missing = self._missing_offsets, self._missing_samples
            _allow_for_missing(self._values, self._scores, *missing, self._min_samples, rows, columns, out)
        return out


def _standardised(values: Floats, min_samples: int) -> Floats:
    """Rows of mean 0 and length 1, 0 where missing, padded to a multiple of four; NaN if a row has no r."""
    present = ~np.isnan(values)
    counts = present.sum(axis=1, keepdims=True)
    # Measured from one of its own values, a constant row is exactly zero and a large offset costs no digits.
    origin = np.max(values, axis=1, keepdims=True, where=present, initial=-np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        scores = np.where(present, values - origin, 0.0)
        scores /= np.abs(scores).max(axis=1, keepdims=True)
        scores -= present * (scores.sum(axis=1, keepdims=True) / counts)
        scores /= np.sqrt(np.square(scores).sum(axis=1, keepdims=True))
    scores[counts[:, 0] < min_samples] = np.nan
    return np.pad(scores, ((0, 0), (0, -values.shape[1] % 4)))


@kernel(fastmath={"contract"})
def _products(scores: Floats, rows: Ints, columns: Ints, panel: Floats, sums: Floats, out: Floats) -> None:
    """Dot products, clipped to [-1, 1]: two rows and four samples a step, vectorised across a tile of columns."""
    samples = scores.shape[1]
    for left in range(0, len(columns), TILE):
        width = min(TILE, len(columns) - left)
        for j in range(width):
            for k in range(samples):
                panel[k, j] = scores[columns[left + j], k]
        for i in range(0, len(rows), 2):
            a, b = rows[i], rows[min(i + 1, len(rows) - 1)]
            for j in range(TILE):
                sums[0, j] = sums[1, j] = 0.0
            for step in range(samples // 4):
                k = 4 * step
                a0, a1, a2, a3 = scores[a, k], scores[a, k + 1], scores[a, k + 2], scores[a, k + 3]
                b0, b1, b2, b3 = scores[b, k], scores[b, k + 1], scores[b, k + 2], scores[b, k + 3]
                for j in range(TILE):
                    c0, c1, c2, c3 = panel[k, j], panel[k + 1, j], panel[k + 2, j], panel[k + 3, j]
                    sums[0, j] = sums[0, j] + a0 * c0 + a1 * c1 + a2 * c2 + a3 * c3
                    sums[1, j] = sums[1, j] + b0 * c0 + b1 * c1 + b2 * c2 + b3 * c3
            for row in range(min(2, len(rows) - i)):
                target = out[i + row, left:]
                for j in range(width):
                    target[j] = _clip(sums[row, j])


@kernel(error_model="numpy")
def _allow_for_missing(
    values: Floats,
    scores: Floats,
    missing_offsets: Ints,
    missing_samples: Ints,
    min_samples: int,
    rows: Ints,
    columns: Ints,
    out: Floats,
) -> None:
    """Turn dot products into r, by taking out of each row's sums the samples that the other row lacks."""
    samples = values.shape[1]
    panel, present = np.empty((samples, TILE)), np.empty((samples, TILE))
    sums, incomplete = np.empty((6, TILE)), np.empty(TILE, np.int64)
    for left in range(0, len(columns), TILE):
        width, incomplete_count = min(TILE, len(columns) - left), 0
        for j in range(width):
            b = columns[left + j]
            sums[5, j] = samples - (missing_offsets[b + 1] - missing_offsets[b])
            if sums[5, j] < samples:
                incomplete[incomplete_count] = j
                incomplete_count += 1
            for k in range(samples):
                panel[k, j] = scores[b, k]
                present[k, j] = values[b, k] == values[b, k]
        for i in range(len(rows)):
            a, target = rows[i], out[i, left:]
            if missing_offsets[a] == missing_offsets[a + 1]:
                for j in incomplete[:incomplete_count]:
                    b = columns[left + j]
                    x, xx = _lost_sums(scores, a, missing_samples, missing_offsets[b], missing_offsets[b + 1])
                    r = _from_sums(target[j], sums[5, j], x, xx, 0.0, 0.0, min_samples)
                    target[j] = _two_pass(values, a, b) if r == RECOMPUTE else r
                continue
            for j in range(width):
                sums[0, j] = sums[5, j]
                sums[1, j] = sums[2, j] = sums[3, j] = sums[4, j] = 0.0
            for j in incomplete[:incomplete_count]:
                b = columns[left + j]
                sums[1, j], sums[2, j] = _lost_sums(
                    scores, a, missing_samples, missing_offsets[b], missing_offsets[b + 1]
                )
            for entry in range(missing_offsets[a], missing_offsets[a + 1]):
                k = missing_samples[entry]
                for j in range(width):
                    sums[0, j] -= present[k, j]
                    sums[3, j] += panel[k, j]
                    sums[4, j] += panel[k, j] * panel[k, j]
            for j in range(width):
                sums[0, j] = _from_sums(
                    target[j], sums[0, j], sums[1, j], sums[2, j], sums[3, j], sums[4, j], min_samples
                )
            for j in range(width):
                b = columns[left + j]
                target[j] = _two_pass(values, a, b) if sums[0, j] == RECOMPUTE else sums[0, j]


@kernel
def _lost_sums(scores: Floats, row: int, missing_samples: Ints, first: int, last: int) -> tuple[float, float]:
    """The sum, and the sum of squares, of a row's scores in the samples that another row lacks."""
    total = squares = 0.0
    for entry in range(np.uint64(first), np.uint64(last)):
        score = scores[row, np.uint64(missing_samples[entry])]
        total += score
        squares += score * score
    return total, squares


@kernel(error_model="numpy")
def _from_sums(product: float, shared: float, x: float, xx: float, y: float, yy: float, min_samples: int) -> float:
    """r of two unit rows. x and y are their sums, and xx and yy their sums of squares, where the other is missing."""
    weight = 1.0 / shared
    spread_x, spread_y = 1.0 - xx - x * x * weight, 1.0 - yy - y * y * weight
    r = _clip((product - x * y * weight) / np.sqrt(spread_x * spread_y))
    r = RECOMPUTE if (spread_x < LEAST_VARIANCE_LEFT) | (spread_y < LEAST_VARIANCE_LEFT) else r
    return np.nan if shared < min_samples else r


@kernel(error_model="numpy")
def _two_pass(values: Floats, a: int, b: int) -> float:
    """r from the original values. They are measured from the first shared one, so a constant row gives 0 / 0."""
    shared = origin_x = origin_y = sum_x = sum_y = xx = yy = xy = 0.0
    for k in range(values.shape[1]):
        if values[a, k] == values[a, k] and values[b, k] == values[b, k]:
            if shared == 0:
                origin_x, origin_y = values[a, k], values[b, k]
            shared += 1
            sum_x += values[a, k] - origin_x
            sum_y += values[b, k] - origin_y
    for k in range(values.shape[1]):
        x, y = values[a, k] - origin_x - sum_x / shared, values[b, k] - origin_y - sum_y / shared
        if x == x and y == y:
            xx += x * x
            yy += y * y
            xy += x * y
    return _clip(xy / (np.sqrt(xx) * np.sqrt(yy)))


@kernel
def _clip(r: float) -> float:
    r = 1.0 if r > 1.0 else r
    return -1.0 if r < -1.0 else r
