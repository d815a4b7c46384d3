"""Robustness of a table of labels held in memory: `clustrobust.robustness`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clustrobust.errors import InputError
from clustrobust.memberships.cells import parse_run
from clustrobust.memberships.columns import is_run
from clustrobust.metrics.robustness import Score, score_runs


def robustness(labels: Any, *, unclustered: Any = ()) -> Score:
    """How consistently several clusterings of the same items put pairs of them together.

    Parameters
    ----------
    labels : array, nested list or DataFrame, items x runs
        Numbers or words. An empty cell, None, NaN, NA or -1 is unclustered; "3|7" is in two clusters.
        A DataFrame's column of ids, named `item`, `gene` or the like, is passed over.
    unclustered : label or list of labels
        Further labels that mean unclustered, such as WGCNA's "grey" or 0.

    Returns
    -------
    Score
        With `runs`, `pairs_total`, `pairs_distinct`, `robustness` (None if no pair is ever together), `chance` and
        `adjusted`.

    Examples
    --------
    >>> robustness([[1, 1, 1], [1, 1, 1], [2, 2, 1], [2, 3, 1], [3, 2, 2], [3, 3, 2]]).pairs_distinct
    9
    """
    # Objects, or numpy would turn a list's labels into one type and lose a ragged list's shape.
    table = np.asanyarray(labels, dtype=None if hasattr(labels, "__array__") else object)
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(
            f"labels must be a table with one row per item and one column per run; got shape {table.shape}. "
            "For a list of runs, pass numpy.column_stack(runs)."
        )
    if isinstance(unclustered, str) or not isinstance(unclustered, Iterable):
        unclustered = [unclustered]
    ignored = [str(label) for label in unclustered]
    names = getattr(labels, "columns", range(table.shape[1]))
    runs = []
    for name, column in zip(map(str, names), table.T, strict=True):
        cells = list(map(str, column.tolist()))
        if not hasattr(labels, "columns") or is_run(name, cells):
            runs.append(parse_run(name, cells, ignored))
    if not runs:
        raise InputError("labels has no column of cluster labels, only ids and annotations.")
    return score_runs(runs)
