"""What measuring one metric gives. It holds no weights, so that new weights need no new measurement."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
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
