"""What kind of numbers each column holds, judged on some of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats

ENOUGH_ROWS = 20  # to doubt a column for its values
DECISIVE_ROWS = 30  # to rule it out for their range
_SAMPLE_ROWS = 500


class Traits(NamedTuple):
    """Of one column, or typical of several. Zeros count for nothing, since any kind of column may be full of them."""

    low: float  # 5th percentile
    high: float  # 95th percentile
    whole: float  # share of whole numbers
    probable: float  # 1 for fractions from 0 to 1, as p-values are

    def differ(self, other: "Traits") -> bool:
        return any(
            one.lies_below(two) or (one.probable == 1 and two.high > 2) or (one.whole == 1 and two.whole < 0.5)
            for one, two in ((self, other), (other, self))
        )

    def lies_below(self, other: "Traits") -> bool:
        """Ratios of genes that move together may all be negative in one sample, and all positive in the next."""
        return (self.high if self.low > 0 else 2 * max(-self.low, self.high)) < other.low


class Glance:
    """Some rows of a matrix. Columns go by their positions in it."""

    def __init__(self, matrix: Floats) -> None:
        some = matrix[:: 1 + len(matrix) // _SAMPLE_ROWS]
        self.values = np.where(np.isfinite(some), some, np.nan)
        self.is_decisive = len(matrix) >= DECISIVE_ROWS
        present = pd.DataFrame(self.values).where(self.values != 0)
        whole = (present == present.round()).sum() / present.count()
        probable = (present.min() > 0) & (present.max() <= 1) & (whole < 1)
        self._traits = np.column_stack([*present.quantile([0.05, 0.95]).to_numpy(), whole, probable])

    def traits(self, columns: Sequence[int]) -> Traits:
        known = self._traits[columns][~np.isnan(self._traits[columns, 0])]
        return Traits(*np.median(known, axis=0)) if len(known) else Traits(*[np.nan] * 4)

    def agreement(self, columns: Sequence[int]) -> Floats:
        """Each column's rank correlation with the others' mean rank. Samples agree on which genes are abundant."""
        ranks = (pd.DataFrame(self.values[:, columns]).rank(pct=True) - 0.5).fillna(0).to_numpy()
        return _correlations(ranks, ranks.sum(axis=1, keepdims=True) - ranks)

    def echo(self, first: Sequence[int], second: Sequence[int]) -> float:
        """How closely two sets of columns agree, pair by pair, on where each row is high and where low."""
        one, two = self.values[:, first], self.values[:, second]
        if not ((one < 0).any() or (two < 0).any()):
            one, two = (np.log(values, where=values > 0, out=np.full_like(values, np.nan)) for values in (one, two))
        complete = ~np.isnan(one + two).any(axis=1)
        if complete.sum() < ENOUGH_ROWS / 2:
            return np.nan
        return float(_correlations(*(_interactions(values[complete]).reshape(-1, 1) for values in (one, two)))[0])

    def share_below(self, first: Sequence[int], second: Sequence[int]) -> float:
        """Of the pairs of values that differ, the share in which the first is lower."""
        one, two = self.values[:, first], self.values[:, second]
        below, above = int(np.sum(one < two)), int(np.sum(one > two))
        return below / max(1, below + above)


def _interactions(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred - centred.mean(axis=0)


def _correlations(first: Floats, second: Floats) -> Floats:
    one, two = first - first.mean(axis=0), second - second.mean(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (one * two).sum(axis=0) / np.sqrt((one**2).sum(axis=0) * (two**2).sum(axis=0))
