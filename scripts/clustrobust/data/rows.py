"""Row-wise views of a matrix with gaps that several methods need."""

import numpy as np

from clustrobust.arrays import Bools, Floats, Ints


def usable_rows(matrix: Floats, min_samples: int) -> Bools:
    """Rows that have at least `min_samples` values and are not constant."""
    enough = np.count_nonzero(~np.isnan(matrix), axis=1) >= min_samples
    return enough & (np.fmax.reduce(matrix, axis=1) > np.fmin.reduce(matrix, axis=1))


def keep_rows(matrix: Floats, rows: Ints) -> Floats:
    """`matrix[rows]` for ascending rows, in the matrix's own memory, which is overwritten."""
    for target in np.flatnonzero(rows != np.arange(len(rows))):
        matrix[target] = matrix[rows[target]]
    return matrix[: len(rows)] if 2 * len(rows) > len(matrix) else matrix[: len(rows)].copy()


def fill_gaps(matrix: Floats) -> Floats:
    """A copy in which each gap holds its row's mean."""
    return np.where(np.isnan(matrix), np.nanmean(matrix, axis=1, keepdims=True), matrix)


def unit_rows(matrix: Floats) -> Floats:
    """Rows with gaps filled, centred and of length 1, so that their dot products are correlations."""
    centred = fill_gaps(matrix)
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)
