import numpy as np
import pytest

from clustrobust.algorithms.candidates import candidate_algorithms
from clustrobust.graph.neighbours import nearest
from clustrobust.selection import cells
from clustrobust.selection.cells import (
    CellClustering,
    cell_clusterings,
    judge_cells,
    majority_clusters,
    with_rare_groups,
)
from clustrobust.selection.clusterer import Resampler, SubsetClusterer
from clustrobust.selection.resampling import draws_of
from support import points_of


def leiden(values):
    return SubsetClusterer("leiden", candidate_algorithms({"leiden": {"values": values}}, None, "cells")[0].plan, 1)


def test_sharing_the_search_for_neighbours_changes_nothing():
    points, clusterer = np.random.default_rng(0).normal(size=(150, 4)), leiden([0.5, 1])
    shared, alone = Resampler(clusterer, points), clusterer.cluster(points, 1)
    np.testing.assert_equal(shared.cluster(), alone)
    for draw, drawn in enumerate(draws_of(150, 3, 1)):
        expected = clusterer.recluster(points, drawn, draw, list(alone))
        assert shared.recluster(drawn, draw, list(alone)).tolist() == expected.tolist()


def test_only_a_small_group_that_keeps_to_itself_becomes_a_cluster():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(200, 20)), rng.normal(9, 1, (40, 20)), rng.normal(-9, 1, (7, 20))])
    assert with_rare_groups(np.zeros(247, int), nearest(points, 15)).tolist() == [0] * 240 + [1] * 7


def test_the_majority_of_the_resamples_joins_pieces_and_moves_cells():
    pieces = np.repeat([0, 1, 2], 10)
    usual, odd = np.r_[[0] * 19, [1] * 11], np.r_[[0] * 10, [1] * 20]
    reruns = np.array([usual, usual, odd])
    reruns[:, 29] = -2  # never drawn
    assert majority_clusters(pieces, reruns).tolist() == usual.tolist()


def test_many_cells_have_fewer_resamples(monkeypatch):
    monkeypatch.setattr(cells, "MANY_CELLS", 100)
    points = np.random.default_rng(0).normal(size=(120, 4)) + 9 * (np.arange(120) % 2)[:, None]
    found = {
        clustering.run: clustering for clustering in cell_clusterings(leiden([0.1, 2]), points_of("cells", points))
    }
    assert [found[run].resamples for run in ("separation=5", "resolution=0.1", "resolution=2")] == [10, 5, 5]
    assert found["separation=5"].stability.tolist() == found["resolution=0.1"].stability.tolist() == [1, 1]


def level(run, stability):
    labels, count = np.arange(60) % len(stability), len(stability)
    measures = np.array(stability, float), np.ones(60), np.zeros((1, 60), int), np.full(count, 9), np.zeros(count)
    return CellClustering("a", run, labels, *measures, aim=5)


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (
            {"separation=6": [1, 1], "separation=5": [1, 0.8, 0.2], "separation=4": [1] * 4},
            (True, False, "separation=5"),
        ),
        ({"separation=5": [np.nan], "separation=4": [1, 1], "separation=3": [1] * 3}, (True, True, "separation=4")),
        ({"separation=5": [1, 0.6]}, (True, True, "separation=5")),
        ({"separation=5": [np.nan], "separation=3.5": [1, 1]}, (False, True, "separation=3.5")),
        ({"k=2": [1, 1], "separation=5": [1, 0.3], "separation=3": [1, 1]}, (False, False, "separation=5")),
    ],
)
def test_the_merged_candidate_nearest_to_the_aim_is_chosen(levels, expected):
    verdict = judge_cells([level(*entry) for entry in levels.items()])
    assert (verdict.has_clusters, verdict.borderline, verdict.candidates["run"].iloc[0]) == expected
