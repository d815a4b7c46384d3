"""Three geometric metrics of Alexander & Akhmametyeva (2017).

Homogeneity is how dense and how even each cluster is inside. Intercluster distance is how evenly the clusters lie
apart. Covolume is how much of the data's convex hull the clusters leave empty.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.scorecard.measurement import Measurement, is_flat, principal_components

NEIGHBOURS = 5  # a point's core distance is that to its fifth nearest neighbour
BLOCK_CELLS = 500_000  # distances held at once


def homogeneity(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """G, the sum of h_i over clusters of two or more points; its reference is G_max, their number times max h_i.

    Time is at most quadratic in each cluster's size, and memory linear.
    """
    trees = (reachability_tree(points[members]) for members in clusters if len(members) > 1)
    h = [fisher_distance(float(edges.mean()), float(edges.std())) for edges in trees]
    if not h:
        return Measurement(len(points), reason="no cluster has two or more genes")
    total = math.fsum(h)
    detail = f"mean h_i {total / len(h):.4g}; clusters {len(h)}"
    return Measurement(len(points), total, reference=len(h) * max(h), detail=detail)


def fisher_distance(mean: float, sd: float) -> float:
    """The Fisher-Rao distance from the Gaussian (mean, 1 + sd) to the standard one."""
    excess = (mean**2 / 2 + sd**2) / (2 * (1 + sd))
    return math.sqrt(8) * math.asinh(math.sqrt(excess / 2))  # sqrt(2) arccosh(1 + excess), accurate near 0


def reachability_tree(points: Floats) -> Floats:
    """Edge weights of a minimum spanning tree under mutual reachability distance, by Prim's method."""
    count = len(points)
    itself_and_neighbours = min(NEIGHBOURS + 1, count)
    points = points[KDTree(points).indices]  # a copy with neighbours close in memory, which halves the search
    core = KDTree(points, leafsize=64).query(points, [itself_and_neighbours])[0][:, 0] ** 2
    to_tree = np.full(count, np.inf)  # squared, like `core`
    # Rows from `last` on are in the tree, and row `last` is the one that joined most recently.
    for last in range(count - 1, 0, -1):
        reach = cdist(points[last : last + 1], points[:last], "sqeuclidean")[0]
        np.maximum(reach, core[:last], out=reach)
        np.maximum(reach, core[last], out=reach)
        nearest = np.minimum(to_tree[:last], reach, out=to_tree[:last]).argmin()
        for column in points, core, to_tree:
            column[last - 1], column[nearest] = column[nearest].copy(), column[last - 1].copy()
    return np.sqrt(to_tree[:-1])


def intercluster_distance(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """D, the sum over cluster pairs of their smallest point-to-point distance; its reference is D_max.

    Every pair of points in different clusters is compared once. Memory is linear in the points.
    """
    if not clusters:
        return Measurement(len(points), reason="the run has no clusters")
    total = largest = 0.0
    for distances in _distances_to_later_clusters(points, clusters):
        total += float(distances.sum())
        largest = max(largest, float(distances.max()))
    pairs = len(clusters) * (len(clusters) - 1) // 2
    detail = f"mean distance {total / pairs:.4g}; largest {largest:.4g}" if pairs else "one cluster"
    return Measurement(len(points), total, reference=pairs * largest, detail=detail)


def _distances_to_later_clusters(points: Floats, clusters: Sequence[Ints]) -> Iterator[Floats]:
    ordered = points[np.concatenate(clusters)]
    bounds = np.cumsum([0, *map(len, clusters)])
    for number in range(len(clusters) - 1):
        start, stop = bounds[number : number + 2]
        members, later = ordered[start:stop], ordered[stop:]
        nearest = np.full(len(later), np.inf)
        step = max(1, BLOCK_CELLS // len(later))
        for first in range(0, len(members), step):
            np.minimum(nearest, cdist(members[first : first + step], later, "sqeuclidean").min(axis=0), out=nearest)
        yield np.sqrt(np.minimum.reduceat(nearest, bounds[number + 1 : -1] - stop))


def covolume(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """1 - sum V(cluster) / V(all points), at least 0, with V the convex hull's volume. O(n log n).

    Beyond three features the hulls are those of the first two principal components.
    """
    if not clusters:
        return Measurement(len(points), reason="the run has no clusters")
    if points.shape[1] > 3:
        points = principal_components(points, 2)
    whole = _hull_volume(points)
    if whole == 0:
        return Measurement(len(points), reason="the data's convex hull has no volume")
    filled = sum(_hull_volume(points[members]) for members in clusters) / whole
    return Measurement(len(points), max(0.0, 1 - filled), detail=f"cluster hulls over the data's hull {filled:.4g}")


def _hull_volume(points: Floats) -> float:
    return 0.0 if is_flat(points) else float(ConvexHull(points - points[0]).volume)
