"""WGCNA's handling of missing values: which genes and samples it keeps, and how it fills in the rest."""

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.data.rows import usable_rows

FEWEST_VALUES = 4
NEIGHBOURS = 10
CHUNK = 128  # rows whose neighbours are sought together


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
    """Fill each gap with the mean of that sample in the row's ten nearest rows (Troyanskaya et al. 2001).

    Distance is the mean squared difference over shared samples. Where all ten lack the sample, its mean over all rows
    is used. Costs O(rows with gaps x rows x samples).
    """
    missing = np.isnan(matrix)
    if not missing.any():
        return matrix
    level = np.nanmean(matrix)  # taken out so that expanding the squares loses few digits
    present, values = (~missing).astype(float), np.where(missing, 0, matrix - level)
    terms = np.hstack([present, values, values**2])
    count = min(NEIGHBOURS, len(matrix) - 1)
    filled = matrix.copy()
    gapped = np.flatnonzero(missing.any(axis=1))
    with np.errstate(invalid="ignore", divide="ignore"):
        for start in range(0, len(gapped), CHUNK):
            rows = gapped[start : start + CHUNK]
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
