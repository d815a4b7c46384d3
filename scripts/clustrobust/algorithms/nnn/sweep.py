"""NNN's sweep: nearest neighbours, and the networks that they form at each neighbourhood size."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust.algorithms.nnn import METHOD
from clustrobust.algorithms.task import Task
from clustrobust.graph.correlation import Correlations
from clustrobust.runs import Run

TILE = 256
NO_NEIGHBOUR = -1  # fills the list of a row that has too few neighbours


def sweep(task: Task) -> Iterator[Run]:
    """NNN (Huttenhower et al. 2007) at each neighbourhood size.

    Mutual nearest neighbours are joined, overlapping cliques merge into networks, and networks split at their cut
    vertices. A cluster of more than half the input is discarded. The one neighbour search takes O(items^2 samples).
    """
    items = len(task.matrix)
    absolute = task.options["distance"] == "absolute"
    nearest = nearest_rows(task.matrix, min(int(max(task.values)), items), absolute, task.min_samples)
    for value in task.values:
        name = f"{METHOD.setting}={value}"
        clusters = networks(mutual(nearest[:, : int(value)]), int(task.options["clique_size"]), task.options["reading"])
        while clusters and 2 * len(clusters[0]) > items + task.set_aside:
            size = len(clusters.pop(0))
            task.notes.append(f"{name}: a cluster of {size:,} items, more than half the input, was discarded.")
        yield Run.from_clusters(name, items, clusters)


def nearest_rows(matrix: Floats, count: int, absolute: bool, min_samples: int) -> Ints:
    """Each row's `count` nearest others, nearest first and the lower row on ties, then NO_NEIGHBOUR."""
    correlations = Correlations(matrix, min_samples)
    nearest = np.full((len(matrix), count), NO_NEIGHBOUR)
    distances = np.full(nearest.shape, np.inf)
    for top in range(0, len(matrix), TILE):
        for left in range(top, len(matrix), TILE):
            r = correlations.block(slice(top, top + TILE), slice(left, left + TILE))
            _offer_tile(np.abs(r, out=r) if absolute else r, top, left, nearest, distances, distances[:, -1].copy())
    return nearest


def mutual(nearest: Ints) -> Ints:
    """The same lists, with NO_NEIGHBOUR for each neighbour that does not list the row in return."""
    rows = np.arange(len(nearest))[:, None]
    returned = np.column_stack([(nearest[listed] == rows).any(axis=1) for listed in nearest.T])
    return np.where(returned, nearest, NO_NEIGHBOUR)


def networks(neighbours: Ints, clique_size: int, variant: str) -> list[list[int]]:
    """The clusters of a graph given as symmetric neighbour lists, largest first and then by members."""
    in_clique = _edges_in_cliques(neighbours, clique_size)
    graph = nx.from_edgelist(_edges(neighbours, in_clique))
    if variant == "induced":
        network = np.full(len(neighbours), NO_NEIGHBOUR)
        for number, members in enumerate(nx.connected_components(graph)):
            network[list(members)] = number
        inside = (network[neighbours] == network[:, None]) & (network[:, None] != NO_NEIGHBOUR)
        graph.add_edges_from(_edges(neighbours, inside & ~in_clique))
    return sorted(map(sorted, nx.biconnected_components(graph)), key=lambda members: (-len(members), members))


def _edges(neighbours: Ints, chosen: Bools) -> list[tuple[int, int]]:
    rows, places = np.nonzero(chosen & (neighbours > np.arange(len(neighbours))[:, None]))
    return list(zip(rows.tolist(), neighbours[rows, places].tolist(), strict=True))


@kernel
def _offer_tile(r: Floats, top: int, left: int, nearest: Ints, distances: Floats, worst: Floats) -> None:
    """Offer each pair to both rows' lists. Every row meets the others in ascending order, which settles ties."""
    worst_of_column = worst[left:]
    for i in range(r.shape[0]):
        row = top + i
        for j in range(r.shape[1]):
            distance = 1.0 - r[i, j]
            if (distance < worst[row] or distance < worst_of_column[j]) and left + j > row:
                for owner, other in ((row, left + j), (left + j, row)):
                    if distance < worst[owner]:
                        place = nearest.shape[1] - 1
                        while place > 0 and distance < distances[owner, place - 1]:
                            nearest[owner, place] = nearest[owner, place - 1]
                            distances[owner, place] = distances[owner, place - 1]
                            place -= 1
                        nearest[owner, place], distances[owner, place] = other, distance
                        worst[owner] = distances[owner, -1]


@kernel
def _edges_in_cliques(neighbours: Ints, clique_size: int) -> Bools:
    """For each entry of the lists, whether that edge lies in a clique of `clique_size`, by depth-first search."""
    items, width = neighbours.shape
    in_clique = np.zeros((items, width), np.bool_)
    place_of = np.full(items + 1, width)  # in the current row's list; the last entry serves NO_NEIGHBOUR
    joined = np.empty((width, width + 1), np.bool_)
    # choices[d, : left[d]] are untried places joined to all d members chosen so far, the row being the first.
    choices, left = np.empty((width + 2, width), np.int64), np.empty(width + 2, np.int64)
    for row in range(items):
        for place in range(width):
            place_of[neighbours[row, place]] = place
        place_of[NO_NEIGHBOUR] = width
        for place in range(width):
            for other in range(width):
                joined[place, other] = False
            if neighbours[row, place] != NO_NEIGHBOUR:
                for other in range(width):
                    joined[place, place_of[neighbours[neighbours[row, place], other]]] = True
        for place in range(width):
            depth, left[2] = 2, 0
            for other in range(width):
                choices[2, left[2]] = other
                left[2] += joined[place, other]
            while 2 <= depth < clique_size:
                if depth + left[depth] < clique_size:
                    depth -= 1
                    continue
                left[depth] -= 1
                chosen, left[depth + 1] = choices[depth, left[depth]], 0
                for i in range(left[depth]):
                    choices[depth + 1, left[depth + 1]] = choices[depth, i]
                    left[depth + 1] += joined[chosen, choices[depth, i]]
                depth += 1
            in_clique[row, place] = depth == clique_size
        for place in range(width):
            place_of[neighbours[row, place]] = width
    return in_clique
