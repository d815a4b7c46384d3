"""Finding the technical effects that act on a whole sample: size factors, offsets, outliers and near-duplicates.

Each of them makes unrelated genes look correlated. All matrices are genes x samples.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import is_or_are
from clustrobust.data.missing import unit_rows
from clustrobust.io.notes import listing

FEWEST_GENES = 100  # with fewer, an effect on all genes cannot be told from a module
QUIET_SHARE = 1 / 3  # of the genes, those that vary least; size factors and offsets are estimated from them
USEFUL_SHRINKAGE = 0.95  # removing offsets must shrink the typical gene's variance to this
LEAST_PROMINENCE = 2  # of their variance to that of the next principal component of the quiet genes
MOST_HARMED = 0.15  # the share of genes, beyond chance, whose variance that may raise
NOISE_RATIO, VARIATION_RATIO = 2.5, 1.5  # of an outlier's noise to a typical sample's noise, and to all its variation
MOSTLY_NOISE = 0.7  # of its own variation; the start of a time course may be extreme, but its neighbours predict it
DUPLICATE_CORRELATION = 0.7


def size_factors(values: Floats) -> Floats | None:
    """Each sample's median ratio to the genes' geometric means (Anders & Huber 2010), from unlogged values.

    Only genes without a zero count, and None is returned if they are too few. Large modules would move the median, so
    it is taken again over the genes that then vary least. A sample without any values gets 1.
    """
    is_positive = values > 0
    filled = np.flatnonzero(is_positive.any(axis=0))
    rows = np.flatnonzero(is_positive[:, filled].all(axis=1))
    if len(rows) < FEWEST_GENES or len(filled) == 0:
        return None

    # A sample at a time, as the matrix may be large.
    log_means = sum(np.log(values[rows, sample]) for sample in filled) / len(filled)

    def log_ratios() -> Iterator[Floats]:
        return (np.log(values[rows, sample]) - log_means for sample in filled)

    variances = np.asarray(sum((ratios - np.median(ratios)) ** 2 for ratios in log_ratios()))
    is_quiet = variances <= np.quantile(variances, QUIET_SHARE)
    factors = np.ones(values.shape[1])
    factors[filled] = [np.exp(np.median(ratios[is_quiet])) for ratios in log_ratios()]
    return factors


def offsets(matrix: Floats) -> Floats | None:
    """What has been added to all log values of each sample; or None if the genes do not share such offsets.

    Modules also move many genes at once, and subtracting their profile would give the other genes a false pattern. So
    the offsets must help most genes, harm few, and stand out from the other patterns of the genes that gave them.
    """
    from scipy.special import ndtr  # slow to import, and reading a file does not need it

    if len(matrix) < FEWEST_GENES:
        return None
    centred = matrix - np.nanmean(matrix, axis=1, keepdims=True)
    shifts: Floats = np.zeros(matrix.shape[1])
    for _ in range(2):  # the offsets hide which genes are quiet; more rounds would drift towards a large module
        variances = np.nanvar(centred - shifts, axis=1)
        quiet = centred[variances <= np.quantile(variances, QUIET_SHARE)]
        shifts = _column_quantiles(quiet, 0.5)
    shifts -= shifts.mean()

    before, after = (np.nanvar(values, axis=1) + 1e-12 for values in (centred, centred - shifts))
    if np.exp(np.mean(np.log(after / before))) > USEFUL_SHRINKAGE:
        return None
    next_pattern = np.linalg.norm(np.nan_to_num(quiet - shifts), 2) ** 2 / len(quiet)
    if shifts @ shifts < LEAST_PROMINENCE * next_pattern:
        return None
    # A gene that has the offsets follows them with a slope of 1. Below 0.5, subtracting them adds to its variance.
    filled = np.where(np.isnan(centred), shifts, centred)
    slopes = filled @ shifts / (shifts @ shifts)
    residuals = filled - np.outer(slopes, shifts)
    errors = np.sqrt(np.sum(residuals**2, axis=1) / (len(shifts) - 2) / (shifts @ shifts))
    by_chance = ndtr(-0.5 / (errors + 1e-12))
    return shifts if np.mean(slopes < 0.5) - by_chance.mean() <= MOST_HARMED else None


class Outliers(NamedTuple):
    samples: Ints
    ratios: Floats  # of each one's variation to the median sample's

    def describe(self, names: Sequence[str]) -> str:
        """`names` are those of all the samples."""
        found = [names[sample] for sample in self.samples]
        kind, ratio = ("an outlier", "") if len(found) == 1 else ("outliers", "up to ")
        return (
            f"{listing(found, 20)} {is_or_are(len(found))} {kind}, with {ratio}{self.ratios.max():.1f} times the "
            "variation of a typical sample, most of which no other sample shares."
        )

    def scaled_down(self, matrix: Floats) -> Floats:
        """A copy in which they are drawn towards the mean of the other samples, until they vary as those do.

        They are also kept within each gene's range in the others, as a shallow library's zeros lie far beyond it.
        """
        others = np.ma.masked_invalid(np.delete(matrix, self.samples, axis=1))
        means = others.mean(axis=1).filled(0)[:, None]
        lowest, highest = others.min(axis=1).filled(-np.inf)[:, None], others.max(axis=1).filled(np.inf)[:, None]
        scaled = matrix.copy()
        scaled[:, self.samples] = np.clip(means + (matrix[:, self.samples] - means) / self.ratios, lowest, highest)
        return scaled


def outliers(matrix: Floats) -> Outliers | None:
    """The samples that are so noisy that they would dominate the correlations between genes, if there are any.

    A sample's noise is what a regression on the other samples leaves of it. Its size is the upper quartile over the
    genes, so a sample in which a few modules respond strongly is no outlier. The regression needs many genes.
    """
    genes, samples = matrix.shape
    if genes < max(FEWEST_GENES, 2 * samples):
        return None
    deviations = matrix - np.nanmedian(matrix, axis=1, keepdims=True)
    filled = np.nan_to_num(deviations)
    covariance = filled.T @ filled
    precision = np.linalg.inv(covariance + np.eye(samples) * np.trace(covariance) * 1e-9)
    residuals = np.where(np.isnan(matrix), np.nan, filled @ precision / np.diag(precision))
    variation = _column_quantiles(np.abs(deviations), 0.75)
    noise = np.minimum(_column_quantiles(np.abs(residuals), 0.75), variation)  # large responses can spoil the fit
    typical_noise, typical_variation = np.median(noise), np.median(variation)
    is_large = noise > max(NOISE_RATIO * typical_noise, VARIATION_RATIO * typical_variation)
    found = np.flatnonzero(is_large & (noise > MOSTLY_NOISE * variation))
    if len(found) == 0 or typical_noise == 0:
        return None
    return Outliers(found, variation[found] / typical_variation)


def near_duplicates(matrix: Floats) -> Ints:
    """A number for each sample, shared by samples that all correlate with each other once genes are standardised."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and reading a file does not need it

    if len(matrix) < FEWEST_GENES:
        return np.arange(matrix.shape[1])
    samples = unit_rows(unit_rows(matrix).T)
    distances = 1 - (samples @ samples.T)[np.triu_indices(len(samples), 1)]
    return fcluster(linkage(np.maximum(distances, 0), "complete"), 1 - DUPLICATE_CORRELATION, "distance")


def _column_quantiles(matrix: Floats, share: float) -> Floats:
    """As `np.nanquantile`, but 0 for a column that is all missing."""
    return np.nanquantile(np.where(np.isnan(matrix).all(axis=0), 0, matrix), share, axis=0)
