"""QT's distances: a 16-bit level for every pair, and the double-precision value where levels cannot decide."""

from collections.abc import Sequence

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._numba.simd import VECTOR_WIDTH, aligned_zeros, load, smallest, store
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.missing import unit_rows
from clustrobust.graph.correlation import Correlations
from clustrobust.parallel import ordered_map

FAR = 65535  # the level of a pair past every diameter or without a correlation, and of an item with itself
TILE = 8 * VECTOR_WIDTH


class Distances:
    """Items are renumbered so that similar ones share a SIMD block; item i is row `rows[i]` of the matrix.

    `levels[b, i]` holds the levels from item i to the items of block b, and `nearest[i, b]` the least of them.
    A lower level means a smaller distance. Levels up to `limit(diameter)` are just those within the diameter.
    """

    def __init__(
        self, matrix: Floats, min_samples: int, absolute: bool, diameters: Sequence[float], threads: int
    ) -> None:
        self.rows = _similar_together(unit_rows(matrix), absolute)
        self._correlations = Correlations(matrix[self.rows], min_samples)
        self._absolute = absolute
        self._diameters = np.unique(np.array(diameters, dtype=np.float64))
        self._scale = (FAR - len(self._diameters) - 1) / self._diameters[-1]
        items = len(matrix)
        blocks = -(-items // VECTOR_WIDTH)
        self.levels = aligned_zeros((blocks, items, VECTOR_WIDTH), np.uint16)
        self.nearest = np.empty((items, blocks), np.uint16)
        list(ordered_map(self._fill_band, range(0, items, TILE), threads))

    def limit(self, diameter: float) -> int:
        return int(diameter * self._scale) + int(np.searchsorted(self._diameters, diameter))

    def exact(self, items: slice | Ints, others: slice | Ints) -> Floats:
        r = self._correlations.block(items, others)
        return np.subtract(1.0, np.abs(r, out=r) if self._absolute else r, out=r)

    def closest(self, tied: Ints, members: Ints) -> int:
        """Of items whose farthest member is at the same level, the one with the smallest such distance."""
        farthest = np.empty_like(members)
        count = _farthest_members(self.levels, tied, members, farthest)
        reaches = self.exact(tied, farthest[:count]).max(axis=1)
        return int(tied[np.lexsort((self.rows[tied], reaches))[0]])

    def _fill_band(self, top: int) -> None:
        for left in range(top, len(self.rows), TILE):
            tile = self.exact(slice(top, top + TILE), slice(left, left + TILE))
            codes = np.full((TILE, TILE), FAR, np.uint16)
            _to_levels(tile, self._diameters, self._scale, codes)
            if left == top:
                np.fill_diagonal(codes, FAR)
            else:
                _place(codes.T.copy(), left, top, self.levels, self.nearest)
            _place(codes, top, left, self.levels, self.nearest)


@kernel
def _to_levels(tile: Floats, diameters: Floats, scale: float, codes: Ints) -> None:
    """Even steps, and one more past each diameter so that no level straddles one."""
    steps = np.empty(tile.shape[1])
    widest = diameters[-1]
    for i in range(tile.shape[0]):
        for j in range(tile.shape[1]):
            steps[j] = np.floor(tile[i, j] * scale)
        for diameter in diameters:
            for j in range(tile.shape[1]):
                steps[j] += 1.0 if tile[i, j] > diameter else 0.0
        for j in range(tile.shape[1]):
            codes[i, j] = np.int32(steps[j] if tile[i, j] <= widest else FAR)


@kernel
def _place(codes: Ints, top: int, left: int, levels: Ints, nearest: Ints) -> None:
    items = len(nearest)
    for first in range(0, min(TILE, items - left), VECTOR_WIDTH):
        block = (left + first) // VECTOR_WIDTH
        for i in range(min(TILE, items - top)):
            vector = load(codes, i * TILE + first)
            store(levels, (block * items + top + i) * VECTOR_WIDTH, vector)
            nearest[top + i, block] = smallest(vector)


@kernel
def _farthest_members(levels: Ints, items: Ints, members: Ints, farthest: Ints) -> int:
    """List the members at the highest level from any of `items`, and return their count."""
    highest = count = 0
    for member in members:
        level = 0
        for item in items:
            level = max(level, levels[item // VECTOR_WIDTH, member, item % VECTOR_WIDTH])
        if level > highest:
            highest, count = level, 0
        if level == highest:
            farthest[count] = member
            count += 1
    return count


def _similar_together(profiles: Floats, absolute: bool) -> Ints:
    """An order of the rows, by repeated two-means splits at whole blocks. It affects only speed."""
    if absolute:
        axis = np.linalg.svd(profiles[:: 1 + len(profiles) // 500], full_matrices=False)[2][0]
        profiles = profiles * np.where(profiles @ axis < 0, -1, 1)[:, None]
    order = np.arange(len(profiles))
    parts = [order]
    while parts:
        part = parts.pop()
        if len(part) <= VECTOR_WIDTH:
            continue
        centred = profiles[part] - profiles[part].mean(axis=0)
        along = centred @ centred[np.argmax(np.square(centred).sum(axis=1))]
        for _ in range(8):
            along = centred @ (np.sign(along) @ centred)
        part[:] = part[np.argsort(along)]
        blocks_below = max(round(np.count_nonzero(along < 0) / VECTOR_WIDTH), 1)
        cut = VECTOR_WIDTH * min(blocks_below, (len(part) - 1) // VECTOR_WIDTH)
        parts += [part[:cut], part[cut:]]
    return order
