"""Maximum cliques against published counts and networkx, and paraclique against a plain version of it."""

from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.cliques import CliqueSolver
from clustrobust.graph.edges import build_graph, densest_graph
from validation.harness import Check
from validation.sweeps import clusters_of, default_options, run_sweep

R_PACKAGES: list[str] = []

# Number and size at threshold 0.80: Lu, Phillips, Chesler & Langston 2020, EPiC Series in Computing 70:99-108.
PUBLISHED = {"GDS2267": (312, 168), "GDS3198": (2184, 383)}
SUBSET_ROWS, SUBSET_EDGES = 400, 3000  # few enough for networkx to list every maximal clique in every round


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in datasets.items():
        if name in PUBLISHED:
            cliques = our_maximum_cliques(build_graph(matrix, 3, 0.80))
            found = len(cliques), max(map(len, cliques), default=0)
            wanted, measured = ("{:,} of size {}".format(*pair) for pair in (PUBLISHED[name], found))
            yield Check("maximum cliques", f"{name} at 0.80", f"published: {wanted}", measured, wanted == measured)
        subset = np.random.default_rng(0).permutation(matrix)[:SUBSET_ROWS]
        graph = densest_graph(subset, 3, SUBSET_EDGES)
        yield from _against_networkx(f"{name}, the {graph.edge_count:,} strongest edges of {len(subset)} rows", graph)
    for seed, density in enumerate((0.2, 0.4, 0.6)):
        graph = from_networkx(nx.gnp_random_graph(70, density, seed=seed))
        yield from _against_networkx(f"random graph, 70 vertices, density {density}", graph)


def _against_networkx(case: str, graph: Graph) -> Iterator[Check]:
    network = to_networkx(graph)
    computed, reference = our_maximum_cliques(graph), networkx_maximum_cliques(network)
    measured = f"{len(computed)} of size {len(computed[0])}; networkx {len(reference)} of size {len(reference[0])}"
    yield Check("maximum cliques", case, "identical to networkx", measured, computed == reference)

    options = default_options("paraclique") | {"starts": "first"}
    runs = run_sweep("paraclique", np.zeros((len(graph.degrees), 3)), [1, 2, 3], options, graph=graph)
    same = [
        clusters_of(run) == plain_paracliques(network, start, options)
        for run, start in zip(runs, reference[:3], strict=True)
    ]
    yield Check("paraclique", case, "identical to brute force", f"{sum(same)} of {len(same)} runs identical", all(same))


def plain_paracliques(
    network: nx.Graph, start: list[int], options: Mapping[str, Any], ranks: Ints | None = None
) -> list[list[int]]:
    """The algorithm as it is defined, listing every maximal clique in every round."""
    network, clique = network.copy(), start
    clusters: list[list[int]] = []
    while len(clique) >= options["min_clique"] and len(clusters) != options["max_paracliques"]:
        members = set(clique)
        for vertex in network:
            edges = len(set(network[vertex]).intersection(clique))
            if options["proportion"] is None:
                joins = edges > 0 and len(clique) - edges <= options["missing_edges"]
            else:
                joins = edges / len(clique) >= options["proportion"]
            if joins:
                members.add(vertex)
        if len(members) < options["min_paraclique"]:
            break
        clusters.append(sorted(members))
        network.remove_nodes_from(members)
        ties = networkx_maximum_cliques(network)
        clique = min(ties, key=lambda tie: tie if ranks is None else sorted(ranks[tie]), default=[])
    return clusters


def networkx_maximum_cliques(network: nx.Graph) -> list[list[int]]:
    cliques = list(nx.find_cliques(network))
    size = max(map(len, cliques), default=0)
    return sorted(sorted(clique) for clique in cliques if len(clique) == size)


def our_maximum_cliques(graph: Graph) -> list[list[int]]:
    batches = CliqueSolver(graph).maximum_cliques()
    return sorted(batch.rows(number) for batch in batches for number in range(len(batch.varying)))


def to_networkx(graph: Graph) -> nx.Graph:
    rows = np.repeat(np.arange(len(graph.degrees)), graph.degrees)
    return nx.from_edgelist(zip(rows.tolist(), graph.neighbours.tolist(), strict=True))


def from_networkx(network: nx.Graph) -> Graph:
    """The graph over rows 0 to the highest node."""
    lists = [sorted(network[row]) if row in network else [] for row in range(max(network) + 1)]
    offsets = np.cumsum([0, *map(len, lists)])
    return Graph(offsets, np.array([row for neighbours in lists for row in neighbours], np.int32))
