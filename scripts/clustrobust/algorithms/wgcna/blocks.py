"""Dividing genes into blocks small enough for a full network, by projective k-means."""

import numpy as np

from clustrobust.algorithms.wgcna.eigengenes import first_component
from clustrobust.algorithms.wgcna.gaps import impute
from clustrobust.arrays import Floats, Ints
from clustrobust.data.rows import unit_rows

MAX_ITERATIONS = 1000
CHUNK = 256  # rows compared with the centres at once, so that the result stays in cache


def divide(matrix: Floats, max_size: int, rng: np.random.Generator, signed: bool = False) -> list[Ints]:
    """Blocks of at most `max_size` ascending rows, the largest first, that keep correlated rows together.

    Many small clusters are found and the most alike are then joined, as in R's `projectiveKMeans`.
    An iteration costs O(rows x centres x samples), with about 100 centres for each block.
    """
    if len(matrix) <= max_size:
        return [np.arange(len(matrix))]
    rows = unit_rows(impute(matrix))
    centre_count = max(1, min(len(rows) // 20, 100 * len(rows) // max_size))
    labels = projective_kmeans(rows, rng.permutation(len(rows)) % centre_count, signed)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    pieces = [piece for cluster in clusters for piece in _split(rows, cluster, max_size)]
    return sorted(map(np.sort, _join(rows, pieces, max_size, signed)), key=len, reverse=True)


def projective_kmeans(rows: Floats, labels: Ints, signed: bool = False) -> Ints:
    """K-means on unit rows from the given start, in which a centre is a first principal component."""
    centres = np.zeros((labels.max() + 1, rows.shape[1]))
    changed = np.unique(labels)
    for _ in range(MAX_ITERATIONS):
        for label in changed:
            members = rows[labels == label]
            centres[label] = first_component(members) if len(members) else 0
        chunks = (rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK))
        nearest = np.concatenate([_likeness(chunk @ centres.T, signed).argmax(axis=1) for chunk in chunks])
        moved = nearest != labels
        if not moved.any():
            break
        changed, labels = np.union1d(labels[moved], nearest[moved]), nearest
    return labels


def _likeness(correlations: Floats, signed: bool) -> Floats:
    """Never negative."""
    return 2 + correlations if signed else np.abs(correlations)


def _split(rows: Floats, cluster: Ints, max_size: int) -> list[Ints]:
    """An oversize cluster in equal parts, along its second principal component."""
    if len(cluster) <= max_size:
        return [cluster]
    first, second = np.linalg.svd(rows[cluster], full_matrices=False)[2][:2]
    position = (rows[cluster] @ second) * np.sign(rows[cluster] @ first)
    return np.array_split(cluster[np.argsort(position, kind="stable")], -(-len(cluster) // max_size))


def _join(rows: Floats, clusters: list[Ints], max_size: int, signed: bool) -> list[Ints]:
    """Keep joining the two clusters with the most correlated centres, among the pairs that fit in a block."""
    centres = np.array([first_component(rows[cluster]) for cluster in clusters])
    sizes = np.array([len(cluster) for cluster in clusters])
    likeness = np.where(sizes[:, None] + sizes <= max_size, _likeness(centres @ centres.T, signed), -1)
    np.fill_diagonal(likeness, -1)
    while True:
        kept, gone = divmod(int(likeness.argmax()), len(clusters))
        if likeness[kept, gone] < 0:
            return [cluster for cluster, size in zip(clusters, sizes, strict=True) if size]
        clusters[kept] = np.concatenate([clusters[kept], clusters[gone]])
        centres[kept] = first_component(rows[clusters[kept]])
        sizes[kept], sizes[gone] = len(clusters[kept]), 0
        fits = (sizes > 0) & (sizes + sizes[kept] <= max_size)
        likeness[kept] = likeness[:, kept] = np.where(fits, _likeness(centres @ centres[kept], signed), -1)
        likeness[gone] = likeness[:, gone] = likeness[kept, kept] = -1
