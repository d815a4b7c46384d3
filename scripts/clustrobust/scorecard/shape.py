"""Shape: how far the clusters' outlines in the plane are from circles (Alexander & Akhmametyeva 2017)."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial import Delaunay

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.scorecard.measurement import Measurement, is_flat, principal_components

LONG_EDGE = 3  # times the median edge of the triangulation
CONTROL_POINTS = 64  # of the spline that follows an outline

# Gauss-Legendre nodes t on [0, 1], and there the derivatives of the four uniform cubic B-spline basis functions.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_T = (_NODES + 1) / 2
_SLOPES = np.array([-((1 - _T) ** 2), 3 * _T**2 - 4 * _T, -3 * _T**2 + 2 * _T + 1, _T**2]) / 2
_BENDS = np.array([1 - _T, 3 * _T - 2, 1 - 3 * _T, _T])
_SEGMENTS = (np.arange(CONTROL_POINTS)[:, None] + np.arange(4)) % CONTROL_POINTS


def shape(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """The sum of the outlines' bending energies E_i in the principal plane; its reference is max E_i. O(n log n)."""
    plane = principal_components(points, 2)
    energies = [bending_energy(outline(plane[members])) for members in clusters if not is_flat(plane[members])]
    if not energies:
        return Measurement(len(points), reason="no cluster has an area in the first two principal components")
    total = math.fsum(energies)
    detail = f"mean E_i {total / len(energies):.4g}; clusters {len(energies)}"
    return Measurement(len(points), total, reference=max(energies), detail=detail)


def outline(points: Floats) -> Floats:
    """The corners, in order, of a simple, possibly concave polygon around `points`, which must enclose some area.

    Delaunay triangles are removed from the outside, the longest boundary edge first, while that edge is long
    and the triangle's third corner is not yet on the boundary. The polygon starts at its lowest row. O(n log n).
    """
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    adjacent = defaultdict(list)
    for a, b in _boundary_edges(points):
        adjacent[a].append(b)
        adjacent[b].append(a)
    first = min(adjacent)
    ring = [first, min(adjacent[first])]
    while len(ring) < len(adjacent):
        a, b = adjacent[ring[-1]]
        ring.append(b if a == ring[-2] else a)
    return points[ring]


def _boundary_edges(points: Floats) -> list[tuple[int, int]]:
    mesh = Delaunay(points - points[0])
    # Side k of a triangle lies opposite its corner k, and neighbour k lies behind that side.
    ends = np.stack([mesh.simplices[:, [1, 2, 0]], mesh.simplices[:, [2, 0, 1]]], axis=-1)
    lengths = np.linalg.norm(points[ends[..., 0]] - points[ends[..., 1]], axis=-1)
    each_edge_once = mesh.neighbors < np.arange(len(ends))[:, None]
    limit = LONG_EDGE * np.median(lengths[each_edge_once])

    outer = mesh.neighbors < 0
    on_boundary = set(ends[outer].ravel().tolist())
    waiting = [(-lengths[triangle, side], triangle, side) for triangle, side in np.argwhere(outer).tolist()]
    heapq.heapify(waiting)
    edges = []
    while waiting:
        _, triangle, side = heapq.heappop(waiting)
        corner = int(mesh.simplices[triangle, side])
        if lengths[triangle, side] <= limit or corner in on_boundary:
            edges.append(tuple(ends[triangle, side].tolist()))
            continue
        on_boundary.add(corner)
        for inner in (side + 1) % 3, (side + 2) % 3:
            behind = int(mesh.neighbors[triangle, inner])
            exposed = mesh.neighbors[behind].tolist().index(triangle)
            heapq.heappush(waiting, (-lengths[behind, exposed], behind, exposed))
    return edges


def bending_energy(polygon: Floats) -> float:
    """(L / 2 pi) times the integral of squared curvature, along a closed B-spline of length L that follows `polygon`.

    It does not depend on scale, and is 2 pi for a circle.
    """
    corners = polygon - polygon[0]
    closed = np.append(corners[:, 0] + 1j * corners[:, 1], 0)
    along = np.append(0, np.cumsum(np.abs(np.diff(closed))))
    controls = np.interp(np.arange(CONTROL_POINTS) / CONTROL_POINTS, along / along[-1], closed)[_SEGMENTS]
    velocity, acceleration = controls @ _SLOPES, controls @ _BENDS
    speed = np.abs(velocity)
    curvature = (velocity.conj() * acceleration).imag / speed**3
    steps = speed * _WEIGHTS / 2
    # No closed curve has less than 2 pi, but the nodes can miss the sharp turns at the ends of a sliver.
    return max(math.tau, float(steps.sum() * (curvature**2 * steps).sum() / math.tau))
