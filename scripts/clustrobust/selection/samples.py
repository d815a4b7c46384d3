"""Choosing clusters of samples by consensus clustering (Monti et al. 2003), tested against null data.

`sample_clusterings` measures one algorithm's candidates, and `judge_samples` gives the verdict on all of them. A *null*
is a random dataset with the same covariance as the data, but no clusters. *PAC* is the proportion of ambiguous pairs of
samples, which are neither nearly always nor hardly ever in the same cluster.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted
from clustrobust.algorithms.hierarchical.sweep import distances_to_merge
from clustrobust.data.batch import BatchModel
from clustrobust.errors import ClustrobustError
from clustrobust.graph.linkage import agglomerate, cut, row_offsets
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import UNCLUSTERED, largest_first
from clustrobust.selection.clusterer import Resampler, SubsetClusterer
from clustrobust.selection.clusters import Clustering, Verdict, rank_candidates
from clustrobust.selection.points import Points, on_sphere
from clustrobust.selection.resampling import ABSENT, cluster_stability, draws_of, over_all_items
from clustrobust.selection.verdicts import SIGNIFICANT, STABLE

MIN_CLUSTER_SIZE = 3  # the samples of a smaller cluster are outliers
LEAST_SILHOUETTE = 0.6  # of the best among the stable candidates
VERY_STABLE = 0.9

DRAWS = 100  # resamples
NULLS = 99

AMBIGUOUS = (0.1, 0.9)  # a pair whose consensus lies between these is ambiguous
UNAMBIGUOUS_PAC = 0.005
LOG_OFFSET = 0.01  # added to a share before taking its logarithm, as it may be 0
BORDERLINE_P = (0.01, 0.1)  # a verdict is borderline if the lowest p lies between these


# Consensus: how often two samples share a cluster, and the clusters that this gives.


def reruns_of(clusterer: SubsetClusterer, matrix: Floats, draws: Ints, runs: Sequence[str]) -> Ints:
    """The labels of every resample, as runs x draws x samples. A linkage computes the distances only once."""
    plan = clusterer.plan
    module, _, linkage = plan.sweep.partition(":")
    if module != distances_to_merge.__module__ or plan.others:
        resampler = Resampler(clusterer, matrix)
        labels = [resampler.recluster(drawn, draw, list(runs)) for draw, drawn in enumerate(draws)]
        return over_all_items(labels, draws, len(matrix))
    distances = distances_to_merge(matrix, plan.options)
    offsets, (first, second) = row_offsets(len(matrix)), np.triu_indices(draws.shape[1], 1)
    trees = (agglomerate(distances[offsets[drawn][first] + drawn[second]], len(drawn), linkage)[0] for drawn in draws)
    return over_all_items([np.array([cut(tree, k) for k in plan.values]) for tree in trees], draws, len(matrix))


def consensus_of(reruns: Ints) -> Floats:
    """For each pair, the share of the draws with both samples that put them together. `reruns` is draws x samples."""
    draws, samples = np.nonzero(reruns >= 0)
    clusters = np.unique(draws * (reruns.max() + 1) + reruns[draws, samples], return_inverse=True)[1]
    members = np.zeros((clusters.max(initial=0) + 1, reruns.shape[1]), np.float32)  # exact, for counts
    members[clusters, samples] = 1
    drawn = (reruns != ABSENT).astype(np.float32)
    return (members.T @ members).astype(float) / np.maximum(drawn.T @ drawn, 1)


def ambiguity(consensus: Floats) -> float:
    """PAC: the share of pairs that are neither nearly always nor hardly ever together."""
    pairs = squareform(consensus, checks=False)
    return float(np.mean((pairs > AMBIGUOUS[0]) & (pairs < AMBIGUOUS[1])))


def consensus_labels(consensus: Floats, count: int) -> Ints:
    """Average linkage on 1 - consensus, cut into `count` clusters, without the outliers."""
    labels = cut(agglomerate(1 - squareform(consensus, checks=False), len(consensus), "average")[0], count)
    return largest_first(np.where(np.bincount(labels)[labels] >= MIN_CLUSTER_SIZE, labels, UNCLUSTERED))


# One algorithm's consensus clusters at each setting, on the samples and on null data.


@dataclass(frozen=True, eq=False)
class SampleClustering(Clustering):
    """In `pac` and `explained`, the first value is the data's and any others are the nulls'."""

    silhouette: float
    pac: Floats
    explained: Floats  # see `explained_share`; NaN if there are not two clusters

    def cluster_columns(self) -> dict[str, Any]:
        return consensus_columns(self.labels, self.reruns)


def consensus_columns(labels: Ints, reruns: Ints) -> dict[str, Any]:
    consensus = consensus_of(reruns)
    blocks = (consensus[np.ix_(labels == cluster, labels == cluster)] for cluster in range(labels.max() + 1))
    return {"consensus": [squareform(block, checks=False).mean() if len(block) > 1 else np.nan for block in blocks]}


def sample_clusterings(clusterer: SubsetClusterer, points: Points) -> list[SampleClustering]:
    """The nulls are put on the sphere, resampled and clustered in exactly the same way as the data."""
    matrix = points.coordinates
    clusterer, draws = clusterer.fitted(len(matrix)), draws_of(len(matrix), DRAWS, clusterer.seed)
    sphere = on_sphere(matrix)
    counts = {run: max(1, labels.max() + 1) for run, labels in clusterer.cluster(sphere, clusterer.seed).items()}

    components, batches = components_of(matrix), points.batch_model
    spectrum = (components**2).sum(axis=1)

    def consensus_runs(samples: Floats) -> Iterator[tuple[Ints, Ints, tuple[float, float]]]:
        """For each run: the resamples' labels, the consensus labels, and PAC with the explained share."""
        by_run = reruns_of(replace(clusterer, threads=1), on_sphere(samples), draws, list(counts))
        for reruns, count in zip(by_run, counts.values(), strict=True):
            consensus = consensus_of(reruns)
            labels = consensus_labels(consensus, min(count, len(samples)))
            # Not on the sphere, where an elongated cloud is drawn towards two poles and looks like two clusters.
            yield reruns, labels, (ambiguity(consensus), explained_share(samples, labels, spectrum))

    def null_scores(number: int) -> list[tuple[float, float]]:
        null = null_dataset(components, batches, generator(clusterer.seed, "null", number))
        return [scores for _, _, scores in consensus_runs(null)]

    nulls = []
    for scores_by_run in ordered_map(null_scores, range(NULLS if clusterer.with_nulls else 0), clusterer.safe_threads):
        nulls.append(scores_by_run)
        clusterer.progress(f"random dataset {len(nulls)} of {NULLS}")
    clusterings, distances = [], np.sqrt(np.maximum(0, 2 - 2 * sphere @ sphere.T))
    for position, (run, (reruns, labels, scores)) in enumerate(zip(counts, consensus_runs(matrix), strict=True)):
        pac, explained = np.array([scores, *(null[position] for null in nulls)]).T
        measures = *cluster_stability(labels, reruns), reruns, silhouette(distances, labels), pac, explained
        clusterings.append(SampleClustering(clusterer.name, run, labels, *measures))
    return clusterings


