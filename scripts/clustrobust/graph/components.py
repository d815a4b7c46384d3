"""Connected components of the edges that reach a grade (see `edges.build_graded_graph`)."""

import numpy as np
from numba import njit

from clustrobust.arrays import Ints
from clustrobust.graph.adjacency import Graph


def largest_component(graph: Graph, grades: Ints, grade: int) -> tuple[Graph, Ints, int]:
    """The largest component, renumbered in row order; the sizes of all that have an edge; and the number of edges.

    Of equal components, the one with the lowest row is taken. Takes O(vertices + edges).
    """
    offsets, neighbours = np.zeros_like(graph.offsets), np.empty(len(graph.neighbours) + 1, np.int32)
    _keep_edges(graph.offsets, graph.neighbours, grades, grade, offsets, neighbours)
    roots = np.full(len(offsets) - 1, -1)
    _find_roots(offsets, neighbours, np.empty_like(roots), roots)
    sizes = np.bincount(roots)
    inside = roots == np.argmax(sizes)
    members = np.flatnonzero(inside)
    _renumber(offsets, neighbours, members, np.cumsum(inside) - 1)
    member_offsets = np.concatenate([[0], np.cumsum(np.diff(offsets)[members])])
    return Graph(member_offsets, neighbours[: member_offsets[-1]]), sizes[sizes > 1], int(offsets[-1]) // 2


@njit(cache=True, nogil=True)
def _keep_edges(offsets: Ints, neighbours: Ints, grades: Ints, grade: int, kept_offsets: Ints, kept: Ints) -> None:
    count = 0
    for vertex in range(len(offsets) - 1):
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            kept[count] = neighbours[edge]  # written either way, which is faster than a branch
            count += grades[edge] >= grade
        kept_offsets[vertex + 1] = count


@njit(cache=True, nogil=True)
def _find_roots(offsets: Ints, neighbours: Ints, stack: Ints, roots: Ints) -> None:
    """Label each vertex with the lowest one that it can reach."""
    for root in range(len(roots)):
        if roots[root] >= 0:
            continue
        roots[root], stack[0], height = root, root, 1
        while height:
            height -= 1
            vertex = stack[height]
            for edge in range(offsets[vertex], offsets[vertex + 1]):
                if roots[neighbours[edge]] < 0:
                    roots[neighbours[edge]], stack[height] = root, neighbours[edge]
                    height += 1


@njit(cache=True, nogil=True)
def _renumber(offsets: Ints, neighbours: Ints, members: Ints, numbers: Ints) -> None:
    """Move the members' lists to the front of `neighbours`, under their new numbers."""
    count = 0
    for vertex in members:
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            neighbours[count] = numbers[neighbours[edge]]
            count += 1
