"""CLICK's model of the similarities between rows, and the weighted graph that follows from it.

The model has one normal distribution for the similarities of *mates*, which are pairs from the same cluster, and one
for all other pairs. An edge's weight is the log odds that its two rows are mates.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import (
    VECTOR_WIDTH,
    Vector,
    aligned_zeros,
    as_doubles,
    larger,
    load,
    multiply_add,
    rounded,
    smaller,
    store,
    subtract,
    zeros,
)
from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.errors import NotApplicableError
from clustrobust.parallel import generator

SAMPLED_PAIRS = 200_000
LEAST_SD = 0.01
LEAST_SHARE, MOST_SHARE = 1e-4, 0.5
TOLERANCE, MOST_ITERATIONS = 1e-7, 200
CHUNK = 1000  # this many factors of at most 2 multiply without overflow

WEIGHT_SCALE = 2.0**20  # weights are multiplied by this and rounded
MOST_SIMILARITY = 1.01  # rounding can take a dot product of unit rows past 1
TOTAL, POSITIVE = range(2)  # the lines of `sums`: of all of a row's weights, and of the positive ones

NO_ROWS = np.empty(0, np.int64)


# The model.


class Curve(NamedTuple):
    """The weight of similarity S is (a x + b) x + c, where x is S clipped to [low, high]."""

    a: float
    b: float
    c: float
    low: float
    high: float

    def __call__(self, similarity: float) -> float:
        x = min(max(similarity, self.low), self.high)
        return (self.a * x + self.b) * x + self.c


class Model(NamedTuple):
    share: float  # of pairs that are mates
    mate_mean: float
    mate_sd: float
    other_mean: float
    other_sd: float

    def curve(self) -> Curve:
        """The log odds of being mates, held level where the parabola would fall as similarity rises."""
        mate, other = self.mate_sd**-2, self.other_sd**-2
        a, b = (other - mate) / 2, self.mate_mean * mate - self.other_mean * other
        prior = math.log(self.share * self.other_sd / ((1 - self.share) * self.mate_sd))
        c = prior + (self.other_mean**2 * other - self.mate_mean**2 * mate) / 2
        return Curve(a, b, c, -b / (2 * a) if a > 0 else -math.inf, -b / (2 * a) if a < 0 else math.inf)

    def describe(self) -> str:
        curve = self.curve()
        a, b, c, *_ = curve
        where = "everywhere" if curve(-1) > 0 else f"above r = {-2 * c / (b + math.sqrt(b * b - 4 * a * c)):.2f}"
        return (
            f"Fitted model: {self.share:.1%} of pairs are mates with r = {self.mate_mean:.2f} (sd {self.mate_sd:.2f}), "
            f"the rest have r = {self.other_mean:.2f} (sd {self.other_sd:.2f}); weights are positive {where}."
        )


def pair_similarities(profiles: Floats, seed: int) -> Floats:
    """The similarities of all pairs of unit rows, or of SAMPLED_PAIRS drawn with replacement if there are more."""
    items = len(profiles)
    if items * (items - 1) // 2 <= SAMPLED_PAIRS:
        return (profiles @ profiles.T)[np.triu_indices(items, 1)]
    random = generator(seed, "click", "pairs")
    first = random.integers(items, size=SAMPLED_PAIRS)
    second = (first + random.integers(1, items, size=SAMPLED_PAIRS)) % items
    pieces = zip(first.reshape(-1, CHUNK), second.reshape(-1, CHUNK), strict=True)
    return np.concatenate([np.einsum("ij,ij->i", profiles[one], profiles[other]) for one, other in pieces])


def fit(similarities: Floats) -> Model:
    """Two-component Gaussian EM, starting with the upper half of the similarities as mates."""
    count = len(similarities)
    everything = _moments(similarities)
    model = _maximise(_moments(np.partition(similarities, count // 2)[count // 2 :]), everything)
    previous = -math.inf
    for _ in range(MOST_ITERATIONS):
        *mates, gain = _expect(similarities, *model.curve()[:3])
        # Per pair and up to a constant: the likelihood were no pair mates, and what the mates add to it.
        mean, sd = model.other_mean, model.other_sd
        squares = everything[2] - 2 * mean * everything[1] + count * mean**2
        likelihood = math.log((1 - model.share) / sd) + (gain - squares / (2 * sd**2)) / count
        if abs(likelihood - previous) < TOLERANCE:
            break
        previous, model = likelihood, _maximise(np.array(mates), everything)
    if not (model.mate_mean > model.other_mean and model.curve()(1) > 0):
        raise NotApplicableError(
            "CLICK cannot fit its model, because the correlations show no group of similar pairs of genes."
        )
    return model


def _moments(values: Floats) -> Floats:
    return np.array([len(values), values.sum(), values @ values])


def _maximise(mates: Floats, everything: Floats) -> Model:
    def normal(moments: Floats) -> tuple[float, float]:
        mean, square = (moments[1:] / max(moments[0], 1e-12)).tolist()
        return mean, math.sqrt(max(square - mean**2, LEAST_SD**2))

    share = min(max(float(mates[0] / everything[0]), LEAST_SHARE), MOST_SHARE)
    return Model(share, *normal(mates), *normal(everything - mates))


@kernel(fastmath=True, error_model="numpy")
def _expect(similarities: Floats, a: float, b: float, c: float) -> tuple[float, float, float, float]:
    """The mates' expected count, sum and sum of squares, and the sum of log(1 + odds of being mates)."""
    count = total = squares = gain = 0.0
    for first in range(0, len(similarities), CHUNK):
        chunk, product = similarities[first : first + CHUNK], 1.0
        for i in range(len(chunk)):
            s = chunk[i]
            log_odds = (a * s + b) * s + c
            # exp(-|log odds|) to 12 digits, as the 256th power of a series: unlike a call to exp, this vectorises.
            x = -min(abs(log_odds), 40.0) / 256
            series = 1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x / 362880))))
            lesser = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * series)))
            for _ in range(8):
                lesser *= lesser
            mate = (1.0 if log_odds > 0 else lesser) / (1 + lesser)
            count += mate
            total += mate * s
            squares += mate * s * s
            gain += max(log_odds, 0.0)
            product *= 1 + lesser
        gain += math.log(product)
    return count, total, squares, gain


