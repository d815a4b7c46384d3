"""The original programs' side of the benchmarks. These functions run in child processes."""

import resource
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.cases import default_values, load_graph, load_matrix
from benchmarks.measure import Usage, in_child, peak_mb, set_blas_threads
from clustrobust._utils.arrays import Floats
from clustrobust.data.missing import fill_missing
from validation.harness import run_r

R_PACKAGES = {"linkage": "stats", "som": "som", "wgcna": "WGCNA", "kmeans": "stats"}
R_ARGUMENTS = {
    "linkage": ["euclidean", "skip", "average", "complete", "mcquitty", "ward.D2"],
    "kmeans": ["Hartigan-Wong", "10"],  # the defaults
}


def measure_r(folder: Path, script: str, cores: int) -> Usage:
    """Run the script of that name in validation/r on the settings of our default sweep."""
    return in_child(_run_timed, script, in_child(_r_inputs, folder, script), cores)


def networkx_case(folder: Path, warm_up: bool) -> Callable[[], object]:
    import networkx

    if warm_up:
        return lambda: networkx.max_weight_clique(networkx.complete_graph(3), weight=None)
    graph = load_graph(folder)
    rows = np.repeat(np.arange(len(graph.degrees)), graph.degrees)
    once = rows < graph.neighbours
    network = networkx.Graph(zip(rows[once].tolist(), graph.neighbours[once].tolist(), strict=True))
    return lambda: networkx.max_weight_clique(network, weight=None)


def _r_inputs(folder: Path, script: str) -> dict[str, Floats]:
    from clustrobust.algorithms.som.sweep import Grid
    from validation.kmeans import default_starts

    matrix = load_matrix(folder)[0]
    values = default_values("average" if script == "linkage" else script, len(matrix))
    if script == "linkage":
        return {"matrix": matrix, "clusters": np.array([values], float)}
    if script == "wgcna":
        return {"matrix": matrix, "powers": np.array([values], float)}
    matrix = fill_missing(matrix)
    if script == "som":
        return {"matrix": matrix, "grids": np.array([Grid.parse(value) for value in values], float)}
    return {"matrix": matrix, "starts": default_starts(matrix, values)}


def _run_timed(script: str, inputs: dict[str, Floats], cores: int) -> Usage:
    set_blas_threads(cores)
    package = R_PACKAGES[script]
    results = run_r("../../benchmarks/timed", package, inputs, [script, package, *R_ARGUMENTS.get(script, [])])
    cpu, wall = results["seconds"].ravel().tolist()
    return Usage(cpu, wall, peak_mb(resource.RUSAGE_CHILDREN))
