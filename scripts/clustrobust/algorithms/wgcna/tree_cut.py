"""The dynamic hybrid tree cut (Langfelder, Zhang & Horvath 2008).

The first stage climbs the tree and takes as clusters the branches that are large, tight and distinct.
The second, "PAM", stage offers what is left over to the nearest cluster below it on the tree.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.runs import UNCLUSTERED

# For each deep split, the loosest core allowed, as a share of the way from the base height to the cut.
CORE_SCATTER = (0.64, 0.73, 0.82, 0.91, 0.95)
GAP_SHARE = 0.75  # of the rest of the way: how far above its core a cluster must stay separate
BASE_QUANTILE = 0.05


@dataclass(eq=False)
class Branch:
    """A subtree with no clusters inside it."""

    first_merge: int  # the index of the merge that began it
    members: list[int]  # in order of joining; the first ones are its core


@dataclass(eq=False)
class Fork:
    """A subtree that holds several clusters."""

    clusters: list[Branch]
    leftovers: list[int] = field(default_factory=list)  # leaves that joined it, and none of its clusters


def base_merge(leaves: int) -> int:
    """The index of the merge whose height, the 5th percentile, anchors the criteria."""
    return max(round((leaves - 1) * BASE_QUANTILE), 1) - 1


def hybrid_cut(
    tree: Floats, distances: Floats, *, base: float, top: float, cut_height: float, min_size: float, deep_split: int
) -> Ints:
    """Labels for the leaves of a SciPy linkage, the largest cluster first, as R's `cutreeHybrid` gives them.

    `distances` are condensed. `base` is the height of the `base_merge` and `top` that of the last merge; they are
    passed in so that leaves which join only above `cut_height` can be left out of the tree. Costs O(n^2).
    """
    labels = np.full(len(tree) + 1, UNCLUSTERED)
    merges = tree[tree[:, 2] <= cut_height]
    if len(merges) < min_size:
        return labels
    climb = _Climb(distances, len(labels), base, min(top, cut_height), min_size, deep_split)
    clusters = climb.through(merges)
    for label, cluster in enumerate(clusters):
        labels[cluster.members] = label
    if climb.forks:
        _place_leftovers(labels, distances, clusters, climb, cut_height)
    sizes = np.bincount(labels[labels >= 0], minlength=len(clusters))
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), UNCLUSTERED)[labels]


class _Climb:
    """The first stage, and what the second needs to know from it."""

    def __init__(
        self, distances: Floats, leaves: int, base: float, cut: float, min_size: float, deep_split: int
    ) -> None:
        self._distances, self._leaves, self._base, self._cut, self._min_size = distances, leaves, base, cut, min_size
        self._max_scatter = base + CORE_SCATTER[deep_split] * (cut - base)
        self._min_gap = (1 - CORE_SCATTER[deep_split]) * GAP_SHARE * (cut - base)
        self.forks: list[Fork] = []
        # For each leaf, the `first_merge` of its latest branch that was tight enough but became no cluster; else -1.
        self.small_branch = np.full(leaves, -1)

    def through(self, merges: Floats) -> list[Branch]:
        """The clusters, in order of their first merges."""
        subtrees: dict[int, Branch | Fork] = {}
        for step, (left, right, height, _) in enumerate(merges.tolist()):
            first, second = sorted((int(left), int(right)))
            if second < self._leaves:
                joined: Branch | Fork = Branch(step, [first, second])
            elif first < self._leaves:
                joined = _absorb(subtrees.pop(second), [first])
            else:
                joined = self._meet(subtrees.pop(first), subtrees.pop(second), height)
            subtrees[self._leaves + step] = joined
        clusters = []
        for subtree in subtrees.values():
            if isinstance(subtree, Fork):
                clusters += subtree.clusters
            elif len(subtree.members) >= self._min_size and self._margin(subtree, self._cut) > 0:
                clusters.append(subtree)
        return sorted(clusters, key=lambda cluster: cluster.first_merge)

    def _meet(self, one: Branch | Fork, other: Branch | Fork, height: float) -> Branch | Fork:
        """A branch that does not qualify as a cluster goes into the other subtree. The smaller is tried first."""
        if isinstance(one, Branch) and isinstance(other, Branch) and len(other.members) < len(one.members):
            one, other = other, one
        for tried, rest in ((one, other), (other, one)):
            if isinstance(tried, Fork):
                continue
            if self._margin(tried, height) < 0:
                return _absorb(rest, tried.members)
            if len(tried.members) < self._min_size or height < self._base:
                self.small_branch[tried.members] = np.maximum(self.small_branch[tried.members], tried.first_merge)
                return _absorb(rest, tried.members)
        fork = Fork(_clusters_in(one) + _clusters_in(other))
        self.forks.append(fork)
        return fork

    def _margin(self, branch: Branch, height: float) -> float:
        """Positive if the branch's core is tight enough, and far enough below `height`."""
        size, least = len(branch.members), self._min_size / 2 + 1
        core = branch.members[: int(least + math.sqrt(size - least))] if size > least else branch.members
        scatter = _mean_distance(self._distances, self._leaves, np.array(core))
        return min(self._max_scatter - scatter, height - scatter - self._min_gap)


