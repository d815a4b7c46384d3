"""Whether the cells fall into clusters, and at which level."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.choice.cells.candidates import CellGrouping
from clustrobust.choice.groups.grouping import Verdict
from clustrobust.choice.verdicts import STABLE

CLEAR, APART, NEARLY_APART = 5, 4, 3.5  # standard deviations; even a flat cloud's halves are only 3.46 apart
_SLICES = "slices of one cloud are about 3 apart"


def judge_cells(groupings: Sequence[CellGrouping]) -> Verdict:
    """The finest level whose clusters are all stable and clearly apart; or else that with most cells in sound ones."""
    table = pd.DataFrame(map(_row, groupings))
    clear = (table["stability"] >= STABLE) & (table["separation"] >= CLEAR)
    preference = {
        "clear": table["clusters"] * clear,
        "score": table["score"],
        "stable_share": table["stable_share"],
        "stability": table["stability"].round(2),
        "separation": table["separation"],
    }
    table = table.loc[pd.DataFrame(preference).sort_values(list(preference), ascending=False, kind="stable").index]
    best, resamples = table.iloc[0].to_dict(), groupings[0].resamples
    if best["score"] > 0:
        return Verdict(True, not clear.any(), _why(best, len(table), resamples, clear.any()), table)
    widest = max(own.separation[own.stability >= STABLE].max(initial=-1) for own in groupings)
    return Verdict(False, bool(widest >= NEARLY_APART), _why_not(widest, len(table), resamples), table)


def _row(own: CellGrouping) -> dict[str, Any]:
    stable, cells = own.stability >= STABLE, len(own.labels)
    return {
        "algorithm": own.algorithm,
        "run": own.run,
        "clusters": len(own.sizes),
        "score": own.sizes[stable & (own.separation >= APART)].sum() / cells,
        "stable_clusters": np.count_nonzero(stable),
        "stable_share": own.sizes[stable].sum() / cells,
        "stability": own.stability.min() if len(own.sizes) else np.nan,
        "separation": own.separation.min() if len(own.sizes) else np.nan,
        "share": own.sizes.sum() / cells,
        "candidate": own.name,
        "useful": stable.any(),
    }


def _why(best: Mapping[Any, Any], count: int, resamples: int, is_clear: bool) -> str:
    least = (
        f"Over {resamples} resamples, the least stable cluster of {best['candidate']} has {best['stability']:.2f}. "
        f"The closest two are {best['separation']:.1f} standard deviations apart, where {_SLICES}."
    )
    if is_clear:
        return f"{least} Of {count} candidates, it is the finest with all clusters stable and {CLEAR} or more apart."
    return (
        f"{least} None of the {count} candidates has all clusters stable and {CLEAR} or more apart. This one has the "
        f"most cells, {best['score']:.0%}, in stable clusters that are {APART} or more from any other."
    )


def _why_not(widest: float, count: int, resamples: int) -> str:
    if widest < 0:
        return f"Each of the {count} candidates has one cluster, or none that is stable over {resamples} resamples."
    return (
        f"Some clusters are stable, but none is more than {widest:.1f} standard deviations from its closest, where "
        f"{APART} are needed and {_SLICES}. The cells may form a gradient, which --take can still divide."
    )
