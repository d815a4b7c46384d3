"""Our own numerical code, each piece beside the library routine nearest to it, on the same input."""

from collections.abc import Callable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.impute import KNNImputer
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.click.kernels import minimum_cut
from clustrobust.algorithms.click.weights import MOST_ITERATIONS, TOLERANCE, Model, Weights, fit, pair_similarities
from clustrobust.algorithms.hierarchical.sweep import euclidean_distances
from clustrobust.algorithms.kmeans.sweep import lloyd
from clustrobust.algorithms.nnn.sweep import NO_NEIGHBOUR, mutual, nearest_rows, networks
from clustrobust.algorithms.wgcna.eigengenes import NEIGHBOURS, impute
from clustrobust.algorithms.wgcna.network import Network
from clustrobust.data.missing import unit_rows
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.correlation import Correlations
from clustrobust.graph.edges import build_graded_graph, build_graph, densest_graph
from clustrobust.graph.linkage import average_tree
from clustrobust.graph.spectral import fiedler, largest_component
from clustrobust.scorecard import compactness
from validation.cliques import networkx_maximum_cliques, our_maximum_cliques, to_networkx

EVERY = slice(None)
THRESHOLD = 0.7


class Comparison(NamedTuple):
    library: str  # its name
    run_clustrobust: Callable[[], Any]
    run_library: Callable[[], Any]
    agree: Callable[[Any, Any], bool] = np.allclose  # given our result and the library's


def correlations(matrix: Floats) -> Comparison:
    return Comparison(
        "numpy corrcoef", lambda: Correlations(matrix, 3).block(EVERY, EVERY), lambda: np.corrcoef(matrix)
    )


def correlations_with_missing(matrix: Floats) -> Comparison:
    incomplete = _with_missing(matrix)
    return Comparison(
        "pandas corr", lambda: Correlations(incomplete, 3).block(EVERY, EVERY), pd.DataFrame(incomplete.T).corr
    )


def distances(matrix: Floats) -> Comparison:
    return Comparison("SciPy pdist", lambda: euclidean_distances(matrix), lambda: pdist(matrix))


def distances_with_missing(matrix: Floats) -> Comparison:
    incomplete = _with_missing(matrix)
    return Comparison(
        "scikit-learn nan_euclidean_distances",
        lambda: euclidean_distances(incomplete),
        lambda: squareform(nan_euclidean_distances(incomplete), checks=False),
    )


def linkage(matrix: Floats) -> Comparison:
    condensed = pdist(matrix)
    return Comparison(
        "SciPy linkage", lambda: average_tree(condensed, len(matrix)), lambda: hierarchy.linkage(condensed, "average")
    )


def edges(matrix: Floats) -> Comparison:
    def with_library() -> Ints:
        rows = unit_rows(matrix)
        strips = [sparse.csr_array(np.abs(part @ rows.T) >= THRESHOLD) for part in np.array_split(rows, 64)]
        return (sparse.vstack(strips) > sparse.eye_array(len(rows), dtype=bool)).indices

    return Comparison(
        "BLAS, SciPy csr_array", lambda: build_graph(matrix, 3, THRESHOLD).neighbours, with_library, np.array_equal
    )


def component(matrix: Floats) -> Comparison:
    graph, grades = build_graded_graph(matrix, 3, [0.5, 0.55])

    def with_library() -> Ints:
        kept = sparse.csr_array((grades >= 1, graph.neighbours, graph.offsets.astype(np.int32)), copy=True)
        kept.eliminate_zeros()
        labels = csgraph.connected_components(kept, connection="strong")[1]
        inside = labels == np.bincount(labels).argmax()
        return kept[inside][:, inside].indices

    return Comparison(
        "SciPy indexing", lambda: largest_component(graph, grades, 1)[0].neighbours, with_library, np.array_equal
    )


def eigenvector(matrix: Floats) -> Comparison:
    graph = largest_component(*build_graded_graph(matrix, 3, [THRESHOLD]), 0)[0]
    start = np.random.default_rng(0).normal(size=len(graph.degrees))
    return Comparison(
        "SciPy eigsh",
        lambda: fiedler(graph),
        lambda: eigsh(csgraph.laplacian(_adjacency(graph)).tocsr(), 3, which="SA", v0=start, ncv=40, tol=1e-8),
        lambda computed, reference: bool(np.isclose(abs(computed.vector @ reference[1][:, 1]), 1)),
    )


def cliques(matrix: Floats) -> Comparison:
    graph = densest_graph(matrix[:1000], 3, 6000)  # networkx takes minutes on many more edges
    network = to_networkx(graph)
    return Comparison(
        "networkx find_cliques",
        lambda: our_maximum_cliques(graph),
        lambda: networkx_maximum_cliques(network),
        np.array_equal,
    )


def kmeans(matrix: Floats) -> Comparison:
    starts = matrix[:250]
    model = KMeans(len(starts), init=starts, n_init=1, max_iter=1000, tol=0)
    return Comparison("scikit-learn KMeans", lambda: lloyd(matrix, starts, 1000)[0], lambda: model.fit_predict(matrix))


