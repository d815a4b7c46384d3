"""The transforms that put values on a log scale. Each works in place, since the matrix may be large."""

import numpy as np

from clustrobust.arrays import Bools, Floats

TRANSFORMS = ("auto", "log2", "log2p1", "logcpm", "none")


def log2(matrix: Floats) -> None:
    """Values at or below zero become gaps; there is no pseudocount."""
    matrix[matrix <= 0] = np.nan
    np.log2(matrix, out=matrix)


def log2p1(matrix: Floats) -> None:
    matrix += 1
    np.log2(matrix, out=matrix)


def log_cpm(counts: Floats) -> Bools:
    """log2(CPM + 1). Returns the rows that are under 1 CPM in at most half the samples.

    Library sizes are the column sums over all rows. A sample without counts has no CPM, and becomes gaps.
    """
    sizes = column_sums(counts)
    counts *= 1e6
    counts /= np.where(sizes > 0, sizes, np.nan)
    expressed = 2 * np.count_nonzero(counts < 1, axis=1) <= counts.shape[1]
    log2p1(counts)
    return expressed


def column_sums(matrix: Floats) -> Floats:
    sums = matrix.sum(axis=0)
    return np.nansum(matrix, axis=0) if np.isnan(sums).any() else sums
