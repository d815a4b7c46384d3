"""What a matrix's values show of the kind of data that they are."""

from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.data.transform import column_sums

_ALL_CELLS = 10_000_000
_SAMPLE_CELLS = 1_000_000
_SMALL = 100  # above it, rounding to a few digits makes any value whole


class Evidence(NamedTuple):
    low: float
    quartile: float
    high: float  # 99th percentile
    top: float
    zeros: float  # their share
    least: float  # above zero
    is_whole: bool
    has_whole_part: bool  # whole numbers are far commoner than rounding would make them
    sums: Floats  # of the columns

    @classmethod
    def of(cls, matrix: Floats) -> "Evidence":
        """Percentiles and shares are those of evenly spaced rows, in a matrix of more than ten million values."""
        some = matrix if matrix.size <= _ALL_CELLS else matrix[:: matrix.size // _SAMPLE_CELLS]
        values = some[~np.isnan(some)] if not np.isnan(some).all() else matrix[~np.isnan(matrix)]
        quartile, high = np.percentile(values, [25, 99])
        least = float(np.min(values, where=values > 0, initial=np.inf))
        small = values[(values > least) & (values < _SMALL)]  # the least may be a floor
        whole_small = small[small == np.round(small)]
        return cls(
            low=np.fmin.reduce(matrix, axis=None),
            quartile=quartile,
            high=high,
            top=np.fmax.reduce(matrix, axis=None),
            zeros=np.count_nonzero(values == 0) / len(values),
            least=least,
            is_whole=np.array_equal(values, np.round(values)),
            has_whole_part=len(np.unique(whole_small)) >= 5 and 4 * len(whole_small) >= len(small),
            sums=column_sums(matrix),
        )

    @property
    def looks_linear(self) -> bool:
        return self.high > 100 or (self.top - self.low > 50 and self.quartile > 0)

    def __str__(self) -> str:
        return (
            f"values run from {self.low:.4g} to {self.top:.4g}, with lower quartile {self.quartile:.4g} and 99th "
            f"percentile {self.high:.4g}"
        )
