"""Which run of a sweep to use, and cautions for the cases in which a high score says little."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan

import numpy as np

from clustrobust.runs import Run

MAJORITY = 0.5

# Cautions.
ONE_RUN = "one run only"
NO_CLUSTERS = "no clusters"
ONE_LARGE_CLUSTER = "one cluster holds most items"
MOSTLY_UNCLUSTERED = "most items are unclustered"
FOLLOWS_LEVEL = "clusters mainly follow expression level"

# Parts of a recommendation's basis.
BY_AGREEMENT = "highest mean agreement with the other runs, among runs without a caution"
NESTED = "the runs are nested, like cuts of one tree, so agreement just picks the middle one"


@dataclass(frozen=True)
class Recommendation:
    run: int | None  # None when every run has a caution
    basis: str
    fallback: int  # for when some run must be used: `run`, or else the same rule with cautions ignored


def recommend(
    mean_agreements: Sequence[float],
    silhouettes: Sequence[float],
    cluster_counts: Sequence[int],
    cautions: Sequence[Sequence[str]],
    order: Sequence[int],
    *,
    nested: bool,
) -> Recommendation:
    """The run without a caution that agrees most with the others or, if they are nested, has the best silhouette.

    Of runs that tie, the first in `order` wins.
    """
    if not nested:
        scores, basis = mean_agreements, BY_AGREEMENT
    elif all(map(isnan, silhouettes)):
        scores, basis = mean_agreements, f"{BY_AGREEMENT}; but {NESTED}: choose by silhouette instead"
    else:
        scores, basis = silhouettes, f"highest silhouette among runs without a caution; {NESTED}"

    def score_of(run: int) -> float:
        return -inf if isnan(scores[run]) else scores[run]

    without_caution = [run for run in order if not cautions[run]]
    if without_caution:
        best = max(without_caution, key=score_of)
        return Recommendation(best, basis, best)
    fallback = max(order, key=lambda run: (min(cluster_counts[run], 2), score_of(run)))
    if len(order) == 1:
        return Recommendation(None, f"{ONE_RUN}, so there is nothing to choose between", fallback)
    return Recommendation(None, "every run has a caution: " + "; ".join(sweep_cautions(cautions)), fallback)


def run_cautions(run: Run, run_count: int, usable_items: int, level_share: float) -> list[str]:
    """`usable_items` leaves out those that were filtered out. An item alone in its cluster is not clustered."""
    clustered = np.count_nonzero(np.bincount(run.items[run.sizes[run.clusters] > 1]))
    applies = {
        ONE_RUN: run_count == 1,
        NO_CLUSTERS: clustered == 0,
        ONE_LARGE_CLUSTER: clustered > 0 and run.sizes.max() > MAJORITY * usable_items,
        MOSTLY_UNCLUSTERED: clustered > 0 and usable_items - clustered > MAJORITY * usable_items,
        FOLLOWS_LEVEL: level_share > MAJORITY,
    }
    return [caution for caution, found in applies.items() if found]


def sweep_cautions(by_run: Sequence[Sequence[str]]) -> list[str]:
    """Each caution once, with the number of runs that have it."""
    counts = Counter(caution for cautions in by_run for caution in cautions)
    if len(by_run) == 1:
        return list(counts)
    return [f"{caution} ({count} of {len(by_run)} runs)" for caution, count in counts.items()]
