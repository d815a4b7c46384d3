"""Scoring each run of an algorithm by how well its modules predict their genes in held-out samples."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.plan import Plan, cluster_count, rescale
from clustrobust.algorithms.running import Swept, run_plan
from clustrobust.data.expression import Expression
from clustrobust.data.missing import usable_rows
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import build_graph
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.constraints import LEAST_SIZE
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.modules import loadings, members_of, modules_of, standardised

FEWEST_VALUES = 3  # for a correlation to mean anything

Progress = Callable[[str], None]


# Running one algorithm on some of a dataset's samples.


@dataclass(frozen=True, eq=False)
class Clusterer:
    """Its runs are over the rows of `data.matrix`."""

    plan: Plan
    data: Expression
    seed: int
    threads: int = 1
    threshold: float | None = None  # of the correlation graph, for a method that needs one
    signed: bool = False
    plugin_folder: Path = Path()

    def on(self, samples: Ints) -> Swept:
        """Genes are standardised within these samples, so that the algorithm learns nothing of the others."""
        whole = self.data.matrix
        least = max(FEWEST_VALUES, math.ceil(self.data.min_samples * len(samples) / whole.shape[1]))
        rows = np.flatnonzero(usable_rows(whole[:, samples], least))
        matrix = standardised(whole[np.ix_(rows, samples)])
        graph = build_graph(matrix, least, self.threshold, self.signed, self.threads) if self.threshold else None
        part = Expression([""] * len(whole), [], [], rows, matrix, least)
        return run_plan(
            self._fitted(), part, seed=self.seed, threads=self.threads, graph=graph, plugin_folder=self.plugin_folder
        )

    def only(self, runs: Sequence[Run]) -> "Clusterer":
        """With just the values that those runs have."""

        def used(name: str) -> list[object]:
            return [value for value in self._fitted().values_of(name) if value in [run.settings[name] for run in runs]]

        others = {name: used(name) for name in self.plan.others}
        return replace(self, plan=replace(self._fitted(), values=used(self.plan.setting), others=others))

    def of_matrix(self, matrix: Floats) -> "Clusterer":
        return replace(self, data=replace(self.data, matrix=matrix))

    def _fitted(self) -> Plan:
        """Without the default values whose clusters would on average be too small for modules."""
        plan = self.plan
        if not (plan.counts_clusters and plan.scalable):
            return plan
        values = [value for value in plan.values if cluster_count(value) * LEAST_SIZE <= len(self.data.matrix)]
        return replace(plan, values=values or [rescale(plan.values[0], 0)], scalable=False)


# How well a clustering's modules predict their genes in samples that it has not seen.


class Prediction:
    """Genes are centred on their means in the `seen` samples. A gap predicts nothing, and is not predicted."""

    def __init__(self, matrix: Floats, seen: Ints, unseen: Ints) -> None:
        counts = np.count_nonzero(~np.isnan(matrix[:, seen]), axis=1)
        centred = matrix - (np.nansum(matrix[:, seen], axis=1) / np.maximum(counts, 1))[:, None]
        self._seen, self._unseen = (np.nan_to_num(centred[:, samples]) for samples in (seen, unseen))
        self._is_seen, self._is_unseen = (~np.isnan(centred[:, samples]) for samples in (seen, unseen))
        self._total = float(np.sum(self._unseen**2)) or 1.0

    def gains(self, modules: Run) -> Floats:
        """Three rows: each module's size, its gain, and the variance of that gain if genes were independent.

        A gain is the fall in squared error, as a share of all genes' sum of squares, so the gains add up to the score.
        """
        predictor, *by_gene = self._by_gene(modules)
        gains, variances = (np.bincount(predictor, each, len(modules.sizes) + 1)[1:] for each in by_gene)
        return np.array([modules.sizes, gains / self._total, variances / self._total**2])

    def predicted(self, modules: Run) -> Bools:
        """Which genes their module predicts better than their own mean does."""
        return self._by_gene(modules)[1] > 0

    def _by_gene(self, modules: Run) -> tuple[Ints, Floats, Floats]:
        """The module that predicts each gene, counted from 1; the fall in its squared error; and that fall's variance.

        A gene is predicted by the signed sum of its module's other genes, times a slope from the seen samples.
        A gene in several modules takes the one that fits it best there. Costs O(genes x samples^2).
        """
        best_fit, gain, variance = np.zeros((3, modules.item_count))
        predictor = np.zeros(modules.item_count, int)
        for number, genes in enumerate(members_of(modules), 1):
            seen, unseen = self._seen[genes], self._unseen[genes]
            signs = np.sign(loadings(seen))
            others = _sums_of_others(seen, signs) * self._is_seen[genes]
            products = np.sum(seen * others, axis=1)
            slopes = products / np.maximum(np.sum(others**2, axis=1), np.finfo(float).eps)
            predicted = slopes[:, None] * _sums_of_others(unseen, signs) * self._is_unseen[genes]
            better = slopes * products > best_fit[genes]
            taken = genes[better]
            best_fit[taken], predictor[taken] = (slopes * products)[better], number
            gain[taken] = np.sum(predicted * (2 * unseen - predicted), axis=1)[better]
            # Twice the plain variance, since two genes predict each other.
            variance[taken] = 2 * np.sum((2 * predicted * unseen) ** 2, axis=1)[better]
        return predictor, gain, variance


def _sums_of_others(rows: Floats, signs: Floats) -> Floats:
    return signs @ rows - signs[:, None] * rows


# Scoring each run of an algorithm on samples that it has not seen.


@dataclass(frozen=True, eq=False)
class Candidate:
    """A run on all samples, and what each module of the same setting gained in each fold.

    Gains are kept by module, so that a limit on size changes the score with no new clustering.
    """

    algorithm: str
    run: Run
    gains: list[Floats]  # for each fold, `Prediction.gains`

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run.name}"

    def scores(self, min_size: int = LEAST_SIZE, max_size: float = np.inf) -> Floats:
        """One for each fold."""
        return np.array([gain[(sizes >= min_size) & (sizes <= max_size)].sum() for sizes, gain, _ in self.gains])

    @property
    def standard_error(self) -> float:
        """Of the mean score, if genes were independent."""
        return float(np.sqrt(sum(variance.sum() for _, _, variance in self.gains)) / FOLDS)


def skip_if_slow(algorithm: str, data: Expression, most_work: float | None) -> None:
    """It goes by the data's shape and not by the clock, so that the choice is the same on any machine."""
    genes, samples = data.matrix.shape
    if most_work and genes**2 * samples > most_work:
        raise NotApplicableError(
            f"Left out for speed, as it is above {int((most_work / samples) ** 0.5):,} genes with {samples} samples. "
            f"To try it, list {algorithm} and its rivals in --algorithms, or keep fewer genes with --top."
        )


