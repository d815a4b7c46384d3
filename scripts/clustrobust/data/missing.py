"""Rows with missing values: which can be used, and how they are filled in."""

import numpy as np

from clustrobust._utils.arrays import Bools, Floats


def usable_rows(matrix: Floats, min_samples: int) -> Bools:
    """Rows that have at least `min_samples` values and are not constant."""
    enough = np.count_nonzero(~np.isnan(matrix), axis=1) >= min_samples
    return enough & (np.fmax.reduce(matrix, axis=1) > np.fmin.reduce(matrix, axis=1))


def fill_missing(matrix: Floats) -> Floats:
    """A copy in which each missing value is replaced by its row's mean."""
    return np.where(np.isnan(matrix), np.nanmean(matrix, axis=1, keepdims=True), matrix)


def unit_rows(matrix: Floats) -> Floats:
    """Rows that are imputed, centred and scaled to length 1, so that their dot products are correlations."""
    centred = fill_missing(matrix)
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)
