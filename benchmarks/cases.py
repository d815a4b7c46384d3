"""Our side of the benchmarks. These functions run in child processes, and import what they alone need.

A folder holds the input: matrix.npz, graph.npz for the cases that need one, and small versions in warm-up/.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.resample import default_min_samples, resample
from clustrobust._utils.arrays import Floats
from clustrobust.algorithms.method import Shape
from clustrobust.algorithms.plan import fit_values
from clustrobust.algorithms.registry import declaration
from clustrobust.errors import NotApplicableError
from clustrobust.graph.adjacency import Graph
from validation.sweeps import run_sweep

SCAN_GRID = [hundredths / 100 for hundredths in range(80, 96)]
WARM_UP_ROWS = 400
WARM_UP_EDGES = 4000


def default_values(algorithm: str, items: int) -> Sequence[Any]:
    """The values that the workflow would run."""
    method = declaration(algorithm)
    if not method.counts_clusters:
        return method.values
    return fit_values(method.setting, method.values, items, scalable=True)[0]


def write_matrix(folder: Path, source: Path, rows: int | None = None, samples: int | None = None) -> Shape:
    """The file's usable rows, or `rows` resampled from them."""
    from clustrobust.data.prepare import prepare
    from clustrobust.graph.edges import densest_graph

    data = prepare(source)[0]
    matrix, min_samples = data.matrix, data.min_samples
    if rows:
        matrix = resample(matrix, rows, samples or matrix.shape[1], seed=0)
        min_samples = default_min_samples(matrix.shape[1])
    np.savez(folder / "matrix.npz", matrix=matrix, min_samples=min_samples)

    # Rows with missing values go first, so that the warm-up loads the code for those too.
    small = matrix[np.argsort(~np.isnan(matrix).any(axis=1), kind="stable")[:WARM_UP_ROWS]]
    (folder / "warm-up").mkdir(exist_ok=True)
    np.savez(folder / "warm-up" / "matrix.npz", matrix=small, min_samples=min_samples)
    densest_graph(small, min_samples, WARM_UP_EDGES).save(folder / "warm-up" / "graph.npz")
    return Shape(*matrix.shape)


def load_matrix(folder: Path, warm_up: bool = False) -> tuple[Floats, int]:
    with np.load(folder / ("warm-up" if warm_up else "") / "matrix.npz") as stored:
        return stored["matrix"], int(stored["min_samples"])


def load_graph(folder: Path, warm_up: bool = False) -> Graph:
    return Graph.load(folder / ("warm-up" if warm_up else "") / "graph.npz")


def spectral_threshold(folder: Path, cores: int) -> float:
    from clustrobust.graph.spectral import pick, scan

    threshold = pick(scan(*load_matrix(folder), SCAN_GRID, threads=cores))
    if threshold is None:
        raise NotApplicableError("The spectral scan picks no threshold for this file. Give one with --threshold.")
    return threshold


def write_graph(folder: Path, threshold: float, cores: int) -> int:
    from clustrobust.graph.edges import build_graph

    graph = build_graph(*load_matrix(folder), threshold, threads=cores)
    graph.save(folder / "graph.npz")
    return graph.edge_count


def scan_edges(folder: Path, cores: int) -> int:
    """The edges that the scan holds: those at its lowest threshold."""
    from clustrobust.graph.edges import count_edges

    return count_edges(*load_matrix(folder), SCAN_GRID[:1], threads=cores)[0][1]


def sweep_case(folder: Path, algorithm: str, cores: int, warm_up: bool) -> Callable[[], object]:
    method = declaration(algorithm)
    matrix, min_samples = load_matrix(folder, warm_up)
    values = default_values(algorithm, len(matrix))
    fields = {
        "min_samples": min_samples,
        "threads": min(cores, method.max_threads),
        "graph": load_graph(folder, warm_up) if method.needs_graph else None,
    }
    return lambda: list(run_sweep(algorithm, matrix, values[:2] if warm_up else values, None, **fields))


def scan_case(folder: Path, cores: int, warm_up: bool) -> Callable[[], object]:
    from clustrobust.graph.spectral import scan

    matrix, min_samples = load_matrix(folder, warm_up)
    # So few rows need a low threshold to make a graph at all.
    return lambda: list(scan(matrix, min_samples, [0.5, 0.6] if warm_up else SCAN_GRID, threads=cores))


def cliques_case(folder: Path, warm_up: bool) -> Callable[[], object]:
    from clustrobust.graph.cliques import CliqueSolver

    graph = load_graph(folder, warm_up)
    return lambda: sum(len(batch.varying) for batch in CliqueSolver(graph).maximum_cliques())
