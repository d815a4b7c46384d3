"""Choosing clusters of cells: divide them too finely, and merge the pieces that are not separated.

`cell_clusterings` measures one algorithm's candidates, and `judge_cells` gives the verdict on all of them. Stability
alone is not enough, because a continuous cloud of cells can be cut in the same place every time. The answer is
therefore a *merged* candidate, such as `separation=5`, whose clusters were merged until they were that many standard
deviations apart. The algorithm's plain runs are candidates too, for `--take`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.candidates import MERGED_RUNS
from clustrobust.parallel import ordered_map
from clustrobust.runs import UNCLUSTERED, largest_first
from clustrobust.selection.clusterer import Resampler, SubsetClusterer
from clustrobust.selection.clusters import Clustering, Verdict, cluster_table, rank_candidates
from clustrobust.selection.points import Points, on_sphere
from clustrobust.selection.resampling import cluster_stability, contingency, draws_of, over_all_items
from clustrobust.selection.separation import merged, separations
from clustrobust.selection.verdicts import DISSOLVED, STABLE

DRAWS = 20  # resamples
# To save time above MANY_CELLS: the resamples of the merged candidates, and those of the plain runs.
MANY_CELLS, FEWER_DRAWS, FEWEST_DRAWS = 20_000, 10, 5
RARE_SIZES = range(4, 16)  # of the groups that are too small for a graph of 15 neighbours to tell apart

# Separations, in standard deviations. Even the two halves of a uniform cloud are only 3.46 apart.
WELL_SEPARATED = 5
AFTER_HARMONY = 4.5  # in place of that, since Harmony also draws similar cell types together
SEPARATED = 4
NEARLY_SEPARATED = 3.5

_ONE_POPULATION = "For comparison, cutting one continuous population in two gives a distance of about 3."


@dataclass(frozen=True, eq=False)
class CellClustering(Clustering):
    separation: Floats  # of each cluster
    closest: Ints  # each cluster's closest other, or -1
    aim: float  # the separation that is asked of the answer

    def cluster_columns(self) -> dict[str, Any]:
        return separation_columns(self.separation, self.closest)


def separation_columns(separation: Floats, closest: Ints) -> dict[str, Any]:
    return {"separation": separation, "closest": pd.arrays.IntegerArray(closest + 1, closest < 0)}


def cell_clusterings(clusterer: SubsetClusterer, points: Points) -> list[CellClustering]:
    """One algorithm's merged candidates, coarsest first, and its plain runs. A run of one cluster is not resampled."""
    matrix = points.coordinates
    clusterer = clusterer.fitted(len(matrix))
    clusterer.progress("clustering all cells")
    resampler = Resampler(clusterer, on_sphere(matrix) if clusterer.is_leiden else matrix)
    labels_by_run = {run: largest_first(labels) for run, labels in resampler.cluster().items()}
    finest = max(reversed(labels_by_run), key=lambda run: labels_by_run[run].max())
    plain = [finest, *(run for run, labels in labels_by_run.items() if labels.max() > 0 and run != finest)]
    pieces = with_rare_groups(labels_by_run[finest], resampler.neighbours(np.arange(len(matrix))))

    counts = (FEWER_DRAWS, FEWEST_DRAWS) if len(matrix) > MANY_CELLS else (DRAWS, DRAWS)
    draws, plain_count = draws_of(len(matrix), counts[0], clusterer.seed), counts[1]

    def resample(draw: int) -> tuple[Ints, Ints]:
        drawn = draws[draw]
        labels = resampler.recluster(drawn, draw, plain if draw < plain_count else [finest])
        drawn_pieces = with_rare_groups(labels[0], resampler.neighbours(drawn))
        levels = list(merged(matrix[drawn], drawn_pieces, sorted(MERGED_RUNS.values())))
        return labels.astype(np.int32), np.array(levels[::-1], np.int32)

    by_draw = []
    for result in ordered_map(resample, range(len(draws)), clusterer.safe_threads):
        by_draw.append(result)
        clusterer.progress(f"resample {len(by_draw)} of {len(draws)}")
    of_plain, of_merged = zip(*by_draw, strict=True)
    reruns = dict(zip(MERGED_RUNS, over_all_items(of_merged, draws, len(matrix)), strict=True))
    labels_by_run = {run: majority_clusters(pieces, reruns[run]) for run in MERGED_RUNS} | labels_by_run
    reruns |= zip(plain, over_all_items(of_plain[:plain_count], draws[:plain_count], len(matrix)), strict=True)

    clusterings, aim = [], AFTER_HARMONY if points.removed_batches else WELL_SEPARATED
    for run, labels in labels_by_run.items():
        of_run = reruns.get(run, np.empty((0, len(matrix)), np.int32))
        measures = cluster_stability(labels, of_run if labels.max() > 0 else of_run[:0])
        clusterings.append(
            CellClustering(clusterer.name, run, labels, *measures, of_run, *separations(matrix, labels), aim)
        )
    return clusterings


