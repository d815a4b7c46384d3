"""The outline of points in the plane, concave where they leave a bay."""

import heapq
from collections import defaultdict

import numpy as np
from scipy.spatial import Delaunay

from clustrobust.arrays import Floats

LONG_EDGE = 3  # times the median edge of the triangulation


def outline(points: Floats) -> Floats:
    """The corners, in order, of one simple polygon around `points`, which must enclose some area. O(n log n).

    Delaunay triangles are removed from the outside, the longest boundary edge first, while that edge is long
    and the triangle's third corner is not yet on the boundary. The polygon starts at its lowest row.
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
