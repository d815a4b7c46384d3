"""Robustness (R) after Lu, Phillips & Langston (2019), its adjustment for chance, and the agreement of two runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import comb, fsum, isnan, nan, prod

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.errors import InputError
from clustrobust.metrics.pairs import overlaps, partners_in_any, partners_in_run
from clustrobust.runs import Run

STABLE_JACCARD = 0.8  # the least agreement between any two runs of a stable range


@dataclass(frozen=True)
class Score:
    runs: int  # r
    pairs_total: int  # t: pairs that share a cluster, summed over the runs
    pairs_distinct: int  # d: pairs that share a cluster in any run
    robustness: float | None  # R = t / (d r); None when d = 0
    chance: float | None  # R0: about what independent random runs of the same sizes give
    adjusted: float | None  # (R - R0) / (1 - R0); None when there is one run, or any run puts all items together


@dataclass(frozen=True, eq=False)
class PairCounts:
    by_run: list[int]
    by_item_total: Ints  # t over the pairs that contain the item
    by_item_distinct: Ints  # d likewise

    def score(self, usable: int | None = None) -> Score:
        """`usable` is the number of items that took part, if some were filtered out."""
        runs, total, distinct = len(self.by_run), sum(self.by_run), int(self.by_item_distinct.sum()) // 2
        if distinct == 0:
            return Score(runs, total, distinct, None, None, None)
        # Fractions, so that R0 = 1 is recognised and tiny shares lose no digits.
        shares = [Fraction(pairs, comb(usable or len(self.by_item_total), 2)) for pairs in self.by_run]
        chance = sum(shares) / Fraction(runs * (1 - prod(1 - share for share in shares)))
        observed = Fraction(total, distinct * runs)
        # A run that has every pair makes R equal to R0, whatever the other runs do.
        adjusted = None if chance == 1 or 1 in shares else float((observed - chance) / (1 - chance))
        return Score(runs, total, distinct, float(observed), float(chance), adjusted)

    def item_robustness(self) -> Floats:
        """R over the pairs that contain each item; NaN where there are none."""
        with np.errstate(invalid="ignore"):
            return self.by_item_total / (self.by_item_distinct * len(self.by_run))


def score_runs(runs: Sequence[Run], usable: int | None = None) -> Score:
    """Exact robustness R = t / (d r) of one or more runs over the same items.

    Unclustered items and singletons give no pairs, and a run without clusters still counts in r. See
    `pairs.partners_in_any` for the cost. Reference: Lu, Phillips & Langston 2019, BMC Bioinformatics 20(Suppl 15):503.
    """
    return count_pairs(runs).score(usable)


def count_pairs(runs: Sequence[Run]) -> PairCounts:
    """The pairs of one or more runs over the same items. A pair that shares two clusters in a run counts once."""
    by_run = []
    total = np.zeros(runs[0].item_count, np.int64)
    for run in runs:
        partners = partners_in_run(run)
        by_run.append(int(partners.sum()) // 2)
        total += partners
    return PairCounts(by_run, total, partners_in_any(runs))


def why_unadjusted(chance: float | None, adjusted: float | None) -> str | None:
    """For the one case in which a blank `adjusted` is not evident from the other scores."""
    if chance is None or not chance < 1 or not (adjusted is None or isnan(adjusted)):
        return None
    return (
        "There is no adjusted score, because one run puts everything in one cluster, "
        "which makes robustness (R) equal to its value by chance."
    )


def ever_clustered(runs: Sequence[Run]) -> int:
    return int(np.count_nonzero(np.bincount(np.concatenate([run.items for run in runs]))))


def check_usable(runs: Sequence[Run], usable: int | None, name: str) -> None:
    if usable is None:
        return
    clustered = ever_clustered(runs)
    if not max(clustered, 1) <= usable <= runs[0].item_count:
        raise InputError(
            f"{name} is {usable:,}, but {clustered:,} of the {runs[0].item_count:,} rows are in some cluster. "
            "Give the number of rows that were given to the algorithm."
        )


# Agreement between runs.


@dataclass(frozen=True, eq=False)
class Agreement:
    shared: Ints  # runs x runs: the pairs that both put together; each run's own on the diagonal

    @property
    def jaccard(self) -> Floats:
        """Pairs in both runs over pairs in either; NaN when neither has any."""
        pairs = np.diag(self.shared)
        with np.errstate(invalid="ignore"):
            return self.shared / (np.add.outer(pairs, pairs) - self.shared)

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
        pairs = np.diag(self.shared)
        return len(set(pairs.tolist()) - {0}) >= 3 and np.array_equal(self.shared, np.minimum.outer(pairs, pairs))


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
