"""Counting the items that share a cluster, exactly, without listing the pairs."""

from collections.abc import Iterator, Sequence

import numpy as np

from clustrobust.arrays import Ints
from clustrobust.runs import Run

BLOCK_ITEMS = 4096  # partners counted at a time: a cluster's members among them are one row of bits
BATCH_ROWS = 1024  # rows of bits gathered at a time, few enough to stay in the processor's cache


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

    That is the size of the union of the item's clusters, less one. The union is an OR of bit sets, taken over one
    block of partners at a time and once for all items that are in the same clusters. For n items and r runs it costs
    at most n^2 r / 64 word operations, whatever the clusters' sizes, and O(n r) memory.
    """
    pooled = pool(runs)
    _, examples, kinds = np.unique(kinds_of_item(pooled), return_index=True, return_inverse=True)
    batches = list(_batches(pooled, examples))
    cluster_count = len(pooled.sizes)
    union_sizes = np.zeros(len(examples), np.int64)
    for start in range(0, pooled.item_count, BLOCK_ITEMS):
        bits, row_of = _member_bits(pooled, cluster_count, start)
        for batch, clusters in batches:
            unions = np.bitwise_or.reduce(bits.take(row_of.take(clusters), axis=0), axis=0)
            union_sizes[batch] += np.bitwise_count(unions).sum(axis=1, dtype=np.uint16)
    return np.maximum(union_sizes - 1, 0)[kinds]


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


def kinds_of_item(run: Run) -> Ints:
    """A number for each item, equal for two items exactly when they are in the same set of clusters."""
    starts, counts = _entries(run)
    cluster_count = len(run.sizes)
    kinds = np.zeros(run.item_count, np.int64)
    items = np.arange(run.item_count)
    unused = 1
    for depth in range(counts.max(initial=0)):
        items = items[counts[items] > depth]
        keys = kinds[items] * cluster_count + run.clusters[starts[items] + depth]
        distinct, refined = np.unique(keys, return_inverse=True)
        kinds[items] = unused + refined
        unused += len(distinct)
    return kinds


def _entries(run: Run) -> tuple[Ints, Ints]:
    """Where each item's entries start, and how many it has."""
    counts = np.bincount(run.items, minlength=run.item_count)
    return np.cumsum(counts) - counts, counts


def _batches(run: Run, items: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Positions in `items` that are in equally many clusters, with those clusters as the columns of a matrix."""
    starts, counts = (values[items] for values in _entries(run))
    for count in np.unique(counts[counts > 0]).tolist():
        alike = np.flatnonzero(counts == count)
        step = max(BATCH_ROWS // count, 1)
        for first in range(0, len(alike), step):
            batch = alike[first : first + step]
            yield batch, run.clusters[starts[batch] + np.arange(count)[:, None]]


def _member_bits(run: Run, cluster_count: int, start: int) -> tuple[Ints, Ints]:
    """The members of each cluster among one block of items, and each cluster's row. Row 0 is empty."""
    block = slice(*np.searchsorted(run.items, np.array([start, start + BLOCK_ITEMS], run.items.dtype)))
    present, rows = np.unique(run.clusters[block], return_inverse=True)
    row_of = np.zeros(cluster_count, np.intp)
    row_of[present] = np.arange(1, len(present) + 1)
    words, places = np.divmod(run.items[block] - start, 64)
    bits = np.zeros((len(present) + 1, words.max(initial=0) + 1), np.uint64)
    np.bitwise_or.at(bits, (rows + 1, words), np.uint64(1) << places.astype(np.uint64))
    return bits, row_of
