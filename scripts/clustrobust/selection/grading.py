"""Grading clusters of samples or cells that the user already has. For gene modules, see `genes/levels.py`.

The program that made them is unknown, so each is sought in the resamples of every candidate, and is judged by the
candidate that gives it back best. A cluster that should be merged with another is never graded stable.
"""

from collections.abc import Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.selection.cells import SEPARATED, separation_columns
from clustrobust.selection.clusters import Clustering, Given, Verdict
from clustrobust.selection.points import Points
from clustrobust.selection.resampling import ABSENT, cluster_stability, contingency
from clustrobust.selection.samples import consensus_columns
from clustrobust.selection.separation import separations
from clustrobust.selection.verdicts import DISSOLVED, GIVEN, STABLE, numbered


def graded(given: GivenClusters, points: Points, clusterings: Sequence[Clustering], verdict: Verdict) -> Given:
    labels, names = numbered([given.labels[row] for row in points.data.rows])
    # A candidate of one cluster would give back any cluster that holds most of the items.
    ranked = [clusterings[position] for position in verdict.candidates.index]
    reruns = [clustering.reruns for clustering in ranked if len(clustering.sizes) > 1] or [ranked[0].reruns]
    stabilities, confidences = map(np.array, zip(*(cluster_stability(labels, rerun) for rerun in reruns), strict=True))
    best = np.nan_to_num(stabilities).round(9).argmax(axis=0)
    stability = stabilities[best, np.arange(len(names))]
    confidence = np.where(labels < 0, np.nan, confidences[best[labels], np.arange(len(labels))])
    shown = reruns[np.nan_to_num(stabilities).mean(axis=1).round(9).argmax()]  # it gives the clusters back best
    if points.items == "samples":
        partners = _partners_of_samples(labels, stability, reruns, verdict.has_clusters)
        columns = consensus_columns(labels, shown)
    else:  # clusters of cells are to be merged if they are hardly further apart than the halves of one population
        separation, closest = separations(points.coordinates, labels)
        partners, columns = np.where(separation < SEPARATED, closest, -1), separation_columns(separation, closest)
    return Given(GIVEN, given.name, labels, stability, confidence, shown, names, partners, columns, given.notes)


def _partners_of_samples(labels: Ints, stability: Floats, reruns: Sequence[Ints], has_structure: bool) -> Ints:
    """Two clusters are to be merged if they are more stable together than either is alone.

    That is also true of two real subtypes of one class. So it does not count if one is stable and the other at least
    partly comes back. If the samples have no structure, all clusters are to be merged.
    """
    alone = np.nan_to_num(stability)
    together = np.max([_stability_of_unions(labels, of_candidate) for of_candidate in reruns], axis=0)
    higher, lower = np.maximum.outer(alone, alone), np.minimum.outer(alone, alone)
    is_better = (together > higher + 1e-9) & ((higher < STABLE) | (lower < DISSOLVED))
    scores = np.where(is_better | (not has_structure), together, -1)
    np.fill_diagonal(scores, -1)
    return np.where(scores.max(axis=1) >= 0, scores.argmax(axis=1), -1)


def _stability_of_unions(labels: Ints, reruns: Ints) -> Floats:
    """Clusters x clusters: the stability that each two would have as one."""
    total, draws = np.zeros((2, labels.max() + 1, labels.max() + 1))
    for rerun in reruns:
        shared = contingency(labels, rerun)
        sizes = np.bincount(labels[(labels >= 0) & (rerun != ABSENT)], minlength=len(shared))
        new_sizes = np.bincount(rerun[rerun >= 0], minlength=shared.shape[1])
        in_both, union_sizes = shared[:, None] + shared, np.add.outer(sizes, sizes)
        total += (in_both / np.maximum(union_sizes[:, :, None] + new_sizes - in_both, 1)).max(axis=2)
        draws += union_sizes > 0
    return total / np.maximum(draws, 1)
