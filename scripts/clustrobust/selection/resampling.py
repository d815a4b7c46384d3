"""Clustering again with a fifth of the items left out, and how well the clusters hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.plan import Plan, fit_values
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import Expression
from clustrobust.parallel import generator
from clustrobust.runs import UNCLUSTERED

SHARE = 0.8
ABSENT = -2  # the label of an item that was not drawn


@dataclass(frozen=True)
class SubsetClusterer:
    """An algorithm, and how it is to be run."""

    name: str
    plan: Plan
    seed: int
    threads: int = 1
    plugin_folder: Path = Path()
    progress: Callable[[str], None] = lambda text: None

    @property
    def safe_threads(self) -> int:
        """A plug-in may not be safe on several."""
        return 1 if self.plan.plugin else self.threads

    def fitted(self, item_count: int) -> "SubsetClusterer":
        """With only the values that a resample can take, so that all resamples have the same runs."""
        plan = self.plan
        if not plan.counts_clusters:
            return self
        values, _ = fit_values(plan.setting, plan.values, int(SHARE * item_count), scalable=plan.scalable)
        return replace(self, plan=replace(plan, values=values, scalable=False))

    def seed_of(self, draw: int) -> int:
        """Each resample has its own, so that an algorithm's randomness counts against its stability."""
        return int(generator(self.seed, "rerun", draw).integers(2**31))

    def cluster(self, matrix: Floats, seed: int) -> dict[str, Ints]:
        """Each run's labels."""
        data = Expression([""] * len(matrix), [], [], np.arange(len(matrix)), matrix, min(3, matrix.shape[1]))
        return {
            run.name: run.labels for run in run_plan(self.plan, data, seed=seed, plugin_folder=self.plugin_folder).runs
        }

    def recluster(self, matrix: Floats, drawn: Ints, draw: int, runs: list[str]) -> Ints:
        """Runs x drawn items. A run that cannot be made on them has no clusters."""
        found = self.cluster(matrix[drawn], self.seed_of(draw))
        return np.array([found.get(run, np.full(len(drawn), UNCLUSTERED)) for run in runs])


def draws_of(item_count: int, draws: int, seed: int) -> Ints:
    """Draws x ascending items, without replacement. All algorithms get the same."""
    random, size = generator(seed, "draws"), int(SHARE * item_count)
    return np.sort([random.choice(item_count, size, replace=False) for _ in range(draws)], axis=1)


def over_all_items(labels: Sequence[Ints], draws: Ints, item_count: int) -> Ints:
    """From each draw's runs x drawn items, to runs x draws x items."""
    reruns = np.full((len(labels[0]), len(draws), item_count), ABSENT, np.int32)
    for draw, (drawn, own) in enumerate(zip(draws, labels, strict=True)):
        reruns[:, draw, drawn] = own
    return reruns


def cluster_stability(labels: Ints, reruns: Ints) -> tuple[Floats, Floats]:
    """Each cluster's stability and each item's confidence, over the reruns (draws x items) that have it.

    A cluster's counterpart in a rerun is the cluster of highest Jaccard index, among the items that were drawn.
    Stability is the mean of that index (Hennig 2007), and confidence how often an item is in the counterpart.
    """
    count = labels.max() + 1
    indices, stays = np.full((len(reruns), count), np.nan), np.full(reruns.shape, np.nan)
    for draw, rerun in enumerate(reruns):
        members = np.flatnonzero((rerun != ABSENT) & (labels >= 0))
        ours, theirs, width = labels[members], rerun[members], max(rerun.max(), 0) + 1
        sizes, their_sizes = np.bincount(ours, minlength=count), np.bincount(rerun[rerun >= 0], minlength=width)
        shared = np.bincount((ours * width + theirs)[theirs >= 0], minlength=count * width).reshape(count, width)
        jaccard = shared / np.maximum(sizes[:, None] + their_sizes - shared, 1)
        indices[draw, sizes > 0] = jaccard.max(axis=1)[sizes > 0]
        stays[draw, members] = theirs == jaccard.argmax(axis=1)[ours]
    return _means(indices), _means(stays)


def _means(values: Floats) -> Floats:
    """Of each column, and NaN for an empty one, of which numpy's `nanmean` would warn."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
