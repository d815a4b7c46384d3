"""Finding CLICK's kernels, the tight groups from which clusters grow (not to be confused with numba's kernels).

A connected group is first screened: its weakest row is dropped until the rest are homogeneous enough. What is left is
a kernel if it passes the minimum-cut test, and is otherwise split along that cut.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import VECTOR_WIDTH, at_most, load, lowest_bit
from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.click.weights import (
    MOST_SIMILARITY,
    POSITIVE,
    TOTAL,
    Curve,
    Group,
    Weights,
    columns_of,
    padded,
    set_column,
    subtract_weights,
)

NO_KEY = 2**62  # above every key that is made of a row and its place

# These affect speed alone.
WINDOW_DROPS = 12  # a window is wide enough for at least this many drops
STAGE = 8  # stages end where the rows left are the square of one of its multiples
FEWEST_STAGED_ROWS = 4500  # below this, stages save no time
MARGIN = 1.05  # a row is taken to be safe if it ended this much stronger than any that was dropped
GUESSES = 3  # at one stage; each starts from the outcome of the last
MOST_CHANGE = 0.2  # a pass that differs from the last by this share of a stage makes no guesses from it


def find_kernels(weights: Weights, pool: Group, homogeneity: float, least_size: int, max_cut_size: int) -> list[Ints]:
    """Take kernels from the pool, pass after pass, until a pass finds none. A pass's kernels go by lowest row."""
    kernels: list[Ints] = []
    screen = Screen(weights, homogeneity, least_size)
    while True:
        found = sorted(_one_pass(weights, screen, pool, least_size, max_cut_size), key=lambda rows: rows[0])
        if not found:
            return kernels
        kernels += found
        pool = weights.part(pool, ~np.isin(pool.rows, np.concatenate(found)))


def _one_pass(weights: Weights, screen: "Screen", pool: Group, least_size: int, max_cut_size: int) -> Iterator[Ints]:
    stack = [pool]
    while stack:
        group = stack.pop()
        if len(group.rows) < least_size:
            continue
        pieces = weights.components(group.rows)
        if not pieces.any():
            screened = screen(group)
            if len(screened.rows) < len(group.rows):
                stack.append(screened)
                continue
            side = failing_cut(weights.matrix(group.rows)) if len(group.rows) <= max_cut_size else None
            if side is None:
                yield group.rows
                continue
            pieces = side.astype(np.int64)
        stack += [weights.part(group, pieces == piece) for piece in np.flatnonzero(np.bincount(pieces) >= least_size)]


# The minimum-cut test.


def failing_cut(weights: Floats) -> Bools | None:
    """One side of the positive graph's minimum cut, if all the weights across it sum to 0 or less.

    Every row of `weights` must have a positive sum, as screening ensures, so a cut around one vertex passes.
    """
    if np.count_nonzero(weights > 0) == weights.size - len(weights):
        return None
    positive = np.maximum(weights, 0)
    if only_single_vertices_cut_least(positive):
        return None
    side = minimum_cut(positive)
    return None if weights[np.ix_(side, ~side)].sum() > 0 else side


