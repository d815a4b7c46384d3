"""How far apart clusters lie. A cloud with no gap can be cut in the same place every time, so stability cannot tell."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Floats, Ints

CELLS_PER_DIMENSION = 4  # with fewer, some direction parts any two sets
FARTHEST = 1000  # for clusters with no spread


class _Cloud(NamedTuple):
    size: int
    centre: Floats
    scatter: Floats


def separations(points: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """Each cluster's distance to its closest other, in standard deviations, and which that is. NaN if it is alone."""
    clouds = [_cloud(points[labels == cluster]) for cluster in range(labels.max() + 1)]
    if len(clouds) < 2:
        return np.full(len(clouds), np.nan), np.full(len(clouds), -1)
    distances = np.full((len(clouds), len(clouds)), np.inf)
    for one, two in combinations(range(len(clouds)), 2):
        distances[one, two] = distances[two, one] = _distance(clouds[one], clouds[two])
    return distances.min(axis=1), distances.argmin(axis=1)


def _cloud(points: Floats) -> _Cloud:
    centred = points - points.mean(axis=0)
    return _Cloud(len(points), points.mean(axis=0), centred.T @ centred)


def _distance(one: _Cloud, two: _Cloud) -> float:
    """Mahalanobis' distance between the centres under the pooled covariance, less what chance adds to it.

    One standard error is taken off too, since among many small clusters some seem far apart. The two halves of one
    Gaussian are 2.65 apart, whatever its shape.
    """
    size, step, noise = one.size + two.size, one.centre - two.centre, 1 / one.size + 1 / two.size
    variances, axes = np.linalg.eigh(one.scatter + two.scatter + np.outer(step, step) / noise)
    dimensions = min(size // CELLS_PER_DIMENSION, int(np.sum(variances > 1e-12 * variances[-1])))
    if not dimensions:
        return 0.0
    # From the share of the pair's scatter that lies between them, which stays defined if neither has any spread.
    between = np.sum((step @ axes[:, -dimensions:]) ** 2 / variances[-dimensions:]) / noise
    square = (size - dimensions - 3) * noise * between / max(1 - between, 1e-12) - dimensions * noise
    distance = np.sqrt(np.clip(square, 0, FARTHEST**2))
    return max(0, distance - np.sqrt(noise + distance**2 / (2 * (size - dimensions))))
