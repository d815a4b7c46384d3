from itertools import combinations, pairwise

import numpy as np
import pytest

from clustrobust.algorithms.nnn import sweep as nnn
from clustrobust.algorithms.nnn.sweep import NO_NEIGHBOUR, mutual, nearest_rows, networks
from support import cluster_sets, planted, sweep
from validation import brute_force
from validation.plain import awkward_matrix, clusters_by_run
from validation.sweeps import make_task

# Correlation falls with the difference of these phases, so they behave as points on a line.
LINE = np.cos(np.radians(np.array([[0], [1], [3], [10], [12], [15], [40]]) + np.array([0, 120, 240])))


def clusters_of_graph(cliques, variant):
    """Vertices are letters; the graph is the union of the words, each a clique."""
    letters = "abcdefg"
    neighbours = np.full((len(letters), len(letters)), NO_NEIGHBOUR)
    for word in cliques.split():
        for one, other in combinations(map(letters.index, word), 2):
            neighbours[one, other], neighbours[other, one] = other, one
    return " ".join("".join(letters[i] for i in members) for members in networks(neighbours, 3, variant))


@pytest.mark.parametrize(
    ("size", "edges", "clusters"),
    [
        (2, "01 02 12 34 35 45", [{0, 1, 2}, {3, 4, 5}]),
        (3, "01 02 12 23 34 35 45", [{0, 1, 2}, {3, 4, 5}]),
        (4, "01 02 12 13 14 23 24 34 35 45", []),
    ],
)
def test_points_on_a_line(size, edges, clusters):
    lists = mutual(nearest_rows(LINE, size, False, 3))
    assert sorted(f"{i}{j}" for i, row in enumerate(lists) for j in row if j > i) == edges.split()
    assert clusters_by_run("nnn", LINE, [size], clique_size=3) == [clusters]


@pytest.mark.parametrize(
    ("graph", "variant", "clusters"),
    [
        ("abc cde", "induced", "abc cde"),
        ("abc bcd", "induced", "abcd"),
        ("abc cde efa", "induced", "abcdef"),
        ("ab bc cd da", "induced", ""),
        ("abc cde efg bf", "induced", "abcdefg"),
        ("abc cde efg bf", "clique-edges", "abc cde efg"),
        ("abc def ad be", "induced", "abc def"),
    ],
)
def test_small_graphs(graph, variant, clusters):
    assert clusters_of_graph(graph, variant) == clusters


@pytest.mark.parametrize("variant", ["induced", "clique-edges"])
@pytest.mark.parametrize("seed", range(12))
def test_matches_brute_force_with_missing_values_duplicates_and_ties(seed, variant):
    matrix, clique_size = awkward_matrix(seed), 3 + seed // 2 % 3
    distance = "correlation" if seed < 6 else "absolute"
    distances = brute_force.distance_matrix(matrix, distance)
    expected = [brute_force.nnn(distances, size, clique_size, variant) for size in (8, 4, 11)]
    assert any(expected)
    options = {"distance": distance, "reading": variant, "clique_size": clique_size}
    assert clusters_by_run("nnn", matrix, [8, 4, 11], **options) == expected


def test_neighbours_and_their_ties_are_right_across_tiles():
    matrix = awkward_matrix(1, items=700)
    distances = brute_force.distance_matrix(matrix)
    order = np.argsort(distances, axis=1, kind="stable")[:, :25]
    expected = np.where(np.take_along_axis(distances, order, axis=1) < np.inf, order, NO_NEIGHBOUR)
    assert np.array_equal(nearest_rows(matrix, 25, False, 3), expected)


@pytest.mark.parametrize(("filtered_out", "kept"), [(4, False), (5, True)])
def test_a_cluster_over_half_the_input_is_discarded_and_noted(filtered_out, kept):
    task = make_task("nnn", LINE, [4], {"clique_size": 3}, set_aside=filtered_out)
    (run,) = nnn.sweep(task)
    assert run.sizes.tolist() == ([6] if kept else [])
    assert ["neighbours=4: a cluster of 6 items" in note for note in task.notes] == ([] if kept else [True])


def test_clusters_only_grow_with_the_neighbourhood():
    matrix = planted(0, noise=1.5, loose=50)[0]
    runs = [cluster_sets(run) for run in sweep("nnn", matrix, set_aside=len(matrix))]
    assert runs[0]
    for smaller, larger in pairwise(runs):
        assert all(len(cluster) >= 5 and any(cluster <= other for other in larger) for cluster in smaller)


@pytest.mark.parametrize("items", [1, 3])
def test_too_few_rows_for_a_clique_give_no_clusters(items):
    assert clusters_by_run("nnn", LINE[:items], [1, 25]) == [[], []]
