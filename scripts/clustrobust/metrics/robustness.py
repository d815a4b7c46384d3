"""The robustness metric of Lu, Phillips & Langston (2019), and what chance would give."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, isnan, prod

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.errors import InputError
from clustrobust.metrics.pairs import partners_in_any, partners_in_run
from clustrobust.runs import Run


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
        """`usable` is the number of items that took part, if some were set aside."""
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
    return "A run puts all items in one cluster, which makes chance equal to R, so there is no adjusted score."


def ever_clustered(runs: Sequence[Run]) -> int:
    return int(np.count_nonzero(np.bincount(np.concatenate([run.items for run in runs]))))


def check_usable(runs: Sequence[Run], usable: int | None, name: str) -> None:
    if usable is not None and not max(clustered := ever_clustered(runs), 1) <= usable <= runs[0].item_count:
        raise InputError(
            f"{name} is {usable:,}, but {clustered:,} of the {runs[0].item_count:,} items are in some cluster. "
            "Give the number of items that were given to the algorithm."
        )


def score_runs(runs: Sequence[Run], usable: int | None = None) -> Score:
    """Exact robustness R = t / (d r) of one or more runs over the same items.

    Unclustered items and singletons give no pairs, and a run without clusters still counts in r. See
    `pairs.partners_in_any` for the cost. Reference: Lu, Phillips & Langston 2019, BMC Bioinformatics 20(Suppl 15):503.
    """
    return count_pairs(runs).score(usable)
