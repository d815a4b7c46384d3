"""Pairing the clusters of two clusterings of the same items."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustrobust.arrays import Ints


def matched_overlaps(before: Ints, after: Ints) -> tuple[Ints, Ints]:
    """Each cluster of `before`: its size, and how many of its items are in its match (0 if it has none).

    Labels are negative where unclustered. The match is one-to-one with the largest total overlap (Hungarian
    method; cubic in the clusters at worst). Among such matchings it has the largest sum of size x ln(2 overlap),
    which is the least noise divergence, so that no metric depends on how clusters happen to be numbered.
    """
    clustered = before >= 0
    _, rows, sizes = np.unique(before[clustered], return_inverse=True, return_counts=True)
    stayed = after[clustered] >= 0
    names, columns = np.unique(after[clustered][stayed], return_inverse=True)
    table = np.zeros((len(sizes), len(names)), np.int32)
    np.add.at(table, (rows[stayed], columns), 1)

    gain = np.zeros(table.shape)
    cells = table.nonzero()
    under_one_item = 1 / (1 + len(before) * np.log(2 * len(before)))
    gain[cells] = table[cells] + under_one_item * sizes[cells[0]] * np.log(2 * table[cells])
    matches = linear_sum_assignment(gain, maximize=True)
    overlaps = np.zeros_like(sizes)
    overlaps[matches[0]] = table[matches]
    return sizes, overlaps
