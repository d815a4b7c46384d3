"""Choosing clusters of cells: the finest level at which all clusters are stable and well separated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms import leiden
from clustrobust.algorithms.leiden.sweep import communities
from clustrobust.graph.neighbours import nearest, nearest_among, neighbour_graph
from clustrobust.parallel import ordered_map
from clustrobust.runs import largest_first
from clustrobust.selection.clusters import Clustering, Verdict
from clustrobust.selection.resampling import SubsetClusterer, cluster_stability, draws_of, over_all_items
from clustrobust.selection.verdicts import STABLE

CELLS_PER_DIMENSION = 4  # with fewer, some direction parts any two sets
FARTHEST = 1000  # for clusters with no spread

DRAWS, FEWER_DRAWS, MANY_CELLS = 20, 10, 20_000
SPARE_NEIGHBOURS = 10  # beyond twice as many as are needed; hardly a cell then has too few in a draw

Recluster = Callable[[Ints, int, list[str]], Ints]  # as `Contender.recluster`, on one matrix

CLEAR, APART, NEARLY_APART = 5, 4, 3.5  # standard deviations; even a flat cloud's halves are only 3.46 apart
_SLICES = "slices of one cloud are about 3 apart"


# How far apart clusters lie. A cloud with no gap can be cut in the same place every time, so stability cannot tell.


class _Cloud(NamedTuple):
    size: int
    centre: Floats
    scatter: Floats


def separations(points: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """Each cluster's distance to its closest other, in standard deviations, and which that is. NaN if it is alone."""
    clouds = [_cloud(points[labels == cluster]) for cluster in range(labels.max() + 1)]
    if len(clouds) < 2:
        return np.full(len(clouds), np.nan), np.full(len(clouds), -1)
    distances = np.full((len(clouds), len(clouds)), np.inf)
    for one, two in combinations(range(len(clouds)), 2):
        distances[one, two] = distances[two, one] = _distance(clouds[one], clouds[two])
    return distances.min(axis=1), distances.argmin(axis=1)


def _cloud(points: Floats) -> _Cloud:
    centred = points - points.mean(axis=0)
    return _Cloud(len(points), points.mean(axis=0), centred.T @ centred)


