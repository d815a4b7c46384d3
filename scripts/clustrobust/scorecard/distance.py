"""Intercluster distance: how evenly the clusters lie apart (Alexander & Akhmametyeva 2017)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from clustrobust.arrays import Floats, Ints
from clustrobust.scorecard.measurement import Measurement

BLOCK_CELLS = 500_000


def intercluster_distance(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """D, the sum over cluster pairs of their smallest point-to-point distance; its reference is D_max.

    Every pair of points in different clusters is compared once. Memory is linear in the points.
    """
    if not clusters:
        return Measurement(len(points), reason="the run has no clusters")
    total = largest = 0.0
    for gaps in _gaps_to_later_clusters(points, clusters):
        total += float(gaps.sum())
        largest = max(largest, float(gaps.max()))
    pairs = len(clusters) * (len(clusters) - 1) // 2
    detail = f"mean distance {total / pairs:.4g}; largest {largest:.4g}" if pairs else "one cluster"
    return Measurement(len(points), total, reference=pairs * largest, detail=detail)


def _gaps_to_later_clusters(points: Floats, clusters: Sequence[Ints]) -> Iterator[Floats]:
    ordered = points[np.concatenate(clusters)]
    bounds = np.cumsum([0, *map(len, clusters)])
    for number in range(len(clusters) - 1):
        start, stop = bounds[number : number + 2]
        own, later = ordered[start:stop], ordered[stop:]
        nearest = np.full(len(later), np.inf)
        step = max(1, BLOCK_CELLS // len(later))
        for first in range(0, len(own), step):
            np.minimum(nearest, cdist(own[first : first + step], later, "sqeuclidean").min(axis=0), out=nearest)
        yield np.sqrt(np.minimum.reduceat(nearest, bounds[number + 1 : -1] - stop))