def _clusters_in(subtree: Branch | Fork) -> list[Branch]:
    return subtree.clusters if isinstance(subtree, Fork) else [subtree]


def _absorb(subtree: Branch | Fork, leaves: list[int]) -> Branch | Fork:
    if isinstance(subtree, Fork):
        subtree.leftovers.extend(leaves)
    else:
        subtree.members.extend(leaves)
    return subtree


def _place_leftovers(labels: Ints, distances: Floats, clusters: list[Branch], climb: _Climb, reach: float) -> None:
    """Move each small branch, or single leaf, to the cluster on its fork that is nearest on average.

    It must be nearer than `reach`, or than its own outermost member is. Clusters are measured before anything moves.
    """
    sums = np.zeros((len(clusters) + 1, len(labels)))
    _sum_by_group(distances, np.where(labels < 0, len(clusters), labels), np.empty(len(sums)), sums)
    sizes = np.array([len(cluster.members) for cluster in clusters])
    means = sums[:-1] / sizes[:, None]
    outermost = np.array([sums[label, cluster.members].max() for label, cluster in enumerate(clusters)]) / (sizes - 1)
    limits = np.maximum(outermost, reach)
    label_of = {cluster: label for label, cluster in enumerate(clusters)}
    groups = np.where(climb.small_branch >= 0, climb.small_branch, -1 - np.arange(len(labels)))
    for fork in climb.forks:
        choices = np.array(sorted(label_of[cluster] for cluster in fork.clusters))
        leaves = np.array(fork.leftovers, dtype=int)
        _, group, group_sizes = np.unique(groups[leaves], return_inverse=True, return_counts=True)
        mean_distances = np.array([np.bincount(group, means[choice, leaves]) for choice in choices]) / group_sizes
        nearest = choices[mean_distances.argmin(axis=0)]
        labels[leaves] = np.where(mean_distances.min(axis=0) < limits[nearest], nearest, UNCLUSTERED)[group]


@kernel
def _mean_distance(distances: Floats, leaves: int, members: Ints) -> float:
    total = 0.0
    for i in members:
        for j in members:
            if i < j:
                total += distances[i * (2 * leaves - i - 1) // 2 + j - i - 1]
    return 2 * total / (len(members) * (len(members) - 1))


@kernel
def _sum_by_group(distances: Floats, groups: Ints, scratch: Floats, sums: Floats) -> None:
    """Add to sums[g, i] the distances from leaf i to the leaves of group g, in one pass."""
    start = 0
    for i in range(len(groups)):
        row, later_groups, later_sums = distances[start:], groups[i + 1 :], sums[groups[i], i + 1 :]
        for group in range(len(scratch)):
            scratch[group] = 0.0
        for j in range(len(later_groups)):
            later_sums[j] += row[j]
            scratch[np.uint64(later_groups[j])] += row[j]
        for group in range(len(scratch)):
            sums[group, i] += scratch[group]
        start += len(later_groups)
