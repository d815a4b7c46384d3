import numpy as np
import pytest

from clustrobust.algorithms.candidates import candidate_algorithms
from clustrobust.selection import cells
from clustrobust.selection.cells import CellClustering, cell_clusterings, judge_cells, separations
from clustrobust.selection.resampling import SubsetClusterer


@pytest.mark.parametrize("sizes", [(1000, 1000), (30, 30), (20, 400)])
def test_separation_is_a_standard_error_under_the_true_distance_however_the_axes_are_mixed(sizes):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], sizes)
    clouds = (rng.normal(size=(len(labels), 12)) + np.outer(labels, np.r_[4, np.zeros(11)]) for _ in range(200))
    found = [separations(cloud @ rng.normal(size=(12, 12)), labels)[0][0] for cloud in clouds]
    assert (4 - np.mean(found)) / np.std(found) == pytest.approx(1, abs=0.4)


def test_the_halves_of_a_gaussian_are_as_far_apart_as_theory_says():
    points = np.random.default_rng(0).normal(size=(20_000, 5)) * [9, 1, 1, 1, 0]
    expected = 2 * np.sqrt(2 / np.pi) / np.sqrt(1 - 2 / np.pi)
    assert separations(points, 1 * (points[:, 0] > 0))[0] == pytest.approx([expected] * 2, rel=0.02)


def test_many_dimensions_neither_separate_few_cells_nor_hide_a_gap():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    points = rng.normal(size=(60, 200)) + 3.0 * (labels == 2)[:, None]
    distances, closest = separations(points, labels)
    assert distances[0] < 2 < 10 < distances[2]
    assert closest[:2].tolist() == [1, 0]


def test_sharing_the_search_for_neighbours_changes_nothing(monkeypatch):
    monkeypatch.setattr(cells, "DRAWS", 3)
    points = np.random.default_rng(0).normal(size=(150, 4))
    clusterer = SubsetClusterer(
        "leiden", candidate_algorithms({"leiden": {"values": [0.5, 1]}}, None, "cells")[0].plan, 1
    )
    shared = cell_clusterings(clusterer, points)
    monkeypatch.setattr(cells, "_by_leiden", cells._by_any_algorithm)
    for one, two in zip(shared, cell_clusterings(clusterer, points), strict=True):
        np.testing.assert_equal(vars(one), vars(two))


def level(*clusters):
    """Each cluster is its stability and separation."""
    stability, separation = np.array(clusters, float).T
    return CellClustering("a", "", np.arange(60) % len(clusters), stability, np.ones(60), 20, separation, np.zeros(1))


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([[(1, 9)] * 2, [(0.7, 9)] * 3, [(0.8, 5)] * 4, [(1, 3)] * 5], (True, False, 2)),
        ([[(1, 4.5)] * 2, [(1, 9), (1, 3), (1, 3)]], (True, True, 0)),
        ([[(np.nan, np.nan)], [(0.5, 9), (0.5, 9), (1, 9)]], (True, True, 1)),
        ([[(1, 3.7)] * 2], (False, True, 0)),
        ([[(1, 2.7)] * 2, [(0.4, 8)] * 3], (False, False, 0)),
        ([[(np.nan, np.nan)]], (False, False, 0)),
    ],
)
def test_the_finest_level_that_is_stable_and_apart_is_chosen(levels, expected):
    verdict = judge_cells([level(*clusters) for clusters in levels])
    assert (verdict.has_clusters, verdict.borderline, verdict.candidates.index[0]) == expected
