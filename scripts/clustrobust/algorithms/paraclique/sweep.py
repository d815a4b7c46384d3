"""Paraclique's sweep: the starting cliques, and the paracliques that follow from each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Bools, Ints
from clustrobust.algorithms.paraclique import METHOD
from clustrobust.algorithms.task import Task
from clustrobust.errors import NotApplicableError
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.cliques import CliqueSolver, Remainder, draw_cliques
from clustrobust.parallel import generator
from clustrobust.runs import Run


def sweep(task: Task) -> Iterator[Run]:
    """One run from each starting clique; value i is the i-th start, and values past the last start give no run.

    Each round solves maximum clique exactly, which is exponential in the worst case (Chesler & Langston 2006).
    """
    graph, options, item_count = task.graph, task.options, len(task.matrix)
    if graph is None:
        raise NotApplicableError("Paraclique needs a correlation graph. Give the dataset a threshold.")
    solver = CliqueSolver(graph)
    seed = task.seed if options["starts"] == "random" else None
    starts, count = draw_cliques(solver.maximum_cliques(), item_count, int(max(task.values)), seed)
    size = len(starts[0]) if starts else 0
    task.facts.update(clique_size=size, clique_count=count)
    if size < options["min_clique"]:
        cause = f"no clique of {options['min_clique']} genes" if size else "no edges"
        task.notes.append(f"The graph has {cause}, so there is one run, without clusters. Try a lower threshold.")
        yield Run.from_clusters(f"{METHOD.setting}={task.values[0]}", item_count, [])
        return
    values = [value for value in task.values if value <= count]
    noun = "clique" if count == 1 else "cliques"
    there_are = f"The graph has only {count} maximum {noun}"
    if not values:
        raise NotApplicableError(f"{there_are}, but every value of `start` is higher than that.")
    if len(values) < len(task.values):
        task.notes.append(f"{there_are} to start from, which gives {len(values)} of the {len(task.values)} runs.")

    finished: dict[bytes, list[Ints]] = {}
    for value in values:
        first = _glom(graph, starts[int(value) - 1], np.ones(item_count, bool), options)
        if options["ties"] == "shuffled":
            ranks = generator(task.seed, "paraclique ties", value).permutation(item_count)
            clusters = _paracliques(graph, Remainder(solver, ranks), first, options)
        elif first.tobytes() in finished:  # with ties in row order, the first paraclique fixes all the others
            clusters = finished[first.tobytes()]
        else:
            clusters = finished[first.tobytes()] = _paracliques(graph, Remainder(solver), first, options)
        yield Run.from_clusters(f"{METHOD.setting}={value}", item_count, clusters)


def _paracliques(graph: Graph, remainder: Remainder, paraclique: Ints, options: Mapping[str, Any]) -> list[Ints]:
    """A run's clusters, from its first paraclique on."""
    clusters, left = [], np.ones(len(graph.degrees), bool)
    while len(paraclique) >= options["min_paraclique"]:
        clusters.append(paraclique)
        if len(clusters) == options["max_paracliques"]:
            break
        left[paraclique] = False
        remainder.remove(paraclique)
        clique = remainder.maximum_clique(options["min_clique"])
        if clique is None:
            break
        paraclique = _glom(graph, clique, left, options)
    return clusters


def _glom(graph: Graph, clique: Ints, left: Bools, options: Mapping[str, Any]) -> Ints:
    """The clique and the vertices `left` that have enough edges to it. Edges among the added ones do not count."""
    neighbours = np.concatenate([graph.neighbours[graph.offsets[row] : graph.offsets[row + 1]] for row in clique])
    edges = np.bincount(neighbours, minlength=len(left))
    if options["proportion"] is None:
        joins = edges >= max(len(clique) - options["missing_edges"], 1)
    else:
        joins = edges / len(clique) >= options["proportion"]
    joins[clique] = True
    return np.flatnonzero(joins & left)
