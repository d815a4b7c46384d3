"""The groups of items that every run keeps together."""

from collections.abc import Sequence

import numpy as np

from clustrobust.metrics.pairs import kinds_of_item, pool
from clustrobust.runs import UNCLUSTERED, Run


def find_cores(runs: Sequence[Run]) -> Run:
    """Groups of two or more items that are clustered, and identically, in every run.

    The largest comes first; of two equally large, the one with the earlier first item.
    """
    always = np.ones(runs[0].item_count, bool)
    for run in runs:
        always &= np.bincount(run.items[run.sizes[run.clusters] > 1], minlength=run.item_count) > 0
    kinds = kinds_of_item(pool(runs))
    _, first, groups, sizes = np.unique(kinds, return_index=True, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.lexsort((first, -sizes)))
    return Run.from_labels("cores", np.where(always & (sizes[groups] > 1), ranks[groups], UNCLUSTERED))
