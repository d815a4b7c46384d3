"""Homogeneity: how dense and how even each cluster is inside (Alexander & Akhmametyeva 2017)."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from clustrobust.arrays import Floats, Ints
from clustrobust.scorecard.measurement import Measurement

NEIGHBOURS = 5


def homogeneity(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """G, the sum of h_i over clusters of two or more points; its reference is G_max, their number times max h_i.

    Time is at most quadratic in each cluster's size, and memory linear.
    """
    trees = (reachability_tree(points[members]) for members in clusters if len(members) > 1)
    h = [fisher_distance(float(edges.mean()), float(edges.std())) for edges in trees]
    if not h:
        return Measurement(len(points), reason="no cluster has two items")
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
