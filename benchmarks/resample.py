"""Matrices of any shape that keep the structure of a real one."""

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust.data.missing import usable_rows
from clustrobust.data.prepare import minimum_samples

NOISE = 0.25  # of a row's standard deviation; two copies of a row then correlate at about 0.94


def resample(matrix: Floats, rows: int, samples: int, seed: int) -> Floats:
    """Seeded rows and columns of `matrix`, none repeated until all are used, with fresh noise in every cell.

    Missing values stay missing. Only rows that have at least half of the chosen columns, and three, are drawn.
    """
    rng = np.random.default_rng(seed)
    source = matrix[:, np.sort(np.resize(rng.permutation(matrix.shape[1]), samples))]
    source = source[usable_rows(source, default_min_samples(samples))]
    if not len(source):
        raise ValueError(f"No row has enough values in the {samples} columns drawn.")
    drawn = source[np.resize(rng.permutation(len(source)), rows)]
    return np.ascontiguousarray(drawn + NOISE * np.nanstd(drawn, axis=1, keepdims=True) * rng.normal(size=drawn.shape))


def default_min_samples(samples: int) -> int:
    """As the workflow sets it."""
    return minimum_samples("the resample", samples, None)
