"""QT's sweep: at each diameter, grow a candidate from every seed, and take the largest until none is left."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import VECTOR_WIDTH, at_most, count_bits, larger, load, lowest_bit, smallest, store
from clustrobust._utils.arrays import Ints
from clustrobust.algorithms.qt import METHOD
from clustrobust.algorithms.qt.distances import FAR, Distances
from clustrobust.algorithms.task import Task
from clustrobust.parallel import ordered_map
from clustrobust.runs import UNCLUSTERED, Run

WINDOW = 32  # the items that a window would hold if reaches were spread evenly
BURST = 32  # members applied to a block before looking whether any of its items can still join
# The entries of Growth.counts: members, members that `reach` allows for, blocks, and tied items.
SIZE, APPLIED, BLOCKS, TIES = range(4)
# The entries of Seeds.progress: the next seed to look at, the best score so far, and the steps allotted.
NEXT, BEST, USED = range(3)
FOUND, TIED, NO_ROOM = range(3)  # the outcomes of `_find_largest`


def sweep(task: Task) -> Iterator[Run]:
    """QT clustering (Heyer et al. 1999) at each diameter.

    From each remaining item a candidate grows by the item whose largest distance to the members is smallest, while
    that is at most the diameter. The largest candidate becomes a cluster, until it has one item. Ties go to the
    lowest row. Memory is two bytes for every ordered pair; time is about cubic in the size of the densest region.
    """
    absolute = task.options["distance"] == "absolute"
    distances = Distances(task.matrix, task.min_samples, absolute, task.values, task.threads)

    def run(diameter: float) -> Run:
        return Run.from_labels(f"{METHOD.setting}={diameter}", _cluster(distances, diameter))

    yield from ordered_map(run, task.values, task.threads)


# Growing a candidate from one seed.
#
# An item's *reach* is the level of its distance to the farthest member. Reaches only rise, so the next few members are
# among the items of least reach: growth runs inside that small window, and all other reaches then catch up at once.


class Growth(NamedTuple):
    """The candidate being grown. It can be left at a tie and taken up again."""

    counts: Ints
    members: Ints  # in order of joining
    ceilings: Ints  # while members[: i + 1] remain, the candidate cannot outgrow ceilings[i]
    reach: Ints
    blocks: Ints  # those that hold an item that can still join
    window: Ints
    window_reach: Ints
    tied: Ints

    @classmethod
    def for_items(cls, items: int) -> "Growth":
        members, ceilings, blocks, window, window_reach, tied = np.zeros((6, items), np.uint32)
        reach = np.zeros(items + VECTOR_WIDTH, np.uint16)
        return cls(np.zeros(4, np.int64), members, ceilings, reach, blocks, window, window_reach, tied)


@register_jitable
def _begin(levels: Ints, nearest: Ints, taken: Ints, limit: int, growth: Growth) -> None:
    """Set the reaches from the seed, which is the first member. `taken` is FAR for an item in a cluster, else 0."""
    seed, count = growth.members[0], 0
    for block in range(len(levels)):
        if nearest[seed, block] <= limit:
            from_seed = load(levels, (block * levels.shape[1] + seed) * VECTOR_WIDTH)
            store(growth.reach, block * VECTOR_WIDTH, larger(from_seed, load(taken, block * VECTOR_WIDTH)))
            growth.blocks[count] = block
            count += 1
    growth.counts[APPLIED], growth.counts[BLOCKS] = 1, count


@register_jitable
def _grow(levels: Ints, limit: int, growth: Growth) -> bool:
    """Add members until none fits. False if stopped by a tie that needs exact distances."""
    counts = growth.counts
    while True:
        can_join, least = _catch_up(levels, limit, growth)
        ceiling = counts[SIZE] + can_join
        growth.ceilings[counts[SIZE] - 1] = ceiling
        if can_join == 0:
            return True
        edge = min(limit, least + (limit - least) * WINDOW // can_join)
        if not _grow_in_window(levels, edge, ceiling, growth):
            return False


@register_jitable
def _catch_up(levels: Ints, limit: int, growth: Growth) -> tuple[int, int]:
    """Bring reaches up to date; return how many items can still join, and their least reach."""
    counts, members, blocks, reach = growth.counts, growth.members, growth.blocks, growth.reach
    size, applied = counts[SIZE], counts[APPLIED]
    kept, can_join, least = 0, 0, FAR
    for i in range(counts[BLOCKS]):
        block = blocks[i]
        block_reach, strip = load(reach, block * VECTOR_WIDTH), block * levels.shape[1] * VECTOR_WIDTH
        # The newest members lie farthest out, so they rule a block out soonest.
        last = size
        while last > applied and at_most(block_reach, limit):
            first = max(applied, last - BURST)
            for j in range(np.uint64(first), np.uint64(last)):
                block_reach = larger(block_reach, load(levels, strip + members[j] * VECTOR_WIDTH))
            last = first
        store(reach, block * VECTOR_WIDTH, block_reach)
        within = count_bits(at_most(block_reach, limit))
        blocks[np.uint64(kept)] = block
        kept += within > 0
        can_join += within
        least = min(least, smallest(block_reach))
    counts[APPLIED], counts[BLOCKS] = size, kept
    return can_join, least


@register_jitable
def _grow_in_window(levels: Ints, edge: int, ceiling: int, growth: Growth) -> bool:
    """Add members while their reach is at most `edge`. False if stopped by a tie."""
    counts, window, reach, tied = growth.counts, growth.window, growth.window_reach, growth.tied
    width = 0
    for i in range(counts[BLOCKS]):
        first = growth.blocks[i] * VECTOR_WIDTH
        bits = at_most(load(growth.reach, first), edge)
        while bits:
            window[width] = first + lowest_bit(bits)
            reach[width] = growth.reach[window[width]]
            width += 1
            bits &= bits - 1
    while width:
        least, ties = FAR, 0
        for i in range(width):
            least = min(least, reach[i])
        for i in range(width):
            tied[np.uint64(ties)] = window[i]
            ties += reach[i] == least
        # Tied items that leave each other's level alone all join before any other item, so their order is immaterial.
        for i in range(1, ties):
            for j in range(i):
                if levels[tied[j] // VECTOR_WIDTH, tied[i], tied[j] % VECTOR_WIDTH] > least:
                    counts[TIES] = ties
                    return False
        for i in range(ties):
            member, kept = tied[i], 0
            growth.members[counts[SIZE]], growth.ceilings[counts[SIZE]] = member, ceiling
            counts[SIZE] += 1
            for j in range(width):
                item = np.uint64(window[j])
                level = max(reach[j], levels[item // np.uint64(VECTOR_WIDTH), member, item % np.uint64(VECTOR_WIDTH)])
                window[np.uint64(kept)], reach[np.uint64(kept)] = item, level
                kept += level <= edge
            width = kept
    return True


# QT at one diameter: finding the largest candidate, again and again, while growing as few as possible.
#
# Taking a cluster leaves a candidate's growth unchanged up to the first member that it loses. Each seed keeps that
# prefix, with a ceiling on the size that can follow from it, and is grown again only when the ceiling could win.


class Seeds(NamedTuple):
    """What is known of every seed's candidate. A score is size * items + priority, so that the highest wins."""

    progress: Ints
    priority: Ints  # highest for the lowest row
    score: Ints  # of a complete candidate, else 0
    best_possible: Ints  # the highest score that an incomplete candidate could have, else 0
    neighbours: Ints  # remaining items within the diameter
    taken: Ints  # FAR for an item in a cluster, else 0
    # A seed's members and ceilings are steps[start : start + length]; it may use `room` steps.
    start: Ints
    length: Ints
    room: Ints
    steps: Ints