# The weighted graph.


class Group(NamedTuple):
    """Ascending rows. `sums` has two lines: each one's total weight to the others, and that of its positive weights."""

    rows: Ints
    sums: Floats

    def only(self, keep: Bools) -> "Group":
        """Some of the rows, with the sums that they have in the whole."""
        return Group(self.rows[keep], self.sums.compress(keep, axis=1))


class Weights:
    """The graph of all rows. Weights are recomputed from the profiles whenever needed, so memory is linear."""

    def __init__(self, profiles: Floats, curve: Curve) -> None:
        self.profiles = np.ascontiguousarray(profiles, np.float32)
        self.curve = _scaled(curve)

    def group(self, rows: Ints) -> Group:
        columns = self._columns(rows)
        diagonal = np.empty(len(columns) * VECTOR_WIDTH)
        _weigh_with_themselves(columns, self.curve, diagonal)
        return self.changed(Group(rows, np.array([-diagonal, -np.maximum(diagonal, 0)])[:, : len(rows)]), joined=rows)

    def part(self, group: Group, keep: Bools) -> Group:
        """The group of the rows to `keep`."""
        rows, dropped = group.rows[keep], group.rows[~keep]
        return self.group(rows) if len(dropped) > len(rows) else self.changed(group.only(keep), gone=dropped)

    def changed(self, group: Group, *, gone: Ints = NO_ROWS, joined: Ints = NO_ROWS) -> Group:
        """The same rows, less their weights to the rows that are `gone`, and with those to the `joined`."""
        columns, sums, count = self._columns(group.rows), padded(group.sums), len(group.rows)
        lost = np.zeros_like(sums)
        subtract_weights(self.profiles[gone], columns, count, self.curve, sums)
        subtract_weights(self.profiles[joined], columns, count, self.curve, lost)
        return Group(group.rows, (sums - lost + 0.0)[:, :count])  # adding 0 turns -0.0 into 0.0

    def matrix(self, rows: Ints) -> Floats:
        columns = self._columns(rows)
        weights = np.empty((len(rows), len(columns) * VECTOR_WIDTH))
        for profile, out in zip(self.profiles[rows], weights, strict=True):
            _weigh(profile, columns, len(rows), self.curve, out)
        np.fill_diagonal(weights, 0)
        return weights[:, : len(rows)] / WEIGHT_SCALE

    def components(self, rows: Ints) -> Ints:
        """For each of `rows`, the number of its connected component in the graph of positive weights."""
        numbers = np.empty(len(rows), np.int64)
        _components(self.profiles[rows], self._columns(rows), self.curve, np.arange(len(rows)), numbers)
        return numbers

    def _columns(self, rows: Ints) -> Floats:
        return columns_of(self.profiles, rows)


# Computing weights. All of them come from these kernels, so they agree exactly.
#
# Dot products run in sample order, so weights are symmetric. Scaled weights are whole numbers, so their sums are exact,
# whatever the order, and equal sums tie.


def _scaled(curve: Curve) -> Curve:
    return curve._replace(a=curve.a * WEIGHT_SCALE, b=curve.b * WEIGHT_SCALE, c=curve.c * WEIGHT_SCALE)


