"""How far apart clusters of cells lie, in standard deviations, and merging those that lie too close."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.runs import UNCLUSTERED, largest_first

MAX_SEPARATION = 1000  # for clusters with no spread
CELLS_PER_DIMENSION = 4  # with fewer cells, some direction separates any two sets
FEWEST_COMPARED = 2 * CELLS_PER_DIMENSION  # in two clusters together


class _Cloud(NamedTuple):
    size: int
    centre: Floats
    scatter: Floats

    @classmethod
    def of(cls, points: Floats) -> "_Cloud":
        centred = points - points.mean(axis=0)
        return cls(len(points), points.mean(axis=0), centred.T @ centred)

    def joined(self, other: "_Cloud") -> "_Cloud":
        size, step = self.size + other.size, other.centre - self.centre
        between = np.outer(step, step) * (self.size * other.size / size)
        return _Cloud(size, self.centre + step * other.size / size, self.scatter + other.scatter + between)


def separations(points: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """Each cluster's distance to its closest other, and which that is. NaN and -1 if it is alone."""
    distances = _distances(_clouds(points, labels))
    if len(distances) < 2:
        return np.full(len(distances), np.nan), np.full(len(distances), -1)
    return distances.min(axis=1), distances.argmin(axis=1)


def merged(points: Floats, labels: Ints, thresholds: Sequence[float]) -> Iterator[Ints]:
    """For each threshold in ascending order, the labels once the closest two clusters are at least that far apart."""
    clouds = _clouds(points, labels)
    distances, merged_into = _distances(clouds), np.arange(len(clouds))
    for threshold in thresholds:
        while distances.min(initial=np.inf) < threshold:
            kept, gone = np.unravel_index(distances.argmin(), distances.shape)
            clouds[kept] = clouds[kept].joined(clouds[gone])
            merged_into[merged_into == gone] = kept
            distances[gone] = distances[:, gone] = np.inf
            for other in np.setdiff1d(merged_into, kept):
                distances[kept, other] = distances[other, kept] = _distance(clouds[kept], clouds[other])
        yield largest_first(np.append(merged_into, UNCLUSTERED)[labels])


def _clouds(points: Floats, labels: Ints) -> list[_Cloud]:
    return [_Cloud.of(points[labels == cluster]) for cluster in range(labels.max() + 1)]


def _distances(clouds: Sequence[_Cloud]) -> Floats:
    distances = np.full((len(clouds), len(clouds)), np.inf)
    for first, second in combinations(range(len(clouds)), 2):
        distances[first, second] = distances[second, first] = _distance(clouds[first], clouds[second])
    return distances


def _distance(first: _Cloud, second: _Cloud) -> float:
    """Mahalanobis' distance between the centres under the pooled covariance, minus what chance adds to it.

    One standard error is taken off too, since among many small clusters some seem far apart. The two halves of one
    Gaussian are 2.65 apart, whatever its shape. Two tiny clusters cannot be measured, and are never the closest.
    """
    size, step, noise = first.size + second.size, first.centre - second.centre, 1 / first.size + 1 / second.size
    if size < FEWEST_COMPARED:
        return MAX_SEPARATION
    variances, axes = np.linalg.eigh(first.joined(second).scatter)
    dimensions = min(size // CELLS_PER_DIMENSION, int(np.sum(variances > 1e-12 * variances[-1])))
    if not dimensions:
        return 0.0
    # From the share of the pair's scatter that lies between them, which stays defined if neither has any spread.
    between = np.sum((step @ axes[:, -dimensions:]) ** 2 / variances[-dimensions:]) / noise
    square = (size - dimensions - 3) * noise * between / max(1 - between, 1e-12) - dimensions * noise
    distance = np.sqrt(np.clip(square, 0, MAX_SEPARATION**2))
    return max(0, distance - np.sqrt(noise + distance**2 / (2 * (size - dimensions))))
