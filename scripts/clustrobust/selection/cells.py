"""Choosing clusters of cells: the finest clustering whose clusters are all stable and well separated.

`cell_clusterings` measures one algorithm's candidates, and `judge_cells` gives the verdict on all of them. Stability
alone is not enough, because a continuous cloud of cells can be cut in the same place every time. `separations`
therefore measures how far apart the clusters lie.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted
from clustrobust.algorithms import leiden
from clustrobust.algorithms.leiden.sweep import communities
from clustrobust.graph.neighbours import nearest, nearest_among, neighbour_graph
from clustrobust.parallel import ordered_map
from clustrobust.runs import largest_first
from clustrobust.selection.clusters import Clustering, Verdict, cluster_table, rank_candidates
from clustrobust.selection.resampling import SubsetClusterer, cluster_stability, draws_of, over_all_items, rerun_seed
from clustrobust.selection.verdicts import STABLE

DRAWS = 20  # resamples
FEWER_DRAWS = 10  # to save time, when there are more than MANY_CELLS
MANY_CELLS = 20_000
SPARE_NEIGHBOURS = 10  # beyond twice as many as are needed, so that hardly any cell has too few in a resample

# Separations, in standard deviations. Even the two halves of a uniform cloud are only 3.46 apart.
WELL_SEPARATED = 5
SEPARATED = 4
NEARLY_SEPARATED = 3.5
MAX_SEPARATION = 1000  # for clusters with no spread
CELLS_PER_DIMENSION = 4  # with fewer cells, some direction separates any two sets

_ONE_POPULATION = "For comparison, cutting one continuous population in two gives a distance of about 3."

Recluster = Callable[[Ints, int, list[str]], Ints]  # `SubsetClusterer.recluster`, with the matrix already given


@dataclass(frozen=True, eq=False)
class CellClustering(Clustering):
    separation: Floats  # of each cluster
    closest: Ints  # each cluster's closest other, or -1

    def cluster_columns(self) -> dict[str, Any]:
        return {"separation": self.separation, "closest": pd.arrays.IntegerArray(self.closest + 1, self.closest < 0)}


def cell_clusterings(clusterer: SubsetClusterer, points: Floats) -> list[CellClustering]:
    """One algorithm's clusters at each setting. A run with one cluster is not resampled, and has no stability."""
    clusterer = clusterer.fitted(len(points))
    clusterer.progress("clustering all cells")
    if clusterer.plan.sweep == leiden.METHOD.sweep and not clusterer.plan.others:
        labels_by_run, recluster = _by_leiden(clusterer, points)
    else:
        labels_by_run, recluster = _by_any_algorithm(clusterer, points)

    draws = draws_of(len(points), FEWER_DRAWS if len(points) > MANY_CELLS else DRAWS, clusterer.seed)
    runs = [run for run, labels in labels_by_run.items() if labels.max() > 0]
    reruns = {}
    if runs:
        by_draw = []
        numbers = range(len(draws))
        for rerun in ordered_map(lambda draw: recluster(draws[draw], draw, runs), numbers, clusterer.safe_threads):
            by_draw.append(rerun.astype(np.int32))
            clusterer.progress(f"resample {len(by_draw)} of {len(draws)}")
        reruns = dict(zip(runs, over_all_items(by_draw, draws, len(points)), strict=True))

    clusterings = []
    for run, raw_labels in labels_by_run.items():
        labels = largest_first(raw_labels)
        stability, confidence = cluster_stability(labels, reruns.get(run, np.empty((0, len(points)), int)))
        separation, closest = separations(points, labels)
        clusterings.append(
            CellClustering(clusterer.name, run, labels, stability, confidence, len(draws), separation, closest)
        )
    return clusterings


