"""How clusters split from each level to the next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clustrobust.choice.groups.grouping import Grouping


def parents_of(grouping: Grouping, previous: Grouping | None) -> pd.DataFrame:
    """For each cluster, the cluster of the previous level that gave it most cells, and their share of it."""
    count = len(grouping.sizes)
    if previous is None or not len(previous.sizes):
        return pd.DataFrame({"parent": pd.array([None] * count, "Int64"), "from_parent": np.nan})
    both = (grouping.labels >= 0) & (previous.labels >= 0)
    shared = np.zeros((count, len(previous.sizes)))
    np.add.at(shared, (grouping.labels[both], previous.labels[both]), 1)
    parents = pd.arrays.IntegerArray(shared.argmax(axis=1) + 1, ~shared.any(axis=1))
    return pd.DataFrame({"parent": parents, "from_parent": shared.max(axis=1) / grouping.sizes})


def tree_of(groupings: Sequence[Grouping], clusters: Sequence[pd.DataFrame], levels: Sequence[str]) -> pd.DataFrame:
    """The clusters of one algorithm's runs, in the order of its settings."""
    parts = [
        table.join(parents_of(own, previous)).assign(run=own.run, level=level)
        for own, previous, table, level in zip(groupings, [None, *groupings], clusters, levels, strict=False)
    ]
    tree = pd.concat(parts, ignore_index=True)
    return tree[["run", *tree.columns.drop("run")]]
