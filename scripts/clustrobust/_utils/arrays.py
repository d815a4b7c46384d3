"""Names for the array types that the library passes around, and selecting rows without a copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def keep_rows(matrix: Floats, rows: Ints) -> Floats:
    """`matrix[rows]` for ascending rows, in the matrix's own memory, which is overwritten."""
    for target in np.flatnonzero(rows != np.arange(len(rows))):
        matrix[target] = matrix[rows[target]]
    return matrix[: len(rows)] if 2 * len(rows) > len(matrix) else matrix[: len(rows)].copy()