def _distance(one: _Cloud, two: _Cloud) -> float:
    """Mahalanobis' distance between the centres under the pooled covariance, less what chance adds to it.

    One standard error is taken off too, since among many small clusters some seem far apart. The two halves of one
    Gaussian are 2.65 apart, whatever its shape.
    """
    size, step, noise = one.size + two.size, one.centre - two.centre, 1 / one.size + 1 / two.size
    variances, axes = np.linalg.eigh(one.scatter + two.scatter + np.outer(step, step) / noise)
    dimensions = min(size // CELLS_PER_DIMENSION, int(np.sum(variances > 1e-12 * variances[-1])))
    if not dimensions:
        return 0.0
    # From the share of the pair's scatter that lies between them, which stays defined if neither has any spread.
    between = np.sum((step @ axes[:, -dimensions:]) ** 2 / variances[-dimensions:]) / noise
    square = (size - dimensions - 3) * noise * between / max(1 - between, 1e-12) - dimensions * noise
    distance = np.sqrt(np.clip(square, 0, FARTHEST**2))
    return max(0, distance - np.sqrt(noise + distance**2 / (2 * (size - dimensions))))


# One algorithm's clusters of cells at each setting, with their stability and separation.


@dataclass(frozen=True, eq=False)
class CellClustering(Clustering):
    separation: Floats  # of each cluster
    closest: Ints

    def cluster_columns(self) -> dict[str, Any]:
        return {"separation": self.separation, "closest": pd.arrays.IntegerArray(self.closest + 1, self.closest < 0)}


def cell_clusterings(clusterer: SubsetClusterer, points: Floats) -> list[CellClustering]:
    """A run with one cluster is not resampled, and has no stability."""
    clusterer = clusterer.fitted(len(points))
    is_leiden = clusterer.plan.sweep == leiden.METHOD.sweep and not clusterer.plan.others
    clusterer.progress("clustering all cells")
    whole, recluster = (_by_leiden if is_leiden else _by_any)(clusterer, points)
    split = [run for run, labels in whole.items() if labels.max() > 0]
    draws = draws_of(len(points), FEWER_DRAWS if len(points) > MANY_CELLS else DRAWS, clusterer.seed)
    found = []
    if split:
        for rerun in ordered_map(lambda at: recluster(draws[at], at, split), range(len(draws)), clusterer.safe_threads):
            found.append(rerun.astype(np.int32))
            clusterer.progress(f"resample {len(found)} of {len(draws)}")
    reruns = dict(zip(split, over_all_items(found, draws, len(points)) if split else [], strict=True))
    clusterings = []
    for run, labels in zip(whole, map(largest_first, whole.values()), strict=True):
        held = cluster_stability(labels, reruns.get(run, np.empty((0, len(points)), int)))
        clusterings.append(CellClustering(clusterer.name, run, labels, *held, len(draws), *separations(points, labels)))
    return clusterings


def _by_any(clusterer: SubsetClusterer, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    return clusterer.cluster(points, clusterer.seed), lambda *arguments: clusterer.recluster(points, *arguments)


def _by_leiden(clusterer: SubsetClusterer, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    """The same runs, from one search for neighbours in place of one for each resample."""
    plan = clusterer.plan
    count, iterations = plan.options["neighbours"], plan.options["iterations"]
    resolutions = {f"{plan.setting}={value}": value for value in plan.values}
    known = nearest(points, 2 * count + SPARE_NEIGHBOURS, clusterer.threads)

    def recluster(drawn: Ints, draw: int, runs: list[str]) -> Ints:
        graph = neighbour_graph(nearest_among(points, known, drawn, count))
        return np.array([communities(graph, resolutions[run], iterations, clusterer.seed_of(draw)) for run in runs])

    graph = neighbour_graph(known[:, :count])
    labels = ordered_map(
        lambda value: communities(graph, value, iterations, clusterer.seed), plan.values, clusterer.threads
    )
    return dict(zip(resolutions, labels, strict=True)), recluster


# Whether the cells fall into clusters, and at which level.


def judge_cells(clusterings: Sequence[CellClustering]) -> Verdict:
    """The finest level whose clusters are all stable and clearly apart; or else that with most cells in sound ones."""
    table = pd.DataFrame(map(_row, clusterings))
    clear = (table["stability"] >= STABLE) & (table["separation"] >= CLEAR)
    preference = {
        "clear": table["clusters"] * clear,
        "score": table["score"],
        "stable_share": table["stable_share"],
        "stability": table["stability"].round(2),
        "separation": table["separation"],
    }
    table = table.loc[pd.DataFrame(preference).sort_values(list(preference), ascending=False, kind="stable").index]
    best, resamples = table.iloc[0].to_dict(), clusterings[0].resamples
    if best["score"] > 0:
        return Verdict(True, not clear.any(), _why(best, len(table), resamples, clear.any()), table)
    widest = max(own.separation[own.stability >= STABLE].max(initial=-1) for own in clusterings)
    return Verdict(False, bool(widest >= NEARLY_APART), _why_not(widest, len(table), resamples), table)


def _row(own: CellClustering) -> dict[str, Any]:
    stable, cells = own.stability >= STABLE, len(own.labels)
    return {
        "algorithm": own.algorithm,
        "run": own.run,
        "clusters": len(own.sizes),
        "score": own.sizes[stable & (own.separation >= APART)].sum() / cells,
        "stable_clusters": np.count_nonzero(stable),
        "stable_share": own.sizes[stable].sum() / cells,
        "stability": own.stability.min() if len(own.sizes) else np.nan,
        "separation": own.separation.min() if len(own.sizes) else np.nan,
        "share": own.sizes.sum() / cells,
        "candidate": own.name,
        "useful": stable.any(),
    }


def _why(best: Mapping[Any, Any], count: int, resamples: int, is_clear: bool) -> str:
    least = (
        f"Over {resamples} resamples, the least stable cluster of {best['candidate']} has {best['stability']:.2f}. "
        f"The closest two are {best['separation']:.1f} standard deviations apart, where {_SLICES}."
    )
    if is_clear:
        return f"{least} Of {count} candidates, it is the finest with all clusters stable and {CLEAR} or more apart."
    return (
        f"{least} None of the {count} candidates has all clusters stable and {CLEAR} or more apart. This one has the "
        f"most cells, {best['score']:.0%}, in stable clusters that are {APART} or more from any other."
    )


def _why_not(widest: float, count: int, resamples: int) -> str:
    if widest < 0:
        return f"Each of the {count} candidates has one cluster, or none that is stable over {resamples} resamples."
    return (
        f"Some clusters are stable, but none is more than {widest:.1f} standard deviations from its closest, where "
        f"{APART} are needed and {_SLICES}. The cells may form a gradient, which --take can still divide."
    )


# How clusters split from each level to the next.


def parents_of(clustering: Clustering, previous: Clustering | None) -> pd.DataFrame:
    """For each cluster, the cluster of the previous level that gave it most cells, and their share of it."""
    count = len(clustering.sizes)
    if previous is None or not len(previous.sizes):
        return pd.DataFrame({"parent": pd.array([None] * count, "Int64"), "from_parent": np.nan})
    both = (clustering.labels >= 0) & (previous.labels >= 0)
    shared = np.zeros((count, len(previous.sizes)))
    np.add.at(shared, (clustering.labels[both], previous.labels[both]), 1)
    parents = pd.arrays.IntegerArray(shared.argmax(axis=1) + 1, ~shared.any(axis=1))
    return pd.DataFrame({"parent": parents, "from_parent": shared.max(axis=1) / clustering.sizes})


def tree_of(clusterings: Sequence[Clustering], clusters: Sequence[pd.DataFrame], levels: Sequence[str]) -> pd.DataFrame:
    """The clusters of one algorithm's runs, in the order of its settings."""
    parts = [
        table.join(parents_of(own, previous)).assign(run=own.run, level=level)
        for own, previous, table, level in zip(clusterings, [None, *clusterings], clusters, levels, strict=False)
    ]
    tree = pd.concat(parts, ignore_index=True)
    return tree[["run", *tree.columns.drop("run")]]
