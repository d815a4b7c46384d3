"""Agglomeration of a condensed distance matrix, and cuts of the tree. The four linkages and WGCNA share it."""

from typing import Any, NamedTuple

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import prefetch
from clustrobust._utils.arrays import Floats, Ints

AVERAGE, COMPLETE, MCQUITTY, WARD = range(4)
UPDATES = {"average": AVERAGE, "complete": COMPLETE, "mcquitty": MCQUITTY, "ward": WARD}

# These affect speed alone.
BAND = 4  # rows that are interleaved in memory when the matrix is packed
REPACK_AT = 0.7  # the share of the clusters that is left when the matrix is packed again
AHEAD = 96  # rows by which a read down a column is prefetched
SMALL = 6000  # clusters, below which packing saves no time


def agglomerate(distances: Floats, count: int, linkage: str) -> tuple[Ints, Floats]:
    """Merge the closest two clusters until one is left, overwriting `distances`.

    Returns the merges in order, each as the lowest rows of its two clusters, the lower first; and their heights.
    Ties go to the lowest rows.

    Each cluster keeps its nearest neighbour among the later ones; when that neighbour is merged, the distance stays
    as a lower bound and the row is searched again only once the bound is the smallest of all (the generic algorithm
    of Müllner 2011, arXiv:1109.2378). Searches thus read memory in order, which a nearest-neighbour chain cannot.
    Costs O(count^2) in practice and O(count^3) at worst.
    """
    merges, heights = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    bounds = np.full(count, -np.inf)
    bounds[-1] = np.inf
    leaves = 1 << (count - 1).bit_length()
    tournament = np.minimum(np.arange(-leaves, leaves), count - 1)
    for node in range(leaves - 1, 0, -1):
        tournament[node] = tournament[2 * node]
    active, nearest = np.arange(count, dtype=np.uint32), np.full(count, count - 1)
    sizes, first, second = np.ones((3, count))
    matrix, state = Triangle.condensed(distances, count), (sizes, nearest, bounds, tournament, first, second)
    left = count - BAND  # the matrix is first packed as soon as there is room
    while True:
        steps = slice(count - len(active), count - left if left > SMALL else None)
        _merge(*matrix, UPDATES[linkage], active, *state, merges[steps], heights[steps])
        if left <= SMALL:
            return merges, heights
        active = active[:left]
        matrix, left = matrix.repacked(active), int(REPACK_AT * left)


def average_tree(distances: Floats, count: int, spare: Floats | None = None) -> Floats:
    """Average linkage in SciPy's form: each merge's two nodes, its height and its size.

    It works on a copy of `distances`, in the memory of `spare` if that is given.
    """
    copy = np.empty_like(distances) if spare is None else spare[: len(distances)]
    copy[:] = distances
    merges, heights = agglomerate(copy, count, "average")
    heights = np.maximum.accumulate(heights)  # only rounding can put a merge below an earlier one
    nodes, sizes, tree = list(range(count)), [1] * count, []
    for step, (kept, absorbed) in enumerate(merges.tolist()):
        sizes[kept] += sizes[absorbed]
        tree.append((*sorted((nodes[kept], nodes[absorbed])), heights[step], sizes[kept]))
        nodes[kept] = count + step
    return np.array(tree)


def cut(merges: Ints, clusters: int) -> Ints:
    """Each item's cluster, named by its lowest row, when exactly `clusters` are left."""
    count = len(merges) + 1
    labels = np.arange(count)
    kept, absorbed = merges[: count - clusters].T
    labels[absorbed] = kept
    while True:
        roots = labels[labels]
        if np.array_equal(labels, roots):
            return labels
        labels = roots


def row_offsets(count: int) -> Ints:
    """In SciPy's condensed order, the distance between items i < j is at `row_offsets(count)[i] + j`."""
    rows = np.arange(count, dtype=np.int64)
    return rows * (2 * count - rows - 3) // 2 - 1


