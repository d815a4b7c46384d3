"""Gene modules (the clusters that are large enough) and their eigengenes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted, is_or_are
from clustrobust.data.expression import Expression
from clustrobust.data.missing import unit_rows
from clustrobust.runs import Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE
from clustrobust.selection.verdicts import SIGNIFICANT


class Patterns(NamedTuple):
    eigengenes: Floats  # modules x samples, each of mean 0 and standard deviation 1
    correlations: Floats  # of each gene with its module's eigengene, in the order of `modules.items`

    @property
    def signs(self) -> Ints:
        return np.where(self.correlations < 0, -1, 1)


def members_of(run: Run) -> list[Ints]:
    """Each cluster's genes, in ascending order."""
    return np.split(run.items[np.argsort(run.clusters, kind="stable")], np.cumsum(run.sizes))[:-1]


def incidence(run: Run) -> sparse.csr_array:
    """Clusters x genes, with 1 where the cluster contains the gene."""
    return sparse.csr_array((np.ones(len(run.items)), (run.clusters, run.items)), (len(run.sizes), run.item_count))


def modules_of(run: Run, min_size: int = MIN_MODULE_SIZE, max_size: float = np.inf) -> Run:
    """The run with only its clusters of those sizes, renumbered from the largest."""
    sizes = np.where((run.sizes >= min_size) & (run.sizes <= max_size), run.sizes, 0)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    kept = sizes[run.clusters] > 0
    items, clusters = run.items[kept], ranks[run.clusters[kept]]
    order = np.lexsort((clusters, items))
    return replace(run, items=items[order], clusters=clusters[order])


def standardised(matrix: Floats) -> Floats:
    """Rows of mean 0 and standard deviation 1. Missing values stay missing."""
    centred = matrix - np.nanmean(matrix, axis=1, keepdims=True)
    return centred / np.nanstd(centred, axis=1, ddof=1, keepdims=True)


def loadings(centred: Floats) -> Floats:
    """Each row's projection on the rows' first principal component, up to a factor. Most are positive."""
    if len(centred) <= centred.shape[1]:
        weights = np.linalg.eigh(centred @ centred.T)[1][:, -1]
    else:
        weights = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    majority = np.sign(weights).sum()
    if majority < 0 or (majority == 0 and weights[0] < 0):
        return -weights
    return weights


def patterns_of(modules: Run, matrix: Floats) -> Patterns:
    """An eigengene is the first principal component of a module's standardised genes. Missing values count as 0."""
    rows = unit_rows(matrix)
    directions = np.reshape([loadings(rows[genes]) @ rows[genes] for genes in members_of(modules)], (-1, rows.shape[1]))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    correlations = np.einsum("ij,ij->i", rows[modules.items], directions[modules.clusters])
    return Patterns(directions * np.sqrt(rows.shape[1] - 1), correlations)


def module_profiles(modules: Run, data: Expression) -> list[pd.DataFrame]:
    """Each module's standardised genes x samples, from the most to the least correlated with its eigengene."""
    names = [data.symbols[item] or data.items[item] for item in data.rows]
    frame = pd.DataFrame(standardised(data.matrix), names, data.samples)
    order = np.lexsort((-patterns_of(modules, data.matrix).correlations, modules.clusters))
    return [frame.iloc[rows] for rows in np.split(modules.items[order], np.cumsum(modules.sizes))[:-1]]


def count_significant(tests: pd.DataFrame, modules: Run, finding: str) -> list[str]:
    """A sentence on how many modules are `finding`, such as "enriched"; or none, if there are no modules."""
    if len(modules.sizes) == 0:
        return []
    count = tests["cluster"][tests["q"] < SIGNIFICANT].nunique()
    share = f"{count:,} of {counted(len(modules.sizes), 'module')}"
    return [f"{share} {is_or_are(count)} {finding} (false discovery rate q < {SIGNIFICANT})."]
