"""How far every two runs agree on which pairs belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import fsum, nan

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.metrics.pairs import overlaps, partners_in_any
from clustrobust.runs import Run

STABLE_JACCARD = 0.8


@dataclass(frozen=True, eq=False)
class Agreement:
    shared: Ints  # runs x runs: the pairs that both put together; each run's own on the diagonal

    @property
    def jaccard(self) -> Floats:
        """Pairs in both runs over pairs in either; NaN when neither has any."""
        own = np.diag(self.shared)
        with np.errstate(invalid="ignore"):
            return self.shared / (np.add.outer(own, own) - self.shared)

    def means(self) -> list[float]:
        """Each run's mean agreement with the others; NaN when it has none that is defined."""
        others = [np.delete(row, run) for run, row in enumerate(self.jaccard)]
        defined = [row[~np.isnan(row)] for row in others]
        # fsum does not depend on the order of its terms, so identical runs tie exactly.
        return [fsum(row) / len(row) if len(row) else nan for row in defined]

    def stable_range(self, order: Sequence[int]) -> tuple[int, int] | None:
        """The ends of the longest stretch of `order`, of two or more, in which every two agree; the first on ties."""
        close = self.jaccard[np.ix_(order, order)] >= STABLE_JACCARD
        best, first = (0, 0), 0
        for last in range(len(close)):
            while not close[last, first:last].all():
                first += 1
            if last - first > best[1] - best[0]:
                best = (first, last)
        return (order[best[0]], order[best[1]]) if best[1] > best[0] else None

    def is_nested(self) -> bool:
        """Whether the runs, at least three of them different, only split or merge each other's clusters."""
        own = np.diag(self.shared)
        return len(set(own.tolist()) - {0}) >= 3 and np.array_equal(self.shared, np.minimum.outer(own, own))


def compare_runs(runs: Sequence[Run], pairs: Sequence[int]) -> Agreement:
    """Count the pairs that every two runs share, given each run's own count."""
    shared = np.diag(pairs)
    labels = [None if overlaps(run) else run.labels for run in runs]
    for a, b in combinations(range(len(runs)), 2):
        first, second = labels[a], labels[b]
        if first is None or second is None:
            both = pairs[a] + pairs[b] - int(partners_in_any([runs[a], runs[b]]).sum()) // 2
        else:
            both = _pairs_in_both(first, second)
        shared[a, b] = shared[b, a] = both
    return Agreement(shared)


def _pairs_in_both(first: Ints, second: Ints) -> int:
    cells = (first * (second.max() + 1) + second)[(first >= 0) & (second >= 0)]
    sizes = np.unique(cells, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2
