"""Removing batch effects from a matrix by linear regression, as limma's removeBatchEffect does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustrobust._utils.arrays import Floats, Ints

FEWEST_RESIDUALS = 2  # degrees of freedom; with fewer, all that is left of every gene has the same shape


@dataclass(frozen=True)
class BatchModel:
    """Each gene is fitted as the sum of an effect of the sample's condition, and one of each of its batches.

    Samples with a blank condition share one, and so do those with a blank batch.
    """

    conditions: Sequence[str]  # for each sample
    batches: Sequence[Sequence[str]]  # for each kind of batch, such as plate or day, each sample's level

    @property
    def effect_count(self) -> int:
        """The degrees of freedom that the batches take."""
        return int(np.linalg.matrix_rank(self._batch_design))

    @property
    def is_confounded(self) -> bool:
        """Whether some difference between batches is also one between conditions."""
        return self._rank < self._condition_design.shape[1] + self.effect_count

    @property
    def is_saturated(self) -> bool:
        """Whether the batches are so many that removing them would leave almost nothing."""
        return len(self.conditions) - 1 - self.effect_count < FEWEST_RESIDUALS

    def without_batches(self, matrix: Floats, fitted_on: Ints | None = None) -> Floats:
        """Genes x samples less the batch effects, which are fitted on each gene's values in all samples or in some."""
        adjusted, is_used = matrix.copy(), ~np.isnan(matrix)
        if fitted_on is not None:
            is_used &= np.isin(np.arange(matrix.shape[1]), fitted_on)
        patterns, pattern_of = np.unique(is_used, axis=0, return_inverse=True)
        for number, samples in enumerate(patterns):
            genes = np.flatnonzero(pattern_of == number)
            conditions, batches = self._condition_design[samples], self._batch_design[samples]
            # Only what the conditions cannot explain counts as a batch effect.
            unexplained = batches - conditions @ np.linalg.lstsq(conditions, batches)[0]
            effects = np.linalg.pinv(unexplained.round(12), rcond=1e-8) @ matrix[np.ix_(genes, samples)].T
            adjusted[genes] -= (self._batch_design @ effects).T
        return adjusted

    def association(self, profiles: Floats) -> Floats:
        """For each row, the share of its variance that the batches explain beyond chance (adjusted R squared)."""
        centred = profiles.T - profiles.mean(axis=1)
        design = self._batch_design - self._batch_design.mean(axis=0)
        residuals = centred - design @ np.linalg.lstsq(design, centred)[0]
        total, left = len(centred) - 1, len(centred) - 1 - self.effect_count
        if not 0 < left < total:
            return np.full(len(profiles), np.nan)
        return np.maximum(0, 1 - (np.sum(residuals**2, axis=0) / left) / (np.sum(centred**2, axis=0) / total))

    @cached_property
    def _condition_design(self) -> Floats:
        return _indicators(self.conditions)

    @cached_property
    def _batch_design(self) -> Floats:
        """The effects of each kind of batch add up to 0, so that a gene keeps its level."""
        contrasts = [columns[:, :-1] - columns[:, -1:] for columns in map(_indicators, self.batches)]
        return np.hstack([np.empty((len(self.conditions), 0)), *contrasts])

    @property
    def _rank(self) -> int:
        return int(np.linalg.matrix_rank(np.hstack([self._condition_design, self._batch_design])))


def cluster_association(clusters: Ints, levels: Sequence[str]) -> Floats:
    """For each cluster: 0 if its batches are mixed as in all the data, up to chance, and 1 if it has only one batch.

    It is the Kullback-Leibler divergence of the cluster's mixture from the whole's, as a share of the cross-entropy.
    `clusters` has a number from 0, or -1, for each sample or cell.
    """
    inside = np.flatnonzero(clusters >= 0)
    names, batches = np.unique(np.asarray(levels)[inside], return_inverse=True)
    counts = np.zeros((clusters.max() + 1, len(names)))
    if len(names) < 2:
        return np.full(len(counts), np.nan)
    np.add.at(counts, (clusters[inside], batches), 1)
    sizes, overall = counts.sum(axis=1), counts.sum(axis=0) / len(inside)
    cross_entropy = -counts @ np.log(overall) / sizes
    entropy = -np.sum(counts * np.log(np.maximum(counts, 1) / sizes[:, None]), axis=1) / sizes
    by_chance = (len(names) - 1) * (1 / sizes - 1 / len(inside)) / 2
    return np.clip(1 - entropy / np.maximum(cross_entropy - by_chance, 1e-12), 0, 1) * (cross_entropy > by_chance)


def _indicators(levels: Sequence[str]) -> Floats:
    """Samples x levels, with 1 where the sample has the level."""
    return np.equal.outer(levels, np.unique(levels)).astype(float)
