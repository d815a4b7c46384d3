"""CLICK's weighted graph. Weights are recomputed from the rows whenever needed, so memory is linear."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from clustrobust.algorithms.click.model import Curve
from clustrobust.arrays import Bools, Floats, Ints
from clustrobust.kernels import kernel

# Weights are whole multiples of 1 / GRAIN. Their sums are then exact, whatever the order, and equal sums tie.
GRAIN = 2.0**20
STEP = 6  # samples that one pass over the columns adds to the dot products
LAST = 2**62


class Group(NamedTuple):
    """Ascending rows, with each one's total weight to the others and the sum of its positive weights."""

    rows: Ints
    total: Floats
    positive: Floats


class Weights:
    def __init__(self, profiles: Floats, curve: Curve) -> None:
        self._profiles = np.pad(profiles, ((0, 0), (0, -profiles.shape[1] % STEP))).astype(np.float32)
        self._curve = np.array(curve)

    def group(self, rows: Ints) -> Group:
        total, positive = np.zeros((2, len(rows)))
        _sum_within(self._columns(rows), self._curve, total, positive)
        return Group(rows, total, positive)

    def part(self, group: Group, keep: Bools) -> Group:
        """The group of the rows to `keep`."""
        rows, dropped = group.rows[keep], group.rows[~keep]
        if len(dropped) > len(rows):
            return self.group(rows)
        total, positive = group.total[keep], group.positive[keep]
        _subtract(self._profiles[dropped], self._columns(rows), self._curve, total, positive)
        return Group(rows, total, positive)

    def matrix(self, rows: Ints) -> Floats:
        weights = np.empty((len(rows), len(rows)))
        columns, scratch = self._columns(rows), np.empty(len(rows), np.float32)
        for profile, out in zip(self._profiles[rows], weights, strict=True):
            _weigh(profile, columns, len(rows), self._curve, scratch, out)
        np.fill_diagonal(weights, 0)
        return weights

    def components(self, rows: Ints) -> Ints:
        """For each of `rows`, the number of its connected component in the graph of positive weights."""
        numbers = np.empty(len(rows), np.int64)
        _components(self._profiles[rows], self._columns(rows), self._curve, np.arange(len(rows)), numbers)
        return numbers

    def screen(self, group: Group, homogeneity: float, least_size: int) -> Group:
        """Drop the row of least positive weight until every total is positive and the rest are homogeneous enough."""
        rows, total, positive = group.rows.copy(), group.total.copy(), group.positive.copy()
        columns = self._columns(rows)
        pooled, squares = columns.sum(axis=1, dtype=np.float64), np.square(columns, dtype=np.float64).sum()
        size = _screen(columns, self._curve, rows, total, positive, pooled, squares, homogeneity, least_size)
        order = np.argsort(rows[:size])
        return Group(rows[order], total[order], positive[order])

    def _columns(self, rows: Ints) -> Floats:
        return self._profiles[rows].T.copy()


