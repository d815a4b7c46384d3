"""Each item's closest partners within its chosen cluster."""

import numpy as np
import pandas as pd

from clustrobust.algorithms.leiden.neighbours import nearest
from clustrobust.arrays import Ints
from clustrobust.data.expression import Expression
from clustrobust.data.rows import unit_rows

PARTNERS = 5


def closest_partners(data: Expression, members: pd.DataFrame, *, by_correlation: bool) -> Ints:
    """Items x partners, as positions, padded with -1. `members` is indexed by position.

    Genes are closest if they correlate most, once those that fall with their module are turned over.
    """
    found = np.full((len(data.items), PARTNERS), -1)
    points = unit_rows(data.matrix) if by_correlation else data.matrix
    is_first = pd.Series(~members.index.duplicated(), members.index)
    for rows in members.groupby("cluster").indices.values():
        items, signs = members.index.to_numpy()[rows], members["sign"].iloc[rows].fillna(1).to_numpy(float)
        if len(items) > 1:
            closest = items[nearest(points[np.searchsorted(data.rows, items)] * signs[:, None], PARTNERS)]
            own = is_first.to_numpy()[rows]  # a gene in several modules has its partners in the closest
            found[items[own], : closest.shape[1]] = closest[own]
    return found
