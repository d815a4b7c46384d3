import random

import igraph
import numpy as np
import pytest
from scipy.sparse import triu
from scipy.spatial.distance import cdist

import clustrobust
from clustrobust.graph import neighbours
from clustrobust.graph.neighbours import nearest, nearest_among, neighbour_graph
from support import cluster_sets, planted, sweep


def by_sorting(points, count):
    return np.argsort(cdist(points, points) + np.diag([np.inf] * len(points)), axis=1)[:, :count]


@pytest.mark.parametrize("threads", [1, 3])
def test_neighbours_are_exact_even_far_from_the_origin(threads, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 64)
    points = np.random.default_rng(0).normal(size=(300, 8)) + 1e7
    assert np.array_equal(nearest(points, 15, threads), by_sorting(points, 15))


def test_among_equal_points_none_is_its_own_neighbour():
    found = nearest(np.repeat(np.eye(3), 20, axis=0), 5)
    assert (found != np.arange(60)[:, None]).all()
    assert (found // 20 == np.arange(60)[:, None] // 20).all()


@pytest.mark.parametrize("listed", [10, 13, 40])
def test_a_subsets_neighbours_are_exact_however_short_the_lists_are(listed):
    rng = np.random.default_rng(listed)
    points, drawn = rng.normal(size=(200, 5)), np.sort(rng.choice(200, 160, replace=False))
    assert np.array_equal(nearest_among(points, nearest(points, listed), drawn, 10), by_sorting(points[drawn], 10))


def test_the_graph_joins_two_points_if_either_lists_the_other():
    assert neighbour_graph(np.array([[1], [0], [1]])).toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize("resolution", [0.2, 1, 2])
def test_modularity_is_within_one_percent_of_igraphs(resolution):
    matrix, _ = planted(0, groups=8, size=60, samples=12, noise=1)
    peer = igraph.Graph(np.column_stack(triu(neighbour_graph(by_sorting(matrix, 15))).nonzero()).tolist())
    random.seed(0)
    computed = [sweep("leiden", matrix, [resolution], seed=seed)[0].labels for seed in range(5)]
    reference = [peer.community_leiden("modularity", resolution=resolution).membership for _ in range(5)]
    computed, reference = (
        np.mean([peer.modularity(labels, resolution=resolution) for labels in runs]) for runs in (computed, reference)
    )
    assert computed == pytest.approx(reference, rel=0.01)


def test_it_finds_planted_groups_despite_missing_values():
    matrix, truth = planted(1, missing=0.02)
    (run,) = sweep("leiden", matrix, [0.5])
    assert cluster_sets(run) == {frozenset(np.flatnonzero(truth == group)) for group in range(5)}


def test_runs_depend_on_the_seed_and_not_on_threads_or_other_values():
    noise = np.random.default_rng(0).normal(size=(300, 10))
    grid = clustrobust.sweep(noise, "leiden", {"resolution": [1, 2], "seed": [1, 2]}, threads=2)
    assert grid.robustness < 0.9
    assert not grid.labels["resolution=2,seed=1"].equals(grid.labels["resolution=2,seed=2"])
    assert grid.labels["resolution=2,seed=1"].equals(clustrobust.sweep(noise, "leiden", [2.0]).labels.iloc[:, 0])


def test_fewer_items_than_neighbours_are_all_joined():
    assert sweep("leiden", np.eye(4), [0.5])[0].sizes.tolist() == [4]
