"""Running one algorithm on some of a dataset's samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clustrobust.algorithms.fitting import cluster_count, rescale
from clustrobust.algorithms.plan import Plan
from clustrobust.algorithms.running import Swept, run_plan
from clustrobust.arrays import Floats, Ints
from clustrobust.choice.genes.modules import standardised
from clustrobust.choice.wishes import LEAST_SIZE
from clustrobust.data.expression import Expression
from clustrobust.data.rows import usable_rows
from clustrobust.graph.edges import build_graph
from clustrobust.runs import Run

FEWEST_VALUES = 3  # for a correlation to mean anything


@dataclass(frozen=True, eq=False)
class Clusterer:
    """Its runs are over the rows of `data.matrix`."""

    plan: Plan
    data: Expression
    seed: int
    threads: int = 1
    threshold: float | None = None  # of the correlation graph, for a method that needs one
    signed: bool = False
    plugin_folder: Path = Path()

    def on(self, samples: Ints) -> Swept:
        """Genes are standardised within these samples, so that the algorithm learns nothing of the others."""
        whole = self.data.matrix
        least = max(FEWEST_VALUES, math.ceil(self.data.min_samples * len(samples) / whole.shape[1]))
        rows = np.flatnonzero(usable_rows(whole[:, samples], least))
        matrix = standardised(whole[np.ix_(rows, samples)])
        graph = build_graph(matrix, least, self.threshold, self.signed, self.threads) if self.threshold else None
        part = Expression([""] * len(whole), [], [], rows, matrix, least)
        return run_plan(
            self._fitted(), part, seed=self.seed, threads=self.threads, graph=graph, plugin_folder=self.plugin_folder
        )

    def only(self, runs: Sequence[Run]) -> "Clusterer":
        """With just the values that those runs have."""

        def used(name: str) -> list[object]:
            return [value for value in self._fitted().values_of(name) if value in [run.settings[name] for run in runs]]

        others = {name: used(name) for name in self.plan.others}
        return replace(self, plan=replace(self._fitted(), values=used(self.plan.setting), others=others))

    def of_matrix(self, matrix: Floats) -> "Clusterer":
        return replace(self, data=replace(self.data, matrix=matrix))

    def _fitted(self) -> Plan:
        """Without the default values whose clusters would on average be too small for modules."""
        plan = self.plan
        if not (plan.counts_clusters and plan.scalable):
            return plan
        values = [value for value in plan.values if cluster_count(value) * LEAST_SIZE <= len(self.data.matrix)]
        return replace(plan, values=values or [rescale(plan.values[0], 0)], scalable=False)
