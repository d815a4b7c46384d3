"""One algorithm's clusters of cells at each setting, with their stability and separation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.algorithms import leiden
from clustrobust.algorithms.leiden.neighbours import nearest, nearest_among, neighbour_graph
from clustrobust.algorithms.leiden.sweep import communities
from clustrobust.arrays import Floats, Ints
from clustrobust.choice.cells.separation import separations
from clustrobust.choice.groups.grouping import Grouping
from clustrobust.choice.groups.resampling import Contender, draws_of, hold, over_all_items
from clustrobust.parallel import ordered_map
from clustrobust.runs import largest_first

DRAWS, FEWER_DRAWS, MANY_CELLS = 20, 10, 20_000
SPARE_NEIGHBOURS = 10  # beyond twice as many as are needed; hardly a cell then has too few in a draw

Recluster = Callable[[Ints, int, list[str]], Ints]  # as `Contender.recluster`, on one matrix


@dataclass(frozen=True, eq=False)
class CellGrouping(Grouping):
    separation: Floats  # of each cluster
    closest: Ints

    def cluster_columns(self) -> dict[str, Any]:
        return {"separation": self.separation, "closest": pd.arrays.IntegerArray(self.closest + 1, self.closest < 0)}


def cell_groupings(contender: Contender, points: Floats) -> list[CellGrouping]:
    """A run with one cluster is not resampled, and has no stability."""
    contender = contender.fitted(len(points))
    is_leiden = contender.plan.sweep == leiden.METHOD.sweep and not contender.plan.others
    contender.progress("clustering all cells")
    whole, recluster = (_by_leiden if is_leiden else _by_any)(contender, points)
    split = [run for run, labels in whole.items() if labels.max() > 0]
    draws = draws_of(len(points), FEWER_DRAWS if len(points) > MANY_CELLS else DRAWS, contender.seed)
    found = []
    if split:
        for rerun in ordered_map(lambda at: recluster(draws[at], at, split), range(len(draws)), contender.safe_threads):
            found.append(rerun.astype(np.int32))
            contender.progress(f"resample {len(found)} of {len(draws)}")
    reruns = dict(zip(split, over_all_items(found, draws, len(points)) if split else [], strict=True))
    groupings = []
    for run, labels in zip(whole, map(largest_first, whole.values()), strict=True):
        held = hold(labels, reruns.get(run, np.empty((0, len(points)), int)))
        groupings.append(CellGrouping(contender.name, run, labels, *held, len(draws), *separations(points, labels)))
    return groupings


def _by_any(contender: Contender, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    return contender.cluster(points, contender.seed), lambda *arguments: contender.recluster(points, *arguments)


def _by_leiden(contender: Contender, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    """The same runs, from one search for neighbours in place of one for each resample."""
    plan = contender.plan
    count, iterations = plan.options["neighbours"], plan.options["iterations"]
    resolutions = {f"{plan.setting}={value}": value for value in plan.values}
    known = nearest(points, 2 * count + SPARE_NEIGHBOURS, contender.threads)

    def recluster(drawn: Ints, draw: int, runs: list[str]) -> Ints:
        graph = neighbour_graph(nearest_among(points, known, drawn, count))
        return np.array([communities(graph, resolutions[run], iterations, contender.seed_of(draw)) for run in runs])

    graph = neighbour_graph(known[:, :count])
    labels = ordered_map(
        lambda value: communities(graph, value, iterations, contender.seed), plan.values, contender.threads
    )
    return dict(zip(resolutions, labels, strict=True)), recluster
