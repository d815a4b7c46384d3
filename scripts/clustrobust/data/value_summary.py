"""What the values of an expression matrix show about the kind of data that it holds. `normalize.py` acts on this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustrobust._utils.arrays import Floats

_LINEAR_LEVEL = 100  # the highest values of linear data exceed this
_LINEAR_RANGE = 50  # or else their range exceeds this
_ROUNDING_LIMIT = 100  # above this, rounding to a few digits may make any value a whole number
_LARGE_MATRIX = 10_000_000  # values; a larger matrix is summarised from a subset of its rows
_SUBSET_VALUES = 1_000_000
_FEWEST_GENES = 6  # to compare weak genes with strong ones


def column_sums(matrix: Floats) -> Floats:
    """Each sample's total, ignoring missing values. For counts, this is the library size."""
    sums = matrix.sum(axis=0)
    return np.nansum(matrix, axis=0) if np.isnan(sums).any() else sums  # nansum copies the matrix


@dataclass(frozen=True, eq=False)
class ValueSummary:
    """Summary statistics of a matrix. Most are calculated on first use, so use them before the matrix is changed."""

    rows: Floats  # the matrix, or evenly spaced rows of a large one
    values: Floats  # of those rows, in order, without missing values
    minimum: float
    maximum: float
    column_sums: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "ValueSummary":
        rows = matrix if matrix.size <= _LARGE_MATRIX else matrix[:: matrix.size // _SUBSET_VALUES]
        if np.isnan(rows).all():
            rows = matrix
        values = rows[~np.isnan(rows)]
        values.sort()
        extremes = np.fmin.reduce(matrix, axis=None), np.fmax.reduce(matrix, axis=None)
        return cls(rows, values, *extremes, column_sums(matrix))

    def __str__(self) -> str:
        return (
            f"values run from {self.minimum:.4g} to {self.maximum:.4g}, "
            f"with lower quartile {self.lower_quartile:.4g} and 99th percentile {self.percentile_99:.4g}"
        )

    # The distribution of the values.

    @cached_property
    def lower_quartile(self) -> float:
        return float(np.percentile(self.values, 25))

    @cached_property
    def percentile_99(self) -> float:
        return float(np.percentile(self.values, 99))

    @cached_property
    def zero_share(self) -> float:
        return float(np.mean(self.values == 0))

    def positive(self, percentile: float) -> float:
        """A percentile of the positive values, or NaN if there are none."""
        positive = self.values[np.searchsorted(self.values, 0, side="right") :]
        return positive[round(percentile / 100 * (len(positive) - 1))] if len(positive) else np.nan

    @property
    def looks_linear(self) -> bool:
        """Whether the values are too large, or too widely spread, to be log values."""
        has_wide_range = self.maximum - self.minimum > _LINEAR_RANGE and self.lower_quartile > 0
        return self.percentile_99 > _LINEAR_LEVEL or has_wide_range

    @property
    def is_unlogged(self) -> bool:
        """Whether they are plainly counts or other linear values."""
        return self.minimum >= 0 and (self.looks_linear or (self.all_whole and self.maximum > 1))

    @cached_property
    def all_whole(self) -> bool:
        return np.array_equal(self.values, np.round(self.values))

    @property
    def many_whole(self) -> bool:
        """Whether whole numbers are far commoner among the fractions than rounding would make them."""
        is_whole = self.values == np.round(self.values)
        limit = max(_ROUNDING_LIMIT, self.values[~is_whole].max(initial=0) / 10)
        # The smallest positive value may be a floor or a pseudocount, so it is not counted.
        is_small = (self.values > self.positive(0)) & (self.values < limit)
        small_and_whole = self.values[is_small & is_whole]
        return len(np.unique(small_and_whole)) >= 5 and 4 * len(small_and_whole) >= int(is_small.sum())

    @property
    def is_floored(self) -> bool:
        """Whether low values were raised to a floor, so that the minimum is far commoner than the next value.

        Counts with a pseudocount added also pile up at 1, so a floor as low as that needs more evidence.
        """
        above = self.values[self.values > self.minimum]
        at_floor, at_next = len(self.values) - len(above), np.count_nonzero(above == above.min(initial=np.inf))
        return bool(self.minimum > 0 and at_floor > (3 if self.minimum > 1 else 25) * at_next + 5)

    @property
    def zeros_look_missing(self) -> bool:
        """Log intensities start well above zero, so a zero among them probably stands for a missing value."""
        return self.minimum == 0 and not self.all_whole and self.maximum / 4 < self.positive(0)

    # Weak genes compared with strong ones. These are for data without negative values.

    @cached_property
    def _genes_by_level(self) -> Floats:
        """The rows that have a positive value, from the lowest mean of those values to the highest."""
        genes = self.rows[(self.rows > 0).any(axis=1)]
        return genes[np.argsort(genes.mean(axis=1, where=genes > 0), kind="stable")]

    @property
    def zeros_are_scattered(self) -> bool:
        """Whether strong genes have at least half as many zeros as weak ones, as when measurements fail at random."""
        weak, strong = (np.count_nonzero(half == 0) for half in np.array_split(self._genes_by_level, 2))
        return bool(0 < weak <= 2 * strong)

    @property
    def depth_variation(self) -> float:
        """The standard deviation of the natural log of the samples' depths.

        Depth moves weak and strong genes together. Noise does not, and in normalised arrays they move in opposite ways.
        """
        genes = self._genes_by_level
        is_measured = genes > 0
        measured_samples = is_measured.any(axis=0)
        genes = genes[np.ix_(is_measured[:, measured_samples].all(axis=1), measured_samples)]
        if len(genes) < _FEWEST_GENES or genes.shape[1] < 2:
            return float(np.log(self.column_sums[self.column_sums > 0]).std())
        weak, strong = (np.log(half).mean(axis=0) for half in np.array_split(genes, 2))
        return float(np.sqrt(max(np.cov(weak, strong)[0, 1], 0)))

    @property
    def spread_growth(self) -> float:
        """The power of its mean with which a gene's standard deviation grows, from typical genes to strong ones.

        It is near 1 on a linear scale, and near 0 on a log scale. If no genes are stronger than others, it is NaN.
        """
        genes = self._genes_by_level
        if len(genes) < _FEWEST_GENES:
            return np.nan
        typical, strong = np.array_split(genes, 3)[1], np.array_split(genes, 6)[-1]
        level, strong_level = (np.median(np.nanmean(part, axis=1)) for part in (typical, strong))
        spread, strong_spread = (np.median(np.nanstd(part, axis=1)) for part in (typical, strong))
        if strong_level < 1.25 * level or min(spread, strong_spread) == 0:
            return np.nan
        return float(np.log(strong_spread / spread) / np.log(strong_level / level))
