"""Scoring candidates by cross-validation: how well their modules predict expression in held-out samples.

A *candidate* is one algorithm at one setting. `score_candidates` clusters the genes on the training samples of each
fold, and `Prediction` measures how well the resulting modules predict their genes in the test samples.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.plan import Plan, cluster_count, rescale
from clustrobust.algorithms.running import Swept, run_plan
from clustrobust.data.batch import BatchModel
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.missing import usable_rows
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import build_graph
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.modules import loadings, members_of, modules_of, standardised
from clustrobust.selection.resampling import Progress


@dataclass(frozen=True, eq=False)
class Candidate:
    """A run on all samples, and what each module of the same setting gained in each fold.

    A module's *gain* is its part of the score. Gains are kept by module, so that a limit on module size changes the
    score with no new clustering.
    """

    algorithm: str
    run: Run
    gains: list[Floats]  # for each fold, `Prediction.gains`

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run.name}"

    def scores(self, min_size: int = MIN_MODULE_SIZE, max_size: float = np.inf) -> Floats:
        """The score in each fold, counting only the modules of those sizes."""
        return np.array([gain[(sizes >= min_size) & (sizes <= max_size)].sum() for sizes, gain, _ in self.gains])

    @property
    def standard_error(self) -> float:
        """The standard error of the mean score, if genes were independent."""
        return float(np.sqrt(sum(variance.sum() for _, _, variance in self.gains)) / FOLDS)


@dataclass(frozen=True, eq=False)
class Clusterer:
    """Runs one algorithm on any subset of a dataset's samples. Its runs are over the rows of `data.matrix`."""

    plan: Plan
    data: Expression
    seed: int
    threads: int = 1
    threshold: float | None = None  # of the correlation graph, for a method that needs one
    signed: bool = False
    plugin_folder: Path = Path()
    removed_batches: BatchModel | None = None  # if their effect was removed from `data`

    def cluster(self, samples: Ints) -> Swept:
        """Genes are standardised within these samples, so that the algorithm learns nothing of the others."""
        whole = self.data.matrix
        min_samples = max(FEWEST_SHARED_SAMPLES, math.ceil(self.data.min_samples * len(samples) / whole.shape[1]))
        rows = np.flatnonzero(usable_rows(whole[:, samples], min_samples))
        matrix = standardised(whole[np.ix_(rows, samples)])
        graph = build_graph(matrix, min_samples, self.threshold, self.signed, self.threads) if self.threshold else None
        subset, plan = Expression([""] * len(whole), [], [], rows, matrix, min_samples), self._fitted_plan()
        return run_plan(
            plan, subset, seed=self.seed, threads=self.threads, graph=graph, plugin_folder=self.plugin_folder
        )

    def restricted_to(self, runs: Sequence[Run]) -> "Clusterer":
        """A copy that tries only the values that those runs have."""
        plan = self._fitted_plan()

        def values_used(setting: str) -> list[object]:
            used = [run.settings[setting] for run in runs]
            return [value for value in plan.values_of(setting) if value in used]

        others = {setting: values_used(setting) for setting in plan.others}
        return replace(self, plan=replace(plan, values=values_used(plan.setting), others=others))

    @cached_property
    def canonical_order(self) -> Ints:
        """A random order of the genes that depends on their values, and not on their order in the input."""
        by_values = np.lexsort(np.nan_to_num(standardised(self.data.matrix), nan=np.inf).round(6).T)
        return generator(self.seed, "order").permutation(by_values)

    def in_canonical_order(self) -> "Clusterer":
        """A copy whose runs are over the genes in `canonical_order`. Random starts and ties depend on the order."""
        return self._with_matrix(self.data.matrix[self.canonical_order])

    def shuffled(self, purpose: object) -> "Clusterer":
        """A copy in which each gene's values are shuffled, which destroys the correlations. `purpose` seeds that."""
        return self._with_matrix(generator(self.seed, "null", purpose).permuted(self.data.matrix, axis=1))

    def shuffled_within_samples(self) -> "Clusterer":
        """A copy in which each sample's standardised values are shuffled, so that it keeps its offset and its noise."""
        matrix, rng = standardised(self.data.matrix), generator(self.seed, "null", "within samples")
        for sample in matrix.T:
            sample[~np.isnan(sample)] = rng.permutation(sample[~np.isnan(sample)])
        return self._with_matrix(matrix)

    def trained_on(self, samples: Ints) -> "Clusterer":
        """A copy whose batch effects are fitted on these samples alone, or they would give away the other samples."""
        model = self.removed_batches
        return self._with_matrix(model.without_batches(self.data.matrix, samples)) if model else self

    def _with_matrix(self, matrix: Floats) -> "Clusterer":
        return replace(self, data=replace(self.data, matrix=matrix))

    def _fitted_plan(self) -> Plan:
        """The plan without the default values whose clusters would on average be too small for modules."""
        plan = self.plan
        if not (plan.counts_clusters and plan.scalable):
            return plan
        values = [value for value in plan.values if cluster_count(value) * MIN_MODULE_SIZE <= len(self.data.matrix)]
        return replace(plan, values=values or [rescale(plan.values[0], 0)], scalable=False)


