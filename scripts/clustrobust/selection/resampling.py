"""The stability of clusters of samples or cells: clustering resamples of them, and comparing the results.

A resample, or *draw*, leaves out a fifth of the items (samples or cells). For gene modules, see `genes/stability.py`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.plan import Plan, fit_values
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.parallel import generator
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.verdicts import RESAMPLED_SHARE

ABSENT = -2  # the label of an item that was not drawn

Progress = Callable[[str], None]


def no_progress(text: str) -> None:
    """Discard a progress message."""


def rerun_seed(seed: int, resample: int) -> int:
    """Each resample has a different seed, so that an algorithm's randomness counts against its stability."""
    return int(generator(seed, "rerun", resample).integers(2**31))


@dataclass(frozen=True)
class SubsetClusterer:
    """Runs one algorithm on all samples or cells, or on a resample of them."""

    name: str
    plan: Plan
    seed: int
    threads: int = 1
    plugin_folder: Path = Path()
    progress: Progress = no_progress

    @property
    def safe_threads(self) -> int:
        """The threads for running resamples in parallel. A plug-in may not be thread-safe."""
        return 1 if self.plan.plugin else self.threads

    def fitted(self, item_count: int) -> "SubsetClusterer":
        """A copy with only the values that a resample can take, so that all resamples have the same runs."""
        plan = self.plan
        if not plan.counts_clusters:
            return self
        values, _ = fit_values(plan.setting, plan.values, int(RESAMPLED_SHARE * item_count), scalable=plan.scalable)
        return replace(self, plan=replace(plan, values=values, scalable=False))

    def cluster(self, matrix: Floats, seed: int) -> dict[str, Ints]:
        """Each run's labels."""
        min_values = min(FEWEST_SHARED_SAMPLES, matrix.shape[1])
        data = Expression([""] * len(matrix), [], [], np.arange(len(matrix)), matrix, min_values)
        swept = run_plan(self.plan, data, seed=seed, plugin_folder=self.plugin_folder)
        return {run.name: run.labels for run in swept.runs}

    def recluster(self, matrix: Floats, drawn: Ints, draw: int, runs: list[str]) -> Ints:
        """The labels of one resample, as runs x drawn items. A run that cannot be made on them has no clusters."""
        labels = self.cluster(matrix[drawn], rerun_seed(self.seed, draw))
        return np.array([labels.get(run, np.full(len(drawn), UNCLUSTERED)) for run in runs])


def draws_of(item_count: int, draws: int, seed: int) -> Ints:
    """A row for each draw, with its items in ascending order and none twice. All algorithms get the same draws."""
    random, size = generator(seed, "draws"), int(RESAMPLED_SHARE * item_count)
    return np.sort([random.choice(item_count, size, replace=False) for _ in range(draws)], axis=1)


def over_all_items(labels: Sequence[Ints], draws: Ints, item_count: int) -> Ints:
    """Combine each draw's labels (runs x drawn items) into runs x draws x items, with `ABSENT` where not drawn."""
    reruns = np.full((len(labels[0]), len(draws), item_count), ABSENT, np.int32)
    for draw, (drawn, drawn_labels) in enumerate(zip(draws, labels, strict=True)):
        reruns[:, draw, drawn] = drawn_labels
    return reruns


def cluster_stability(labels: Ints, reruns: Ints) -> tuple[Floats, Floats]:
    """Each cluster's stability and each item's confidence, over the reruns (draws x items) that have it.

    A cluster's match in a rerun is the cluster of highest Jaccard index, among the items that were drawn.
    Stability is the mean of that index (Hennig 2007), and confidence how often an item is in the match.
    """
    count = labels.max() + 1
    best_jaccard, stays = np.full((len(reruns), count), np.nan), np.full(reruns.shape, np.nan)
    for draw, rerun in enumerate(reruns):
        members = np.flatnonzero((rerun != ABSENT) & (labels >= 0))
        old, new, new_count = labels[members], rerun[members], max(rerun.max(), 0) + 1
        sizes, new_sizes = np.bincount(old, minlength=count), np.bincount(rerun[rerun >= 0], minlength=new_count)
        pairs = (old * new_count + new)[new >= 0]  # each member's two clusters, as one number
        shared = np.bincount(pairs, minlength=count * new_count).reshape(count, new_count)
        jaccard = shared / np.maximum(sizes[:, None] + new_sizes - shared, 1)
        best_jaccard[draw, sizes > 0] = jaccard.max(axis=1)[sizes > 0]
        stays[draw, members] = new == jaccard.argmax(axis=1)[old]
    return _column_means(best_jaccard), _column_means(stays)


def _column_means(values: Floats) -> Floats:
    """As `np.nanmean`, but with no warning for a column that is all NaN."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
