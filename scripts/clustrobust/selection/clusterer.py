"""Running one algorithm on all samples or cells, and on resamples of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms import leiden
from clustrobust.algorithms.leiden.sweep import communities
from clustrobust.algorithms.plan import Plan, fit_values
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.graph.neighbours import nearest, nearest_among, neighbour_graph
from clustrobust.parallel import ordered_map
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.resampling import Progress, no_progress, rerun_seed
from clustrobust.selection.verdicts import RESAMPLED_SHARE

NEIGHBOURS = leiden.METHOD.options["neighbours"]["default"]
FEWEST_NEIGHBOURS = 4
ALWAYS_TRIED, SAMPLES_PER_CLUSTER = 8, 5  # more clusters than the first are tried only if the samples suffice
SPARE_NEIGHBOURS = 10  # beyond twice as many as are needed, so that hardly any item has too few in a resample


@dataclass(frozen=True)
class SubsetClusterer:
    """Runs one algorithm on all samples or cells, or on a resample of them."""

    name: str
    plan: Plan
    seed: int
    threads: int = 1
    plugin_folder: Path = Path()
    progress: Progress = no_progress
    with_nulls: bool = True  # for samples, whether its candidates are also compared with random data

    @property
    def is_leiden(self) -> bool:
        return self.plan.sweep == leiden.METHOD.sweep

    @property
    def safe_threads(self) -> int:
        """The threads for running resamples in parallel. A plug-in may not be thread-safe."""
        return 1 if self.plan.plugin else self.threads

    def fitted(self, item_count: int) -> "SubsetClusterer":
        """A copy with only the values that a resample can take, so that all resamples have the same runs."""
        plan = self.plan
        if self.is_leiden and plan.options["neighbours"] is None:  # the default for samples, which may be few
            count = int(np.clip(round(item_count**0.5), FEWEST_NEIGHBOURS, NEIGHBOURS))
            return replace(self, plan=replace(plan, options=plan.options | {"neighbours": count}))
        if not plan.counts_clusters:
            return self
        if plan.scalable and plan.setting == "k":  # the default for samples
            values = [k for k in plan.values if k <= max(ALWAYS_TRIED, item_count / SAMPLES_PER_CLUSTER)]
            plan = replace(plan, values=values, scalable=False)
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


@dataclass(frozen=True, eq=False)
class Resampler:
    """A `SubsetClusterer` with its matrix. For Leiden, all resamples share one search for neighbours."""

    clusterer: SubsetClusterer
    matrix: Floats

    def cluster(self) -> dict[str, Ints]:
        """Each run's labels for all items."""
        if not self._resolutions:
            return self.clusterer.cluster(self.matrix, self.clusterer.seed)
        runs = list(self._resolutions)
        labels = self._communities(np.arange(len(self.matrix)), runs, self.clusterer.seed, self.clusterer.threads)
        return dict(zip(runs, labels, strict=True))

    def recluster(self, drawn: Ints, draw: int, runs: list[str]) -> Ints:
        if not self._resolutions:
            return self.clusterer.recluster(self.matrix, drawn, draw, runs)
        return self._communities(drawn, runs, rerun_seed(self.clusterer.seed, draw), threads=1)

    def neighbours(self, drawn: Ints, count: int = NEIGHBOURS) -> Ints:
        """Of the drawn items among themselves, the nearest first."""
        return nearest_among(self.matrix, self._nearest, drawn, count)

    @cached_property
    def _resolutions(self) -> dict[str, float]:
        """By the run's name. Empty unless the algorithm is Leiden, with nothing else varied."""
        plan = self.clusterer.plan
        is_plain = self.clusterer.is_leiden and not plan.others
        return {f"{plan.setting}={value}": value for value in plan.values} if is_plain else {}

    @cached_property
    def _nearest(self) -> Ints:
        count = max(NEIGHBOURS, self.clusterer.plan.options["neighbours"] if self._resolutions else 0)
        return nearest(self.matrix, 2 * count + SPARE_NEIGHBOURS, self.clusterer.threads)

    def _communities(self, drawn: Ints, runs: list[str], seed: int, threads: int) -> Ints:
        options = self.clusterer.plan.options
        graph = neighbour_graph(self.neighbours(drawn, options["neighbours"]))

        def at(run: str) -> Ints:
            return communities(graph, self._resolutions[run], options["iterations"], seed)

        return np.array(list(ordered_map(at, runs, threads)))