@kernel(fastmath={"contract", "nnan", "nsz"})
def _weigh(profile: Floats, columns: Floats, count: int, curve: Floats, scratch: Floats, out: Floats) -> None:
    """The weights from a profile to the first `count` columns. Sums run in sample order, so they are symmetric."""
    for j in range(count):
        scratch[j] = 0
    for step in range(len(profile) // STEP):
        k = STEP * step
        p0, p1, p2, p3, p4, p5 = (
            profile[k],
            profile[k + 1],
            profile[k + 2],
            profile[k + 3],
            profile[k + 4],
            profile[k + 5],
        )
        for j in range(count):
            half = scratch[j] + p0 * columns[k, j] + p1 * columns[k + 1, j] + p2 * columns[k + 2, j]
            scratch[j] = half + p3 * columns[k + 3, j] + p4 * columns[k + 4, j] + p5 * columns[k + 5, j]
    a, b, c, low, high = curve[0] * GRAIN, curve[1] * GRAIN, curve[2] * GRAIN, curve[3], curve[4]
    for j in range(count):
        x = min(max(scratch[j], low), high)
        out[j] = np.rint((a * x + b) * x + c) / GRAIN


@kernel(fastmath=True)
def _sum_within(columns: Floats, curve: Floats, total: Floats, positive: Floats) -> None:
    profile, scratch, weights = (
        np.empty(len(columns), np.float32),
        np.empty(len(total), np.float32),
        np.empty(len(total)),
    )
    for i in range(len(total)):
        for k in range(len(profile)):
            profile[k] = columns[k, i]
        _weigh(profile, columns, i, curve, scratch, weights)
        own_total = own_positive = 0.0
        for j in range(i):
            total[j] += weights[j]
            positive[j] += max(weights[j], 0.0)
            own_total += weights[j]
            own_positive += max(weights[j], 0.0)
        total[i], positive[i] = own_total, own_positive


@kernel(fastmath=True)
def _subtract(dropped: Floats, columns: Floats, curve: Floats, total: Floats, positive: Floats) -> None:
    scratch, weights = np.empty(len(total), np.float32), np.empty(len(total))
    for i in range(len(dropped)):
        _weigh(dropped[i], columns, len(total), curve, scratch, weights)
        for j in range(len(total)):
            total[j] -= weights[j]
            positive[j] -= max(weights[j], 0.0)


@kernel
def _components(profiles: Floats, columns: Floats, curve: Floats, queue: Ints, numbers: Ints) -> None:
    """Breadth-first search. The first `unseen` entries of `queue` and `columns` are the rows not yet reached."""
    scratch, weights = np.empty(len(queue), np.float32), np.empty(len(queue))
    unseen, number = len(queue), -1
    for head in range(len(queue) - 1, -1, -1):
        if head < unseen:
            unseen, number = head, number + 1
        numbers[queue[head]] = number
        _weigh(profiles[queue[head]], columns, unseen, curve, scratch, weights)
        for j in range(unseen - 1, -1, -1):
            if weights[j] > 0:
                unseen -= 1
                queue[j], queue[unseen] = queue[unseen], queue[j]
                for k in range(len(columns)):
                    columns[k, j] = columns[k, unseen]


@kernel(fastmath={"nnan", "nsz"})
def _screen(
    columns: Floats,
    curve: Floats,
    rows: Ints,
    total: Floats,
    positive: Floats,
    pooled: Floats,
    squares: float,
    homogeneity: float,
    least_size: int,
) -> int:
    """Keep the survivors at the front and return their count. `pooled` and `squares` sum their values and squares."""
    size = len(rows)
    profile, scratch, weights = np.empty(len(columns), np.float32), np.empty(size, np.float32), np.empty(size)
    while size >= least_size:
        similarity = -squares
        for value in pooled:
            similarity += value * value
        if similarity >= homogeneity * size * (size - 1):
            repelled = 0
            for j in range(size):
                repelled += total[j] <= 0
            if not repelled:
                break
        weakest = _weakest(positive.view(np.int64), rows, size)
        size -= 1
        rows[weakest], total[weakest], positive[weakest] = rows[size], total[size], positive[size]
        for k in range(len(profile)):
            profile[k], columns[k, weakest] = columns[k, weakest], columns[k, size]
            pooled[k] -= profile[k]
            squares -= np.float64(profile[k]) * profile[k]
        _weigh(profile, columns, size, curve, scratch, weights)
        for j in range(size):
            total[j] -= weights[j]
            positive[j] -= max(weights[j], 0.0)
    return size


@register_jitable
def _weakest(positive_bits: Ints, rows: Ints, size: int) -> int:
    """The place of the least sum, and lowest row. Non-negative doubles order as their bits do, which vectorises."""
    least, place = positive_bits[0], LAST
    for j in range(size):
        least = min(least, positive_bits[j])
    for j in range(size):
        place = min(place, (rows[j] << 32) + j if positive_bits[j] == least else LAST)
    return place % 2**32
