"""How far each module, and each gene in it, holds when the samples or the setting change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.plan import magnitude
from clustrobust.parallel import ordered_map
from clustrobust.runs import Run
from clustrobust.selection.genes.candidates import Candidate, Clusterer, Prediction, Progress
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.modules import incidence, modules_of, standardised

RESAMPLES, FEWER_RESAMPLES, MANY_GENES = 20, 10, 10_000


class Rerun(NamedTuple):
    """The genes clustered again, on other samples or with another setting."""

    run: Run
    predicted: Bools | bool = True  # the genes that it predicts in the samples that were left out, if any were


class Stability(NamedTuple):
    """Means over reruns. A module's counterpart in one of them is the module of highest Jaccard index."""

    stability: Floats  # of each module: that index
    confidence: Floats  # of each entry: whether the gene is in the counterpart, and predicted
    partners: Floats  # of each entry: the share of the module's other genes that stay with it


def module_stability(modules: Run, reruns: Sequence[Rerun]) -> Stability:
    """NaN if there are no reruns."""
    compared = [_compare(modules, rerun) for rerun in reruns]
    if not compared:
        return Stability(np.full(len(modules.sizes), np.nan), *np.full((2, len(modules.items)), np.nan))
    return Stability(*(np.mean(values, axis=0) for values in zip(*compared, strict=True)))


def _compare(modules: Run, rerun: Rerun) -> Stability:
    other = modules_of(rerun.run)
    if not len(other.items) or not len(modules.items):
        return Stability(np.zeros(len(modules.sizes)), *np.zeros((2, len(modules.items))))
    theirs = incidence(other)
    shared = (incidence(modules) @ theirs.T).toarray()
    jaccard = shared / (modules.sizes[:, None] + other.sizes - shared)
    # Each pair of an entry and a module of the other run that has its gene.
    entries, found_in = theirs.T.tocsr()[modules.items].nonzero()
    own = modules.clusters[entries]
    stays, partners = np.zeros((2, len(modules.items)))
    np.maximum.at(stays, entries, found_in == jaccard.argmax(axis=1)[own])
    np.maximum.at(partners, entries, (shared[own, found_in] - 1) / (modules.sizes[own] - 1))
    # Noise stays in its module about every second time, as the resample has most of the same samples.
    confirmed = stays * np.broadcast_to(rerun.predicted, modules.item_count)[modules.items]
    return Stability(jaccard.max(axis=1), confirmed, partners)


def resampled_runs(
    wanted: Sequence[Candidate], clusterers: Mapping[str, Clusterer], folds: Folds, progress: Progress
) -> dict[str, list[Rerun]]:
    """Each candidate's run on each resample. Candidates of one algorithm share their work."""
    found: dict[str, list[Rerun]] = {}
    for algorithm in dict.fromkeys(candidate.algorithm for candidate in wanted):
        clusterer = clusterers[algorithm].only([own.run for own in wanted if own.algorithm == algorithm])
        draws = folds.resamples(FEWER_RESAMPLES if len(clusterer.data.rows) > MANY_GENES else RESAMPLES, clusterer.seed)
        threads = 1 if clusterer.plan.plugin else clusterer.threads  # a plug-in may not be safe on several
        for number, reruns in enumerate(ordered_map(partial(_rerun, clusterer), draws, threads), 1):
            progress(f"{algorithm}: resample {number} of {len(draws)}")
            for rerun in reruns:
                found.setdefault(f"{algorithm}:{rerun.run.name}", []).append(rerun)
    return found


def _rerun(clusterer: Clusterer, drawn: Ints) -> list[Rerun]:
    runs, matrix = replace(clusterer, threads=1).on(drawn).runs, clusterer.data.matrix
    prediction = Prediction(standardised(matrix), drawn, np.setdiff1d(np.arange(matrix.shape[1]), drawn))
    return [Rerun(run, prediction.predicted(modules_of(run))) for run in runs]


def neighbours(candidate: Candidate, candidates: Sequence[Candidate]) -> list[Rerun]:
    """The same algorithm's runs that lie one step away in one setting. Values with no order are all one step apart."""
    runs = [other.run for other in candidates if other.algorithm == candidate.algorithm]
    steps = np.zeros(len(runs), int)
    for name, value in candidate.run.settings.items():
        values = [repr(run.settings[name]) for run in runs]
        scale = list(dict.fromkeys(values))
        distances = np.array([abs(scale.index(other) - scale.index(repr(value))) for other in values])
        steps += distances if all(magnitude(run.settings[name]) is not None for run in runs) else distances > 0
    return [Rerun(run) for run, distance in zip(runs, steps, strict=True) if distance == 1]
