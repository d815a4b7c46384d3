"""Leiden's sweep: one graph of nearest neighbours, and its communities at each resolution."""

from collections.abc import Iterator

import numpy as np
from graspologic_native import leiden_csr
from scipy.sparse import csr_array

from clustrobust._utils.arrays import Ints
from clustrobust.algorithms.leiden import METHOD
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import fill_missing
from clustrobust.graph.neighbours import nearest, neighbour_graph
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import Run, largest_first


def sweep(task: Task) -> Iterator[Run]:
    graph = neighbour_graph(nearest(fill_missing(task.matrix), task.options["neighbours"], task.threads))

    def run_at(resolution: float) -> Run:
        labels = communities(graph, resolution, task.options["iterations"], task.seed)
        return Run.from_labels(f"{METHOD.setting}={resolution}", labels)

    return ordered_map(run_at, task.values, task.threads)


def communities(graph: csr_array, resolution: float, iterations: int, seed: int) -> Ints:
    """Labels of high modularity, from 0 for the largest community. A higher resolution gives more of them."""
    size = graph.shape[0]
    _, found = leiden_csr(
        graph.indptr.astype(np.int64),
        graph.indices.astype(np.int32),
        graph.data,
        size,
        resolution=resolution,
        iterations=iterations,
        seed=int(generator(seed, "leiden", float(resolution)).integers(2**63)),
    )
    return largest_first(np.fromiter(map(found.__getitem__, range(size)), np.int64, size))
