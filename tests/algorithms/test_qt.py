import numpy as np
import pytest

from clustrobust.algorithms.qt.distances import FAR, Distances
from support import cluster_sets, planted, sweep
from validation import brute_force
from validation.plain import awkward_matrix, clusters_by_run


def on_circle(degrees):
    """Three-sample rows whose correlations are the cosines of the angles between them."""
    return np.cos(np.radians(np.asarray(degrees, float)[:, None] + [0, 120, 240]))


def assert_as_brute_force(matrix, diameters, distance="correlation"):
    distances = brute_force.distance_matrix(matrix, distance)
    expected = [brute_force.qt(distances, diameter) for diameter in diameters]
    assert any(expected)
    assert clusters_by_run("qt", matrix, diameters, distance=distance) == expected


@pytest.mark.parametrize("distance", ["correlation", "absolute"])
@pytest.mark.parametrize("seed", range(12))
def test_matches_brute_force_with_missing_values_duplicates_and_ties(seed, distance):
    assert_as_brute_force(awkward_matrix(seed), [0.5, 0.05, 0.25, 1.0], distance)


def test_matches_brute_force_when_candidates_span_many_blocks():
    assert_as_brute_force(np.random.default_rng(0).normal(size=(400, 4)), [0.3, 1.2])


@pytest.mark.parametrize("seed", range(4))
def test_matches_brute_force_when_distances_differ_by_less_than_a_level(seed):
    rng = np.random.default_rng(seed)
    assert_as_brute_force(on_circle(10 * rng.integers(36, size=120) + 1e-7 * rng.normal(size=120)), [0.1, 0.5])
    # Beside a diameter of 2, the tiny one has some thirty levels.
    assert_as_brute_force(on_circle(rng.uniform(0, 15, 100)), [0.001, 2])


def test_the_diameter_is_inclusive_to_the_last_bit():
    matrix = on_circle([0, 40, 180])
    distance = brute_force.distance_matrix(matrix)[0, 1]
    assert clusters_by_run("qt", matrix, [np.nextafter(distance, 0), distance]) == [[], [{0, 1}]]


def test_the_largest_candidate_goes_first_and_then_the_lowest_seed():
    matrix = on_circle([100, 105, 200, 205, 0, 4, 9, 300])
    assert clusters_by_run("qt", matrix, [0.05]) == [[{4, 5, 6}, {0, 1}, {2, 3}]]


def test_rows_without_a_correlation_never_share_a_cluster():
    matrix = np.array([[1, 2, 3, 4, 5, 6], [1, 2, 4, np.nan, np.nan, np.nan], [np.nan, np.nan, np.nan, 4, 5, 9]])
    assert cluster_sets(sweep("qt", matrix, [2])[0]) == {frozenset({0, 1})}
    assert cluster_sets(sweep("qt", matrix, [2], min_samples=4)[0]) == set()


def test_levels_keep_the_order_of_distances():
    matrix = awkward_matrix(2)
    table = Distances(matrix, 3, False, [0.2, 0.5], 1)
    levels = np.hstack(list(table.levels))[:, : len(matrix)].ravel()
    distances = brute_force.distance_matrix(matrix[table.rows]).ravel()
    assert np.all(np.diff(levels[np.argsort(distances)].astype(int)) >= 0)
    assert np.array_equal(levels <= table.limit(0.2), distances <= 0.2)
    assert np.array_equal(levels == FAR, distances > 0.5)


def test_threads_change_nothing():
    matrix = planted(0, size=100, samples=8, loose=200, missing=0.02)[0]
    for one, several in zip(sweep("qt", matrix), sweep("qt", matrix, threads=3), strict=True):
        assert one.name == several.name
        assert np.array_equal(one.labels, several.labels)


def test_one_row_and_identical_rows():
    assert clusters_by_run("qt", on_circle([0]), [0.1]) == [[]]
    assert clusters_by_run("qt", on_circle([7] * 100), [0.1]) == [[set(range(100))]]