def padded(lines: Floats) -> Floats:
    """A C-ordered copy whose lines are padded to whole SIMD vectors."""
    copy = aligned_zeros((len(lines), -(-lines.shape[1] // VECTOR_WIDTH) * VECTOR_WIDTH), lines.dtype)
    copy[:, : lines.shape[1]] = lines
    return copy


def columns_of(profiles: Floats, rows: Ints) -> Floats:
    """The rows' profiles as blocks x samples x VECTOR_WIDTH, the order in which the kernels read them."""
    columns = aligned_zeros((-(-len(rows) // VECTOR_WIDTH), profiles.shape[1], VECTOR_WIDTH), np.float32)
    _set_columns(profiles, rows, columns)
    return columns


@kernel
def _set_columns(profiles: Floats, rows: Ints, columns: Floats) -> None:
    for place in range(len(rows)):
        set_column(profiles, rows[place], columns, place)


@register_jitable(forceinline=True)
def set_column(profiles: Floats, row: int, columns: Floats, place: int) -> None:
    for sample in range(profiles.shape[1]):
        columns[np.uint64(place // VECTOR_WIDTH), sample, np.uint64(place % VECTOR_WIDTH)] = profiles[
            np.uint64(row), sample
        ]


@kernel
def _weigh(profile: Floats, columns: Floats, count: int, curve: Curve, out: Floats) -> None:
    """The weights from a profile to the first `count` columns."""
    for first in range(0, count, VECTOR_WIDTH):
        store(out, first, _weights_of(_similarities(profile, columns, first), curve))


@kernel
def _weigh_with_themselves(columns: Floats, curve: Curve, out: Floats) -> None:
    for first in range(0, len(out), VECTOR_WIDTH):
        similarities = zeros(columns)
        for sample in range(columns.shape[1]):
            values = _load_sample(columns, first, sample)
            similarities = multiply_add(values, values, similarities)
        store(out, first, _weights_of(similarities, curve))


@kernel
def subtract_weights(profiles: Floats, columns: Floats, count: int, curve: Curve, sums: Floats) -> None:
    """Subtract the weights to `profiles` from the `sums` of the first `count` columns.

    Four profiles share each load of the columns, which is what makes this quicker for many than for one.
    """
    in_fours = len(profiles) // 4 * 4
    for first in range(0, count, VECTOR_WIDTH):
        left = load(sums, first), load(sums, sums.shape[1] + first)
        for i in range(0, in_fours, 4):
            a = b = c = d = zeros(columns)
            for sample in range(columns.shape[1]):
                values = _load_sample(columns, first, sample)
                a = multiply_add(values, profiles[i, sample], a)
                b = multiply_add(values, profiles[i + 1, sample], b)
                c = multiply_add(values, profiles[i + 2, sample], c)
                d = multiply_add(values, profiles[i + 3, sample], d)
            left = _subtracted(_subtracted(_subtracted(_subtracted(left, a, curve), b, curve), c, curve), d, curve)
        for i in range(in_fours, len(profiles)):
            left = _subtracted(left, _similarities(profiles[i], columns, first), curve)
        store(sums, first, left[TOTAL])
        store(sums, sums.shape[1] + first, left[POSITIVE])


@register_jitable(forceinline=True)
def _load_sample(columns: Floats, first: int, sample: int) -> Vector:
    return load(columns, first * columns.shape[1] + sample * VECTOR_WIDTH)


@register_jitable(forceinline=True)
def _similarities(profile: Floats, columns: Floats, first: int) -> Vector:
    similarities = zeros(columns)
    for sample in range(columns.shape[1]):
        similarities = multiply_add(_load_sample(columns, first, sample), profile[sample], similarities)
    return similarities


@register_jitable(forceinline=True)
def _weights_of(similarities: Vector, curve: Curve) -> Vector:
    x = as_doubles(similarities)
    if curve.low > -MOST_SIMILARITY or curve.high < MOST_SIMILARITY:
        x = smaller(larger(x, curve.low), curve.high)
    return rounded(multiply_add(multiply_add(x, curve.a, curve.b), x, curve.c))


@register_jitable(forceinline=True)
def _subtracted(sums: tuple[Vector, Vector], similarities: Vector, curve: Curve) -> tuple[Vector, Vector]:
    weights = _weights_of(similarities, curve)
    return subtract(sums[TOTAL], weights), subtract(sums[POSITIVE], larger(weights, 0.0))


@kernel
def _components(profiles: Floats, columns: Floats, curve: Curve, queue: Ints, numbers: Ints) -> None:
    """Breadth-first search. The first `unseen` entries of `queue` and `columns` are the rows not yet reached."""
    weights = np.empty(len(columns) * VECTOR_WIDTH)
    unseen, number = len(queue), -1
    for head in range(len(queue) - 1, -1, -1):
        if head < unseen:
            unseen, number = head, number + 1
        numbers[queue[head]] = number
        _weigh(profiles[queue[head]], columns, unseen, curve, weights)
        for j in range(unseen - 1, -1, -1):
            if weights[j] > 0:
                unseen -= 1
                queue[j], queue[unseen] = queue[unseen], queue[j]
                set_column(profiles, queue[j], columns, j)
