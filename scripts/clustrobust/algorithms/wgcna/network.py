"""From one block's correlations to its modules: the network, its topological overlap, the tree and its cut."""

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.wgcna.tree_cut import base_merge, hybrid_cut
from clustrobust.graph.linkage import average_tree
from clustrobust.runs import UNCLUSTERED

# Weaker links count as 0. They change no distance, and their products would be denormal, which is slow.
NEGLIGIBLE = 2.0**-60
ROUNDING_ALLOWANCE = 1.001
PANEL = 1152  # rows multiplied at once
STRIP = 384  # likewise, near the diagonal


class Workspace:
    """Memory for one network after another. Fresh memory would cost a tenth of the time."""

    def __init__(self, most_genes: int) -> None:
        self.links = np.empty(most_genes**2, np.float32)
        self.distances, self.spare = np.empty((2, most_genes * (most_genes - 1) // 2))
        self.products = np.empty(min(PANEL, most_genes) * most_genes, np.float32)


def detect_modules(
    correlations: Floats,
    power: int,
    cut_height: float,
    min_size: float,
    deep_split: int,
    workspace: Workspace | None = None,
) -> Ints:
    """Labels from the dynamic cut of the average-linkage tree of 1 - topological overlap. Costs O(n^3).

    A gene farther than `cut_height` from all others is in no merge below the cut, so it stays unclustered and only
    its links matter. At high powers that spares most of the matrix product, and changes nothing.
    """
    size = len(correlations)
    labels = np.full(size, UNCLUSTERED)
    workspace = workspace or Workspace(size)
    network = Network(correlations, power, workspace)
    base = base_merge(size)
    for genes in (network.may_overlap(1 - cut_height), np.arange(size)):
        if len(genes) <= min_size:
            return labels
        distances = network.distances(genes)
        tree = average_tree(distances, len(genes), workspace.spare)
        merges_below = np.count_nonzero(tree[:, 2] <= cut_height)
        if merges_below < min_size:
            return labels
        # A base height above the cut does depend on the genes left out, and then a second pass takes them all.
        if merges_below > base or len(genes) == size:
            break
    labels[genes] = hybrid_cut(
        tree,
        distances,
        base=tree[base, 2],
        top=tree[-1, 2] if len(genes) == size else 1.0,
        cut_height=cut_height,
        min_size=min_size,
        deep_split=deep_split,
    )
    return labels


class Network:
    """Links a_ij = sign(r_ij) |r_ij|^power in single precision, 0 where there is no correlation.

    The overlap of two genes is |a_ij + sum_u a_iu a_uj| / (min(k_i, k_j) + 1 - |a_ij|), where u is any third gene
    and k_i = sum_{u != i} |a_iu|. This is R's "signed" overlap of an "unsigned" network (Zhang & Horvath 2005).
    """

    def __init__(self, correlations: Floats, power: int, workspace: Workspace | None = None) -> None:
        size = len(correlations)
        self._workspace = workspace or Workspace(size)
        self._links = self._workspace.links[: size**2].reshape(size, size)
        self._degrees = np.empty(size)
        _raise_to_power(correlations, power, np.empty((2, size)), self._links, self._degrees)

    def may_overlap(self, least: float) -> Ints:
        """The genes that a bound does not rule out from overlapping any other by `least`. Costs O(n^2).

        The denominator is at least 1, and the numerator at most m_i + sum_u |a_iu| m_u, m being the strongest link.
        """
        panels = [self._links[start : start + 16] for start in range(0, len(self._links), 16)]
        strongest = np.concatenate([np.abs(panel).max(axis=1) for panel in panels])
        bound = strongest + np.concatenate([np.abs(panel) @ strongest for panel in panels])
        return np.flatnonzero(bound * ROUNDING_ALLOWANCE >= least)

    def distances(self, genes: Ints) -> Floats:
        """1 - overlap for each pair of the ascending `genes`, in SciPy's condensed order. Costs O(genes^2 x n).

        Only the upper triangle is multiplied. The subtraction from 1 is in double precision. The next call overwrites
        the result.
        """
        count = len(genes)
        links = self._links if count == len(self._links) else self._links[genes]
        degrees = self._degrees[genes]
        out = self._workspace.distances[: count * (count - 1) // 2]
        for first in range(0, count, PANEL):
            panel, later = links[first : first + PANEL], links[first:]
            shared = self._workspace.products[: len(panel) * len(later)].reshape(len(panel), len(later))
            near = PANEL + STRIP if len(later) > PANEL + 2 * STRIP else len(later)
            for top in range(0, len(panel), STRIP):
                np.matmul(panel[top : top + STRIP], later[top:near].T, out=shared[top : top + STRIP, top:near])
            np.matmul(panel, later[near:].T, out=shared[:, near:])
            _write_distances(shared, links, genes, degrees, first, out)
        return out


@kernel(fastmath={"reassoc"})
def _raise_to_power(correlations: Floats, power: int, scratch: Floats, links: Floats, degrees: Floats) -> None:
    """By repeated squaring, a row at a time so that each loop vectorises. The diagonal is left at 0."""
    size = len(correlations)
    square, product = scratch[0], scratch[1]
    for i in range(size):
        for j in range(size):
            product[j] = correlations[i, j]
            square[j] = abs(correlations[i, j])
        remaining = power - 1
        while remaining:
            if remaining & 1:
                for j in range(size):
                    product[j] *= square[j]
            remaining >>= 1
            if remaining:
                for j in range(size):
                    square[j] *= square[j]
        product[i] = degree = 0.0
        for j in range(size):
            link = product[j] if abs(product[j]) > NEGLIGIBLE else 0.0  # NaN fails the test too
            links[i, j] = link
            degree += abs(link)
        degrees[i] = degree


@kernel(error_model="numpy")
def _write_distances(shared: Floats, links: Floats, genes: Ints, degrees: Floats, first: int, out: Floats) -> None:
    """`shared` holds the sums over third genes, for a panel of rows and the columns from `first` on."""
    count = len(genes)
    for row in range(len(shared)):
        i = first + row
        target = out[i * (2 * count - i - 1) // 2 :]
        sums, others, other_degrees, degree = shared[row, row + 1 :], genes[i + 1 :], degrees[i + 1 :], degrees[i]
        for j in range(len(others)):
            target[j] = links[i, np.uint64(others[j])]
        for j in range(len(others)):
            link = target[j]
            target[j] = 1.0 - abs(link + sums[j]) / (min(degree, other_degrees[j]) + 1.0 - abs(link))