def only_single_vertices_cut_least(positive: Floats) -> bool:
    """True only if every cut with two or more vertices on each side outweighs the cut around the lightest vertex.

    A vertex on a side of s of the n vertices sends n - s edges across, which weigh at least its n - s lightest.
    The s smallest such sums therefore bound the cut from below. Takes O(n^2 log n).
    """
    size = len(positive)
    lightest = np.cumsum(np.sort(positive, axis=1), axis=1)  # column j sums j edges, the diagonal's 0 coming first
    sides = np.arange(2, size // 2 + 1)
    crossing = np.sort(lightest.T[size - sides], axis=1)
    bounds = crossing.sum(axis=1, where=np.arange(size) < sides[:, None])
    return bool(np.all(bounds > lightest[:, -1].min()))


def minimum_cut(positive: Floats) -> Bools:
    """One side of a minimum cut (Stoer & Wagner 1997), in O(n^3). Ties go to the lowest vertex and earliest phase."""
    side = np.zeros(len(positive), np.bool_)
    _stoer_wagner(positive.copy(), np.arange(len(positive)), side)
    return side


@kernel
def _stoer_wagner(weights: Floats, merged_into: Ints, side: Bools) -> None:
    size, least = len(weights), np.inf
    attachment = np.empty(size)
    # Non-negative doubles order as their bits do, with -inf below all; an integer maximum vectorises.
    bits = attachment.view(np.int64)
    for remaining in range(size, 1, -1):
        for j in range(size):
            attachment[j] = 0.0 if merged_into[j] == j else -np.inf
        last = before = 0
        for _ in range(remaining - 1):
            attachment[last] = -np.inf
            for j in range(size):
                attachment[j] += weights[last, j]
            most = 0
            for j in range(size):
                most = max(most, bits[j])
            before = last
            for j in range(size):
                if bits[j] == most:
                    last = j
                    break
        if attachment[last] < least:
            least = attachment[last]
            for j in range(size):
                side[j] = merged_into[j] == last
        low, high = min(before, last), max(before, last)
        for j in range(size):
            weights[low, j] = weights[j, low] = weights[low, j] + weights[high, j]
            if merged_into[j] == high:
                merged_into[j] = low


# Screening.


class Dropped(NamedTuple):
    left: Group
    moments: Floats
    strongest: float  # the highest positive sum that a row had when it was dropped


class Screen:
    """Drops the row of least positive weight from a group, until the rest are homogeneous enough.

    Each pass screens nearly the same rows as the last, and at first drops them in nearly the same order. So screening
    goes in stages, and remembers the group at the end of each. From that, the next pass guesses which rows the stage
    may drop, and works on those alone. It then checks the guess, so the result is always that of working on all rows.
    """

    def __init__(self, weights: Weights, homogeneity: float, least_size: int) -> None:
        self._weights, self._homogeneity, self._least_size = weights, homogeneity, least_size
        self._earlier: dict[int, Dropped] = {}  # by the number of rows left

    def __call__(self, group: Group) -> Group:
        """The rows that are homogeneous enough and have positive totals; or too few for a kernel."""
        moments, on_track = _moments_of(self._weights.profiles[group.rows]), True
        for step in range(math.isqrt(len(group.rows) - 1) // STAGE, 0, -1):
            size = (STAGE * step) ** 2
            if size < max(FEWEST_STAGED_ROWS, self._least_size):
                break
            earlier = self._earlier.get(size)
            guided = self._guided(earlier, group, moments, size) if earlier and on_track else None
            stage = guided or self._drop(group, moments, size)
            group, moments = stage.left, stage.moments
            if len(group.rows) > size:
                break
            self._earlier[size] = stage
            if earlier:
                next_drops = size - (STAGE * (step - 1)) ** 2
                on_track = bool(
                    np.count_nonzero(~self._among(group.rows, earlier.left.rows)) < MOST_CHANGE * next_drops
                )
        return self._drop(group, moments, self._least_size - 1).left

    def _drop(self, group: Group, moments: Floats, fewest: int, others: int = 0) -> Dropped:
        return _drop_weakest(self._weights, group, moments, self._homogeneity, fewest, others)

    def _guided(self, stage: Dropped, group: Group, moments: Floats, size: int) -> Dropped | None:
        """The stage that takes `group` down to `size`, guided by an earlier one. None if every guess was wrong."""
        for _ in range(GUESSES):
            before = stage.left
            strong = before.sums[POSITIVE] > MARGIN * stage.strongest
            safe = before.only(strong & self._among(before.rows, group.rows))
            stage = self._sparing(safe, before, group, moments, size)
            # Positive sums only fall, so a row that ends above all that were dropped was never the weakest.
            if np.all(stage.left.sums[POSITIVE][self._among(stage.left.rows, safe.rows)] > stage.strongest):
                return stage
        return None

    def _sparing(self, safe: Group, before: Group, group: Group, moments: Floats, size: int) -> Dropped:
        """A stage that drops none of the rows that are `safe`. Those come with the sums that they had in `before`."""
        stage = self._drop(group.only(~self._among(group.rows, safe.rows)), moments, size, len(safe.rows))
        rows = np.concatenate([safe.rows, stage.left.rows])
        gone, joined = before.rows[~self._among(before.rows, rows)], rows[~self._among(rows, before.rows)]
        if len(gone) + len(joined) < len(group.rows) - len(rows):
            safe = self._weights.changed(safe, gone=gone, joined=joined)
        else:
            dropped = group.rows[~self._among(group.rows, rows)]
            safe = self._weights.changed(group.only(self._among(group.rows, safe.rows)), gone=dropped)
        order = np.argsort(rows, kind="stable")
        return stage._replace(left=Group(rows[order], np.hstack([safe.sums, stage.left.sums]).take(order, axis=1)))

    def _among(self, rows: Ints, others: Ints) -> Bools:
        marked = np.zeros(len(self._weights.profiles), bool)
        marked[others] = True
        return marked[rows]


class _Rows(NamedTuple):
    """Rows with their profiles and sums. The caller keeps the number of entries that are in use."""

    rows: Ints
    columns: Floats
    sums: Floats


def _moments_of(profiles: Floats) -> Floats:
    """The sum of the profiles, and then that of their squares. A group's homogeneity follows from them."""
    return np.append(profiles.sum(axis=0, dtype=np.float64), np.square(profiles, dtype=np.float64).sum())


def _drop_weakest(
    weights: Weights, group: Group, moments: Floats, homogeneity: float, fewest: int, others: int = 0
) -> Dropped:
    """Drop rows until `fewest` are left, or until the rest are homogeneous enough and their totals are positive.

    `others` is how many more rows the group has, which count in its sums, size and `moments` but are never dropped.

    Each drop changes every other row's sums. But no sum falls by more than the heaviest weight, so the next few drops
    are among a *window* of the weakest rows. They are made there, one by one, and all other rows are then updated at
    once, which is several times quicker.
    """
    survivors = _Rows(group.rows.copy(), columns_of(weights.profiles, group.rows), padded(group.sums))
    window = _Rows(np.zeros_like(survivors.rows), np.zeros_like(survivors.columns), np.zeros_like(survivors.sums))
    heaviest, moments = weights.curve(MOST_SIMILARITY) + 1, moments.copy()
    limits = heaviest, WINDOW_DROPS * heaviest, homogeneity, fewest, others
    count, strongest = _drop(weights.profiles, weights.curve, survivors, window, moments, *limits)
    order = np.argsort(survivors.rows[:count])
    return Dropped(Group(survivors.rows[order], survivors.sums[:, order]), moments, strongest)


@kernel
def _drop(
    profiles: Floats,
    curve: Curve,
    group: _Rows,
    window: _Rows,
    moments: Floats,
    heaviest: float,
    reach: float,
    homogeneity: float,
    fewest: int,
    others: int,
) -> tuple[int, float]:
    """Keep the survivors at the front, and return their count."""
    size, strongest = len(group.rows), 0.0
    places, dropped = np.empty(size, np.int64), np.empty((size, profiles.shape[1]), np.float32)
    while size and others + size > fewest and not _passes_screen(moments, others + size, homogeneity, group.sums, size):
        edge = _least_positive_sum(group.sums, size) + reach
        width = _open_window(profiles, group, size, edge, window, places)
        count = 0
        while count < min(width, others + size - fewest):
            weakest = _weakest(window, width)
            if window.sums[POSITIVE, weakest] > edge - count * heaviest:
                break
            if count and _passes_screen(moments, others + size - count, homogeneity, window.sums, width):
                break
            strongest = max(strongest, window.sums[POSITIVE, weakest])
            for sample in range(profiles.shape[1]):
                value = dropped[count, sample] = profiles[window.rows[weakest], sample]
                moments[sample] -= value
                moments[-1] -= np.float64(value) * value
            window.sums[TOTAL, weakest] = window.sums[POSITIVE, weakest] = np.inf
            subtract_weights(dropped[count : count + 1], window.columns, width, curve, window.sums)
            count += 1
        for member in range(width - 1, -1, -1):
            if window.sums[POSITIVE, member] == np.inf:
                size -= 1
                _copy_row(group.rows[size], profiles, group.sums, size, group, places[member])
        subtract_weights(dropped[:count], group.columns, size, curve, group.sums)
    return size, strongest


@register_jitable(forceinline=True)
def _passes_screen(moments: Floats, size: int, homogeneity: float, sums: Floats, count: int) -> bool:
    """Whether the group is homogeneous enough, and the first `count` totals are positive."""
    similarity = -moments[-1]
    for sample in range(len(moments) - 1):
        similarity += moments[sample] * moments[sample]
    if similarity < homogeneity * size * (size - 1):
        return False
    not_positive = 0
    for place in range(count):
        not_positive += sums[TOTAL, place] <= 0
    return not not_positive


@register_jitable(forceinline=True)
def _open_window(profiles: Floats, group: _Rows, size: int, edge: float, window: _Rows, places: Ints) -> int:
    """Copy the rows whose positive sum is at most `edge`, note their `places`, and return their count."""
    width = 0
    for first in range(0, size, VECTOR_WIDTH):
        bits = at_most(load(group.sums, POSITIVE * group.sums.shape[1] + first), edge)
        bits &= (1 << min(VECTOR_WIDTH, size - first)) - 1
        while bits:
            place = first + lowest_bit(bits)
            _copy_row(group.rows[place], profiles, group.sums, place, window, width)
            places[width] = place
            width += 1
            bits &= bits - 1
    return width


@register_jitable(forceinline=True)
def _copy_row(row: int, profiles: Floats, sums: Floats, place: int, to: _Rows, new_place: int) -> None:
    to.rows[new_place] = row
    to.sums[TOTAL, new_place], to.sums[POSITIVE, new_place] = sums[TOTAL, place], sums[POSITIVE, place]
    set_column(profiles, row, to.columns, new_place)


@register_jitable(forceinline=True)
def _least_positive_sum(sums: Floats, count: int) -> float:
    """The least positive sum. Non-negative doubles order as their bits do, and an integer minimum vectorises."""
    least = np.float64(np.inf).view(np.int64)
    for place in range(count):
        least = min(least, np.float64(sums[POSITIVE, place]).view(np.int64))
    return np.int64(least).view(np.float64)


@register_jitable(forceinline=True)
def _weakest(window: _Rows, width: int) -> int:
    """The place of the least positive sum, and lowest row."""
    least, found = _least_positive_sum(window.sums, width), NO_KEY
    for place in range(width):
        found = min(found, (window.rows[place] << 32) + place if window.sums[POSITIVE, place] == least else NO_KEY)
    return found % 2**32