def silhouette(distances: Floats, labels: Ints) -> float:
    """The mean silhouette (Rousseeuw 1987), in which a sample without a cluster counts as 0."""
    from sklearn.metrics import silhouette_score  # slow to import, and the later jobs do not need it

    if labels.max() < 1:
        return np.nan
    inside = np.flatnonzero(labels >= 0)
    among = distances[np.ix_(inside, inside)]
    np.fill_diagonal(among, 0)
    return float(silhouette_score(among, labels[inside], metric="precomputed") * len(inside) / len(labels))


def components_of(matrix: Floats) -> Floats:
    """The principal axes of centred samples x genes, each times its singular value."""
    _, lengths, axes = np.linalg.svd(matrix, full_matrices=False)
    return (lengths[:, None] * axes)[lengths > 1e-7 * lengths[0]][: len(matrix) - 1]


def null_dataset(components: Floats, removed: BatchModel, random: np.random.Generator) -> Floats:
    """Samples from one Gaussian cloud, rotated so that the genes have exactly the data's means and covariance.

    The batches that were `removed` from the data are removed from it too.
    """
    normal: Floats = random.normal(size=(len(removed.conditions), len(components)))
    if removed.batches:
        normal = removed.without_batches(normal.T).T
    scores, triangle = np.linalg.qr(normal - normal.mean(axis=0))
    return (scores * np.sign(np.diag(triangle))) @ components


