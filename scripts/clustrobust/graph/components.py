"""Connected components of the edges that reach a grade (see `edges.build_graded_graph`)."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from clustrobust.arrays import Ints
from clustrobust.errors import TooLargeError
from clustrobust.graph.adjacency import Graph
from clustrobust.kernels import kernel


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
