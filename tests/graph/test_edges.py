import numpy as np
import pytest

from clustrobust.graph.correlation import Correlations
from clustrobust.graph.edges import build_graded_graph, build_graph, count_edges, densest_graph
from support import planted

MATRIX = planted(0, groups=3, samples=8, noise=0.7, loose=61, missing=0.15)[0]


def strengths(matrix, signed):
    r = Correlations(matrix, 5).block(slice(None), slice(None))
    np.fill_diagonal(r, np.nan)
    return r if signed else np.abs(r)


def assert_graph_is(graph, adjacent):
    np.testing.assert_array_equal(graph.degrees, adjacent.sum(axis=1))
    np.testing.assert_array_equal(graph.neighbours, np.nonzero(adjacent)[1])
    assert (graph.offsets.dtype, graph.neighbours.dtype) == (np.int64, np.int32)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("signed", [False, True])
def test_blocks_give_the_graph_of_the_whole_matrix(signed, threads):
    strength = strengths(MATRIX, signed)
    thresholds = [0.97, 0.5, np.nanmax(strength), 1.0]  # one is met exactly and one is never met
    expected = [((strength >= t).any(axis=1).sum(), (strength >= t).sum() // 2) for t in thresholds]
    assert count_edges(MATRIX, 5, thresholds, signed, threads) == expected
    assert expected[2:] == [(2, 1), (0, 0)]
    for threshold in thresholds:
        assert_graph_is(build_graph(MATRIX, 5, threshold, signed, threads), strength >= threshold)


def test_an_edge_is_graded_by_the_last_threshold_it_passes():
    grid, strength = [0.6, 0.7, 0.9], strengths(MATRIX, False)
    _, grades = build_graded_graph(MATRIX, 5, grid)
    np.testing.assert_array_equal(grades, np.digitize(strength[strength >= 0.6], grid) - 1)


@pytest.mark.parametrize("signed", [False, True])
def test_densest_graph_keeps_the_strongest_edges(signed):
    strength = strengths(MATRIX, signed)
    weakest_kept = np.sort(strength[np.isfinite(strength)])[-2 * 250]
    assert_graph_is(densest_graph(MATRIX, 5, 250, signed), strength >= weakest_kept)
    assert_graph_is(densest_graph(MATRIX, 5, 10**6, signed), np.isfinite(strength))
    assert densest_graph(MATRIX, 5, 0, signed).edge_count == 0


def test_densest_graph_gives_ties_to_earlier_rows():
    graph = densest_graph(np.tile([1.0, 2, 4], (4, 1)), 3, 2)
    assert graph.degrees.tolist() == [2, 1, 1, 0]
