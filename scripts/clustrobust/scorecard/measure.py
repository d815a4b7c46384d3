"""Everything that the scorecard measures of one algorithm on one dataset, and which of its runs is measured."""

import math
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.plan import Plan, cluster_count, rescale
from clustrobust.algorithms.running import run_plan, task_for
from clustrobust.algorithms.task import Task
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.missing import fill_missing, usable_rows
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import densest_graph
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.scorecard.compactness import covolume, homogeneity, intercluster_distance
from clustrobust.scorecard.shape import shape
from clustrobust.scorecard.surface import surface
from clustrobust.scorecard.trials import Recluster, Trials, noise_sensitivity, perturbation, stability

GEOMETRIC = {
    "homogeneity": homogeneity,
    "distance": intercluster_distance,
    "covolume": covolume,
    "shape": shape,
    "surface": surface,
}


def measure_algorithm(
    plan: Plan,
    data: Expression,
    runs: Sequence[Run],
    recommended: str,
    *,
    chosen: Sequence[Any],
    items: int,
    trials: int,
    signed: bool,
    seed: int,
    progress: Callable[[str], None],
    **task_fields: Any,
) -> dict[str, Any]:
    """The name of the scored run, and what `measure` gives for it.

    That run is the recommended one, but with the main setting at the value in `chosen`, if that holds one.
    """
    settings = dict(next(run.settings for run in runs if run.name == recommended))
    if chosen:
        settings[plan.setting] = chosen[0]
    others = {name: settings[name] for name in plan.others}
    single = replace(plan, values=[settings[plan.setting]], others={name: [value] for name, value in others.items()})
    run = next((run for run in runs if run.settings == settings), None)
    if run is None:
        single = replace(single, scalable=False, varied=list(dict.fromkeys([plan.setting, *plan.varied])))
        (run,) = run_plan(single, data, seed=seed, **task_fields).runs
    task = task_for(single, data, others, seed=seed, **task_fields)
    sweep = pkgutil.resolve_name(plan.sweep)
    recluster = _reclusterer(sweep, task, items, counts_clusters=plan.counts_clusters, signed=signed)
    usable = Run(run.name, len(data.rows), np.searchsorted(data.rows, run.items), run.clusters)
    result = measure(data.matrix, usable, recluster, subset_items=items, trials=trials, seed=seed, progress=progress)
    return {"run": run.name, "result": result}


def measure(
    matrix: Floats,
    run: Run,
    recluster: Recluster,
    *,
    subset_items: int,
    trials: int,
    seed: int,
    progress: Callable[[str], None],
) -> dict[str, Any]:
    """Every metric but complexity, and robustness to perturbation, as {"metrics": {name: ...}, "perturbation": ...}.

    The geometric metrics describe `run` over all rows of `matrix`, in quadratic time at most and linear memory.
    The rest call `recluster` up to 3 x trials + 11 times, on matrices made from `subset_items` seeded rows.
    Our reconstruction of Alexander & Akhmametyeva 2017, arXiv 1707.08912.
    """
    subset = matrix[subset_rows(len(matrix), subset_items, seed)]
    trial_plan = Trials(trials, seed, progress)
    metrics = {
        "stability": stability(subset, recluster, trial_plan),
        "noise": noise_sensitivity(subset, recluster, trial_plan),
    }
    perturbed = perturbation(subset, recluster, trial_plan)
    points, clusters = fill_missing(matrix), _disjoint_clusters(run)
    for name, metric in GEOMETRIC.items():
        progress(f"{name} of {len(matrix):,} genes")
        metrics[name] = metric(points, clusters)
    return {"metrics": {name: asdict(measured) for name, measured in metrics.items()}, "perturbation": perturbed}


def _reclusterer(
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
        same_share = math.ceil(task.min_samples * matrix.shape[1] / samples)
        min_samples = max(min(task.min_samples, FEWEST_SHARED_SAMPLES), same_share)
        rows = np.flatnonzero(usable_rows(matrix, min_samples))
        if len(rows) < max(3, cluster_count(value) if counts_clusters else 0):
            raise NotApplicableError(f"Only {len(rows)} genes are usable in a trial.")
        usable, graph = np.ascontiguousarray(matrix[rows]), None
        if task.graph is not None:
            edges = round(task.graph.edge_count * math.comb(len(rows), 2) / math.comb(items, 2))
            graph = densest_graph(usable, min_samples, edges, signed)
        trial = replace(task, matrix=usable, values=[value], options=options, graph=graph, notes=[], facts={})
        (run,) = sweep(replace(trial, min_samples=min_samples, set_aside=len(matrix) - len(rows)))
        return run.within(rows, len(matrix))

    return recluster


def subset_rows(item_count: int, subset_items: int, seed: int) -> Ints:
    """The ascending rows that trials use; all of them if there are no more than `subset_items`."""
    return np.sort(generator(seed, "scorecard", "subset").permutation(item_count)[:subset_items])


def _disjoint_clusters(run: Run) -> list[Ints]:
    """Each cluster's ascending rows, once every item is in its first cluster only. Emptied clusters are dropped."""
    first = Run.from_labels(run.name, run.labels)
    return np.split(first.items[np.argsort(first.clusters, kind="stable")], np.cumsum(first.sizes))[:-1]
