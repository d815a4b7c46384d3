"""The size of the union of each item's clusters, as an OR of bit sets over one block of partners at a time."""

from collections.abc import Iterator

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust.runs import Run

BLOCK_WORDS = 64  # of 64 partners each: a cluster's members among them are one row of bits
BATCH_ROWS = 1024  # rows of bits gathered at a time, few enough to stay in the processor's cache


def union_sizes(run: Run, starts: Ints, counts: Ints) -> Ints:
    """For the items that have `counts` entries of the run from `starts` on."""
    batches, sizes = list(_batches(run, starts, counts)), np.zeros(len(starts), np.int64)
    for bits, row_of in member_bits(run, BLOCK_WORDS):
        for batch, clusters in batches:
            unions = np.bitwise_or.reduce(bits.take(row_of.take(clusters), axis=0), axis=0)
            sizes[batch] += np.bitwise_count(unions).sum(axis=1, dtype=np.uint16)
    return sizes


def member_bits(run: Run, words: int) -> Iterator[tuple[Ints, Ints]]:
    """For each block of items: each cluster's members among them, and each cluster's row. Row 0 is empty."""
    cluster_count = len(run.sizes)
    for first in range(0, run.item_count, 64 * words):
        block = slice(*np.searchsorted(run.items, np.array([first, first + 64 * words], run.items.dtype)))
        present, rows = np.unique(run.clusters[block], return_inverse=True)
        row_of = np.zeros(cluster_count, np.intp)
        row_of[present] = np.arange(1, len(present) + 1)
        word, place = np.divmod(run.items[block] - first, 64)
        bits = np.zeros((len(present) + 1, word.max(initial=0) + 1), np.uint64)
        np.bitwise_or.at(bits, (rows + 1, word), np.uint64(1) << place.astype(np.uint64))
        yield bits, row_of


def _batches(run: Run, starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Items that are in equally many clusters, with those clusters as the columns of a matrix."""
    for count in np.unique(counts[counts > 0]).tolist():
        alike = np.flatnonzero(counts == count)
        step = max(BATCH_ROWS // count, 1)
        for first in range(0, len(alike), step):
            batch = alike[first : first + step]
            yield batch, run.clusters[starts[batch] + np.arange(count)[:, None]]
