"""Making an algorithm's runs in the caller's own process, as the workflow's jobs make them."""

import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from threadpoolctl import threadpool_limits

from clustrobust._utils.machine import usable_memory_mb
from clustrobust._utils.schema import unknown
from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.method import Shape
from clustrobust.algorithms.registry import built_ins, declaration
from clustrobust.algorithms.running import Swept, run_plan
from clustrobust.api._arguments import checked, refuse_nan
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError, NotApplicableError, TooLargeError
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.edges import build_graph
from clustrobust.graph.spectral import pick, scan

THRESHOLDS = [hundredths / 100 for hundredths in range(80, 96)]  # those that the workflow scans by default


def built_in(name: str, settings: Mapping[str, Any], place: str) -> tuple[Algorithm, dict[str, Any]]:
    """A built-in algorithm; and those of the settings that the workflow keeps with the dataset instead."""
    if name not in built_ins():
        raise InputError(f"{place}: {unknown('algorithm', name, built_ins())} Or pass an estimator.")
    keys = ("min_samples", "threshold", "signed") if declaration(name).needs_graph else ("min_samples",)
    algorithm = define(name, {key: value for key, value in settings.items() if key not in keys}, place)
    of_dataset = checked(place, **{key: settings.get(key) for key in keys})
    plan = algorithm.plan
    refuse_nan(place, {plan.setting: plan.values} | plan.others | plan.options | of_dataset)
    return algorithm, of_dataset


def make_runs(
    algorithm: Algorithm,
    data: Expression,
    *,
    seed: int,
    threads: int = 1,
    threshold: float | None = None,
    signed: bool = False,
) -> Swept:
    """The runs, after the correlation graph if the method needs one."""
    make_ready(algorithm, data, threads)
    with one_thread():
        graph, facts = _graph(data, threshold, signed, threads) if algorithm.method.needs_graph else (None, {})
        swept = run_plan(algorithm.plan, data, seed=seed, threads=threads, graph=graph)
    notes = []
    if set_aside := len(data.items) - len(data.rows):
        notes.append(f"Preparation set aside {set_aside:,} of {len(data.items):,} items, which are in no cluster.")
    if facts:
        notes.append(
            "The graph at threshold {threshold} has {vertices:,} vertices and {edges:,} edges.".format(**facts)
        )
    return replace(swept, notes=notes + swept.notes, facts=facts | swept.facts)


def one_thread() -> threadpool_limits:
    """BLAS results differ in their last bits with its thread count. A limit binds only what is already loaded."""
    import_module("scipy.linalg")  # has a BLAS of its own, which numba loads on first use
    return threadpool_limits(1)


def spectral_threshold(data: Expression, signed: bool, threads: int) -> float:
    threshold = pick(scan(data.matrix, data.min_samples, THRESHOLDS, signed=signed, threads=threads))
    if threshold is None:
        raise NotApplicableError("The spectral scan found no threshold. Give one, such as threshold=0.7.")
    return threshold


def _graph(data: Expression, threshold: float | None, signed: bool, threads: int) -> tuple[Graph, dict[str, Any]]:
    threshold = threshold or spectral_threshold(data, signed, threads)
    graph = build_graph(data.matrix, data.min_samples, threshold, signed, threads)
    return graph, {"threshold": threshold, "vertices": graph.vertex_count, "edges": graph.edge_count}


def make_ready(algorithm: Algorithm, data: Expression, threads: int) -> None:
    """Load its libraries, for `one_thread` to bind; and check its memory, as running out would end the session."""
    pkgutil.resolve_name(algorithm.plan.sweep)
    items, samples = data.matrix.shape
    needed = algorithm.method.memory_mb(Shape(items, samples, 0, threads, algorithm.plan.options)) / 1e3
    if not algorithm.plan.plugin and needed > (total := usable_memory_mb() / 1e3):
        raise TooLargeError(
            f"{algorithm.label} needs about {needed:,.0f} GB for {items:,} items, and this machine has {total:,.0f}. "
            "Keep fewer items, as with read(path, top=10000)."
        )
