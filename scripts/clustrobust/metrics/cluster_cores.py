"""Cores, the groups of genes that every run keeps together, and the expression pattern that a group shares."""

from collections.abc import Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.missing import unit_rows
from clustrobust.metrics.pairs import membership_patterns, pool
from clustrobust.runs import UNCLUSTERED, Run


def find_cores(runs: Sequence[Run]) -> Run:
    """Groups of two or more items that are clustered, and identically, in every run.

    The largest comes first; of two equally large, the one with the earlier first item.
    """
    always = np.ones(runs[0].item_count, bool)
    for run in runs:
        always &= np.bincount(run.items[run.sizes[run.clusters] > 1], minlength=run.item_count) > 0
    patterns = membership_patterns(pool(runs))
    _, first, groups, sizes = np.unique(patterns, return_index=True, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.lexsort((first, -sizes)))
    return Run.from_labels("cores", np.where(always & (sizes[groups] > 1), ranks[groups], UNCLUSTERED))


def leading_pattern(matrix: Floats) -> tuple[Ints, float]:
    """The sign of each row's correlation with the rows' first principal component, and the share that it explains.

    The component points the way most rows do, or the first row's way on a tie. The plain mean would not serve:
    it cancels in the clusters of methods that join a pattern with its mirror image.
    """
    left, strengths, _ = np.linalg.svd(unit_rows(matrix), full_matrices=False)
    signs = np.where(left[:, 0] < 0, -1, 1)
    return signs * np.sign(signs.sum() or signs[0]), float(strengths[0] ** 2 / len(matrix))


def mean_profile(matrix: Floats) -> tuple[Floats, Floats]:
    """Mean and population sd, by sample, of the standardised rows; NaN for a sample that no row has.

    When one pattern explains most of the rows' variance, the rows that mirror it have their sign reversed first.
    """
    rows = (matrix - np.nanmean(matrix, axis=1, keepdims=True)) / np.nanstd(matrix, axis=1, keepdims=True)
    signs, explained = leading_pattern(matrix)
    if explained > 0.5:
        rows *= signs[:, None]
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(rows, axis=0) / counts
        return mean, np.sqrt(np.nansum((rows - mean) ** 2, axis=0) / counts)
