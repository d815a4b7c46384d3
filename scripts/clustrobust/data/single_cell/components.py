"""From a matrix of cells x genes to its principal components, with no dense copy."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from clustrobust.arrays import Floats, Ints
from clustrobust.data.single_cell.contents import Layer
from clustrobust.data.single_cell.scales import SCALED, linear_blocks, log_blocks

VARIABLE_GENES, COMPONENTS = 2000, 30
FEWEST_CELLS = 3  # in which a gene must be seen
BINS = 20  # of mean expression
CLIP = 10  # standard deviations


def variable_genes(layer: Layer, scale: str, cell_count: int, top: int) -> Ints:
    """Those whose variance over mean stands out most among genes of a similar mean (Satija et al. 2015).

    Values that were scaled have lost what would tell genes apart, so all are kept.
    """
    if scale == SCALED:
        return np.arange(len(layer.genes))
    seen, sums, squares = np.zeros((3, len(layer.genes)))
    for block in linear_blocks(layer, scale):
        for total, weights in ((seen, block.data > 0), (sums, block.data), (squares, block.data**2)):
            total += np.bincount(block.indices, weights, len(total))
    means = sums / cell_count
    variances = (squares - sums * means) / (cell_count - 1)
    genes = np.flatnonzero((seen >= FEWEST_CELLS) & (variances > 1e-12 * squares / cell_count))
    if len(genes) <= top:
        return genes
    dispersions = pd.Series(np.log(variances[genes] / means[genes]))
    peers = dispersions.groupby(pd.cut(np.log1p(means[genes]), BINS, labels=False))
    standing = ((dispersions - peers.transform("mean")) / peers.transform("std")).fillna(1)  # 1 if it has no peers
    return np.sort(genes[np.argsort(-standing.to_numpy(), kind="stable")[:top]])


def principal_components(layer: Layer, scale: str, rows: Ints, genes: Ints) -> Floats:
    """Of the logged genes, each standardised and clipped. A scaled matrix is taken as it is."""
    from sklearn.decomposition import PCA  # slow to import, and reading the cells again for markers needs none

    matrix = vstack([block[:, genes] for block in log_blocks(layer, scale)], format="csr")
    matrix = matrix[rows] if len(rows) < matrix.shape[0] else matrix
    if scale != SCALED:
        _standardise(matrix)
    count = min(COMPONENTS, min(matrix.shape) - 1)
    return np.ascontiguousarray(PCA(count, svd_solver="arpack", random_state=0).fit_transform(matrix))


def _standardise(matrix: csr_array) -> None:
    """In place, but for subtracting the means, which would fill in the zeros. PCA does that as it goes."""
    cells, genes = matrix.shape
    means = np.bincount(matrix.indices, matrix.data, genes) / cells
    squares = np.bincount(matrix.indices, matrix.data**2, genes)
    deviations = np.sqrt(np.maximum(squares - cells * means**2, 0) / (cells - 1))
    deviations[deviations == 0] = 1
    matrix.data /= deviations[matrix.indices]
    np.minimum(matrix.data, (CLIP + means / deviations)[matrix.indices], out=matrix.data)
