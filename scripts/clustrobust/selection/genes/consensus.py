"""Consensus modules: the groups of genes that stay together over many clusterings of resampled data.

Expression is mostly continuous, so each clustering cuts a module into different pieces. The pieces are therefore
pooled: a cluster *counts for* the module whose mean profile is most like its own, and a gene *goes with* the module
that its cluster counts for. `consensus_modules` finds modules whose genes nearly always go with them:

1. Clusters that overlap are linked into first modules.
2. Modules with the same profile are merged, and each gene moves to the module that it most often goes with.
3. A gene is left unassigned if it wavers between modules, or follows its module no better than noise could.
4. Modules with too few genes left are given up, and the steps are repeated from 2.

Time and memory grow with genes x modules. No matrix of genes x genes is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.cluster.hierarchy import fcluster, linkage

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.data.missing import unit_rows
from clustrobust.runs import UNCLUSTERED, Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE
from clustrobust.selection.genes.folds import ENOUGH_UNITS
from clustrobust.selection.genes.modules import incidence, loadings, members_of, modules_of

LEAST_CORRELATION = 0.5  # of a cluster's profile with a module's, for the cluster to count for it
FEWEST_VOTES = 0.6  # a gene is judged on at least this share of the runs, even if fewer give it any module
LEAST_OVERLAP = 0.3  # clusters are linked into first modules while their mean Jaccard index is above this
FALSE_DISCOVERY_RATE = 0.1  # the share of a module's genes that may be noise
FIRST_CLUSTERS = 4000  # about this many make the first modules, which takes time and memory with its square
MOST_ROUNDS = 10  # of merging and moving, since a few genes may go back and forth for ever

INCONSISTENT = "it is not consistently clustered with any one module"
LIKE_NOISE = "it follows its closest module no better than noise could"


class Scale(NamedTuple):
    """How fine the modules are."""

    same_profile: float  # modules are merged if their mean profiles correlate above this
    agreement: float  # a gene is assigned if it goes with its module in this share of the clusterings


SCALES = {"chosen": Scale(0.75, 0.75), "coarser": Scale(0.5, 0.75), "finer": Scale(0.9, 0.6)}


class Ensemble:
    """The clusters of many runs on the same genes, each split into the genes that rise and those that fall."""

    def __init__(self, runs: Sequence[Run], matrix: Floats) -> None:
        self.rows = unit_rows(matrix)
        self.runs = [_split_by_sign(run, self.rows) for run in runs]
        no_clusters = sparse.csr_array((0, len(matrix)))
        self.clusters = sparse.vstack([no_clusters, *map(incidence, self.runs)], format="csr")
        self._run_of = np.repeat(np.arange(len(runs)), [len(run.sizes) for run in self.runs])
        self._profiles = unit_rows(self.clusters @ self.rows)

    def votes(self, labels: Ints) -> Floats:
        """Genes x modules: the share of the runs in which the gene goes with the module."""
        count = labels.max() + 1
        module_of_pool = _indicator(np.tile(np.arange(count), len(self.runs)), count)
        return (self._pools(labels).T @ module_of_pool).toarray() / len(self.runs)

    def pooled_runs(self, modules: Run) -> list[Run]:
        """Each run, with the clusters that count for one module joined, and only the genes that are in a module."""
        labels, count = modules.labels, len(modules.sizes)
        if count == 0 or not self.runs:
            return []
        pools = np.split((pooled := self._pools(labels)).indices, pooled.indptr[1:-1])
        pools = [genes[labels[genes] >= 0] for genes in pools]
        by_run = (pools[start : start + count] for start in range(0, len(pools), count))
        return [Run.from_clusters("", len(labels), (genes for genes in run if len(genes))) for run in by_run]

    def _pools(self, labels: Ints) -> sparse.csr_array:
        """A row for each run and module, with 1 for each gene that goes with the module in that run."""
        count = labels.max() + 1
        members = _indicator(labels, count)
        # Genes weigh by how well they fit, or a crowd of noise genes could pull a module's profile away from it.
        fits = np.maximum(0, np.sum(self.rows * unit_rows(members.T @ self.rows)[labels], axis=1))
        correlations = self._profiles @ unit_rows(members.T @ (self.rows * fits[:, None])).T
        pools = self._run_of * count + correlations.argmax(axis=1)
        pools[correlations.max(axis=1) < LEAST_CORRELATION] = UNCLUSTERED
        return (_indicator(pools, len(self.runs) * count).T @ self.clusters).tocsr().sign()


@dataclass(frozen=True, eq=False)
class NoiseTest:
    """Whether genes follow their module better than the luckiest of many noise genes would."""

    # Each has the genes' independent observations, as from `unit_rows`, and the degrees of freedom of a correlation.
    parts: Sequence[tuple[Floats, int]]

    @classmethod
    def of(cls, matrix: Floats, units: Sequence[int], batch_effects: int) -> "NoiseTest":
        """Replicates are not independent, so the variation between conditions is tested apart from that within them.

        With few conditions the samples are tested as they are, and the modules are about those conditions only.
        """
        rows, samples, count = unit_rows(matrix), len(units), max(units) + 1
        if count - batch_effects < ENOUGH_UNITS:
            return cls([(rows, max(1, samples - 2 - batch_effects))])
        means = rows @ _indicator(np.array(units), count) / np.bincount(units)
        parts = [(unit_rows(means), count - 2 - batch_effects)]
        if samples - count - batch_effects >= ENOUGH_UNITS:
            parts.append((unit_rows(rows - means[:, units]), samples - count - 1 - batch_effects))
        return cls(parts)

    def passed(self, labels: Ints) -> Bools:
        """A module could have picked any gene, so its p-values are corrected as if all genes had been tested."""
        passed = np.zeros(len(labels), bool)
        for genes in members_of(Run.from_labels("", labels)):
            p = len(self.parts) * np.min([_p_values(rows[genes], freedom) for rows, freedom in self.parts], axis=0)
            ascending = np.sort(p)
            limits = FALSE_DISCOVERY_RATE * np.arange(1, len(p) + 1) / len(labels)  # Benjamini-Hochberg
            passed[genes] = p <= ascending[ascending <= limits].max(initial=-1)
        return passed


def _p_values(rows: Floats, degrees_of_freedom: int) -> Floats:
    """Of each row's correlation with the sum of the others, by Pearson's one-sided test."""
    correlations = np.sum(rows * unit_rows(rows.sum(axis=0) - rows), axis=1)
    return special.betainc(degrees_of_freedom / 2, degrees_of_freedom / 2, np.clip((1 - correlations) / 2, 0, 1))


class Consensus(NamedTuple):
    modules: Run
    reasons: list[str]  # for each gene, the one to give if it is in no module


def consensus_modules(ensemble: Ensemble, noise: NoiseTest) -> dict[str, Consensus]:
    """The modules at each of the `SCALES`."""
    first = _first_modules(ensemble)
    return {level: _refined(ensemble, first, noise, scale) for level, scale in SCALES.items()}


def _refined(ensemble: Ensemble, labels: Ints, noise: NoiseTest, scale: Scale) -> Consensus:
    while True:
        labels, agreement = _settle(ensemble, labels, scale.same_profile)
        is_consistent = agreement >= scale.agreement
        is_assigned = noise.passed(np.where(is_consistent, labels, UNCLUSTERED))
        weak = np.flatnonzero(np.bincount(labels[is_assigned], minlength=labels.max() + 1) < MIN_MODULE_SIZE)
        if len(weak) == 0:
            break
        # Two modules may be weak only because they compete for the same genes, so the weaker half goes first.
        strengths = np.bincount(labels[labels >= 0], agreement[labels >= 0] ** 2)
        weakest = weak[np.argsort(strengths[weak], kind="stable")[: (len(weak) + 1) // 2]]
        labels = np.where(np.isin(labels, weakest), UNCLUSTERED, labels)
    # Without their wavering genes, two modules may turn out to have the same profile.
    assigned = _merged(np.where(is_assigned, labels, UNCLUSTERED), ensemble.rows, scale.same_profile)
    reasons = np.where(is_consistent, LIKE_NOISE, INCONSISTENT).tolist()
    return Consensus(modules_of(Run.from_labels("", assigned)), reasons)


def _first_modules(ensemble: Ensemble) -> Ints:
    """Link the clusters by average linkage on their Jaccard index, and put each gene in the group that has it most."""
    ends = np.cumsum([len(run.sizes) for run in ensemble.runs])
    clusters = ensemble.clusters[: ends[min(int(np.searchsorted(ends, FIRST_CLUSTERS)), len(ends) - 1)]]
    if clusters.shape[0] < 2:
        return np.full(clusters.shape[1], UNCLUSTERED)
    shared, sizes = (clusters @ clusters.T).toarray(), clusters.sum(axis=1)
    first, second = np.triu_indices(len(sizes), 1)
    jaccard = shared[first, second] / (sizes[first] + sizes[second] - shared[first, second])
    groups = fcluster(linkage(1 - jaccard, "average"), 1 - LEAST_OVERLAP, "distance") - 1
    counts = (clusters.T @ _indicator(groups, groups.max() + 1)).tocsr()
    return np.where(counts.sum(axis=1) > 0, counts.argmax(axis=1), UNCLUSTERED)


def _settle(ensemble: Ensemble, labels: Ints, same_profile: float) -> tuple[Ints, Floats]:
    """Merge modules and move genes until nothing changes. Also how often each gene then goes with its module."""
    for _ in range(MOST_ROUNDS):
        before, labels = labels, _merged(labels, ensemble.rows, same_profile)
        if labels.max() < 0:
            return labels, np.zeros(len(labels))
        votes = ensemble.votes(labels)
        # A run that puts a gene among noise says nothing about which module it belongs to.
        agreement = votes.max(axis=1) / np.maximum(votes.sum(axis=1), FEWEST_VOTES)
        labels = _renumbered(np.where(agreement > 0, votes.argmax(axis=1), UNCLUSTERED))
        if np.array_equal(labels, before):
            break
    return labels, agreement


def _merged(labels: Ints, rows: Floats, same_profile: float) -> Ints:
    """Merge the two modules whose mean profiles correlate most, for as long as that is above `same_profile`."""
    labels = _renumbered(labels)
    sums = _indicator(labels, labels.max() + 1).T @ rows
    profiles = unit_rows(sums)
    correlations = profiles @ profiles.T
    np.fill_diagonal(correlations, 0)
    highest = correlations.max(axis=1, initial=0)  # of each row, so that a merge need not search the whole matrix
    while highest.max(initial=0) > same_profile:
        kept = highest.argmax()
        gone = correlations[kept].argmax()
        pair, is_stale = [kept, gone], np.maximum(correlations[kept], correlations[gone]) >= highest
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        profiles[kept], profiles[gone] = sums[kept] / np.linalg.norm(sums[kept]), 0
        correlations[pair] = profiles[pair] @ profiles.T
        correlations[:, pair] = correlations[pair].T
        correlations[kept, kept] = 0
        is_stale &= highest > same_profile
        highest = np.maximum(highest, correlations[kept])
        highest[is_stale] = correlations[is_stale].max(axis=1)
    return _renumbered(labels)


def _split_by_sign(run: Run, rows: Floats) -> Run:
    """An algorithm that uses absolute correlations puts a gene and its mirror image in one cluster."""
    halves = []
    for genes in members_of(run):
        falls = loadings(rows[genes]) < 0
        halves += [genes[~falls], genes[falls]]
    return Run.from_clusters(run.name, run.item_count, [genes for genes in halves if len(genes) > 1])


def _renumbered(labels: Ints) -> Ints:
    """Without gaps between the numbers."""
    return Run.from_labels("", labels).labels


def _indicator(labels: Ints, count: int) -> sparse.csr_array:
    """Items x `count`, with 1 at each item's label. An item with a negative label has none."""
    items = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(items)), (items, labels[items])), (len(labels), count))