def _by_any_algorithm(clusterer: SubsetClusterer, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    """Each run's labels for all cells, and a function that clusters a resample."""
    return clusterer.cluster(points, clusterer.seed), partial(clusterer.recluster, points)


def _by_leiden(clusterer: SubsetClusterer, points: Floats) -> tuple[dict[str, Ints], Recluster]:
    """As `_by_any_algorithm`, but with one search for neighbours in place of one for each resample."""
    plan = clusterer.plan
    count, iterations = plan.options["neighbours"], plan.options["iterations"]
    resolutions = {f"{plan.setting}={value}": value for value in plan.values}
    neighbours = nearest(points, 2 * count + SPARE_NEIGHBOURS, clusterer.threads)

    def recluster(drawn: Ints, draw: int, runs: list[str]) -> Ints:
        graph = neighbour_graph(nearest_among(points, neighbours, drawn, count))
        seed = rerun_seed(clusterer.seed, draw)
        return np.array([communities(graph, resolutions[run], iterations, seed) for run in runs])

    graph = neighbour_graph(neighbours[:, :count])
    labels = ordered_map(
        lambda value: communities(graph, value, iterations, clusterer.seed), plan.values, clusterer.threads
    )
    return dict(zip(resolutions, labels, strict=True)), recluster


# The verdict.


def judge_cells(clusterings: Sequence[CellClustering]) -> Verdict:
    """Prefer the finest candidate whose clusters are all stable and well separated.

    Failing that, prefer the one with the highest score, which is the share of cells in stable, separated clusters.
    """
    table = pd.DataFrame(map(_candidate_row, clusterings))
    is_clear = (table["stability"] >= STABLE) & (table["separation"] >= WELL_SEPARATED)
    table = rank_candidates(
        table,
        table["clusters"].where(is_clear, 0),
        table["score"],
        table["stable_share"],
        table["stability"].round(2),
        table["separation"],
    )
    best, resamples = table.iloc[0].to_dict(), clusterings[0].resamples
    if best["score"] > 0:
        return Verdict(True, not is_clear.any(), _why(best, len(table), is_clear.any()), _evidence(best), table)
    widest = max(clustering.separation[clustering.stability >= STABLE].max(initial=-1) for clustering in clusterings)
    return Verdict(False, bool(widest >= NEARLY_SEPARATED), _why_not(widest, len(table), resamples), "", table)


def _candidate_row(clustering: CellClustering) -> dict[str, Any]:
    stable, cells = clustering.stability >= STABLE, len(clustering.labels)
    return {
        "algorithm": clustering.algorithm,
        "run": clustering.run,
        "clusters": len(clustering.sizes),
        "score": clustering.sizes[stable & (clustering.separation >= SEPARATED)].sum() / cells,
        "stable_clusters": np.count_nonzero(stable),
        "stable_share": clustering.sizes[stable].sum() / cells,
        "stability": clustering.stability.min() if len(clustering.sizes) else np.nan,
        "separation": clustering.separation.min() if len(clustering.sizes) else np.nan,
        "share": clustering.sizes.sum() / cells,
        "candidate": clustering.name,
        "useful": stable.any(),
    }


def _why(best: Mapping[Any, Any], count: int, is_clear: bool) -> str:
    tried = f"{counted(count, 'candidate')} (algorithms and settings)"
    aim = f"stable and well separated (at least {WELL_SEPARATED} standard deviations apart)"
    if is_clear:
        return f"Of {tried}, {best['candidate']} gives the most clusters while keeping all of them {aim}."
    return (
        f"Of {tried}, none gives clusters that are all {aim}. {best['candidate']} was chosen because it puts the most "
        f"cells ({best['score']:.0%}) in stable clusters that are at least {SEPARATED} standard deviations from any "
        "other."
    )


def _evidence(best: Mapping[Any, Any]) -> str:
    return (
        f"Its two closest clusters are {best['separation']:.1f} standard deviations apart. {_ONE_POPULATION} The "
        f"lowest stability of any of its clusters is {best['stability']:.2f}, on a scale from 0 to 1."
    )


def _why_not(widest: float, count: int, resamples: int) -> str:
    """`widest` is the highest separation of any stable cluster, and negative if none is stable."""
    if widest < 0:
        return (
            f"No stable cluster was found among {counted(count, 'candidate')}. Each either gives a single cluster, or "
            f"gives clusters that do not reappear reliably when some cells are left out ({resamples} resamples)."
        )
    return (
        f"Some clusters are stable, but they are not separated. None is more than {widest:.1f} standard deviations "
        f"from its closest neighbour, and {SEPARATED} are needed. {_ONE_POPULATION} The cells may form a gradient, "
        "which you can still divide with --take."
    )


# Separation.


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
    for first, second in combinations(range(len(clouds)), 2):
        distances[first, second] = distances[second, first] = _distance(clouds[first], clouds[second])
    return distances.min(axis=1), distances.argmin(axis=1)


def _cloud(points: Floats) -> _Cloud:
    centred = points - points.mean(axis=0)
    return _Cloud(len(points), points.mean(axis=0), centred.T @ centred)


def _distance(first: _Cloud, second: _Cloud) -> float:
    """Mahalanobis' distance between the centres under the pooled covariance, minus what chance adds to it.

    One standard error is taken off too, since among many small clusters some seem far apart. The two halves of one
    Gaussian are 2.65 apart, whatever its shape.
    """
    size, step, noise = first.size + second.size, first.centre - second.centre, 1 / first.size + 1 / second.size
    variances, axes = np.linalg.eigh(first.scatter + second.scatter + np.outer(step, step) / noise)
    dimensions = min(size // CELLS_PER_DIMENSION, int(np.sum(variances > 1e-12 * variances[-1])))
    if not dimensions:
        return 0.0
    # From the share of the pair's scatter that lies between them, which stays defined if neither has any spread.
    between = np.sum((step @ axes[:, -dimensions:]) ** 2 / variances[-dimensions:]) / noise
    square = (size - dimensions - 3) * noise * between / max(1 - between, 1e-12) - dimensions * noise
    distance = np.sqrt(np.clip(square, 0, MAX_SEPARATION**2))
    return max(0, distance - np.sqrt(noise + distance**2 / (2 * (size - dimensions))))


# The cluster tree: how clusters split from one setting to the next.


def tree_of(clusterings: Sequence[Clustering], levels: Mapping[str, str]) -> pd.DataFrame:
    """A row for each cluster of one algorithm's runs, in the order of its settings. `levels` is by candidate name."""
    parts, previous = [], None
    for clustering in clusterings:
        table = cluster_table(clustering).join(_parents(clustering, previous))
        parts.append(table.assign(run=clustering.run, level=levels.get(clustering.name, "")))
        previous = clustering
    tree = pd.concat(parts, ignore_index=True)
    return tree[["run", *tree.columns.drop("run")]]


def _parents(clustering: Clustering, previous: Clustering | None) -> pd.DataFrame:
    """For each cluster, the cluster of the previous run that gave it most cells, and their share of it."""
    count = len(clustering.sizes)
    if previous is None or not len(previous.sizes):
        return pd.DataFrame({"parent": pd.array([None] * count, "Int64"), "from_parent": np.nan})
    both = (clustering.labels >= 0) & (previous.labels >= 0)
    shared = np.zeros((count, len(previous.sizes)))
    np.add.at(shared, (clustering.labels[both], previous.labels[both]), 1)
    parents = pd.arrays.IntegerArray(shared.argmax(axis=1) + 1, ~shared.any(axis=1))
    return pd.DataFrame({"parent": parents, "from_parent": shared.max(axis=1) / clustering.sizes})
