"""Running an algorithm at one setting on a trial's matrix."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from clustrobust.algorithms.fitting import cluster_count, rescale
from clustrobust.algorithms.task import Task
from clustrobust.arrays import Floats
from clustrobust.data.rows import usable_rows
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import densest_graph
from clustrobust.runs import Run


def reclusterer(
    sweep: Callable[[Task], Iterator[Run]], task: Task, subset_items: int, *, counts_clusters: bool, signed: bool
) -> Callable[[Floats], Run]:
    """`task`, which has one value and the whole dataset, as a function of any matrix made from its subset.

    A number of clusters shrinks with the subset. A graph keeps the original's density, and its first maximum clique
    is the start. The share of the samples that an item needs stays the same.
    """
    items, samples = task.matrix.shape
    (value,) = task.values
    options = task.options
    if counts_clusters and subset_items < items:
        value = rescale(value, subset_items / items)
    if task.graph is not None and "starts" in options:
        value, options = 1, {**options, "starts": "first"}

    def recluster(matrix: Floats) -> Run:
        min_samples = max(min(task.min_samples, 3), math.ceil(task.min_samples * matrix.shape[1] / samples))
        rows = np.flatnonzero(usable_rows(matrix, min_samples))
        if len(rows) < max(3, cluster_count(value) if counts_clusters else 0):
            raise NotApplicableError(f"Only {len(rows)} items are usable in a trial.")
        usable, graph = np.ascontiguousarray(matrix[rows]), None
        if task.graph is not None:
            edges = round(task.graph.edge_count * math.comb(len(rows), 2) / math.comb(items, 2))
            graph = densest_graph(usable, min_samples, edges, signed)
        trial = replace(task, matrix=usable, values=[value], options=options, graph=graph, notes=[], facts={})
        (run,) = sweep(replace(trial, min_samples=min_samples, set_aside=len(matrix) - len(rows)))
        return run.within(rows, len(matrix))

    return recluster
