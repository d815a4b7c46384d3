from itertools import accumulate, combinations

import networkx as nx
import numpy as np
import pytest

from clustrobust.errors import InputError
from clustrobust.graph import spectral
from clustrobust.graph.edges import build_graph
from clustrobust.graph.spectral import ScanRow, count_parts, largest_component, pick, scan
from support import planted
from validation.cliques import from_networkx, to_networkx


def chain(*sizes):
    network = nx.disjoint_union_all(nx.complete_graph(size) for size in sizes)
    network.add_edges_from((end - 1, end) for end in accumulate(sizes[:-1]))
    return network


def with_leaves(network, count):
    """Leaves give a crowd of eigenvalues just under 1."""
    network.add_edges_from([(vertex, len(network) + vertex) for vertex in range(count)])
    return network


@pytest.mark.parametrize("centre", spectral.CENTRES)
@pytest.mark.parametrize(
    ("sizes", "lambda2", "counts"),
    [
        ((20, 20), 0.0912879, [2, 2]),
        ((20, 20, 20), 0.0455488, [3, 3]),
        ((20, 20, 20, 20), 0.0266590, [4, 4]),
        ((14, 14), 0.1259921, [2, 2]),
        ((13, 13), 0.1345401, [1, 1]),
        ((30, 8), 0.1384429, [2, 1]),
    ],
)
def test_chains_of_cliques(sizes, lambda2, counts, centre):
    solved = spectral.fiedler(from_networkx(chain(*sizes)))
    assert solved.value == pytest.approx(lambda2, abs=1e-7)
    assert [count_parts(sign * solved.vector, 5, 10, centre) for sign in (1, -1)] == counts


def test_a_small_step_counts_from_the_median_but_not_the_mean():
    assert count_parts(np.repeat([-1.0, 0, 1], 15), 5, 10, "mean") == 3
    vector = np.repeat([0, 0.2, 1.2], 15)
    assert [count_parts(vector, 5, 10, centre) for centre in ("median", "mean")] == [3, 2]


@pytest.mark.parametrize(
    "network",
    [
        nx.path_graph(320),
        nx.cycle_graph(320),
        nx.star_graph(320),
        nx.complete_graph(310),
        nx.lollipop_graph(200, 150),
        nx.random_labeled_tree(400, seed=0),
        nx.random_geometric_graph(400, 0.12, seed=0),
        chain(100, 120, 140),
        with_leaves(nx.gnp_random_graph(300, 0.5, seed=0), 150),
    ],
    ids=["path", "cycle", "star", "complete", "lollipop", "tree", "geometric", "chain", "leaves"],
)
def test_iterative_solver_matches_lapack(network):
    assert len(network) > spectral.DENSE_UP_TO
    laplacian = nx.laplacian_matrix(network, sorted(network)).toarray()
    values = np.linalg.eigvalsh(laplacian)
    solved = spectral.fiedler(from_networkx(network))
    assert solved.value == pytest.approx(values[1], abs=1e-10)
    assert solved.unique == (values[2] - values[1] > 1e-9)
    assert np.linalg.norm(solved.vector) == pytest.approx(1)
    assert np.linalg.norm(laplacian @ solved.vector - solved.value * solved.vector) < 1e-8


def test_three_cliques_that_come_apart(monkeypatch):
    weights = {pair: 0.95 for first in (0, 20, 40) for pair in combinations(range(first, first + 20), 2)}
    weights |= {(19, 20): 0.855, (39, 40): 0.825, (0, 59): 0.805}
    strength = np.zeros((60, 60))
    for (a, b), weight in weights.items():
        strength[a, b] = strength[b, a] = weight
    # No data have these correlations, so they are put in directly.
    monkeypatch.setattr(
        "clustrobust.graph.correlation.Correlations.block", lambda _, rows, columns: strength[rows, columns].copy()
    )
    rows = list(scan(np.eye(60), 3, [t / 100 for t in range(80, 98)]))
    expected = [0.137220] + [0.045549] * 2 + [0.091288] * 3 + [20] * 10  # no edge is left after 0.95
    assert [row.lambda2 for row in rows] == pytest.approx(expected, abs=1e-6)
    assert [row.count for row in rows[1:6]] == [3, 3, 2, 2, 2]
    assert [row.flag for row in rows[:6]] == [spectral.REPEATED] + [None] * 5
    assert pick(rows[1:]) == 0.81
    assert pick(rows[6:]) is None


def test_scan_matches_networkx_on_any_number_of_threads():
    matrix, grid = (
        planted(2, groups=4, size=60, samples=9, noise=0.8, loose=150, missing=0.03)[0],
        [0.8, 0.85, 0.9, 0.95],
    )
    rows = list(scan(matrix, 7, grid))
    assert rows == list(scan(matrix, 7, grid[::-1], threads=2))
    assert [row.flag for row in rows] == [None, None, None, spectral.TOO_SMALL]
    for row in rows:
        network = to_networkx(build_graph(matrix, 7, row.threshold))
        parts = list(nx.connected_components(network))
        largest = max(parts, key=len)
        assert (row.vertices, row.edges) == (len(network), network.size())
        assert (row.components, row.largest) == (len(parts), len(largest))
        if row.flag is None:
            values, vectors = np.linalg.eigh(nx.laplacian_matrix(network.subgraph(largest)).toarray())
            assert row.lambda2 == pytest.approx(values[1])
            assert row.count == max(count_parts(sign * vectors[:, 1], 5, 10, "median") for sign in (1, -1))


def test_of_equal_components_the_one_with_the_lowest_row_is_taken():
    graph = from_networkx(nx.Graph([(2, 3), (3, 4), (2, 4), (1, 6), (6, 7)]))
    component, sizes, edges = largest_component(graph, np.zeros(10, np.uint8), 0)
    assert (component.neighbours.tolist(), sizes.tolist(), edges) == ([1, 0, 2, 1], [3, 3], 5)


def test_a_solver_that_does_not_converge_gives_no_count(monkeypatch):
    monkeypatch.setattr(spectral, "MAX_STEPS", 2)
    (row,) = scan(np.random.default_rng(0).normal(size=(400, 6)), 3, [0.8])
    assert (row.flag, row.lambda2, row.count) == (spectral.NOT_CONVERGED, None, None)
    assert pick([row]) is None


def test_pick_takes_the_lowest_of_the_best_under_two():
    found = [(0.8, 2 - 1e-14, 9), (0.81, 0.5, 2), (0.82, 1.9, 4), (0.83, 0.1, 4)]
    assert pick(ScanRow(t, 50, 90, 1, 50, lambda2, count=count) for t, lambda2, count in found) == 0.82


def test_nothing_to_scan():
    assert list(scan(np.eye(3), 3, [0.8])) == list(scan(np.eye(3), 3, [])) == []


@pytest.mark.parametrize("options", [{"window": 10}, {"window": 1}, {"centre": "mode"}])
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        list(scan(np.eye(3), 3, [0.8], **options))
