import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.spatial import Delaunay

from clustrobust.scorecard.points import points_for, weights_for
from clustrobust.scorecard.shape import bending_energy, outline, shape


def ellipse(width, count=6400):
    angles = np.arange(count) * math.tau / count
    return np.column_stack([width * np.cos(angles), np.sin(angles)])


def test_bending_energy_worked_cases():
    assert bending_energy(ellipse(1)) == pytest.approx(math.tau, rel=1e-6)
    assert bending_energy(ellipse(2)) == pytest.approx(10.166, abs=1e-3)
    assert bending_energy(np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])) == pytest.approx(103.267, abs=1e-3)


def test_a_sliver_is_never_rounder_than_a_circle():
    assert bending_energy(np.array([[0, 0], [1, 0], [0.3, 1e-8]])) >= math.tau


@pytest.mark.parametrize("count", [1, 2, 5])
def test_circles_score_by_their_number(count):
    points = np.vstack([(number + 1) * ellipse(1, 64) + 20 * number for number in range(count)])
    measured = shape(points, list(np.arange(len(points)).reshape(count, -1)))
    earned = points_for("shape", measured.value, weights_for("shape", measured.reference, {}))
    assert earned == pytest.approx(math.tau * (count - 1) ** 2, rel=1e-5, abs=1e-9)
    assert measured.detail == f"mean E_i 6.283; clusters {count}"


def plain_outline_edges(points):
    def sides(triangle):
        return map(frozenset, itertools.combinations(triangle, 2))

    def length(edge):
        return math.dist(*points[list(edge)])

    triangles = set(map(frozenset, Delaunay(points).simplices.tolist()))
    limit = 3 * np.median([length(edge) for edge in {edge for triangle in triangles for edge in sides(triangle)}])
    while True:
        uses = Counter(edge for triangle in triangles for edge in sides(triangle))
        boundary = {edge for edge, count in uses.items() if count == 1}
        corners = set().union(*boundary)
        removable = {
            length(edge): triangle
            for triangle in triangles
            for edge in sides(triangle)
            if edge in boundary and length(edge) > limit and not triangle <= corners
        }
        if not removable:
            return boundary
        triangles.remove(removable[max(removable)])


@pytest.mark.parametrize("seed", range(10))
def test_outline_of_a_horseshoe_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    angles, radii = rng.uniform(0, 5, 120), rng.normal(1, 0.15, 120)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    ring = [np.flatnonzero((points == corner).all(axis=1))[0] for corner in outline(points)]
    assert set(map(frozenset, zip(ring, np.roll(ring, 1), strict=True))) == plain_outline_edges(points)
    assert ring[0] == min(ring)
    assert len(ring) > len(Delaunay(points).convex_hull)


@pytest.mark.parametrize("seed", range(10))
def test_shape_ignores_scale_position_rotation_and_repeated_points(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(3 + 9 * seed, 2)) ** 3
    moved = 1e-3 * np.vstack([points, points[::-1]]) @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T + 7
    energy = shape(points, [np.arange(len(points))]).value
    assert energy > math.tau
    assert shape(moved, [np.arange(len(moved))]).value == pytest.approx(energy, rel=1e-5)


def test_clusters_without_area_are_skipped():
    points = np.array([[0.0, 0], [1, 1], [2, 2], [5, 0], [5, 0], [6, 1], [0, 4], [1, 4], [0, 5]])
    in_line, repeated, triangle = np.arange(9).reshape(3, 3)
    assert shape(points, [in_line, repeated, triangle]) == shape(points, [triangle])
    assert shape(points, [in_line, repeated]).value is None
