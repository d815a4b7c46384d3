"""The cases in which a high score says little, in words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from clustrobust.runs import Run

MOST = 0.5

ONE_RUN = "one run only"
NO_CLUSTERS = "no clusters"
ONE_LARGE_CLUSTER = "one cluster holds most items"
MOSTLY_UNCLUSTERED = "most items are unclustered"
FOLLOWS_LEVEL = "clusters mainly follow expression level"


def run_cautions(run: Run, run_count: int, usable_items: int, level_share: float) -> list[str]:
    """`usable_items` leaves out those that preparation set aside. An item alone in its cluster is not clustered."""
    clustered = np.count_nonzero(np.bincount(run.items[run.sizes[run.clusters] > 1]))
    applies = {
        ONE_RUN: run_count == 1,
        NO_CLUSTERS: clustered == 0,
        ONE_LARGE_CLUSTER: clustered > 0 and run.sizes.max() > MOST * usable_items,
        MOSTLY_UNCLUSTERED: clustered > 0 and usable_items - clustered > MOST * usable_items,
        FOLLOWS_LEVEL: level_share > MOST,
    }
    return [caution for caution, found in applies.items() if found]


def sweep_cautions(by_run: Sequence[Sequence[str]]) -> list[str]:
    """Each caution once, with the number of runs that drew it."""
    counts = Counter(caution for cautions in by_run for caution in cautions)
    if len(by_run) == 1:
        return list(counts)
    return [f"{caution} ({count} of {len(by_run)} runs)" for caution, count in counts.items()]
