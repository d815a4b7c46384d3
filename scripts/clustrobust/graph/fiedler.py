"""The second-smallest eigenvalue of a connected graph's Laplacian, and its eigenvector."""

from typing import NamedTuple

import numpy as np
from numba import njit

from clustrobust.arrays import Floats, Ints
from clustrobust.graph.adjacency import Graph

DENSE_UP_TO = 300  # vertices
BLOCK = 4  # vectors improved together; `_laplacian_times` is written for four
MAX_BASIS = 16
MAX_STEPS = 5000
MAX_RESIDUAL = 1e-8
LEAST_GAP = 1e-9  # between eigenvalues that count as different


class Fiedler(NamedTuple):
    value: float
    vector: Floats  # of length 1; its entry of largest magnitude is positive
    unique: bool  # false if the eigenvalue is repeated, so that other vectors would do as well


def fiedler(graph: Graph) -> Fiedler | None:
    """Solve L v = lambda2 v for L = D - A, to a residual under 1e-8; None if the solver does not get there.

    The graph must be connected, with at least three vertices. Memory is linear in its size, as is each step.
    """
    solved = _dense(graph) if len(graph.degrees) <= DENSE_UP_TO else _iterative(graph)
    if solved is None:
        return None
    values, vector = solved
    sign = np.sign(vector[np.argmax(np.abs(vector))])
    return Fiedler(float(values[0]), sign * vector, bool(values[1] - values[0] >= LEAST_GAP))


def _dense(graph: Graph) -> tuple[Floats, Floats]:
    laplacian = np.diag(graph.degrees.astype(np.float64))
    laplacian[np.repeat(np.arange(len(laplacian)), graph.degrees), graph.neighbours] = -1
    values, vectors = np.linalg.eigh(laplacian)
    return values[1:], vectors[:, 1]


def _iterative(graph: Graph) -> tuple[Floats, Floats] | None:
    """Block Davidson iteration, restarted from the current and previous vectors (Stathopoulos's GD+k).

    Vectors are rows, and are kept orthogonal to the constant vector, whose eigenvalue is 0.
    """
    degrees = graph.degrees.astype(np.float64)
    basis, images = np.empty((2, MAX_BASIS, len(degrees)))
    projected = np.zeros((MAX_BASIS, MAX_BASIS))
    fresh = np.random.default_rng(0).normal(size=(BLOCK, len(degrees))) / degrees
    size, previous = 0, np.empty((0, BLOCK))
    for step in range(MAX_STEPS):
        fresh = _orthonormal(fresh, basis[:size])
        added = slice(size, size + len(fresh))
        size += len(fresh)
        basis[added], images[added] = fresh, _apply(graph, fresh)
        projected[added, :size] = images[added] @ basis[:size].T
        values, weights = np.linalg.eigh(projected[:size, :size])
        current = weights[:, :BLOCK]
        vectors = current.T @ basis[:size]
        residuals = current.T @ images[:size] - values[:BLOCK, None] * vectors
        first, second = np.linalg.norm(residuals[:2], axis=1)
        # The third eigenvalue is needed only well enough to tell it from the second.
        if first < MAX_RESIDUAL / 2 and second < max(MAX_RESIDUAL, 1e-3 * (values[1] - values[0])):
            error = np.linalg.norm(_apply(graph, vectors[:1]) - values[0] * vectors[0])
            return (values, vectors[0]) if error < MAX_RESIDUAL else None
        # The shift separates the crowd of eigenvalues that vertices of the least degree give.
        fresh = residuals / (degrees - 0.99 * min(values[0], degrees.min()))
        if size + BLOCK > MAX_BASIS:
            before = np.zeros((size, BLOCK))
            before[: len(previous)] = previous
            kept = np.linalg.qr(np.hstack([weights[:, : MAX_BASIS // 2 - BLOCK], before]))[0]
            basis[: kept.shape[1]], images[: kept.shape[1]] = kept.T @ basis[:size], kept.T @ images[:size]
            size, current = kept.shape[1], kept.T @ current
            projected[:size, :size] = kept.T @ (weights * values) @ weights.T @ kept
        previous = current
    return None


def _orthonormal(vectors: Floats, basis: Floats) -> Floats:
    """Orthonormal rows that span what `vectors` add to `basis` and the constant vector."""
    for _ in range(2):  # the second pass removes the rounding error of the first
        vectors = vectors - (vectors @ basis.T) @ basis
        vectors -= vectors.mean(axis=1, keepdims=True)
        gram = vectors @ vectors.copy().T  # the copy avoids BLAS's symmetric product, which is slow on thin arrays
        lengths = np.sqrt(np.maximum(gram.diagonal(), np.finfo(float).tiny))
        spreads, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
        independent = spreads > 1e-12
        vectors = (axes[:, independent].T / np.sqrt(spreads[independent, None]) / lengths) @ vectors
    return vectors


def _apply(graph: Graph, vectors: Floats) -> Floats:
    columns, out = np.zeros((2, vectors.shape[1], BLOCK))
    columns[:, : len(vectors)] = vectors.T
    _laplacian_times(graph.offsets.view(np.uint64), graph.neighbours.view(np.uint32), columns.ravel(), out)
    return out.T[: len(vectors)]


@njit(cache=True, nogil=True)
def _laplacian_times(offsets: Ints, neighbours: Ints, columns: Floats, out: Floats) -> None:
    """Four products in one pass over the edges. Unsigned indices spare the checks for negative ones."""
    for vertex in range(len(out)):
        a = b = c = d = 0.0
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            at = 4 * np.int64(neighbours[edge])
            a += columns[at]
            b += columns[at + 1]
            c += columns[at + 2]
            d += columns[at + 3]
        degree = offsets[vertex + 1] - offsets[vertex]
        out[vertex, 0] = degree * columns[4 * vertex] - a
        out[vertex, 1] = degree * columns[4 * vertex + 1] - b
        out[vertex, 2] = degree * columns[4 * vertex + 2] - c
        out[vertex, 3] = degree * columns[4 * vertex + 3] - d
