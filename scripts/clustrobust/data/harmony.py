"""Harmony (Korsunsky et al. 2019), which removes batch effects from the principal components of single cells.

It alternates two steps. Soft k-means puts the cells into many small clusters, with a penalty on clusters whose batches
are not mixed. Within each cluster, a ridge regression then estimates how far each batch is shifted, and each cell is
moved back by the shifts of the clusters that it belongs to.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from clustrobust._utils.arrays import Floats
from clustrobust.parallel import generator

CELLS_PER_CLUSTER, MOST_CLUSTERS = 30, 100
SOFTNESS = 0.1  # the paper's sigma
DIVERSITY = 2  # its theta
RIDGE = 1  # its lambda
BLOCKS = 20  # of cells, which are reassigned in turn, since the penalty depends on all other cells
CORRECTIONS, ROUNDS = 10, 4  # of the outer loop, and of k-means within each
SETTLED = 1e-2  # corrections end once one moves the cells by less than this share of their spread


def harmony(points: Floats, batches: Sequence[Sequence[str]], seed: int) -> Floats:
    """The corrected cells x dimensions. `batches` has each cell's level for each kind of batch, such as donor."""
    from sklearn.cluster import KMeans  # slow to import

    random, design = generator(seed, "harmony"), hstack([_indicators(levels) for levels in batches], format="csr")
    centre = points.mean(axis=0)
    corrected = centred = points - centre
    count = int(np.clip(round(len(points) / CELLS_PER_CLUSTER), 2, MOST_CLUSTERS))
    start = KMeans(count, n_init=3, max_iter=25, random_state=random.integers(2**31)).fit(unit_length(centred))
    shares = _normalised(_closeness(unit_length(centred), start.cluster_centers_))
    for _ in range(CORRECTIONS):
        directions = unit_length(corrected)
        for _ in range(ROUNDS):
            _reassign(shares, _closeness(directions, shares.T @ directions), design, random)
        before, corrected = corrected, centred - _batch_shifts(centred, shares, design)
        if np.linalg.norm(corrected - before) < SETTLED * np.linalg.norm(centred):
            break
    return corrected + centre


def unit_length(points: Floats) -> Floats:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.finfo(float).tiny)


def _closeness(directions: Floats, centroids: Floats) -> Floats:
    """Cells x clusters, from their cosine distances."""
    return np.exp((directions @ unit_length(centroids).T - 1) * (2 / SOFTNESS))


def _reassign(shares: Floats, closeness: Floats, design: csr_array, random: np.random.Generator) -> None:
    """Update each cell's share in each cluster, in place. A cluster that lacks the cell's batch attracts it more."""
    frequencies, observed, sizes = design.mean(axis=0), design.T @ shares, shares.sum(axis=0)
    for cells in np.array_split(random.permutation(len(shares)), BLOCKS):
        block = design[cells]
        observed -= block.T @ shares[cells]
        sizes -= shares[cells].sum(axis=0)
        lack = np.log((np.outer(frequencies, sizes) + 1) / (observed + 1))
        shares[cells] = _normalised(closeness[cells] * np.exp(DIVERSITY * (block @ lack)))
        observed += block.T @ shares[cells]
        sizes += shares[cells].sum(axis=0)


def _batch_shifts(points: Floats, shares: Floats, design: csr_array) -> Floats:
    """Each cell's shift. A cluster's own position is the intercept, which is neither penalised nor removed."""
    model = hstack([csr_array(np.ones((len(points), 1))), design], format="csr")
    penalty = np.diag([1e-9, *[RIDGE] * design.shape[1]])
    shifts = np.zeros_like(points)
    for weights in shares.T:
        weighted = model.multiply(weights[:, None]).tocsr()
        effects = np.linalg.solve((weighted.T @ model).toarray() + penalty, weighted.T @ points)
        effects[0] = 0
        shifts += weighted @ effects
    return shifts


def _indicators(levels: Sequence[str]) -> csr_array:
    """Cells x levels, with 1 where the cell has the level."""
    codes = np.unique(levels, return_inverse=True)[1]
    return csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)
