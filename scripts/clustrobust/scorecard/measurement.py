"""What measuring one metric gives, and the low-dimensional views in which the geometric metrics are measured."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustrobust._utils.arrays import Floats

FLATNESS = 1e-9  # width over length below which a set's volume is taken for rounding error


@dataclass(frozen=True)
class Measurement:
    """It holds no weights, so that a change of weights needs no new measurement."""

    items: int
    value: float | None = None  # None if the metric is undefined, and `reason` then says why
    low: float | None = None
    high: float | None = None
    reference: float | None = None  # what the default weights take from the data: ln(dC), G_max, D_max or max E_i
    trials: int | None = None  # those behind `value`
    detail: str = ""
    reason: str = ""


def mean_with_interval(values: Sequence[float]) -> tuple[float, float | None, float | None]:
    """The mean, and two standard errors below and above it. One value has no interval."""
    mean = statistics.fmean(values)
    if len(values) < 2:
        return mean, None, None
    margin = 2 * statistics.stdev(values) / math.sqrt(len(values))
    return mean, mean - margin, mean + margin


def principal_components(points: Floats, count: int) -> Floats:
    """Coordinates along the first `count` principal components."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, : -count - 1 : -1]
    # Unlike BLAS, this rounds every row alike, so that equal points stay equal.
    return np.einsum("ij,jk->ik", centred, axes)


def is_flat(points: Floats) -> bool:
    """Whether the points span fewer dimensions than they have coordinates, so that they enclose nothing."""
    count, dimensions = points.shape
    return count <= dimensions or bool(np.linalg.matrix_rank(points - points[0], rtol=FLATNESS) < dimensions)