class Triangle(NamedTuple):
    """The distance between items i < j is `distances[offsets[i] + columns[j]]`."""

    distances: Floats
    offsets: Ints
    columns: Ints

    @classmethod
    def condensed(cls, distances: Floats, count: int) -> "Triangle":
        return cls(distances, row_offsets(count), np.arange(count, dtype=np.uint32))

    def repacked(self, items: Ints) -> "Triangle":
        """The distances among the ascending `items`, in the same memory. At least BAND others must have gone.

        Rows lie in bands of BAND, interleaved. A read down a column then misses the cache once a band, not once a row.
        """
        places = np.arange(len(items))
        widths = len(items) - places[::BAND]
        starts = BAND * (np.cumsum(widths) - widths - places[::BAND])
        offsets, columns = np.zeros_like(self.offsets), np.zeros_like(self.columns)
        offsets[items], columns[items] = starts[places // BAND] + places % BAND, BAND * places
        _repack(self.distances, self.offsets[items], self.columns[items], np.empty((len(items), BAND)))
        return Triangle(self.distances, offsets, columns)


@kernel
def _repack(distances: Floats, offsets: Ints, columns: Ints, band: Floats) -> None:
    """A band is written only over rows that have been read."""
    count, end, cells = len(offsets), 0, band.ravel()
    for first in range(0, count, BAND):
        for row in range(first, min(first + BAND, count)):
            offset, later, out = offsets[row], columns[row + 1 :], band[row + 1 - first :]
            for place in range(len(later)):
                out[place, row % BAND] = distances[np.uint64(offset + later[place])]
        written = distances[end : end + BAND * (count - first)]
        for cell in range(len(written)):
            written[cell] = cells[cell]
        end += len(written)


@kernel
def _merge(
    distances: Floats,
    offsets: Ints,
    columns: Ints,
    linkage: int,
    active: Ints,
    sizes: Floats,
    nearest: Ints,
    bounds: Floats,
    tournament: Ints,
    first: Floats,
    second: Floats,
    merges: Ints,
    heights: Floats,
) -> None:
    """`active` lists the clusters in ascending order, and `tournament[1]` is the one with the smallest bound."""
    for step in range(len(merges)):
        kept = tournament[1]
        while not sizes[nearest[kept]] or distances[offsets[kept] + columns[nearest[kept]]] != bounds[kept]:
            later = active[np.searchsorted(active, kept) + 1 :]
            nearest[kept], smallest = _nearest_later(distances, offsets[kept], columns, later)
            _set_bound(bounds, tournament, kept, smallest)
            kept = tournament[1]
        absorbed = nearest[kept]
        merges[step, 0], merges[step, 1], heights[step] = kept, absorbed, bounds[kept]

        kept_place, absorbed_place = np.searchsorted(active, kept), np.searchsorted(active, absorbed)
        _gather(distances, offsets, columns, active, kept_place, first)
        _gather(distances, offsets, columns, active, absorbed_place, second)
        _combine(linkage, first, second, sizes[kept], sizes[absorbed], bounds[kept], sizes, active)
        column = columns[kept]
        for place in range(kept_place):
            prefetch(distances, offsets[active[np.uint64(min(place + AHEAD, kept_place))]] + column)
            other: Any = np.int64(active[place])  # one signature for _set_bound
            distances[np.uint64(offsets[other] + column)] = first[place]
            if first[place] < bounds[other]:  # only by rounding
                nearest[other] = kept
                _set_bound(bounds, tournament, other, first[place])
        offset, later, merged = offsets[kept], active[kept_place + 1 :], first[kept_place + 1 :]
        merged[absorbed_place - kept_place - 1], neighbour, smallest = np.inf, 0, np.inf
        for place in range(len(later)):
            distances[np.uint64(offset + columns[later[place]])] = merged[place]
            if merged[place] < smallest:
                neighbour, smallest = later[place], merged[place]
        nearest[kept] = neighbour

        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0
        _set_bound(bounds, tournament, kept, smallest)
        _set_bound(bounds, tournament, absorbed, np.inf)
        later = active[absorbed_place:]
        for place in range(len(later) - 1):
            later[place] = later[place + 1]
        active = active[:-1]


@kernel
def _nearest_later(distances: Floats, offset: int, columns: Ints, later: Ints) -> tuple[int, float]:
    """That cluster and its distance; zero and infinity if there is none.

    Here and elsewhere, an unsigned index spares the test for a negative one.
    """
    neighbour, smallest = 0, np.inf
    for place in range(len(later)):
        distance = distances[np.uint64(offset + columns[later[place]])]
        if distance < smallest:
            neighbour, smallest = later[place], distance
    return neighbour, smallest


@kernel
def _gather(distances: Floats, offsets: Ints, columns: Ints, active: Ints, cluster_place: int, out: Floats) -> None:
    """One cluster's distances to all."""
    cluster = active[cluster_place]
    column = columns[cluster]
    for place in range(cluster_place):
        prefetch(distances, offsets[active[np.uint64(min(place + AHEAD, cluster_place))]] + column)
        out[place] = distances[np.uint64(offsets[active[place]] + column)]
    offset, later, out = offsets[cluster], active[cluster_place + 1 :], out[cluster_place + 1 :]
    for place in range(len(later)):
        out[place] = distances[np.uint64(offset + columns[later[place]])]


@kernel(error_model="numpy")
def _combine(
    linkage: int,
    first: Floats,
    second: Floats,
    first_size: float,
    second_size: float,
    height: float,
    sizes: Floats,
    active: Ints,
) -> None:
    """The Lance-Williams update: turn `first` into the distances from the union of the two clusters."""
    for place in range(len(active)):
        if linkage == AVERAGE:
            first[place] = (first_size * first[place] + second_size * second[place]) / (first_size + second_size)
        elif linkage == COMPLETE:
            first[place] = max(first[place], second[place])
        elif linkage == MCQUITTY:
            first[place] = (first[place] + second[place]) / 2
        else:
            size = sizes[active[place]]
            total = (first_size + size) * first[place] + (second_size + size) * second[place] - size * height
            first[place] = total / (first_size + second_size + size)


@kernel
def _set_bound(bounds: Floats, tournament: Ints, cluster: int, bound: float) -> None:
    """Update the tournament tree, in which each node holds whichever of its two children has the smaller bound."""
    bounds[cluster] = bound
    node = (len(tournament) // 2 + cluster) // 2
    while node:
        lower, higher = tournament[2 * node], tournament[2 * node + 1]
        tournament[node] = lower if bounds[lower] <= bounds[higher] else higher
        node //= 2
