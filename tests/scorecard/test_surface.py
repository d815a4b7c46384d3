import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from clustrobust.scorecard.points import points_for, weights_for
from clustrobust.scorecard.surface import bending_energy, boundary, smoothed, surface


def sphere(count=500):
    """Evenly spread, along a spiral."""
    height, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])


def torus(ratio, around, across):
    """The corners and triangles of a grid on a torus whose tube has radius 1."""
    a, b = np.divmod(np.arange(around * across), across)
    u, v = math.tau * a / around, math.tau * b / across
    corners = np.column_stack([(ratio + np.cos(v)) * np.cos(u), (ratio + np.cos(v)) * np.sin(u), np.sin(v)])
    p, q, r, s = ((a + i) % around * across + (b + j) % across for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return corners, np.concatenate([np.column_stack([p, q, r]), np.column_stack([p, r, s])])


def torus_energy(ratio):
    return 4 * math.pi**2 * ratio**2 / math.sqrt(ratio**2 - 1)


def energy_of(points):
    return bending_energy(*smoothed(*boundary(points)))


@pytest.mark.parametrize("filled", [False, True])
def test_a_sphere_gives_8_pi(filled):
    points = np.vstack([sphere(), 0.8 * sphere(300), 0.5 * sphere(100)]) if filled else sphere()
    assert energy_of(points) == pytest.approx(8 * math.pi, rel=0.02)


@pytest.mark.parametrize("ratio", [math.sqrt(2), 2, 4])
def test_a_torus_gives_its_formula(ratio):
    assert torus_energy(math.sqrt(2)) == pytest.approx(8 * math.pi**2)
    assert bending_energy(*smoothed(*torus(ratio, 60, 40))) == pytest.approx(torus_energy(ratio), rel=0.01)


def test_the_hole_of_a_solid_ring_is_found():
    """A boundary through scattered points is rough, which adds to its energy."""
    points = np.random.default_rng(0).uniform(-4, 4, (20_000, 3))
    points = points[(np.hypot(*points.T[:2]) - 3) ** 2 + points[:, 2] ** 2 < 1]
    corners, triangles = boundary(points)
    assert len(corners) - len(triangles) / 2 == 0
    assert torus_energy(3) < energy_of(points) < 2.5 * torus_energy(3)


@pytest.mark.parametrize("seed", range(25))
def test_a_boundary_is_always_a_closed_manifold(seed):
    rng = np.random.default_rng(seed)
    count = 4 + seed**2
    lumps = rng.standard_t(2, size=(count, 3)) + 9 * rng.integers(2, size=(count, 3))
    corners, triangles = boundary(lumps.round() if seed % 3 == 2 else lumps)
    assert set(
        Counter(side for triangle in triangles.tolist() for side in combinations(sorted(triangle), 2)).values()
    ) == {2}
    for corner in range(len(corners)):
        rim = [set(triangle) - {corner} for triangle in triangles[(triangles == corner).any(axis=1)].tolist()]
        ring = rim.pop()
        while touching := [side for side in rim if side & ring]:
            ring, rim = ring.union(*touching), [side for side in rim if side not in touching]
        assert not rim


def test_the_energy_depends_on_neither_scale_nor_position_nor_order():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(80, 3)) * [3, 1, 1]
    moved = 1000 * Rotation.random(rng=rng).apply(rng.permutation(points)) + 50
    assert energy_of(moved) == pytest.approx(energy_of(points))
    assert energy_of(points) > 8 * math.pi


def test_spheres_score_by_their_number_and_flat_clusters_not_at_all():
    plate = np.random.default_rng(0).normal(size=(30, 3)) * [1, 1, 0]
    points = np.vstack([sphere(), 2 * sphere() + 5, sphere() - 5, plate]) @ np.eye(3, 6)
    clusters = np.split(np.arange(1530), [500, 1000, 1500])
    measured = surface(points, clusters)
    earned = points_for("surface", measured.value, weights_for("surface", measured.reference, {}))
    assert earned == pytest.approx(8 * math.pi * (3 - 1) ** 2, rel=0.05)
    assert "no cluster has a volume" in surface(points, clusters[3:]).reason
    assert surface(points[:, :2], clusters).value is None
