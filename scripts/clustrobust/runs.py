"""One clustering of a dataset's items."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clustrobust._utils.arrays import Ints

UNCLUSTERED = -1


@dataclass(frozen=True, eq=False)
class Run:
    """Item `items[i]` is in cluster `clusters[i]`; entries are sorted by item, then cluster.

    An unclustered item has no entry and an item in two clusters has two. Clusters are numbered consecutively from 0.
    """

    name: str
    item_count: int
    items: Ints
    clusters: Ints
    settings: Mapping[str, Any] = field(default_factory=dict)  # the method's main setting, and all that was varied
    seed: int | None = None

    @classmethod
    def from_labels(cls, name: str, labels: ArrayLike) -> "Run":
        """From one integer per item, negative if unclustered. Clusters keep the order of their labels."""
        labels = np.asarray(labels)
        items = np.flatnonzero(labels >= 0)
        return cls(name, len(labels), items, np.unique(labels[items], return_inverse=True)[1])

    @classmethod
    def from_clusters(cls, name: str, item_count: int, clusters: Iterable[ArrayLike]) -> "Run":
        """From each cluster's members. Clusters may overlap, and none may be empty."""
        members = [np.asarray(cluster, dtype=np.int64) for cluster in clusters]
        items = np.concatenate([np.empty(0, np.int64), *members])
        numbers = np.repeat(np.arange(len(members)), [len(cluster) for cluster in members])
        order = np.lexsort((numbers, items))
        return cls(name, item_count, items[order], numbers[order])

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.clusters)

    @property
    def labels(self) -> Ints:
        """Each item's first cluster, or UNCLUSTERED."""
        labels = np.full(self.item_count, UNCLUSTERED)
        items, first = np.unique(self.items, return_index=True)
        labels[items] = self.clusters[first]
        return labels

    def within(self, rows: Ints, item_count: int) -> "Run":
        """The same run, its items being the ascending `rows` of a table of `item_count` items."""
        if self.item_count != len(rows):
            raise ValueError(f"{self.name} is over {self.item_count} items, not {len(rows)}")
        return replace(self, item_count=item_count, items=rows[self.items])


def largest_first(labels: Ints) -> Ints:
    """The same partition, numbered from 0 by falling size and then by first item. Negative labels are unclustered."""
    clustered = labels >= 0
    _, first, numbers, sizes = np.unique(labels[clustered], return_index=True, return_inverse=True, return_counts=True)
    renumbered = np.full(len(labels), UNCLUSTERED)
    renumbered[clustered] = np.argsort(np.lexsort((first, -sizes)))[numbers]
    return renumbered
