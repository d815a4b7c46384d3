"""Running an algorithm in the caller's process, in the same way as the workflow's jobs do."""

import pkgutil
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from clustrobust._utils.machine import usable_memory_mb
from clustrobust._utils.schema import load_schema, unknown
from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.method import Shape
from clustrobust.algorithms.registry import built_ins, declaration
from clustrobust.algorithms.running import Swept, run_plan
from clustrobust.api._arguments import checked, refuse_nan
from clustrobust.api._progress import Bar
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError, NotApplicableError, TooLargeError, outcome_of
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.edges import build_graph
from clustrobust.graph.spectral import pick, scan
from clustrobust.selection.resampling import Progress, no_progress
from clustrobust.selection.stored import Unscored, unscored_algorithms
from clustrobust.store.status import Status

Found = TypeVar("Found")


def built_in(name: str, settings: Mapping[str, Any], place: str) -> tuple[Algorithm, dict[str, Any]]:
    """A built-in algorithm, and separately the settings that belong to the dataset, such as `min_samples`."""
    if name not in built_ins():
        raise InputError(f"{place}: {unknown('algorithm', name, built_ins())} Or pass an estimator.")
    keys = ("min_samples", "threshold", "signed") if declaration(name).needs_graph else ("min_samples",)
    algorithm = define(name, {key: value for key, value in settings.items() if key not in keys}, place)
    dataset_settings = checked(place, **{key: settings.get(key) for key in keys})
    plan = algorithm.plan
    refuse_nan(place, {plan.setting: plan.values} | plan.others | plan.options | dataset_settings)
    return algorithm, dataset_settings


def make_runs(
    algorithm: Algorithm,
    data: Expression,
    *,
    seed: int,
    threads: int = 1,
    threshold: float | None = None,
    signed: bool = False,
    progress: Progress = no_progress,
) -> Swept:
    """Run the algorithm at each of its settings, after building the correlation graph if it needs one."""
    load_and_check_memory(algorithm, data, threads)
    with one_thread():
        graph, metadata = _graph(data, threshold, signed, threads) if algorithm.method.needs_graph else (None, {})
        swept = run_plan(algorithm.plan, data, seed=seed, threads=threads, graph=graph, progress=progress)
    notes = []
    if filtered := len(data.items) - len(data.rows):
        notes.append(f"Filtering removed {filtered:,} of the {len(data.items):,} rows, so they are in no cluster.")
    if graph is not None:
        notes.append(
            f"The correlation graph at threshold {metadata['threshold']} has {graph.vertex_count:,} vertices (genes) "
            f"and {graph.edge_count:,} edges."
        )
    return replace(swept, notes=notes + swept.notes, facts=metadata | swept.facts)


def try_each(
    algorithms: Sequence[Algorithm], work: Callable[[Algorithm, Progress], Found], bar: Bar
) -> tuple[dict[str, Found], Unscored]:
    """If an algorithm fails in any way, the others go on, as they do in the workflow."""
    results, statuses = {}, {}
    for algorithm in algorithms:
        try:
            results[algorithm.name], statuses[algorithm.name] = work(algorithm, bar.step(algorithm.name)), Status("ok")
        except Exception as error:
            statuses[algorithm.name] = Status(*outcome_of(error))
    unscored = unscored_algorithms(statuses)
    for name, _, reason in unscored:
        warnings.warn(f"{name} has no result: {reason}", stacklevel=5)
    return results, unscored


def one_thread() -> threadpool_limits:
    """Limit BLAS to one thread, as its results differ in their last bits with the number of threads.

    The limit applies only to libraries that are already loaded.
    """
    import_module("scipy.linalg")  # has a separate BLAS, which numba loads on first use
    return threadpool_limits(1)


def scanned_thresholds() -> list[float]:
    """The correlation thresholds that the workflow scans by default."""
    graph = load_schema("config")["properties"]["graph"]["properties"]
    first, last = (round(100 * graph[end]["default"]) for end in ("scan_from", "scan_to"))
    return [hundredths / 100 for hundredths in range(first, last + 1)]


def spectral_threshold(data: Expression, signed: bool, threads: int) -> float:
    threshold = pick(scan(data.matrix, data.min_samples, scanned_thresholds(), signed=signed, threads=threads))
    if threshold is None:
        raise NotApplicableError(
            "The spectral method found no correlation threshold for the graph. Give one, such as threshold=0.7."
        )
    return threshold


def _graph(data: Expression, threshold: float | None, signed: bool, threads: int) -> tuple[Graph, dict[str, Any]]:
    threshold = threshold or spectral_threshold(data, signed, threads)
    graph = build_graph(data.matrix, data.min_samples, threshold, signed, threads)
    return graph, {"threshold": threshold, "vertices": graph.vertex_count, "edges": graph.edge_count}


def load_and_check_memory(algorithm: Algorithm, data: Expression, threads: int) -> None:
    """Import the algorithm, so that `one_thread` limits it. Check its memory, as running out would end the session."""
    pkgutil.resolve_name(algorithm.plan.sweep)
    rows, columns = data.matrix.shape
    needed_gb = algorithm.method.memory_mb(Shape(rows, columns, 0, threads, algorithm.plan.options)) / 1e3
    if algorithm.plan.plugin:  # its estimate is only a guess
        return
    available_gb = usable_memory_mb() / 1e3
    if needed_gb > available_gb:
        raise TooLargeError(
            f"{algorithm.label} needs about {needed_gb:,.0f} GB of memory for {rows:,} rows, and this machine has "
            f"{available_gb:,.0f} GB. Keep fewer rows, such as the most variable genes with read(path, top=10000)."
        )
