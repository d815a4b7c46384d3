"""Counting the items that share a cluster, exactly, without listing the pairs."""

from collections.abc import Sequence

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust.runs import Run

WORTH_COMPILING = 4e10  # bits to join, which take numpy about as long as numba takes to start


def overlaps(run: Run) -> bool:
    return bool(np.any(run.items[1:] == run.items[:-1]))


def partners_in_run(run: Run) -> Ints:
    """For each item, how many others share a cluster with it."""
    if overlaps(run):
        return partners_in_any([run])
    partners = np.zeros(run.item_count, np.int64)
    partners[run.items] = run.sizes[run.clusters] - 1
    return partners


def partners_in_any(runs: Sequence[Run]) -> Ints:
    """For each item, how many others share a cluster with it in at least one run.

    That is the size of the union of the item's clusters, less one, found once for all items that are in the same
    clusters. For n items and r runs it costs at most n^2 r / 64 word operations, and O(n r) memory.
    """
    pooled = pool(runs)
    _, examples, patterns = np.unique(membership_patterns(pooled), return_index=True, return_inverse=True)
    starts, counts = (values[examples] for values in _entries(pooled))
    if counts.sum() * pooled.item_count < WORTH_COMPILING:
        from clustrobust.metrics.unions import union_sizes
    else:
        from clustrobust.metrics.large_unions import union_sizes
    return np.maximum(union_sizes(pooled, starts, counts) - 1, 0)[patterns]


def pool(runs: Sequence[Run]) -> Run:
    """Every run's clusters of two or more items, as one overlapping clustering."""
    items, clusters, offset = [], [], 0
    for run in runs:
        shared = run.sizes > 1
        kept = shared[run.clusters]
        items.append(run.items[kept].astype(np.int32))
        clusters.append((offset + np.cumsum(shared) - 1).astype(np.int32)[run.clusters[kept]])
        offset += int(shared.sum())
    all_items = np.concatenate(items)
    order = np.argsort(all_items, kind="stable")
    return Run("pooled", runs[0].item_count, all_items[order], np.concatenate(clusters)[order])


def membership_patterns(run: Run) -> Ints:
    """A number for each item, equal for two items exactly when they are in the same set of clusters."""
    starts, counts = _entries(run)
    cluster_count = len(run.sizes)
    patterns = np.zeros(run.item_count, np.int64)
    items = np.arange(run.item_count)
    unused = 1
    for depth in range(counts.max(initial=0)):
        items = items[counts[items] > depth]
        keys = patterns[items] * cluster_count + run.clusters[starts[items] + depth]
        _, refined, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        patterns[items] = unused + refined
        unused += len(sizes)
        items = items[sizes[refined] > 1]
    return patterns


def _entries(run: Run) -> tuple[Ints, Ints]:
    """Where each item's entries start, and how many it has."""
    counts = np.bincount(run.items, minlength=run.item_count)
    return np.cumsum(counts) - counts, counts