def _cluster(distances: Distances, diameter: float) -> Ints:
    """Each row's cluster, numbered in order of finding, or UNCLUSTERED."""
    items, limit = len(distances.rows), distances.limit(diameter)
    table = distances.levels, distances.nearest, limit
    seeds, growth = _fresh_seeds(distances.rows), Growth.for_items(items)
    _count_neighbours(distances.levels, limit, seeds.neighbours)
    seeds.best_possible[:] = (seeds.neighbours + 1) * items + seeds.priority
    labels, found = np.full(items, UNCLUSTERED), 0
    while True:
        outcome = _find_largest(*table, seeds, growth)
        if outcome == TIED:
            _settle_tie(distances, growth)
        elif outcome == NO_ROOM:
            seeds = _with_more_room(seeds)
        elif seeds.progress[BEST] < 2 * items:
            return labels
        else:
            seed = seeds.score.argmax()
            members = seeds.steps[seeds.start[seed] :][: seeds.length[seed], 0].astype(np.int64)
            labels[distances.rows[members]] = found
            found += 1
            _remove_cluster(*table, members, seeds)


def _fresh_seeds(rows: Ints) -> Seeds:
    items = len(rows)
    score, best_possible, neighbours = np.zeros((3, items), np.int64)
    steps = np.empty((32 * items, 2), np.promote_types(np.uint16, np.min_scalar_type(items)))
    steps[:items, 0] = np.arange(items)
    steps[:items, 1] = items
    length, room = np.ones((2, items), np.int64)
    progress, taken = np.array([0, 0, items]), np.zeros(items + VECTOR_WIDTH, np.uint16)
    return Seeds(
        progress, items - 1 - rows, score, best_possible, neighbours, taken, np.arange(items), length, room, steps
    )


