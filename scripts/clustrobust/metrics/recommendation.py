"""Which run of a sweep to use."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan

from clustrobust.metrics.cautions import ONE_RUN, sweep_cautions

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
        merits, basis = mean_agreements, BY_AGREEMENT
    elif all(map(isnan, silhouettes)):
        merits, basis = mean_agreements, f"{BY_AGREEMENT}; but {NESTED}: choose by silhouette instead"
    else:
        merits, basis = silhouettes, f"highest silhouette among runs without a caution; {NESTED}"

    def merit(run: int) -> float:
        return -inf if isnan(merits[run]) else merits[run]

    if sound := [run for run in order if not cautions[run]]:
        best = max(sound, key=merit)
        return Recommendation(best, basis, best)
    fallback = max(order, key=lambda run: (min(cluster_counts[run], 2), merit(run)))
    if len(order) == 1:
        return Recommendation(None, f"{ONE_RUN}, so there is nothing to choose between", fallback)
    return Recommendation(None, "every run has a caution: " + "; ".join(sweep_cautions(cautions)), fallback)
