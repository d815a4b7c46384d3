"""QT and NNN written straight from their definitions, with no shortcut, on a full distance matrix."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust.graph.correlation import Correlations

Edges = set[frozenset[int]]


def distance_matrix(matrix: Floats, distance: str = "correlation", min_samples: int = 3) -> Floats:
    """Infinite where a pair has no correlation, and from a row to itself."""
    r = Correlations(matrix, min_samples).block(slice(None), slice(None))
    distances = np.where(np.isnan(r), np.inf, 1 - (np.abs(r) if distance == "absolute" else r))
    np.fill_diagonal(distances, np.inf)
    return distances


def qt(distances: Floats, diameter: float) -> list[set[int]]:
    """The clusters in order of finding. Every candidate is grown afresh in every round."""
    clusters: list[set[int]] = []
    remaining = np.arange(len(distances))
    while len(remaining):
        among = distances[np.ix_(remaining, remaining)]
        largest = max((_candidate(among, seed, diameter) for seed in range(len(among))), key=len)
        if len(largest) == 1:
            break
        clusters.append(set(remaining[largest].tolist()))
        remaining = np.delete(remaining, largest)
    return clusters


def _candidate(distances: Floats, seed: int, diameter: float) -> list[int]:
    members, farthest = [seed], distances[seed]
    while farthest.min() <= diameter:
        item = int(farthest.argmin())
        members.append(item)
        farthest = np.maximum(farthest, distances[item])
    return members


def nnn(distances: Floats, neighbours: int, clique_size: int, variant: str, filtered_out: int = 0) -> list[set[int]]:
    """The clusters, largest first and then by members."""
    lists = [{int(j) for j in np.argsort(row, kind="stable")[:neighbours] if row[j] < np.inf} for row in distances]
    edges = {frozenset((i, j)) for i, listed in enumerate(lists) for j in listed if i in lists[j]}
    cliques = [
        {i, *others}
        for i, listed in enumerate(lists)
        for others in combinations([j for j in listed if j > i and i in lists[j]], clique_size - 1)
        if all(frozenset(pair) in edges for pair in combinations(others, 2))
    ]
    if variant == "clique-edges":
        edges = {frozenset(pair) for clique in cliques for pair in combinations(clique, 2)}
    pieces = [piece for network in _merge_overlapping(cliques) for piece in _split_at_cut_vertices(network, edges)]
    kept = [piece for piece in pieces if 2 * len(piece) <= len(distances) + filtered_out]
    return sorted(kept, key=lambda piece: (-len(piece), sorted(piece)))


def _merge_overlapping(sets: Iterable[Iterable[int]]) -> list[set[int]]:
    merged: list[set[int]] = []
    for members in map(set, sets):
        touching = [other for other in merged if not other.isdisjoint(members)]
        merged = [other for other in merged if other.isdisjoint(members)] + [members.union(*touching)]
    return merged


def _split_at_cut_vertices(network: set[int], edges: Edges) -> list[set[int]]:
    edges = {edge for edge in edges if edge <= network}
    for vertex in network:
        sides = _merge_overlapping(edge - {vertex} for edge in edges)
        if len(sides) > 1:
            return [piece for side in sides for piece in _split_at_cut_vertices(side | {vertex}, edges)]
    return [network]
