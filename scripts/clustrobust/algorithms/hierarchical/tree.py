"""Agglomeration of a condensed distance matrix, and cuts of the tree."""

import numpy as np
from numba import njit

from clustrobust.algorithms.hierarchical.distances import row_offsets
from clustrobust.arrays import Floats, Ints

LINKAGES = ("average", "complete", "mcquitty", "ward")
AVERAGE, COMPLETE, MCQUITTY = 0, 1, 2
STALE = -1


def agglomerate(distances: Floats, count: int, linkage: str) -> Ints:
    """Merge the closest two clusters until one is left, overwriting `distances`.

    Returns the merges in order, each as the lowest rows of its two clusters, the lower first. Ties go to the lowest
    rows. Each cluster keeps its nearest neighbour among the later ones; when that neighbour is merged, the distance
    stays as a lower bound and the row is searched again only once the bound is the smallest of all (the generic
    algorithm of Müllner 2011, arXiv:1109.2378). Searches thus read memory in order, which a nearest-neighbour chain
    cannot. Costs O(count^2) in practice and O(count^3) at worst.
    """
    merges = np.empty((count - 1, 2), np.int64)
    bounds = np.full(count, -np.inf)
    bounds[-1] = np.inf
    leaves = 1 << (count - 1).bit_length()
    tournament = np.minimum(np.arange(-leaves, leaves), count - 1)
    for node in range(leaves - 1, 0, -1):
        tournament[node] = tournament[2 * node]
    _merge_all(
        distances,
        row_offsets(count),
        LINKAGES.index(linkage),
        np.arange(count),
        np.ones(count),
        np.full(count, STALE),
        bounds,
        tournament,
        merges,
    )
    return merges


def cut(merges: Ints, clusters: int) -> Ints:
    """Each item's cluster, named by its lowest row, when exactly `clusters` are left."""
    count = len(merges) + 1
    labels = np.arange(count)
    kept, absorbed = merges[: count - clusters].T
    labels[absorbed] = kept
    while not np.array_equal(labels, roots := labels[labels]):
        labels = roots
    return labels


@njit(cache=True, nogil=True, error_model="numpy")
def _merge_all(
    distances: Floats,
    offsets: Ints,
    linkage: int,
    active: Ints,
    sizes: Floats,
    nearest: Ints,
    bounds: Floats,
    tournament: Ints,
    merges: Ints,
) -> None:
    """`active[:left]` lists the clusters in ascending order, and `tournament[1]` has the smallest bound."""
    for step in range(len(merges)):
        left = len(active) - step
        kept = tournament[1]
        while nearest[kept] == STALE:
            smallest, neighbour, offset = np.inf, kept, offsets[kept]
            place = left - 1
            while active[place] > kept:
                if distances[offset + active[place]] <= smallest:
                    smallest, neighbour = distances[offset + active[place]], active[place]
                place -= 1
            nearest[kept] = neighbour
            _set_bound(bounds, tournament, kept, smallest)
            kept = tournament[1]

        absorbed, height = nearest[kept], bounds[kept]
        merges[step, 0], merges[step, 1] = kept, absorbed
        kept_size, absorbed_size = sizes[kept], sizes[absorbed]
        for place in range(left):
            other = active[place]
            if other > absorbed:
                active[place - 1] = other
            if other == kept or other == absorbed:  # noqa: SIM109
                continue
            to_kept = offsets[min(other, kept)] + max(other, kept)
            first, second = distances[to_kept], distances[offsets[min(other, absorbed)] + max(other, absorbed)]
            # The Lance-Williams updates.
            if linkage == AVERAGE:
                merged = (kept_size * first + absorbed_size * second) / (kept_size + absorbed_size)
            elif linkage == COMPLETE:
                merged = max(first, second)
            elif linkage == MCQUITTY:
                merged = (first + second) / 2
            else:
                size = sizes[other]
                merged = (kept_size + size) * first + (absorbed_size + size) * second - size * height
                merged /= kept_size + absorbed_size + size
            distances[to_kept] = merged
            if nearest[other] == kept or nearest[other] == absorbed:
                nearest[other] = STALE
            if other < kept and merged < bounds[other]:  # only by rounding
                nearest[other] = kept
                _set_bound(bounds, tournament, other, merged)
        sizes[kept] += absorbed_size
        nearest[kept] = STALE
        _set_bound(bounds, tournament, kept, -np.inf)
        _set_bound(bounds, tournament, absorbed, np.inf)


@njit(cache=True, nogil=True)
def _set_bound(bounds: Floats, tournament: Ints, cluster: int, bound: float) -> None:
    """Replay the cluster's matches: each node holds whichever of its two children has the smaller bound."""
    bounds[cluster] = bound
    node = (len(tournament) // 2 + cluster) // 2
    while node:
        lower, higher = tournament[2 * node], tournament[2 * node + 1]
        tournament[node] = lower if bounds[lower] <= bounds[higher] else higher
        node //= 2