def explained_share(points: Floats, labels: Ints, spectrum: Floats) -> float:
    """The sum of squares between the clusters, as a share of the maximum for that number of clusters.

    The maximum for k clusters is the sum of squares along the first k - 1 principal axes. `spectrum` has each axis's.
    """
    if labels.max() < 1:
        return np.nan
    members = labels == np.arange(labels.max() + 1)[:, None]
    sums, sizes = members @ points, members.sum(axis=1)
    between = (sums**2).sum(axis=1) @ (1 / sizes) - (sums.sum(axis=0) ** 2).sum() / sizes.sum()
    return float(between / spectrum[: labels.max()].sum())


# The verdict.


def judge_samples(clusterings: Sequence[SampleClustering]) -> Verdict:
    """There are clusters if any candidate is significant. That says little about their number, which is chosen next.

    After the chosen candidate come the others whose clusters are all stable, by silhouette, and then the most stable.
    """
    tested = {position: clustering for position, clustering in enumerate(clusterings) if len(clustering.pac) > 1}
    if not tested:
        raise ClustrobustError("No algorithm that is tested against random data has a result. Give --algorithms.")
    p_values = dict(zip(tested, adjusted_p(list(tested.values())), strict=True))
    table = pd.DataFrame(
        _candidate_row(clustering, p_values.get(at, np.nan)) for at, clustering in enumerate(clusterings)
    )
    # By default, average linkage is there to find a clear small class. Where it is less sure, it splits off outliers.
    is_eligible = (table["algorithm"] != "average") | table["p"].notna() | (table["pac"] <= UNAMBIGUOUS_PAC)
    is_stable = is_eligible & (table["stability"] >= STABLE)
    order = (
        table["silhouette"].where(is_stable).round(9),
        table["stability"].where(is_eligible).round(9),
        table["score"],
    )
    table = rank_candidates(table, *order)
    table = rank_candidates(table, pd.Series(table.index == _chosen(table.loc[is_stable]), table.index))
    best, clearest = table.iloc[0].to_dict(), table.sort_values("p", kind="stable").iloc[0].to_dict()
    if clearest["clusters"] < 2:
        return Verdict(False, False, "No candidate finds two clusters. Each only splits off outliers.", "", table)
    p, evidence = _describe_p(clearest, len(tested)), _evidence(clearest, next(iter(tested.values())))
    if clearest["p"] >= SIGNIFICANT:
        return Verdict(False, bool(clearest["p"] <= BORDERLINE_P[1]), _why_not(clearest, p), evidence, table)
    borderline = clearest["p"] > BORDERLINE_P[0] or best["stability"] < STABLE
    return Verdict(True, bool(borderline), _why(best, p, len(table)), evidence, table)


def _chosen(stable: pd.DataFrame) -> Any:
    """The finest of the candidates whose clusters are all stable, if there are any.

    Even one class can be cut in the same place every time, which lowers the silhouette. So that must not be far below
    the best. And to replace a candidate that leaves no doubt, a finer one must be as well separated, or very stable.
    """
    if stable.empty:
        return None
    silhouettes, is_unambiguous = stable["silhouette"], stable["pac"] <= UNAMBIGUOUS_PAC
    is_allowed = is_unambiguous | (silhouettes >= min(silhouettes.max(), LEAST_SILHOUETTE * silhouettes.max()))
    if is_unambiguous.any():
        to_beat = silhouettes[stable["clusters"][is_unambiguous].idxmax()]
        is_allowed &= (silhouettes >= to_beat) | (stable["stability"] >= VERY_STABLE)
    return stable["clusters"][is_allowed].idxmax()


