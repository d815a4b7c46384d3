"""A linkage's sweep: one tree, cut at each number of clusters."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from clustrobust.algorithms.hierarchical.distances import correlation_distances, euclidean_distances
from clustrobust.algorithms.task import Task
from clustrobust.arrays import Floats
from clustrobust.data.rows import fill_gaps
from clustrobust.errors import NotApplicableError
from clustrobust.graph.linkage import agglomerate, cut
from clustrobust.runs import Run


def average(task: Task) -> Iterator[Run]:
    """UPGMA: clusters are as far apart as their members are on average."""
    return _cuts(task, "average")


def complete(task: Task) -> Iterator[Run]:
    """Clusters are as far apart as their two farthest members."""
    return _cuts(task, "complete")


def mcquitty(task: Task) -> Iterator[Run]:
    """WPGMA: a merged cluster's distance is the plain mean of its two parts' distances."""
    return _cuts(task, "mcquitty")


def ward(task: Task) -> Iterator[Run]:
    """Each merge adds least to the within-cluster sum of squares."""
    return _cuts(task, "ward")


def _cuts(task: Task, linkage: str) -> Iterator[Run]:
    """R's `cutree(hclust(dist(x), linkage), k)` for each k."""
    matrix, rows = task.matrix, np.arange(len(task.matrix))
    if task.options["gaps"] == "fill":
        matrix = fill_gaps(matrix)
    elif task.options["gaps"] == "drop":
        rows = np.flatnonzero(~np.isnan(matrix).any(axis=1))
        if dropped := len(matrix) - len(rows):
            task.notes.append(f"Items left unclustered because they have gaps: {dropped:,}.")
        matrix = matrix[rows]
    if max(task.values) > len(rows):
        remedy = " or set `gaps` to skip" if len(rows) < len(task.matrix) else ""
        raise NotApplicableError(f"{len(rows):,} items cannot form {max(task.values):,} clusters. Lower k{remedy}.")

    merges, _ = agglomerate(distances_to_merge(matrix, task.options, task.min_samples), len(rows), linkage)
    for clusters in task.values:
        yield Run.from_labels(f"k={clusters}", cut(merges, int(clusters))).within(rows, len(task.matrix))


def distances_to_merge(matrix: Floats, options: Mapping[str, Any], min_samples: int = 3) -> Floats:
    by_correlation = options["distance"] == "correlation"
    distances = correlation_distances(matrix, min_samples) if by_correlation else euclidean_distances(matrix)
    if options.get("variant") == "ward.D2":
        distances *= distances
    return distances