def score_candidates(
    algorithm: str, clusterer: Clusterer, folds: Folds, progress: Progress
) -> tuple[list[Candidate], list[str]]:
    """A candidate for each run that can be made both on all samples and in every fold; and notes."""
    progress("clustering all samples")
    swept = clusterer.cluster(np.arange(len(folds.units)))
    by_fold = []
    for number, gains in enumerate(fold_gains(clusterer.in_canonical_order(), folds), 1):
        by_fold.append(gains)
        progress(f"scored {number} of {FOLDS} folds")
    unscored = [run.name for run in swept.runs if any(run.name not in gains for gains in by_fold)]
    notes = []
    if unscored:
        notes.append(f"These settings were not scored, because a fold has too few samples: {', '.join(unscored)}.")
    if len(unscored) == len(swept.runs):
        raise NotApplicableError(notes[0])
    scored = [run for run in swept.runs if run.name not in unscored]
    return [Candidate(algorithm, run, [gains[run.name] for gains in by_fold]) for run in scored], swept.notes + notes


def skip_if_slow(algorithm: str, data: Expression, most_work: float | None) -> None:
    """Raise if genes^2 x samples exceeds `most_work`. Unlike a time limit, that gives one answer on every machine."""
    genes, samples = data.matrix.shape
    if most_work and genes**2 * samples > most_work:
        raise NotApplicableError(
            f"It was skipped because it is slow on more than {int((most_work / samples) ** 0.5):,} genes with "
            f"{samples} samples. To try it, list {algorithm} in --algorithms along with the others that you want, or "
            "keep fewer genes with --top."
        )


def fold_gains(clusterer: Clusterer, folds: Folds) -> Iterator[dict[str, Floats]]:
    """For each fold, `Prediction.gains` by the run's name.

    If there are too few samples for folds, the runs are tested on the samples that they clustered, and their gains on
    shuffled data are subtracted. Each shuffled copy then takes the place of a fold.
    """
    if folds.folds:
        for train, test in folds.splits():
            yield _gains_by_run(clusterer, train, test)
        return
    all_samples = np.arange(len(folds.units))
    real = _gains_by_run(clusterer, all_samples, all_samples)
    negate_gains = [[1], [-1], [1]]  # but not the sizes or the variances
    for trial in range(FOLDS):
        by_chance = _gains_by_run(clusterer.shuffled(trial), all_samples, all_samples)
        yield {name: np.hstack([real[name], by_chance[name] * negate_gains]) for name in real if name in by_chance}


def _gains_by_run(clusterer: Clusterer, train: Ints, test: Ints) -> dict[str, Floats]:
    clusterer = clusterer.trained_on(train)
    prediction = Prediction(standardised(clusterer.data.matrix), train, test)
    return {run.name: prediction.gains(modules_of(run)) for run in clusterer.cluster(train).runs}


class Prediction:
    """How well modules that were found in the `train` samples predict their genes in the `test` samples.

    Genes are centred on their means in the training samples. A missing value predicts nothing, and is not predicted.
    """

    def __init__(self, matrix: Floats, train: Ints, test: Ints) -> None:
        counts = np.count_nonzero(~np.isnan(matrix[:, train]), axis=1)
        centred = matrix - (np.nansum(matrix[:, train], axis=1) / np.maximum(counts, 1))[:, None]
        self._train, self._test = np.nan_to_num(centred[:, train]), np.nan_to_num(centred[:, test])
        self._train_measured, self._test_measured = ~np.isnan(centred[:, train]), ~np.isnan(centred[:, test])
        self._total = float(np.sum(self._test**2)) or 1.0

    def gains(self, modules: Run) -> Floats:
        """Three rows: each module's size, its gain, and the variance of that gain if genes were independent.

        A gain is the fall in squared error, as a share of all genes' sum of squares, so the gains add up to the score.
        """
        predictor, gene_gains, gene_variances = self._by_gene(modules)
        bins = len(modules.sizes) + 1  # the first is for the genes in no module
        gains = np.bincount(predictor, gene_gains, bins)[1:]
        variances = np.bincount(predictor, gene_variances, bins)[1:]
        return np.array([modules.sizes, gains / self._total, variances / self._total**2])

    def predicted(self, modules: Run) -> Bools:
        """Which genes their module predicts better than their own mean does."""
        _, gene_gains, _ = self._by_gene(modules)
        return gene_gains > 0

    def _by_gene(self, modules: Run) -> tuple[Ints, Floats, Floats]:
        """The module that predicts each gene, counted from 1; the fall in its squared error; and that fall's variance.

        A gene is predicted by the signed sum of its module's other genes, times a slope from the training samples.
        A gene in several modules takes the one that fits it best there. Costs O(genes x samples^2).
        """
        best_fit, gain, variance = np.zeros((3, modules.item_count))
        predictor = np.zeros(modules.item_count, int)
        for number, genes in enumerate(members_of(modules), 1):
            train, test = self._train[genes], self._test[genes]
            signs = np.sign(loadings(train))
            others = _sums_of_others(train, signs) * self._train_measured[genes]
            products = np.sum(train * others, axis=1)
            slopes = products / np.maximum(np.sum(others**2, axis=1), np.finfo(float).eps)
            predicted = slopes[:, None] * _sums_of_others(test, signs) * self._test_measured[genes]
            better = slopes * products > best_fit[genes]
            improved = genes[better]
            best_fit[improved], predictor[improved] = (slopes * products)[better], number
            gain[improved] = np.sum(predicted * (2 * test - predicted), axis=1)[better]
            # Twice the plain variance, since two genes predict each other.
            variance[improved] = 2 * np.sum((2 * predicted * test) ** 2, axis=1)[better]
        return predictor, gain, variance


def _sums_of_others(rows: Floats, signs: Floats) -> Floats:
    """For each row, the signed sum of all the other rows."""
    return signs @ rows - signs[:, None] * rows