def adjusted_p(clusterings: Sequence[SampleClustering]) -> Floats:
    """Each candidate's p-value, corrected for multiple testing (Westfall & Young 1993).

    It is the share of datasets in which any candidate's explained share stands out as far as this one's does in the
    real data. Low ambiguity would be weaker evidence, since an elongated cloud is cut in the same place every time.
    """
    logs = np.ma.masked_invalid([_log_unexplained(clustering) for clustering in clusterings])  # candidates x datasets
    deviations = (logs.mean(axis=1, keepdims=True) - logs) / np.maximum(logs.std(axis=1, keepdims=True), 1e-9)
    extremeness = deviations.filled(-np.inf).round(9)
    real, nulls = extremeness[:, 0], extremeness[:, 1:].max(axis=0)
    return (1 + np.sum(nulls >= real[:, None], axis=1)) / (1 + len(nulls))


def _log_unexplained(clustering: SampleClustering) -> Floats:
    return np.log(1 - clustering.explained + LOG_OFFSET)


def _candidate_row(clustering: SampleClustering, p: float) -> dict[str, Any]:
    logs = pd.Series(_log_unexplained(clustering))  # whose mean, without any nulls, is NaN
    return {
        "algorithm": clustering.algorithm,
        "run": clustering.run,
        "clusters": len(clustering.sizes),
        "score": logs[1:].mean() - logs[0],
        "p": p,
        "pac": clustering.pac[0],
        "null_pac": pd.Series(clustering.pac[1:]).mean(),
        "explained": clustering.explained[0],
        "null_explained": pd.Series(clustering.explained[1:]).mean(),
        "stability": clustering.stability.min() if len(clustering.sizes) > 1 else np.nan,
        "share": np.mean(clustering.labels >= 0),
        "candidate": clustering.name,
        "useful": len(clustering.sizes) > 1,
        "silhouette": clustering.silhouette,
    }


def _why(best: Mapping[Any, Any], p: str, count: int) -> str:
    tried = f"Of {counted(count, 'candidate')} (algorithms and settings)"
    if best["stability"] >= STABLE:
        rule = (
            f"{tried}, {best['candidate']} has the most clusters while keeping them all stable and well separated "
            f"(silhouette {best['silhouette']:.2f})."
        )
    else:
        rule = f"{tried}, none has only stable clusters, and {best['candidate']} comes closest."
    return f"The samples form clearer groups than random data with the same covariance do ({p}). {rule}"


def _why_not(nearest: Mapping[Any, Any], p: str) -> str:
    return (
        "No candidate separates the samples significantly better than in random data with the same covariance "
        f"(p < {SIGNIFICANT}). {nearest['candidate']} comes closest ({p})."
    )


def _describe_p(row: Mapping[Any, Any], count: int) -> str:
    if count == 1:
        return f"p = {row['p']:.2f}"
    return f"p = {row['p']:.2f}, corrected for testing {count} candidates"


def _evidence(row: Mapping[Any, Any], example: SampleClustering) -> str:
    """`example` gives the numbers of resamples and nulls, which are the same for all candidates."""
    return (
        f"The lowest p is that of {row['candidate']}. The variance between its clusters is {row['explained']:.0%} of "
        f"the maximum possible, against {row['null_explained']:.0%} in {len(example.pac) - 1} random datasets. Over "
        f"{example.resamples} resamples, {row['pac']:.0%} of the pairs of samples are ambiguous (sometimes clustered "
        f"together and sometimes not), against {row['null_pac']:.0%} in the random data."
    )
