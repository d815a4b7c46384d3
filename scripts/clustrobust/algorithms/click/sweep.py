"""CLICK's sweep: at each homogeneity, its kernels adopt unclustered rows and merge into clusters."""

from collections.abc import Iterator

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.click import METHOD
from clustrobust.algorithms.click.kernels import find_kernels
from clustrobust.algorithms.click.weights import Weights, fit, pair_similarities
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import unit_rows
from clustrobust.errors import NotApplicableError
from clustrobust.parallel import ordered_map
from clustrobust.runs import UNCLUSTERED, Run


def sweep(task: Task) -> Iterator[Run]:
    """CLICK (Sharan & Shamir 2000) at each homogeneity: kernels, adoption, merging and adoption again.

    One model serves every setting. A pass that finds kernels takes O(items^2 samples), and a cut O(size^3) at worst.
    """
    least_size, max_cut_size = int(task.options["min_kernel_size"]), int(task.options["max_cut_size"])
    items = len(task.matrix)
    if items < least_size:
        raise NotApplicableError(
            f"CLICK needs at least {least_size} genes to form a cluster (min_kernel_size), but the data have {items}."
        )
    profiles = unit_rows(task.matrix)
    model = fit(pair_similarities(profiles, task.seed))
    task.notes.append(model.describe())
    weights = Weights(profiles, model.curve())
    everything = weights.group(np.arange(items))

    def run(homogeneity: float) -> Run:
        labels = np.full(items, UNCLUSTERED)
        kernels = find_kernels(weights, everything, float(homogeneity), least_size, max_cut_size)
        for number, rows in enumerate(kernels):
            labels[rows] = number
        if kernels:
            for step in (adopt, merge, adopt):
                labels = step(profiles, labels, homogeneity)
        return Run.from_labels(f"{METHOD.setting}={homogeneity}", labels)

    yield from ordered_map(run, task.values, task.threads)


def adopt(profiles: Floats, labels: Ints, homogeneity: float) -> Ints:
    """Put each unclustered row in the cluster of highest mean correlation with it, if that reaches `homogeneity`."""
    unclustered = np.flatnonzero(labels == UNCLUSTERED)
    similarities = profiles[unclustered] @ _fingerprints(profiles, labels).T
    labels = labels.copy()
    labels[unclustered] = np.where(similarities.max(axis=1) >= homogeneity, similarities.argmax(axis=1), UNCLUSTERED)
    return labels


def merge(profiles: Floats, labels: Ints, homogeneity: float) -> Ints:
    """Join the two clusters of highest mean correlation, for as long as that reaches `homogeneity`."""
    while True:
        fingerprints = _fingerprints(profiles, labels)
        similarities = fingerprints @ fingerprints.T
        similarities[np.tril_indices(len(fingerprints))] = -np.inf
        first, second = np.unravel_index(similarities.argmax(), similarities.shape)
        if similarities[first, second] < homogeneity:
            return labels
        labels = np.where(labels == second, first, labels - (labels > second))


def _fingerprints(profiles: Floats, labels: Ints) -> Floats:
    """CLICK's name for the clusters' mean profiles."""
    return np.array([profiles[labels == number].mean(axis=0) for number in range(labels.max() + 1)])