def score_candidates(
    algorithm: str, clusterer: Clusterer, folds: Folds, progress: Progress = lambda text: None
) -> tuple[list[Candidate], list[str]]:
    """The runs that can be made both on all samples and in every fold; and notes."""
    progress("clustering all samples")
    swept = clusterer.on(np.arange(len(folds.units)))
    by_fold = []
    for number, gains in enumerate(fold_gains(clusterer, folds), 1):
        by_fold.append(gains)
        progress(f"scored {number} of {FOLDS} folds")
    lost = [run.name for run in swept.runs if any(run.name not in gains for gains in by_fold)]
    notes = [f"Not scored, as a fold has too few samples for them: {', '.join(lost)}."] if lost else []
    if len(lost) == len(swept.runs):
        raise NotApplicableError(notes[0])
    scored = [run for run in swept.runs if run.name not in lost]
    return [Candidate(algorithm, run, [gains[run.name] for gains in by_fold]) for run in scored], swept.notes + notes


def fold_gains(clusterer: Clusterer, folds: Folds) -> Iterator[dict[str, Floats]]:
    """Each fold's gains, by run. With no folds, what runs gain where they were made, less a shuffled copy's gains."""
    if folds.folds:
        for seen, unseen in folds.splits():
            yield _gains(clusterer, seen, unseen)
        return
    everything = np.arange(len(folds.units))
    real = _gains(clusterer, everything, everything)
    for trial in range(FOLDS):
        by_chance = _gains(shuffled(clusterer, trial), everything, everything)
        yield {name: np.hstack([real[name], by_chance[name] * [[1], [-1], [1]]]) for name in real if name in by_chance}


def shuffled(clusterer: Clusterer, purpose: object) -> Clusterer:
    """Each gene keeps its values, and loses its correlations."""
    return clusterer.of_matrix(generator(clusterer.seed, "null", purpose).permuted(clusterer.data.matrix, axis=1))


def _gains(clusterer: Clusterer, seen: Ints, unseen: Ints) -> dict[str, Floats]:
    prediction = Prediction(standardised(clusterer.data.matrix), seen, unseen)
    return {run.name: prediction.gains(modules_of(run)) for run in clusterer.on(seen).runs}