def _with_more_room(seeds: Seeds) -> Seeds:
    """Move the steps still in use to a new array with space to spare."""
    used = seeds.progress[USED] = seeds.length.sum()
    steps = np.empty((2 * used + 32 * len(seeds.start), 2), seeds.steps.dtype)
    start = np.cumsum(seeds.length) - seeds.length
    for old, new, length in zip(seeds.start.tolist(), start.tolist(), seeds.length.tolist(), strict=True):
        steps[new : new + length] = seeds.steps[old : old + length]
    return seeds._replace(start=start, room=seeds.length.copy(), steps=steps)


def _settle_tie(distances: Distances, growth: Growth) -> None:
    size, tied = growth.counts[SIZE], growth.tied[: growth.counts[TIES]]
    growth.members[size] = distances.closest(tied, growth.members[:size])
    growth.ceilings[size] = growth.ceilings[size - 1]
    growth.counts[SIZE] += 1


@kernel
def _find_largest(levels: Ints, nearest: Ints, limit: int, seeds: Seeds, growth: Growth) -> int:
    """Grow each candidate that could beat the best. After TIED or NO_ROOM, the next call carries on.

    Seeds go in item order, in which neighbours follow each other and find their distances in the cache.
    """
    progress, steps, items = seeds.progress, seeds.steps, len(seeds.score)
    best = progress[BEST]
    for seed in range(np.uint64(progress[NEXT]), np.uint64(items)):
        if seeds.best_possible[seed] <= best:
            continue
        progress[NEXT] = seed
        if progress[USED] + items > len(steps):
            return NO_ROOM
        if growth.counts[APPLIED] == 0:
            start = seeds.start[seed]
            for i in range(seeds.length[seed]):
                growth.members[i], growth.ceilings[i] = steps[start + i, 0], steps[start + i, 1]
            growth.counts[SIZE] = seeds.length[seed]
            _begin(levels, nearest, seeds.taken, limit, growth)
        if not _grow(levels, limit, growth):
            return TIED
        growth.counts[APPLIED] = 0
        size = seeds.length[seed] = growth.counts[SIZE]
        if size > seeds.room[seed]:
            seeds.start[seed], seeds.room[seed] = progress[USED], size
            progress[USED] += size
        start = seeds.start[seed]
        for i in range(size):
            steps[start + i, 0], steps[start + i, 1] = growth.members[i], growth.ceilings[i]
        seeds.score[seed], seeds.best_possible[seed] = size * items + seeds.priority[seed], 0
        best = progress[BEST] = max(best, seeds.score[seed])
    return FOUND


@kernel
def _remove_cluster(levels: Ints, nearest: Ints, limit: int, members: Ints, seeds: Seeds) -> None:
    """Remove a cluster's members, and cut their neighbours' candidates back to the prefixes that survive."""
    items, steps = len(seeds.score), seeds.steps
    for member in members:
        seeds.taken[member] = FAR
        seeds.score[member] = seeds.best_possible[member] = seeds.length[member] = 0
    for block in range(len(levels)):
        remaining, touched = at_most(load(seeds.taken, block * VECTOR_WIDTH), 0), 0
        for member in members:
            if nearest[member, block] <= limit:
                bits = remaining & at_most(load(levels, (block * items + member) * VECTOR_WIDTH), limit)
                touched |= bits
                while bits:
                    seeds.neighbours[block * VECTOR_WIDTH + lowest_bit(bits)] -= 1
                    bits &= bits - 1
        while touched:
            seed = block * VECTOR_WIDTH + lowest_bit(touched)
            touched &= touched - 1
            start, length = seeds.start[seed], 1
            while length < seeds.length[seed] and not seeds.taken[steps[np.uint64(start + length), 0]]:
                length += 1
            if length < seeds.length[seed] or seeds.best_possible[seed]:
                ceiling = min(steps[start + length - 1, 1], seeds.neighbours[seed] + 1)
                seeds.length[seed], seeds.score[seed] = length, 0
                seeds.best_possible[seed] = ceiling * items + seeds.priority[seed]
    best = 0
    for seed in range(items):
        best = max(best, seeds.score[seed])
    seeds.progress[NEXT], seeds.progress[BEST] = 0, best


@kernel
def _count_neighbours(levels: Ints, limit: int, neighbours: Ints) -> None:
    items = len(neighbours)
    for block in range(len(levels)):
        for item in range(items):
            neighbours[item] += count_bits(at_most(load(levels, (block * items + item) * VECTOR_WIDTH), limit))
