"""Surface: how far the clusters' boundaries in space are from spheres (Alexander & Akhmametyeva 2017)."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.scorecard.measurement import Measurement, is_flat, principal_components
from clustrobust.scorecard.shape import LONG_EDGE

FACES = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]  # face k of a tetrahedron lies opposite its corner k

SPHERE = 8 * math.pi  # its bending energy
FEWEST_TRIANGLES, FEWEST_SUBDIVISIONS = 2000, 2


def surface(points: Floats, clusters: Sequence[Ints]) -> Measurement:
    """The sum of the boundaries' bending energies E_i in three principal components; its reference is max E_i."""
    space = principal_components(points, 3)
    solid = [members for members in clusters if space.shape[1] == 3 and not is_flat(space[members])]
    if not solid:
        return Measurement(len(points), reason="no cluster has a volume in the first three principal components")
    # No closed surface has less than a sphere, but a mesh can come out a little under.
    energies = [max(SPHERE, bending_energy(*smoothed(*boundary(space[members])))) for members in solid]
    total = math.fsum(energies)
    detail = f"mean E_i {total / len(energies):.4g}; clusters {len(energies)}"
    return Measurement(len(points), total, reference=max(energies), detail=detail)


def boundary(points: Floats) -> tuple[Floats, Ints]:
    """The corners and triangles of a closed, possibly concave surface around `points`, which must enclose some volume.

    Delaunay tetrahedra are removed from the outside, through any face that has a long edge. Where that would leave a
    point outside, or make the surface touch itself, the smallest removed one at that point is put back, until none is.
    """
    points = np.unique(points, axis=0)
    if len(points) == 4:  # too few for Qhull's joggled input
        return points, np.array(FACES)
    mesh = Delaunay(points - points[0], qhull_options="QJ Qbb")
    faces = mesh.simplices[:, FACES]
    edges = np.unique(np.sort(mesh.simplices[:, list(combinations(range(4), 2))]).reshape(-1, 2) @ [len(points), 1])
    median = np.median(np.linalg.norm(points[edges // len(points)] - points[edges % len(points)], axis=1))
    longest = np.linalg.norm(points[faces] - points[np.roll(faces, 1, axis=2)], axis=3).max(axis=2)
    staying, smallest_first = np.zeros(len(faces), bool), np.lexsort(np.sort(longest).T)
    while True:
        kept = ~_reached(mesh.neighbors, (longest > LONG_EDGE * median) & ~staying[:, None], staying)
        triangles = faces[kept[:, None] & ~np.append(kept, False)[mesh.neighbors]]
        faulty = _pinched(triangles, len(points)) | (np.bincount(mesh.simplices[kept].ravel(), None, len(points)) == 0)
        removed = smallest_first[~kept[smallest_first]]
        touched, first = np.unique(mesh.simplices[removed], return_index=True)
        to_keep = removed[first[faulty[touched]] // 4]
        if not len(to_keep):
            corners, triangles = np.unique(triangles, return_inverse=True)
            return points[corners], triangles
        staying[to_keep] = True


def _reached(neighbours: Ints, open_faces: Bools, staying: Bools) -> Bools:
    """The tetrahedra that can be entered from the outside, whose number is -1."""
    inner, face = np.nonzero(open_faces & ~np.append(staying, False)[neighbours])
    pieces = _component_labels(inner, neighbours[inner, face] % (len(neighbours) + 1), len(neighbours) + 1)
    return pieces[:-1] == pieces[-1]


def _pinched(triangles: Ints, count: int) -> Bools:
    """The corners around which the triangles do not form one simple fan."""
    spokes = triangles.astype(np.int64) * count + np.array([np.roll(triangles, shift, axis=1) for shift in (1, 2)])
    distinct, numbers, uses = np.unique(spokes, return_inverse=True, return_counts=True)
    fans = _component_labels(numbers[0].ravel(), numbers[1].ravel(), len(distinct))
    pinched = np.bincount(distinct[np.unique(fans, return_index=True)[1]] // count, minlength=count) > 1
    pinched[distinct[uses != 2] // count] = True
    return pinched


def _component_labels(ends: Ints, other_ends: Ints, count: int) -> Ints:
    return connected_components(coo_array((np.ones(len(ends)), (ends, other_ends)), (count, count)), directed=False)[1]


def smoothed(corners: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """A fine mesh that is close to the smooth surface of Loop's subdivision."""
    steps = 0
    while steps < FEWEST_SUBDIVISIONS or len(triangles) < FEWEST_TRIANGLES:
        corners, triangles = _subdivided(corners, triangles)
        steps += 1
    return corners, triangles


def bending_energy(corners: Floats, triangles: Ints) -> float:
    """The integral of k1^2 + k2^2 = 4 H^2 - 2 K over a closed mesh. It does not depend on scale.

    H comes from the cotangent Laplacian, and the integral of K is 2 pi times the Euler characteristic.
    """
    positions = corners[triangles]
    ahead, behind = np.roll(positions, -1, axis=1) - positions, np.roll(positions, 1, axis=1) - positions
    doubled_areas = np.linalg.norm(np.cross(ahead[:, 0], behind[:, 0]), axis=1)
    cotangents = ((ahead * behind).sum(axis=2) / doubled_areas[:, None])[..., None]
    pulls = (np.roll(cotangents, 1, axis=1) * ahead + np.roll(cotangents, -1, axis=1) * behind) / 2
    areas = np.bincount(triangles.ravel(), np.repeat(doubled_areas / 6, 3))
    four_h_squared = np.square(_sums(triangles, pulls)).sum(axis=1) / areas
    return float(four_h_squared.sum() - 4 * math.pi * (len(corners) - len(triangles) / 2))


def _subdivided(corners: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """Each triangle becomes four, and the corners move towards their neighbours (Loop 1987)."""
    after, before = np.roll(triangles, -1, axis=1), np.roll(triangles, 1, axis=1)
    opposite_sides = np.minimum(after, before).astype(np.int64) * len(corners) + np.maximum(after, before)
    sides = np.unique(opposite_sides, return_inverse=True)[1]
    ends = corners[after] + corners[before]
    on_sides = _sums(sides, 3 / 16 * ends + corners[triangles] / 8)
    degrees = np.bincount(triangles.ravel())[:, None]
    drawn = 5 / 8 - (3 / 8 + np.cos(math.tau / degrees) / 4) ** 2
    moved = (1 - drawn) * corners + drawn * _sums(triangles, ends) / (2 * degrees)
    new = len(corners) + sides
    tips = np.stack([triangles, np.roll(new, 1, axis=1), np.roll(new, -1, axis=1)], axis=2).reshape(-1, 3)
    return np.vstack([moved, on_sides]), np.vstack([tips, new])


def _sums(places: Ints, vectors: Floats) -> Floats:
    return np.column_stack([np.bincount(places.ravel(), axis) for axis in vectors.reshape(-1, 3).T])
