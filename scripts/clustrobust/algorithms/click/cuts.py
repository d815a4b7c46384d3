"""The minimum-cut test that makes a screened group a kernel."""

import numpy as np

from clustrobust.arrays import Bools, Floats, Ints
from clustrobust.kernels import kernel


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