def neighbours(matrix: Floats) -> Comparison:
    search = NearestNeighbors(n_neighbors=25, algorithm="brute")
    return Comparison(
        "scikit-learn NearestNeighbors",
        lambda: nearest_rows(matrix, 25, False, 3),
        lambda: search.fit(unit_rows(matrix)).kneighbors(return_distance=False),
    )


def clique_networks(matrix: Floats) -> Comparison:
    lists = mutual(nearest_rows(matrix, 20, False, 3))

    def with_library() -> list[list[int]]:
        graph = nx.Graph(
            (row, other) for row, listed in enumerate(lists.tolist()) for other in listed if other != NO_NEIGHBOUR
        )
        kept = nx.Graph()
        for clique in nx.find_cliques(graph):
            if len(clique) >= 5:
                nx.add_cycle(kept, clique)  # which has the clique's cut vertices: none
        return sorted(map(sorted, nx.biconnected_components(kept)))

    return Comparison(
        "networkx find_cliques", lambda: sorted(networks(lists, 5, "clique-edges")), with_library, list.__eq__
    )


def cut(matrix: Floats) -> Comparison:
    weights = np.maximum(np.corrcoef(matrix[:150]), 0)
    np.fill_diagonal(weights, 0)
    network = nx.from_numpy_array(weights)
    return Comparison(
        "networkx stoer_wagner",
        lambda: minimum_cut(weights),
        lambda: nx.stoer_wagner(network)[0],
        lambda side, least: bool(np.isclose(weights[side][:, ~side].sum(), least)),
    )


def mixture(matrix: Floats) -> Comparison:
    """The library cannot cap the mates' share, so where that cap binds the fits differ."""
    values = pair_similarities(unit_rows(matrix), 0)
    halves = np.array_split(np.sort(values), 2)
    model = GaussianMixture(
        2,
        covariance_type="spherical",
        tol=TOLERANCE,
        max_iter=MOST_ITERATIONS,
        init_params="random_from_data",
        weights_init=[0.5, 0.5],
        means_init=[[half.mean()] for half in halves],
        precisions_init=[1 / half.var() for half in halves],
    )
    return Comparison(
        "scikit-learn GaussianMixture",
        lambda: fit(values).mate_mean,
        lambda: model.fit(values[:, None]).means_.max(),
        lambda computed, reference: abs(computed - reference) < 1e-3,
    )


def weighted_components(matrix: Floats) -> Comparison:
    weights, rows = Weights(unit_rows(matrix), Model(0.01, 0.8, 0.1, 0, 0.3).curve()), np.arange(len(matrix))
    return Comparison(
        "SciPy connected_components",
        lambda: weights.components(rows).max() + 1,
        lambda: csgraph.connected_components(sparse.csr_array(weights.matrix(rows) > 0), connection="strong")[0],
    )


def overlap(matrix: Floats) -> Comparison:
    r = Correlations(matrix, 3).block(EVERY, EVERY)

    def with_library() -> Floats:
        links = np.copysign(r**6, r).astype(np.float32)
        np.fill_diagonal(links, 0)
        degrees = np.abs(links).sum(axis=1)
        overlaps = np.abs(links + links @ links.T) / (np.minimum.outer(degrees, degrees) + 1 - np.abs(links))
        return 1 - squareform(overlaps, checks=False).astype(float)

    return Comparison("numpy", lambda: Network(r, 6).distances(np.arange(len(r))), with_library)


def imputation(matrix: Floats) -> Comparison:
    """The library takes the nearest rows that have the sample; WGCNA takes the nearest rows."""
    incomplete = _with_missing(matrix)
    imputer = KNNImputer(n_neighbors=NEIGHBOURS)
    return Comparison("scikit-learn KNNImputer", lambda: impute(incomplete), lambda: imputer.fit_transform(incomplete))


def spanning_tree(matrix: Floats) -> Comparison:
    points = matrix[:1000]

    def with_library() -> float:
        apart = squareform(pdist(points))
        core = np.partition(apart, compactness.NEIGHBOURS)[:, compactness.NEIGHBOURS]
        return float(csgraph.minimum_spanning_tree(np.triu(np.maximum(apart, np.maximum.outer(core, core)), 1)).sum())

    return Comparison("SciPy minimum_spanning_tree", lambda: compactness.reachability_tree(points).sum(), with_library)


def _with_missing(matrix: Floats) -> Floats:
    return np.where(np.random.default_rng(0).random(matrix.shape) < 0.02, np.nan, matrix)


def _adjacency(graph: Graph) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.offsets.astype(np.int32)))


COMPARISONS = {
    build.__name__.replace("_", "-"): build
    for build in (
        *(correlations, correlations_with_missing, distances, distances_with_missing, linkage),
        *(edges, component, eigenvector, cliques, kmeans, neighbours, clique_networks),
        *(cut, mixture, weighted_components, overlap, imputation, spanning_tree),
    )
}
