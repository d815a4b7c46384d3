"""WGCNA's sweep: screening, division into blocks, and the modules of each block at each power."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.task import Task
from clustrobust.algorithms.wgcna import METHOD
from clustrobust.algorithms.wgcna.eigengenes import (
    FEWEST_VALUES,
    first_component,
    impute,
    merge_close,
    screen,
    trim_and_reassign,
)
from clustrobust.algorithms.wgcna.network import Workspace, detect_modules
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES
from clustrobust.data.missing import unit_rows
from clustrobust.errors import NotApplicableError
from clustrobust.graph.correlation import Correlations
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import UNCLUSTERED, Run

MAX_ITERATIONS = 1000  # of projective k-means
CHUNK = 256  # rows compared with the centres at once, so that the result stays in cache


def sweep(task: Task, signed: bool = False) -> Iterator[Run]:
    """One run for each power. Blocks and their correlations are shared; powers run on separate threads."""
    genes, samples = screen(task.matrix)
    if not len(genes):
        raise NotApplicableError(
            f"WGCNA needs at least {FEWEST_VALUES} genes that have values in over half of the samples."
        )
    dropped_genes, dropped_samples = len(task.matrix) - len(genes), task.matrix.shape[1] - len(samples)
    if dropped_genes or dropped_samples:
        task.notes.append(f"WGCNA left out {dropped_genes} items and {dropped_samples} samples with too many gaps.")
    matrix = task.matrix[np.ix_(genes, samples)]
    blocks = divide(matrix, int(task.options["max_block_size"]), generator(task.seed, "wgcna blocks"), signed)
    # Dropped samples would otherwise raise the share of the rest that a pair must have.
    min_samples = max(min(task.min_samples, FEWEST_SHARED_SAMPLES), task.min_samples - dropped_samples)
    found = modules_by_power(matrix, blocks, task.values, task.options, min_samples, task.threads, signed)
    for power, modules in zip(task.values, found, strict=True):
        labels = np.full(len(task.matrix), UNCLUSTERED)
        labels[genes] = modules
        if task.options["grey"] == "cluster":
            labels[labels == UNCLUSTERED] = labels.max() + 1
        yield Run.from_labels(f"{METHOD.setting}={power}", labels)


def signed_sweep(task: Task) -> Iterator[Run]:
    """With a signed network, in which genes with opposite profiles stay apart."""
    return sweep(task, signed=True)


def modules_by_power(
    matrix: Floats,
    blocks: Sequence[Ints],
    powers: Sequence[int],
    options: Mapping[str, Any],
    min_samples: int,
    threads: int = 1,
    signed: bool = False,
) -> Iterator[Ints]:
    """Each power's labels, for a screened matrix and its blocks. A power costs O(items x block size^2)."""
    correlations = Correlations(matrix, min_samples)
    min_size = min(options["min_module_size"], len(matrix) / 2)

    def similarities(block: Ints) -> Floats:
        within = correlations.block(block, block)
        if signed:
            within += 1
            within /= 2
        return within

    within_blocks = list(ordered_map(similarities, blocks, threads))
    thread, cut = threading.local(), (options["cut_height"], min_size, int(options["deep_split"]))

    def modules(power: int) -> Ints:
        if not hasattr(thread, "workspace"):
            thread.workspace = Workspace(max(map(len, blocks)))
        labels = np.full(len(matrix), UNCLUSTERED)
        for block, within in zip(blocks, within_blocks, strict=True):
            found = detect_modules(within, int(power), *cut, thread.workspace)
            labels[block] = np.where(found >= 0, found + labels.max() + 1, UNCLUSTERED)
        if options["eigengene_steps"]:
            labels = merge_close(matrix, trim_and_reassign(matrix, labels, min_size, signed), options["merge_height"])
        return labels

    return ordered_map(modules, powers, threads)


# Dividing genes into blocks small enough for a full network, by projective k-means.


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
        nearest = np.concatenate([_similarity(chunk @ centres.T, signed).argmax(axis=1) for chunk in chunks])
        moved = nearest != labels
        if not moved.any():
            break
        changed, labels = np.union1d(labels[moved], nearest[moved]), nearest
    return labels


def _similarity(correlations: Floats, signed: bool) -> Floats:
    """A measure that is never negative, so that -1 can mark a pair that must not be joined."""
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
    similarity = np.where(sizes[:, None] + sizes <= max_size, _similarity(centres @ centres.T, signed), -1)
    np.fill_diagonal(similarity, -1)
    while True:
        kept, gone = divmod(int(similarity.argmax()), len(clusters))
        if similarity[kept, gone] < 0:
            return [cluster for cluster, size in zip(clusters, sizes, strict=True) if size]
        clusters[kept] = np.concatenate([clusters[kept], clusters[gone]])
        centres[kept] = first_component(rows[clusters[kept]])
        sizes[kept], sizes[gone] = len(clusters[kept]), 0
        fits = (sizes > 0) & (sizes + sizes[kept] <= max_size)
        similarity[kept] = similarity[:, kept] = np.where(fits, _similarity(centres @ centres[kept], signed), -1)
        similarity[gone] = similarity[:, gone] = similarity[kept, kept] = -1
