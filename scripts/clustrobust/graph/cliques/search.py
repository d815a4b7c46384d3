"""Branch and bound for the largest cliques of a small bit matrix.

A node is a clique so far and the candidates that could extend it, each a bitset. Nodes wait on an explicit stack.
"""

from collections.abc import Iterator

import numpy as np

from clustrobust.arrays import Bools, Ints
from clustrobust.graph.bits import count_bits, lowest_bit
from clustrobust.kernels import kernel

BATCH = 1024  # cliques held at once while listing
CLIQUE, CANDIDATES = 0, 1

# These affect speed alone. A search is quick while its target is near the bound, so targets come down in steps.
STEP = 0.02
NODE_BUDGET = 20  # steps go on while they cost less than building the matrix again would
SLACK = 0.7  # but not below this share of the size that is of interest


def tighten(among: Ints, preference: Ints, bound: int, known: int) -> tuple[int, Bools | None]:
    """Lower an upper `bound` on the clique number, or reach it and give a largest clique as well.

    That clique is the lexicographically first in the order `preference`. A clique of `known` vertices exists
    elsewhere, so that sizes below it are of less interest. Exponential in the worst case.
    """
    stack, found = _stack(among), np.zeros((1, among.shape[1]), np.int64)
    root, spent, first_bound = _everything(len(among)), 0, bound
    bound = min(bound, _colour(among, root, stack[-1])[0])
    lowest = SLACK * max(known, bound)
    while bound == first_bound or (spent <= NODE_BUDGET and bound >= lowest):
        target = max(bound - int(STEP * bound), known if known <= bound else 0)
        stack[0, CLIQUE], stack[0, CANDIDATES] = 0, root
        _, count, nodes = _search(among, preference, target, False, stack, 1, found)
        if count:
            members = _members(found, len(among))[0]
            return int(np.count_nonzero(members)), members
        bound, spent = target - 1, spent + nodes
    return bound, None


def all_of_size(among: Ints, size: int) -> Iterator[Bools]:
    """Every clique of `size` vertices, given that none is larger, in batches with a row a clique."""
    stack, found, height = _stack(among), np.zeros((BATCH, among.shape[1]), np.int64), 1
    stack[0, CLIQUE], stack[0, CANDIDATES] = 0, _everything(len(among))
    while height:
        height, count, _ = _search(among, np.empty(0, np.int64), size, True, stack, height, found)
        yield _members(found[:count], len(among))


def _stack(among: Ints) -> Ints:
    """Room for the deepest search, and for two entries of scratch."""
    return np.empty((len(among) + 3, 2, among.shape[1]), np.int64)


def _everything(count: int) -> Ints:
    return np.array([-1] * (count // 64) + [(1 << count % 64) - 1] * (count % 64 > 0), np.int64)


def _members(bitsets: Ints, count: int) -> Bools:
    return np.unpackbits(bitsets.view(np.uint8), axis=1, count=count, bitorder="little").view(bool)


@kernel
def _search(
    among: Ints, preference: Ints, target: int, listing: bool, stack: Ints, height: int, found: Ints
) -> tuple[int, int, int]:
    """Look for cliques of at least `target` vertices. Gives the stack's height, cliques found and nodes visited.

    A `listing` stops when `found` is full, and resumes from that height. Otherwise `found` keeps the best clique.
    """
    words, count, nodes = among.shape[1], 0, 0
    clique, candidates, spare = stack[-1, CLIQUE], stack[-1, CANDIDATES], stack[-2]
    while height and not (listing and count == len(found)):
        height -= 1
        nodes += 1
        size = 0
        for w in range(words):
            clique[w], candidates[w] = stack[height, CLIQUE, w], stack[height, CANDIDATES, w]
        left = _reduce(among, clique, candidates, target)
        if left < 0:
            continue
        for w in range(words):
            size += count_bits(clique[w])
        colours, vertex = _colour(among, candidates, spare)
        if size + colours < target:
            continue
        if count and not listing and size + colours == target:
            vertex = _preferred(preference, clique, candidates, found[0])
            if vertex < 0:
                continue
        if left == 0:
            slot = count if listing else 0
            for w in range(words):
                found[slot, w] = clique[w]
            count, target = slot + 1, size
            continue
        candidates[vertex >> 6] &= ~(1 << (vertex & 63))
        for w in range(words):
            stack[height, CLIQUE, w] = stack[height + 1, CLIQUE, w] = clique[w]
            stack[height, CANDIDATES, w] = candidates[w]
            stack[height + 1, CANDIDATES, w] = candidates[w] & among[vertex, w]
        stack[height + 1, CLIQUE, vertex >> 6] |= 1 << (vertex & 63)
        height += 2
    return height, count, nodes


@kernel
def _reduce(among: Ints, clique: Ints, candidates: Ints, target: int) -> int:
    """Admit candidates joined to all others and drop those of too low degree. Gives how many are left, or -1."""
    left = 0
    for w in range(len(clique)):
        left += count_bits(candidates[w])
        target -= count_bits(clique[w])
    before = left + 1
    while target <= left < before:
        before = left
        for w in range(len(clique) - 1, -1, -1):
            word = candidates[w]
            while word:
                bit = word & -word
                vertex, degree = np.uint64(64 * w + lowest_bit(word)), 0
                word ^= bit
                for x in range(len(clique)):
                    degree += count_bits(among[vertex, x] & candidates[x])
                if degree == left - 1:
                    clique[w] |= bit
                    target -= 1
                elif degree >= target - 1:
                    continue
                candidates[w] ^= bit
                left -= 1
    return left if left >= target else -1


@kernel
def _colour(among: Ints, candidates: Ints, spare: Ints) -> tuple[int, int]:
    """The colours that a greedy colouring takes, which no clique exceeds; and the last vertex to be coloured."""
    words = len(candidates)
    colours = last = 0
    for w in range(words):
        spare[0, w] = candidates[w]
    for first in range(words):
        while spare[0, first]:
            colours += 1
            for w in range(first, words):
                spare[1, np.uint64(w)] = spare[0, np.uint64(w)]
            for w in range(first, words):
                while spare[1, np.uint64(w)]:
                    word = spare[1, np.uint64(w)]
                    last = 64 * w + lowest_bit(word)
                    spare[0, np.uint64(w)] ^= word & -word
                    spare[1, np.uint64(w)] = word & (word - 1)
                    for x in range(w, words):
                        spare[1, np.uint64(x)] &= ~among[np.uint64(last), np.uint64(x)]
    return colours, last


@kernel
def _preferred(preference: Ints, clique: Ints, candidates: Ints, best: Ints) -> int:
    """For a node that can at most tie with `best`: its first candidate, or -1 if it cannot come before `best`."""
    ahead = False
    for vertex in preference:
        w, bit = vertex >> 6, 1 << (vertex & 63)
        if not ahead and ((clique[w] | candidates[w]) ^ best[w]) & bit:
            if best[w] & bit:
                return -1
            ahead = True
    if not ahead:
        return -1
    for vertex in preference:
        if candidates[vertex >> 6] & (1 << (vertex & 63)):
            return vertex
    return 0
