"""Choosing a correlation threshold from the graph's spectrum (Perkins & Langston 2009)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.errors import InputError, TooLargeError
from clustrobust.graph.adjacency import Graph
from clustrobust.graph.edges import build_graded_graph
from clustrobust.parallel import ordered_map

CENTRES = ("median", "mean")
MAX_LAMBDA2 = 2  # a component this well connected has no nearly separate parts

# A scan row's flags.
TOO_SMALL = "component too small"
REPEATED = "repeated eigenvalue"
NOT_CONVERGED = "solver did not converge"

# The eigensolver.
DENSE_UP_TO = 300  # vertices
BLOCK = 2  # vectors improved together, so that a repeated eigenvalue shows; the kernels are written for two
MAX_BASIS = 16
KEPT_AT_RESTART = 6
MAX_STEPS = 5000
MAX_RESIDUAL = 1e-8
LEAST_GAP = 1e-9  # between eigenvalues that count as different


@dataclass(frozen=True)
class ScanRow:
    threshold: float
    vertices: int
    edges: int
    components: int
    largest: int  # vertices in the largest component, which the fields below describe
    lambda2: float | None = None
    count_forward: int | None = None
    count_reverse: int | None = None  # with the eigenvector's sign reversed
    count: int | None = None  # the larger of the two
    flag: str | None = None


def scan(
    matrix: Floats,
    min_samples: int,
    thresholds: Sequence[float],
    *,
    signed: bool = False,
    window: int = 5,
    min_part: int = 10,
    centre: str = "median",
    threads: int = 1,
) -> Iterator[ScanRow]:
    """At each threshold, ascending, count the nearly separate parts of the graph's largest component.

    The scan ends once fewer than `min_part` vertices or edges remain. Correlations are computed once;
    each threshold then costs a sparse eigenproblem. Reference: Perkins & Langston, BMC Bioinformatics 10(S11):S4.
    """
    if not 2 <= window < min_part:
        raise InputError(f"The threshold scan needs 2 <= window < min_part, but they are {window} and {min_part}.")
    if centre not in CENTRES:
        raise InputError(f"The threshold scan's centre is {centre!r}; use {' or '.join(CENTRES)}.")
    grid = sorted(set(thresholds))
    if not grid:
        return
    graph, grades = build_graded_graph(matrix, min_samples, grid, signed, threads)

    def analyse(grade: int) -> ScanRow:
        component, sizes, edges = largest_component(graph, grades, grade)
        row = ScanRow(float(grid[grade]), int(sizes.sum()), edges, len(sizes), int(sizes.max(initial=0)))
        if row.largest < min_part:
            return replace(row, flag=TOO_SMALL)
        solved = fiedler(component)
        if solved is None:
            return replace(row, flag=NOT_CONVERGED)
        forward, reverse = (count_parts(sign * solved.vector, window, min_part, centre) for sign in (1, -1))
        return replace(
            row,
            lambda2=solved.value,
            count_forward=forward,
            count_reverse=reverse,
            count=max(forward, reverse),
            flag=None if solved.unique else REPEATED,
        )

    rows = ordered_map(analyse, range(len(grid)), threads)
    yield from takewhile(lambda row: min(row.vertices, row.edges) >= min_part, rows)


def count_parts(vector: Floats, window: int, min_part: int, centre: str) -> int:
    """One more than the number of plateaus in the sorted vector that are `min_part` long and end in a step."""
    ordered = np.sort(vector)
    rises = ordered[window - 1 :] - ordered[: 1 - window]
    typical = np.median(rises) if centre == "median" else rises.mean()
    steep = np.flatnonzero(rises >= typical + rises.std(ddof=1) / 2)
    plateaus = np.diff(steep, prepend=-1) - 1
    return 1 + int(np.count_nonzero(plateaus >= min_part))


def pick(rows: Iterable[ScanRow]) -> float | None:
    """The lowest threshold with the most parts, among those with lambda2 < 2; None if there are none."""
    ranked = [
        (-row.count, row.threshold)
        for row in rows
        # Some graphs have lambda2 = 2 exactly, which rounding must not let in.
        if row.count is not None and row.lambda2 is not None and row.lambda2 < MAX_LAMBDA2 - LEAST_GAP
    ]
    return min(ranked)[1] if ranked else None


# Connected components of the edges that reach a grade (see `edges.build_graded_graph`).


def largest_component(graph: Graph, grades: Ints, grade: int) -> tuple[Graph, Ints, int]:
    """The largest component, renumbered in row order; the sizes of all that have an edge; and the number of edges.

    Of equal components, the one with the lowest row is taken. Takes O(vertices + edges).
    """
    offsets, neighbours = np.zeros_like(graph.offsets), np.empty(len(graph.neighbours) + 1, np.int32)
    _keep_edges(graph.offsets, graph.neighbours, grades, grade, offsets, neighbours)
    labels = _component_labels(offsets, neighbours)
    sizes = np.bincount(labels)
    inside = labels == labels[np.argmax(sizes[labels])]
    members = np.flatnonzero(inside)
    _renumber(offsets, neighbours, members, np.cumsum(inside) - 1)
    member_offsets = np.concatenate([[0], np.cumsum(np.diff(offsets)[members])])
    return Graph(member_offsets, neighbours[: member_offsets[-1]]), sizes[sizes > 1], int(offsets[-1]) // 2


def _component_labels(offsets: Ints, neighbours: Ints) -> Ints:
    """One weight serves every edge, and "strong" components need no transpose, so SciPy copies nothing."""
    count = len(offsets) - 1
    if offsets[-1] >= 2**31:  # SciPy's search takes 32-bit offsets
        raise TooLargeError(f"The threshold scan cannot hold {offsets[-1] // 2:,} edges. Raise its lowest threshold.")
    edges = csr_array((count, count))
    edges.indptr, edges.indices = offsets.astype(np.int32), neighbours[: offsets[-1]]
    edges.data = np.broadcast_to(1.0, offsets[-1])
    return connected_components(edges, connection="strong")[1]


@kernel
def _keep_edges(offsets: Ints, neighbours: Ints, grades: Ints, grade: int, kept_offsets: Ints, kept: Ints) -> None:
    count = 0
    for vertex in range(len(offsets) - 1):
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            kept[count] = neighbours[edge]  # written either way, which is faster than a branch
            count += grades[edge] >= grade
        kept_offsets[vertex + 1] = count


@kernel
def _renumber(offsets: Ints, neighbours: Ints, members: Ints, numbers: Ints) -> None:
    """Move the members' lists to the front of `neighbours`, under their new numbers."""
    count = 0
    for vertex in members:
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            neighbours[count] = numbers[neighbours[edge]]
            count += 1


