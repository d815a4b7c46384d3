"""WGCNA's eigengenes, and the trimming, reassigning and merging of modules by them (Langfelder & Horvath 2008).

A gene's membership of a module, kME, is its correlation with the module's eigengene; unless `signed`, the absolute one.
Eigengenes need complete rows, so WGCNA's screening and imputation of missing values are here too.
"""

import numpy as np
from scipy.special import erfc

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.missing import unit_rows, usable_rows
from clustrobust.graph.correlation import Correlations
from clustrobust.graph.linkage import average_tree
from clustrobust.runs import UNCLUSTERED

CORE_MEMBERSHIP = 0.5
LEAST_MEMBERSHIP = 0.3
REASSIGN_RATIO = 1e-6  # of p-values

FEWEST_VALUES = 4  # that screening asks of a gene or a sample
NEIGHBOURS = 10  # from which a missing value is imputed
CHUNK = 128  # rows whose neighbours are sought together


def trim_and_reassign(matrix: Floats, labels: Ints, min_size: float, signed: bool = False) -> Ints:
    """Drop weak members, disband weak modules, and move genes that fit another module far better.

    Modules are numbered consecutively from 0. Every step uses the eigengenes of the modules as they came.
    """
    count = labels.max() + 1
    profiles = [_eigengene(matrix[labels == label]) for label in range(count)]
    correlations = Correlations(np.vstack([*profiles, matrix]), min_samples=2)

    def membership(modules: Ints, genes: Ints) -> Floats:
        found = np.nan_to_num(correlations.block(modules, count + genes))
        return found if signed else np.abs(found)

    surviving = {}
    for label in range(count):
        genes = np.flatnonzero(labels == label)
        kme = membership(np.array([label]), genes)[0]
        strong = kme >= LEAST_MEMBERSHIP
        if np.count_nonzero(kme > CORE_MEMBERSHIP) >= min_size / 3 and np.count_nonzero(strong) >= min_size:
            surviving[label] = genes[strong], kme[strong]

    modules = np.array(list(surviving))
    result = np.full(len(labels), UNCLUSTERED)
    too_small = []
    for label, (genes, kme) in surviving.items():
        kme_in_all = membership(modules, genes)
        p_current, p_best = _p_value(kme, matrix.shape[1]), _p_value(kme_in_all.max(axis=0), matrix.shape[1])
        moving = p_best < REASSIGN_RATIO * p_current
        result[genes] = np.where(moving, modules[kme_in_all.argmax(axis=0)], label)
        if np.count_nonzero(~moving) < min_size:  # genes that move in do not count, and are unclustered too
            too_small.append(label)
    result[np.isin(result, too_small)] = UNCLUSTERED
    return result


def merge_close(matrix: Floats, labels: Ints, height: float) -> Ints:
    """Merge modules whose eigengenes join by `height` under average linkage of 1 - r, until none do."""
    labels = labels.copy()
    profiles = {label: _eigengene(matrix[labels == label]) for label in np.unique(labels[labels >= 0])}
    while len(profiles) > 1:
        stacked = np.array(list(profiles.values()))
        tree = average_tree((1 - stacked @ stacked.T)[np.triu_indices(len(stacked), 1)], len(stacked))
        merges = tree[tree[:, 2] <= height, :2].astype(int)
        if not len(merges):
            break
        groups = {node: [label] for node, label in enumerate(profiles)}
        for node, (left, right) in enumerate(merges.tolist(), start=len(profiles)):
            groups[node] = groups.pop(left) + groups.pop(right)
        for kept, *gone in groups.values():
            if gone:
                labels[np.isin(labels, gone)] = kept
                profiles = {label: profile for label, profile in profiles.items() if label not in gone}
                profiles[kept] = _eigengene(matrix[labels == kept])
    return labels


def first_component(rows: Floats) -> Floats:
    """The unit profile that explains most of the unit `rows`, signed to follow their mean."""
    if len(rows) >= rows.shape[1]:
        component = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    else:
        component = np.linalg.svd(rows, full_matrices=False)[2][0]
    return -component if component @ rows.sum(axis=0) < 0 else component


def _eigengene(genes: Floats) -> Floats:
    """The first principal component of a module's standardised genes, with missing values imputed within the module."""
    return first_component(unit_rows(impute(genes)))


def _p_value(correlations: Floats, samples: int) -> Floats:
    """Two-sided, by Fisher's transformation. With three samples no correlation is evidence."""
    if samples <= 3:
        return np.ones_like(correlations)
    with np.errstate(divide="ignore"):
        return erfc(np.arctanh(correlations) * np.sqrt((samples - 3) / 2))


# Missing values.


def screen(matrix: Floats) -> tuple[Ints, Ints]:
    """The rows and columns that R's `goodSamplesGenes` keeps, except that three samples suffice where that is all.

    Each must have over half of its values, and at least four; a row must vary. Dropping some can disqualify others.
    """
    fewest = min(FEWEST_VALUES, matrix.shape[1])
    rows, columns = np.arange(matrix.shape[0]), np.arange(matrix.shape[1])
    while len(columns):
        rows = rows[usable_rows(matrix[np.ix_(rows, columns)], max(fewest, len(columns) // 2 + 1))]
        counts = np.count_nonzero(~np.isnan(matrix[np.ix_(rows, columns)]), axis=0)
        enough = counts >= max(FEWEST_VALUES, len(rows) // 2 + 1)
        if enough.all():
            return rows, columns
        columns = columns[enough]
    return rows[:0], columns


def impute(matrix: Floats) -> Floats:
    """Fill each missing value with that sample's mean in the ten nearest rows (Troyanskaya et al. 2001).

    Distance is the mean squared difference over shared samples. Where all ten lack the sample, its mean over all rows
    is used. Costs O(incomplete rows x rows x samples).
    """
    missing = np.isnan(matrix)
    if not missing.any():
        return matrix
    level = np.nanmean(matrix)  # taken out so that expanding the squares loses few digits
    present, values = (~missing).astype(float), np.where(missing, 0, matrix - level)
    terms = np.hstack([present, values, values**2])
    count = min(NEIGHBOURS, len(matrix) - 1)
    filled = matrix.copy()
    incomplete = np.flatnonzero(missing.any(axis=1))
    with np.errstate(invalid="ignore", divide="ignore"):
        for start in range(0, len(incomplete), CHUNK):
            rows = incomplete[start : start + CHUNK]
            distances = np.hstack([values[rows] ** 2, -2 * values[rows], present[rows]]) @ terms.T
            distances /= present[rows] @ present.T
            distances[np.arange(len(rows)), rows] = np.inf
            nearest = np.argpartition(distances, count, axis=1)[:, :count]
            means = level + values[nearest].sum(axis=1) / present[nearest].sum(axis=1)
            filled[rows] = np.where(missing[rows], means, matrix[rows])
    unfilled = np.isnan(filled)
    if not unfilled.any():
        return filled
    sample_means = np.ma.masked_array(filled, unfilled).mean(axis=0).filled(level)
    return np.where(unfilled, sample_means, filled)
