"""clustrobust against ConsensusClusterPlus, igraph and ClustAssessPy, on one core each."""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, triu

import clustrobust
from benchmarks.grouping.samples import correlated_noise
from clustrobust.algorithms.leiden import METHOD
from clustrobust.algorithms.leiden.sweep import communities
from clustrobust.graph.neighbours import nearest, neighbour_graph
from validation.consensus import IN_R, centred, in_r, our_consensus
from validation.console import print_header, print_row
from validation.sweeps import demo_matrix

RESOLUTIONS, REPEATS = [0.1, 0.3, 0.5, 0.8, 1.0], 20
NEIGHBOURS, ITERATIONS = (METHOD.options[name]["default"] for name in ("neighbours", "iterations"))


def consensus_cluster_plus(folder: Path) -> None:
    """Both times cover the distances and 100 resamples at k = 2 to 8. Its plots and final trees are not counted."""
    print_header("samples", "linkage", "largest difference", "ours, s", "theirs, s", "times faster")
    for genes in map(centred, (demo_matrix("golub"), correlated_noise(300, 0))):
        for linkage in IN_R:
            reference = in_r(genes, linkage)
            work = partial(our_consensus, genes, linkage, reference["draws"])
            error = np.abs(work() - reference["consensus"]).max()
            seconds, peer_seconds = _seconds(work), reference["seconds"].item()
            times = f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.0f}"
            print_row(genes.shape[1], linkage, f"{error:.1g}", *times)


def igraph_modularity(folder: Path) -> None:
    """Means over ten seeds, on the same graph, both measured by igraph."""
    import igraph

    print_header("data", *(f"ours / igraph's at {value}" for value in (*RESOLUTIONS, 2)))
    for name in ("pbmc_facs", "cell_lines_pca", "pbmc68k_reduced"):
        graph = neighbour_graph(nearest(clustrobust.read(folder / "cells" / f"{name}.h5ad").to_numpy(), NEIGHBOURS))
        peer, ratios = igraph.Graph(graph.shape[0], np.column_stack(triu(graph).nonzero()).tolist()), []
        for resolution in (*RESOLUTIONS, 2):
            random.seed(1)
            computed = [communities(graph, resolution, ITERATIONS, seed) for seed in range(10)]
            reference = [peer.community_leiden("modularity", resolution=resolution).membership for _ in range(10)]
            quality = [
                np.mean([peer.modularity(labels, resolution=resolution) for labels in runs])
                for runs in (computed, reference)
            ]
            ratios.append(f"{quality[0] / quality[1]:.4f}")
        print_row(name, *ratios)


def clustassess(folder: Path) -> None:
    """It is given our graph. Our times include the search for neighbours."""
    from ClustAssessPy import assess_clustering_stability

    points = clustrobust.read(folder / "cells" / "pbmc_facs.h5ad")
    graph = csr_matrix(neighbour_graph(nearest(points.to_numpy(), NEIGHBOURS)))
    grid = {"resolution": RESOLUTIONS, "seed": range(REPEATS)}
    clustrobust.sweep(points, "leiden", [1])  # so that the kernels are compiled
    calls = {
        "`sweep`, over seeds": partial(clustrobust.sweep, points, "leiden", grid),
        "`choose`, over resamples": partial(clustrobust.choose, points, settings={"leiden": {"values": RESOLUTIONS}}),
        "`sweep`, with its 10 iterations": partial(clustrobust.sweep, points, "leiden", grid, iterations=10),
    }
    work = partial(assess_clustering_stability, graph, RESOLUTIONS, 1, REPEATS, algorithms=["leiden"])
    peer_seconds = {flavour: _seconds(partial(work, flavor=flavour)) for flavour in ("default", "igraph")}
    columns = (f"times faster than its {name} flavour ({taken:.0f} s)" for name, taken in peer_seconds.items())
    print_header("ours", "s", *columns)
    for name, seconds in zip(calls, map(_seconds, calls.values()), strict=True):
        print_row(name, f"{seconds:.1f}", *(f"{taken / seconds:.1f}" for taken in peer_seconds.values()))


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