# The second-smallest eigenvalue of a connected graph's Laplacian, and its eigenvector.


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
        basis[added], images[added] = fresh, _apply_laplacian(graph, fresh)
        projected[added, :size] = images[added] @ basis[:size].T
        values, weights = np.linalg.eigh(projected[:size, :size])
        current = weights[:, :BLOCK]
        vectors = current.T @ basis[:size]
        residuals = current.T @ images[:size] - values[:BLOCK, None] * vectors
        first, second = np.linalg.norm(residuals, axis=1)
        # The third eigenvalue is needed only well enough to tell it from the second.
        if first < MAX_RESIDUAL / 2 and second < max(MAX_RESIDUAL, 1e-3 * (values[1] - values[0])):
            error = np.linalg.norm(_apply_laplacian(graph, vectors[:1]) - values[0] * vectors[0])
            return (values, vectors[0]) if error < MAX_RESIDUAL else None
        # Weighting by nearness to the eigenvalue separates the many close ones that vertices of least degree give.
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


def _apply_laplacian(graph: Graph, vectors: Floats) -> Floats:
    columns, out = np.zeros((2, vectors.shape[1], BLOCK))
    columns[:, : len(vectors)] = vectors.T
    _laplacian_times(*_unsigned(graph), columns, out)
    return out.T[: len(vectors)]


def _precondition(graph: Graph, degrees: Floats, residuals: Floats) -> Floats:
    """Roughly solve L x = residual, by one symmetric Gauss-Seidel sweep."""
    columns = residuals.T.copy()
    _gauss_seidel(*_unsigned(graph), 1 / degrees, np.empty(len(degrees), np.uint64), columns)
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
def _gauss_seidel(offsets: Ints, neighbours: Ints, weights: Floats, middles: Ints, columns: Floats) -> None:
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