def with_rare_groups(labels: Ints, neighbours: Ints) -> Ints:
    """The labels, with a cluster of its own for each small group of cells whose nearest neighbours are each other."""
    count = len(labels)
    for nearest in (neighbours[:, : size - 1] for size in RARE_SIZES):
        edges = np.ones(nearest.size), nearest.ravel(), np.arange(count + 1) * nearest.shape[1]
        groups = connected_components(csr_array(edges, (count, count)), connection="strong")[1]
        is_closed = np.bincount(groups, (groups[nearest] != groups[:, None]).any(axis=1)) == 0
        is_rare = is_closed & (np.bincount(groups) <= RARE_SIZES[-1])
        labels = np.where(is_rare[groups], labels.max() + 1 + groups, labels)
    return largest_first(labels)


def majority_clusters(pieces: Ints, reruns: Ints) -> Ints:
    """Join the pieces that most resamples put together, and move each cell to the cluster that it is most often in.

    A single merging would do, were it not that one chance merge can set off others. `reruns` is draws x cells.
    """
    if pieces.max() < 1:
        return pieces
    tables = [contingency(pieces, rerun) for rerun in reruns]
    together = sum(table @ table.T for table in tables)
    pairs = sum(np.outer(table.sum(axis=1), table.sum(axis=1)) for table in tables)
    tree = linkage(1 - squareform(together / np.maximum(pairs, 1), checks=False), "average")
    labels = np.append(fcluster(tree, 0.5, "distance") - 1, UNCLUSTERED)[pieces]

    votes = 1e-9 * (labels[:, None] == np.arange(labels.max() + 1))  # for a cell that no resample has
    for rerun in reruns:
        table = contingency(labels, rerun).T
        votes[rerun >= 0] += (table / np.maximum(table.sum(axis=1, keepdims=True), 1))[rerun[rerun >= 0]]
    return largest_first(np.where(labels < 0, UNCLUSTERED, votes.argmax(axis=1)))


# The verdict.


def judge_cells(clusterings: Sequence[CellClustering]) -> Verdict:
    """Prefer the merged candidate whose threshold is nearest to the aim, among those that show structure.

    To do so, its threshold must be at least SEPARATED, and two of its clusters must not dissolve in the resamples.
    """
    table, aim = pd.DataFrame(map(_candidate_row, clusterings)), clusterings[0].aim
    thresholds = table["run"].map(MERGED_RUNS)
    divides = pd.Series([np.count_nonzero(clustering.stability >= DISSOLVED) > 1 for clustering in clusterings])
    shows_structure = divides & (thresholds >= SEPARATED)
    nearness = -np.abs(np.log(thresholds / aim))  # missing for a plain run, which therefore comes last
    table = rank_candidates(
        table, shows_structure, table["clusters"] > 1, nearness, table["score"], table["stable_share"]
    )
    if not shows_structure.any():
        return Verdict(False, bool((divides & (thresholds >= NEARLY_SEPARATED)).any()), _why_not(), "", table)
    best = table.iloc[0].to_dict()
    borderline = MERGED_RUNS[best["run"]] < aim or best["stable_clusters"] < 2
    return Verdict(True, borderline, _why(best, aim), _evidence(best), table)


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


def _why(best: Mapping[Any, Any], aim: float) -> str:
    threshold = MERGED_RUNS[best["run"]]
    text = (
        f"The cells were divided finely by {best['algorithm']}, and the closest clusters were merged until all were "
        f"{threshold} standard deviations apart. The answer is what most resamples of the cells agree on."
    )
    return text if threshold == aim else f"{text} At the usual distance of {aim}, no two clusters remain."


def _evidence(best: Mapping[Any, Any]) -> str:
    return (
        f"The two closest clusters are {best['separation']:.1f} standard deviations apart. {_ONE_POPULATION} The "
        f"lowest stability of any cluster is {best['stability']:.2f}, on a scale from 0 to 1."
    )


def _why_not() -> str:
    return (
        f"The cells were divided finely, but no two groups of them are reliably {SEPARATED} standard deviations apart. "
        f"{_ONE_POPULATION} The cells may form a gradient, which you can still divide with --take."
    )


# The cluster tree: how clusters split from one setting to the next.


def tree_of(clusterings: Sequence[Clustering], levels: Mapping[str, str]) -> pd.DataFrame:
    """A row for each cluster of one algorithm's candidates. The merged ones form one tree, and the plain runs another.

    `levels` is by candidate name.
    """
    parts = []
    previous: dict[bool, Clustering] = {}
    for clustering in clusterings:
        is_merged = clustering.run in MERGED_RUNS
        table = cluster_table(clustering).join(_parents(clustering, previous.get(is_merged)))
        parts.append(table.assign(run=clustering.run, level=levels.get(clustering.name, "")))
        previous[is_merged] = clustering
    tree = pd.concat(parts, ignore_index=True)
    return tree[["run", *tree.columns.drop("run")]]


def _parents(clustering: Clustering, previous: Clustering | None) -> pd.DataFrame:
    """For each cluster, the cluster of the previous run that gave it most cells, and their share of it."""
    count = len(clustering.sizes)
    if previous is None or not len(previous.sizes):
        return pd.DataFrame({"parent": pd.array([None] * count, "Int64"), "from_parent": np.nan})
    shared = contingency(clustering.labels, previous.labels)
    parents = pd.arrays.IntegerArray(shared.argmax(axis=1) + 1, ~shared.any(axis=1))
    return pd.DataFrame({"parent": parents, "from_parent": shared.max(axis=1) / clustering.sizes})
