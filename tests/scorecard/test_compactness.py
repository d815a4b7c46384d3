"""Homogeneity, intercluster distance and covolume."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from sklearn.decomposition import PCA

from clustrobust.scorecard import compactness
from clustrobust.scorecard.compactness import (
    covolume,
    fisher_distance,
    homogeneity,
    intercluster_distance,
    reachability_tree,
)
from clustrobust.scorecard.points import points_for, weights_for

SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def earned(metric, measured):
    return points_for(metric, measured.value, weights_for(metric, measured.reference, {}))


def line(*positions):
    return np.array(positions, float)[:, None]


def pairs(count):
    return list(np.arange(2 * count).reshape(count, 2))


def random_case(seed, dimensions):
    """Rounded points, so that some tie or coincide, in clusters of mixed sizes; some are unclustered."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(50, dimensions)).round(seed % 3)
    labels = rng.geometric(0.35, 50) - 2
    return points, [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]


@pytest.mark.parametrize(("mean", "sd", "h"), [(0, 0, 0), (1, 0, 0.980258), (0, 1, 0.980258), (2, 0, 1.862460)])
def test_fisher_distance_worked_cases(mean, sd, h):
    assert fisher_distance(mean, sd) == pytest.approx(h, abs=1e-6)


def test_homogeneity_of_two_pairs():
    measured = homogeneity(line(0, 1, 10, 12), pairs(2))
    assert earned("homogeneity", measured) == pytest.approx(23.3888, abs=1e-4)
    assert measured.detail == "mean h_i 1.421; clusters 2"


@pytest.mark.parametrize("width", [0, 3])
def test_equally_homogeneous_clusters_score_nothing(width):
    points = line(*(10 * number + offset for number in range(7) for offset in (0, width)))
    assert earned("homogeneity", homogeneity(points, pairs(7))) == 0


def plain_tree_weights(points):
    apart = [[math.dist(a, b) for b in points] for a in points]
    core = [sorted(row)[min(5, len(points) - 1)] for row in apart]
    graph = nx.Graph()
    for a, b in itertools.combinations(range(len(points)), 2):
        graph.add_edge(a, b, weight=max(core[a], core[b], apart[a][b]))
    return np.array(sorted(data["weight"] for *_, data in nx.minimum_spanning_edges(graph)))


@pytest.mark.parametrize("seed", range(12))
def test_homogeneity_matches_brute_force(seed):
    points, clusters = random_case(seed, 1 + seed % 5)
    trees = [plain_tree_weights(points[members]) for members in clusters if len(members) > 1]
    h = [math.sqrt(2) * math.acosh(1 + (w.mean() ** 2 / 2 + w.var()) / (2 * (1 + w.std()))) for w in trees]
    measured = homogeneity(points, clusters)
    assert (measured.value, measured.reference) == pytest.approx((sum(h), len(h) * max(h)))
    assert np.sort(reachability_tree(points)) == pytest.approx(plain_tree_weights(points))


def test_homogeneity_of_singletons_is_undefined():
    measured = homogeneity(line(0, 1), [np.array([0]), np.array([1])])
    assert (measured.value, measured.reason) == (None, "no cluster has two or more genes")


def test_distance_worked_case():
    measured = intercluster_distance(line(0, 1, 3, 4, 8, 9), pairs(3))
    assert (measured.value, measured.reference) == (13, 21)
    assert earned("distance", measured) == pytest.approx(59.0909, abs=1e-4)


def test_one_cluster_has_no_distance():
    assert earned("distance", intercluster_distance(line(0, 1), pairs(1))) == 0


@pytest.mark.parametrize("seed", range(12))
def test_distance_matches_brute_force_whatever_the_block(seed, monkeypatch):
    monkeypatch.setattr(compactness, "BLOCK_CELLS", 1 + 20 * seed)
    points, clusters = random_case(seed, 1 + seed % 5)
    distances = [
        min(math.dist(points[a], points[b]) for a in first for b in second)
        for first, second in itertools.combinations(clusters, 2)
    ]
    measured = intercluster_distance(points, clusters)
    assert (measured.value, measured.reference) == pytest.approx((sum(distances), len(distances) * max(distances)))


def test_covolume_worked_cases():
    points = np.vstack([SQUARE, SQUARE + np.array([3, 0])])
    apart = covolume(points, [np.arange(4), np.arange(4, 8)])
    assert (apart.value, earned("covolume", apart)) == pytest.approx((0.5, 25))
    assert earned("covolume", covolume(points, [np.arange(8)])) == 0


def test_covolume_of_three_features_is_a_volume_and_unclustered_points_widen_the_whole():
    cube = np.array(list(itertools.product([0.0, 1], repeat=3)))
    assert covolume(np.vstack([cube, 2 * cube]), [np.arange(8)]).value == pytest.approx(7 / 8)


def test_overlapping_hulls_stop_at_zero_and_flat_ones_fill_nothing():
    assert covolume(np.vstack([SQUARE, SQUARE]), [np.arange(4), np.arange(4, 8)]).value == 0
    assert covolume(np.vstack([SQUARE, [[0.1, 0.1], [0.2, 0.2], [0.7, 0.7]]]), [np.arange(4, 7)]).value == 1


def test_covolume_of_flat_data_is_undefined():
    points = np.random.default_rng(0).normal(size=(20, 3))
    measured = covolume(points - points.mean(axis=1, keepdims=True), [np.arange(10)])
    assert (measured.value, measured.reason) == (None, "the data's convex hull has no volume")


def plain_area(points):
    """Shoelace sum over the ordered pairs that have no point to their right."""
    area = 0.0
    for a, b in itertools.permutations(points[:, 0] + 1j * points[:, 1], 2):
        if ((points[:, 0] + 1j * points[:, 1] - a) * np.conj(b - a)).imag.min() > -1e-12:
            area += (np.conj(a) * b).imag / 2
    return area


@pytest.mark.parametrize("seed", [1, 2, 4, 5])
def test_covolume_matches_brute_force_in_the_principal_plane(seed):
    points, clusters = random_case(seed, 6)
    plane = PCA(2).fit_transform(points)
    filled = sum(plain_area(plane[members]) for members in clusters[1:]) / plain_area(plane)
    assert filled < 1
    assert covolume(points, clusters[1:]).value == pytest.approx(1 - filled)
