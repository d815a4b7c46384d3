"""A compiled `unions.union_sizes` for very many items, whose time grows with the pairs that share a cluster."""

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import VECTOR_WIDTH, aligned_zeros, bits_set, either, load, zeros
from clustrobust._utils.arrays import Ints
from clustrobust.metrics.unions import member_bits
from clustrobust.runs import Run

ITEMS_PER_VISIT = 1000  # whose bits are joined in the time that it takes to visit one; it affects speed alone


def union_sizes(run: Run, starts: Ints, counts: Ints) -> Ints:
    """An item's small clusters are visited member by member, and its large ones joined as sets of bits."""
    visits = np.append(0, np.cumsum(run.sizes[run.clusters]))
    large = (visits[starts + counts] - visits[starts]) * ITEMS_PER_VISIT > counts * run.item_count
    sizes = np.zeros(len(starts), np.int64)
    for selected, count_with in ((large, _by_bits), (~large, _by_visits)):
        if selected.any():
            ends = np.cumsum(counts[selected])
            entries = np.repeat(starts[selected] + counts[selected] - ends, counts[selected]) + np.arange(ends[-1])
            sizes[selected] = count_with(run, run.clusters[entries].astype(np.uint32), ends)
    return sizes


def _by_visits(run: Run, clusters: Ints, ends: Ints) -> Ints:
    members = (np.sort(run.clusters.astype(np.int64) << 32 | run.items) % 2**32).astype(np.uint32)
    sizes = np.zeros(len(ends), np.int64)
    _visit(clusters, ends, members, np.append(0, np.cumsum(run.sizes)), np.full(run.item_count, -1, np.int32), sizes)
    return sizes


def _by_bits(run: Run, clusters: Ints, ends: Ints) -> Ints:
    sizes = np.zeros(len(ends), np.int64)
    for bits, row_of in member_bits(run, VECTOR_WIDTH):
        vectors = aligned_zeros((len(bits), VECTOR_WIDTH), np.uint64)
        vectors[:, : bits.shape[1]] = bits
        _join(clusters, ends, row_of, vectors, sizes)
    return sizes


@kernel
def _visit(clusters: Ints, ends: Ints, members: Ints, first_members: Ints, seen_by: Ints, sizes: Ints) -> None:
    """`clusters` lists those of one item after another, up to each one's end."""
    start = 0
    for item in range(len(ends)):
        count = 0
        for cluster in clusters[start : ends[item]]:
            for place in range(first_members[cluster], first_members[cluster + 1]):
                member = members[np.uint64(place)]
                count += seen_by[member] != item
                seen_by[member] = item
        sizes[item], start = count, ends[item]


@kernel
def _join(clusters: Ints, ends: Ints, row_of: Ints, bits: Ints, sizes: Ints) -> None:
    start = 0
    for item in range(len(ends)):
        union = zeros(bits)
        for entry in range(start, ends[item]):
            union = either(union, load(bits, row_of[clusters[np.uint64(entry)]] * VECTOR_WIDTH))
        sizes[item] += bits_set(union)
        start = ends[item]
