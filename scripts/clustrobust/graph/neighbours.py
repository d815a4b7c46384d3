"""Exact nearest neighbours by Euclidean distance, and their graph."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.parallel import ordered_map

BLOCK = 4096  # rows whose neighbours one thread seeks at a time


def nearest(points: Floats, count: int, threads: int = 1, rows: Ints | None = None) -> Ints:
    """The `count` nearest others of each point, or of each of `rows`, the nearest first. Costs O(points^2 columns)."""
    from sklearn.neighbors import NearestNeighbors  # slow to import, and most jobs of `choose` seek none

    centred = points - points.mean(axis=0)  # distances come from dot products, which lose digits far from the origin
    index = NearestNeighbors(n_neighbors=min(count + 1, len(points)), algorithm="brute").fit(centred)

    def search(block: Ints) -> Ints:
        with threadpool_limits(1, "openmp"):  # this limit holds for one thread only
            found = index.kneighbors(centred[block], return_distance=False)
        # Among equal points, a point need not be its own nearest.
        return np.take_along_axis(found, np.argsort(found == block[:, None], axis=1, kind="stable")[:, :-1], axis=1)

    rows = np.arange(len(points)) if rows is None else rows
    return np.vstack(list(ordered_map(search, np.split(rows, range(BLOCK, len(rows), BLOCK)), threads)))


def nearest_among(points: Floats, known: Ints, drawn: Ints, count: int) -> Ints:
    """`nearest(points[drawn], count)`, read from `known`, which are longer lists of neighbours among all points."""
    count = min(count, len(drawn) - 1)
    position = np.full(len(points), -1)
    position[drawn] = np.arange(len(drawn))
    lists = position[known[drawn]]
    found = np.take_along_axis(lists, np.argsort(lists < 0, axis=1, kind="stable")[:, :count], axis=1)
    too_short = np.flatnonzero(found[:, -1] < 0)
    if len(too_short):
        found[too_short] = nearest(points[drawn], count, rows=too_short)
    return found


def neighbour_graph(neighbours: Ints) -> csr_array:
    """An edge of weight 1 wherever either point lists the other."""
    size, count = neighbours.shape
    listed = csr_array((np.ones(neighbours.size), neighbours.flatten(), np.arange(size + 1) * count), (size, size))
    listed.sort_indices()
    return listed.maximum(listed.T)
