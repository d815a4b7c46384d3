"""The second-smallest eigenvalue of a connected graph's Laplacian, and its eigenvector."""

from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.graph.adjacency import Graph
from clustrobust.kernels import kernel

DENSE_UP_TO = 300  # vertices
BLOCK = 2  # vectors improved together, so that a repeated eigenvalue shows; the kernels are written for two
MAX_BASIS = 16
KEPT_AT_RESTART = 6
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
    """Block Davidson iteration, restarted from the current and previous vectors (GD+k).

    Vectors are rows, and are kept orthogonal to the constant vector, whose eigenvalue is 0.
    """
    degrees = graph.degrees.astype(np.float64)
    basis, images = np.empty((2, MAX_BASIS, len(degrees)))
    projected = np.zeros((MAX_BASIS, MAX_BASIS))
    fresh: Floats = np.random.default_rng(0).normal(size=(BLOCK, len(degrees))) / degrees
    size, previous = 0, np.empty((0, BLOCK))
    for _ in range(MAX_STEPS):
        fresh = _orthonormal(fresh, basis[:size])
        added = slice(size, size + len(fresh))
        size += len(fresh)
        basis[added], images[added] = fresh, _apply(graph, fresh)
        projected[added, :size] = images[added] @ basis[:size].T
        values, weights = np.linalg.eigh(projected[:size, :size])
        current = weights[:, :BLOCK]
        vectors = current.T @ basis[:size]
        residuals = current.T @ images[:size] - values[:BLOCK, None] * vectors
        first, second = np.linalg.norm(residuals, axis=1)
        # The third eigenvalue is needed only well enough to tell it from the second.
        if first < MAX_RESIDUAL / 2 and second < max(MAX_RESIDUAL, 1e-3 * (values[1] - values[0])):
            error = np.linalg.norm(_apply(graph, vectors[:1]) - values[0] * vectors[0])
            return (values, vectors[0]) if error < MAX_RESIDUAL else None
        # Weighting by nearness to the eigenvalue separates the crowd of them that vertices of the least degree give.
        emphasis = np.sqrt(degrees / (degrees - 0.99 * min(values[0], degrees.min())))
        fresh = emphasis * _precondition(graph, degrees, emphasis * residuals)
        if size + BLOCK > MAX_BASIS:
            before = np.zeros((size, BLOCK))
            before[: len(previous)] = previous
            kept = np.linalg.qr(np.hstack([weights[:, :KEPT_AT_RESTART], before]))[0]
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
    _laplacian_times(*_unsigned(graph), columns, out)
    return out.T[: len(vectors)]


def _precondition(graph: Graph, degrees: Floats, residuals: Floats) -> Floats:
    """Roughly solve L x = residual, by one symmetric Gauss-Seidel sweep."""
    columns = residuals.T.copy()
    _sweep(*_unsigned(graph), 1 / degrees, np.empty(len(degrees), np.uint64), columns)
    return columns.T.copy()


def _unsigned(graph: Graph) -> tuple[Ints, Ints]:
    """Unsigned indices spare the kernels a check for negative ones on every edge."""
    return graph.offsets.view(np.uint64), graph.neighbours.view(np.uint32)


@kernel
def _laplacian_times(offsets: Ints, neighbours: Ints, columns: Floats, out: Floats) -> None:
    for vertex in range(len(out)):
        a = b = 0.0
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            a += columns[neighbours[edge], 0]
            b += columns[neighbours[edge], 1]
        degree = offsets[vertex + 1] - offsets[vertex]
        out[vertex, 0], out[vertex, 1] = degree * columns[vertex, 0] - a, degree * columns[vertex, 1] - b


@kernel
def _sweep(offsets: Ints, neighbours: Ints, weights: Floats, middles: Ints, columns: Floats) -> None:
    """Forwards over each vertex's lower neighbours, then backwards over its higher ones."""
    for vertex in range(len(columns)):
        a, b = columns[vertex, 0], columns[vertex, 1]
        middles[vertex] = offsets[vertex + 1]
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            if neighbours[edge] > vertex:
                middles[vertex] = edge
                break
            a += columns[neighbours[edge], 0]
            b += columns[neighbours[edge], 1]
        columns[vertex, 0], columns[vertex, 1] = a * weights[vertex], b * weights[vertex]
    for vertex in range(len(columns) - 1, -1, -1):
        a = b = 0.0
        for edge in range(middles[vertex], offsets[vertex + 1]):
            a += columns[neighbours[edge], 0]
            b += columns[neighbours[edge], 1]
        columns[vertex, 0] += a * weights[vertex]
        columns[vertex, 1] += b * weights[vertex]
