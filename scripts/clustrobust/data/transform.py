"""Choosing and applying the transform that puts values on a log scale."""

from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Bools, Floats
from clustrobust.data.source import Source

TRANSFORMS = ("auto", "log2", "logcpm", "none")
_LOG_CEILING = 30  # few log2 intensities pass 20, and a linear array always does


class Choice(NamedTuple):
    transform: str
    reason: str
    warnings: list[str]


def choose_transform(source: Source, requested: str) -> Choice:
    """Follow the request; under `auto`, a DataSet's declared value type; failing that, the values."""
    values = source.matrix[np.isfinite(source.matrix)]
    low, quartile, high, top = np.percentile(values, [0, 25, 99, 100])
    looks_linear = high > 100 or (top - low > 50 and quartile > 0)
    evidence = (
        f"values run from {low:.4g} to {top:.4g}, with lower quartile {quartile:.4g} and 99th percentile {high:.4g}"
    )

    if requested != "auto":
        transform, reason = requested, "requested"
    elif source.value_type:
        transform = "log2" if source.value_type == "count" else "none"
        reason = f"the DataSet declares value type '{source.value_type}'"
    elif source.is_table and low == 0 and np.array_equal(values, np.round(values)):
        transform, reason = "logcpm", "non-negative whole numbers with zeros, as RNA-seq counts are"
    else:
        transform = "log2" if looks_linear else "none"
        reason = f"{'linear' if looks_linear else 'not evidently linear'}: {evidence}"

    warnings = []
    if transform == "none" and looks_linear:
        warnings.append(f"Left unlogged, although the values look linear: {evidence}. Set transform to log2 if so.")
    elif transform == "none" and low >= 0 and requested == "auto" and not source.value_type:
        warnings.append("Left unlogged, although no value is negative. If these are linear, set transform to log2.")
    elif transform != "none" and not looks_linear and top < _LOG_CEILING:
        warnings.append(f"Logged, although the values look small for that: {evidence}. Check the transform.")
    return Choice(transform, reason, warnings)


def log2(matrix: Floats) -> Floats:
    """Values at or below zero become gaps; there is no pseudocount."""
    return np.log2(matrix, where=matrix > 0, out=np.full_like(matrix, np.nan))


def log_cpm(counts: Floats) -> tuple[Floats, Bools]:
    """log2(CPM + 1), and the rows that are under 1 CPM in at most half the samples.

    Library sizes are the column sums over all rows. A sample without counts has no CPM, and becomes gaps.
    """
    sizes = np.nansum(counts, axis=0)
    cpm = counts * 1e6 / np.where(sizes > 0, sizes, np.nan)
    return np.log2(cpm + 1), 2 * np.count_nonzero(cpm < 1, axis=1) <= counts.shape[1]
