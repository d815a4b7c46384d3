"""How stable each gene module is: whether it reappears when the genes are clustered again.

`cluster_resamples` clusters the genes again on bootstrap resamples, and `neighbouring_runs` looks up the clusterings at
the algorithm's next settings. `module_stability` compares the modules with either kind of rerun.

A module's *match* in a rerun is the module with which it has the highest Jaccard index (the number of genes in both,
divided by the number in either). Three measures are averaged over the reruns, and each lies between 0 and 1:

- A module's *stability* is its Jaccard index with its match (Hennig 2007). `verdicts.grade` turns it into a word.
- A gene's *confidence* is how often it is in its module's match. In a single run, which may put noise into modules, the
  match must also predict the gene in the left-out samples.
- A gene's *partners* is the share of its module's other genes that are still in a module with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.plan import magnitude
from clustrobust.errors import NotApplicableError
from clustrobust.parallel import ordered_map
from clustrobust.runs import Run
from clustrobust.selection.genes.candidates import Candidate, Clusterer, Prediction
from clustrobust.selection.genes.modules import incidence, modules_of, standardised
from clustrobust.selection.resampling import Progress, rerun_seed


class Rerun(NamedTuple):
    """The genes clustered again, on a resample or with another setting."""

    run: Run
    # For each gene, whether its module in `run` predicts it in the left-out samples. None if that is not asked.
    predicted: Bools | None = None


class Stability(NamedTuple):
    """The three measures. A *membership* is one gene in one module, so a gene in two modules has two."""

    stability: Floats  # for each module
    confidence: Floats  # for each membership, in the order of `modules.items`
    partners: Floats  # for each membership

    @classmethod
    def constant(cls, modules: Run, value: float) -> "Stability":
        module_count, membership_count = len(modules.sizes), len(modules.items)
        return cls(np.full(module_count, value), np.full(membership_count, value), np.full(membership_count, value))


def module_stability(modules: Run, reruns: Sequence[Rerun]) -> Stability:
    """The mean of each measure over the reruns, or NaN if there are no reruns."""
    if not reruns:
        return Stability.constant(modules, np.nan)
    comparisons = [_compare(modules, rerun) for rerun in reruns]
    return Stability(
        stability=np.mean([comparison.stability for comparison in comparisons], axis=0),
        confidence=np.mean([comparison.confidence for comparison in comparisons], axis=0),
        partners=np.mean([comparison.partners for comparison in comparisons], axis=0),
    )


def _compare(modules: Run, rerun: Rerun) -> Stability:
    """The three measures for one rerun."""
    new_modules = modules_of(rerun.run)
    if len(modules.items) == 0 or len(new_modules.items) == 0:
        return Stability.constant(modules, 0.0)

    # Both tables have a row for each module, and a column for each new module.
    new_incidence = incidence(new_modules)
    shared_genes = (incidence(modules) @ new_incidence.T).toarray()
    jaccard = shared_genes / (modules.sizes[:, None] + new_modules.sizes - shared_genes)
    stability, match = jaccard.max(axis=1), jaccard.argmax(axis=1)

    # Pair each membership with every new module that contains its gene. If there are several, the best one counts.
    membership, new_module = new_incidence.T.tocsr()[modules.items].nonzero()
    module = modules.clusters[membership]
    confidence, partners = np.zeros(len(modules.items)), np.zeros(len(modules.items))
    np.maximum.at(confidence, membership, new_module == match[module])
    np.maximum.at(partners, membership, (shared_genes[module, new_module] - 1) / (modules.sizes[module] - 1))

    # Staying in the match is not enough. A resample has mostly the same samples, so a gene that is pure noise stays
    # about every second time.
    if rerun.predicted is not None:
        confidence *= rerun.predicted[modules.items]
    return Stability(stability, confidence, partners)


def cluster_resamples(
    algorithm: str, clusterer: Clusterer, resamples: Sequence[Ints], progress: Progress
) -> list[list[Run]]:
    """For each resample, a run at each of the clusterer's settings that can be used on it."""

    def cluster(number: int) -> list[Run]:
        seed = rerun_seed(clusterer.seed, number)
        try:
            return replace(clusterer, seed=seed, threads=1).cluster(resamples[number]).runs
        except NotApplicableError:  # a resample has fewer different samples
            return []

    by_resample = []
    threads = 1 if clusterer.plan.plugin else clusterer.threads  # a plug-in may not be thread-safe
    for runs in ordered_map(cluster, range(len(resamples)), threads):
        by_resample.append(runs)
        progress(f"{algorithm}: resample {len(by_resample)} of {len(resamples)}")
    return by_resample


def predicting_reruns(
    algorithm: str, clusterer: Clusterer, resamples: Sequence[Ints], progress: Progress
) -> Iterator[Rerun]:
    """The runs of `cluster_resamples`, each tested on the samples that its resample leaves out."""
    matrix = standardised(clusterer.data.matrix)
    for samples, runs in zip(resamples, cluster_resamples(algorithm, clusterer, resamples, progress), strict=True):
        prediction = Prediction(matrix, samples, np.setdiff1d(np.arange(matrix.shape[1]), samples))
        yield from (Rerun(run, prediction.predicted(modules_of(run))) for run in runs)


def neighbouring_runs(candidate: Candidate, candidates: Sequence[Candidate]) -> list[Rerun]:
    """The runs of the same algorithm that differ from the candidate by one step in one setting.

    If k = 5, 10, 20 and 30 were tried, the neighbours of k = 10 are k = 5 and k = 20. Values that have no order, such
    as the names of distances, are all one step apart.
    """
    runs = [other.run for other in candidates if other.algorithm == candidate.algorithm]
    steps = np.zeros(len(runs), int)
    for setting, value in candidate.run.settings.items():
        values = [repr(run.settings[setting]) for run in runs]  # as text, since a value may be unhashable
        order = list(dict.fromkeys(values))
        distances = np.array([abs(order.index(other) - order.index(repr(value))) for other in values])
        if all(magnitude(run.settings[setting]) is not None for run in runs):
            steps += distances
        else:
            steps += np.minimum(distances, 1)
    return [Rerun(run) for run, step_count in zip(runs, steps, strict=True) if step_count == 1]
