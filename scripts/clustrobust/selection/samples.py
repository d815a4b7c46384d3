"""Choosing clusters of samples by consensus clustering (Monti et al. 2003), tested against null data.

`sample_points` selects the genes, `sample_clusterings` measures one algorithm's candidates, and `judge_samples` gives
the verdict on all of them. A *null* is a random dataset with the same covariance as the data, but no clusters. *PAC* is
the proportion of ambiguous pairs of samples, which are neither nearly always nor hardly ever in the same cluster.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted
from clustrobust.algorithms.hierarchical.sweep import distances_to_merge
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.missing import fill_missing
from clustrobust.errors import InputError, TooLargeError
from clustrobust.graph.linkage import agglomerate, cut, row_offsets
from clustrobust.io.notes import listing
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import UNCLUSTERED, largest_first
from clustrobust.selection.clusters import Clustering, Verdict, rank_candidates
from clustrobust.selection.resampling import ABSENT, SubsetClusterer, cluster_stability, draws_of, over_all_items
from clustrobust.selection.verdicts import SIGNIFICANT

VARIABLE_GENES = 2000
FEWEST_SAMPLES, MOST_SAMPLES = 10, 3000
MIN_CLUSTER_SIZE = 3  # the samples of a smaller cluster are outliers

DRAWS = 100  # resamples
NULLS = 99

AMBIGUOUS = (0.1, 0.9)  # a pair whose consensus lies between these is ambiguous
UNAMBIGUOUS_PAC = 0.005
LOW_PAC = 0.1
LOG_OFFSET = 0.01  # added to a share before taking its logarithm, as it may be 0
STRONG_EVIDENCE = math.log(2)  # the data's PAC is half that of the nulls
BORDERLINE_P = (0.01, 0.1)  # a verdict is borderline if the lowest p lies between these


def sample_points(genes: Expression, keep_all: bool) -> tuple[Expression, str]:
    """The samples x centred genes that are clustered; and which genes those are, in words.

    The most variable genes are used, unless `keep_all` says that the user has selected the genes already.
    """
    if repeated := [name for name, count in Counter(genes.samples).items() if count > 1]:
        raise InputError(f"Samples share a name: {listing(repeated)}. Give each column a different name.")
    variances = np.nanvar(genes.matrix, axis=1, ddof=1)
    usable = f"{len(variances):,} genes that passed filtering"
    if keep_all or len(variances) <= VARIABLE_GENES:
        matrix, features = genes.matrix, f"all {usable}"
    elif np.allclose(variances, variances[0], rtol=0.01):
        matrix, features = genes.matrix, f"all {usable}, since they have been scaled to the same variance"
    else:
        matrix = genes.matrix[np.sort(np.argsort(-variances, kind="stable")[:VARIABLE_GENES])]
        features = f"the {VARIABLE_GENES:,} most variable of {usable}"
    is_measured = np.isnan(matrix).mean(axis=0) <= 0.5
    _check_count(int(is_measured.sum()), len(is_measured))
    matrix = matrix[:, is_measured]
    matrix = matrix[~np.isnan(matrix).all(axis=1)]
    if missing := int(np.count_nonzero(np.isnan(matrix))):
        features += f", with {counted(missing, 'missing value')} replaced by the gene's mean"
    matrix = fill_missing(matrix)
    points = np.ascontiguousarray((matrix - matrix.mean(axis=1, keepdims=True)).T)
    filtered_out = {"most of its values are missing": np.flatnonzero(~is_measured).tolist()}
    blank = [""] * len(genes.samples)
    rows = np.flatnonzero(is_measured)
    return Expression(genes.samples, blank, [], rows, points, FEWEST_SHARED_SAMPLES, filtered_out), features


def _check_count(usable: int, total: int) -> None:
    if usable < FEWEST_SAMPLES:
        others = f" (not counting {total - usable} with mostly missing values)" if usable < total else ""
        raise InputError(
            f"Clustering samples needs at least {FEWEST_SAMPLES} of them, and the data have {usable}{others}. If the "
            "file has samples in rows, give --transpose."
        )
    if usable > MOST_SAMPLES:
        raise TooLargeError(
            f"There are {usable:,} samples, and the limit is {MOST_SAMPLES:,}, because every pair is compared. Give "
            "--items cells, which has no such limit, or select some with --samples."
        )


# Consensus: how often two samples share a cluster, and the clusters that this gives.


def reruns_of(clusterer: SubsetClusterer, matrix: Floats, draws: Ints, runs: Sequence[str]) -> Ints:
    """The labels of every resample, as runs x draws x samples. A linkage computes the distances only once."""
    plan = clusterer.plan
    module, _, linkage = plan.sweep.partition(":")
    if module != distances_to_merge.__module__ or plan.others:
        labels = [clusterer.recluster(matrix, drawn, draw, list(runs)) for draw, drawn in enumerate(draws)]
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
    """In `pac` and `explained`, the first value is the data's and the others are the nulls'."""

    reruns: Ints  # draws x samples
    pac: Floats
    explained: Floats  # see `explained_share`; NaN if there are not two clusters

    def cluster_columns(self) -> dict[str, Any]:
        consensus = consensus_of(self.reruns)
        masks = (self.labels == cluster for cluster in range(len(self.sizes)))
        blocks = (consensus[np.ix_(inside, inside)] for inside in masks)
        return {"consensus": [block[np.triu_indices(len(block), 1)].mean() for block in blocks]}


def sample_clusterings(clusterer: SubsetClusterer, matrix: Floats) -> list[SampleClustering]:
    """`matrix` is samples x centred genes. The nulls are resampled and clustered in exactly the same way."""
    clusterer, draws = clusterer.fitted(len(matrix)), draws_of(len(matrix), DRAWS, clusterer.seed)
    counts = {run: max(1, labels.max() + 1) for run, labels in clusterer.cluster(matrix, clusterer.seed).items()}
    components = components_of(matrix)
    spectrum = (components**2).sum(axis=1)

    def consensus_runs(points: Floats) -> Iterator[tuple[Ints, Ints, tuple[float, float]]]:
        """For each run: the resamples' labels, the consensus labels, and PAC with the explained share."""
        for reruns, count in zip(reruns_of(clusterer, points, draws, list(counts)), counts.values(), strict=True):
            consensus = consensus_of(reruns)
            labels = consensus_labels(consensus, min(count, len(points)))
            yield reruns, labels, (ambiguity(consensus), explained_share(points, labels, spectrum))

    def null_scores(number: int) -> list[tuple[float, float]]:
        points = null_dataset(components, len(matrix), generator(clusterer.seed, "null", number))
        return [scores for _, _, scores in consensus_runs(points)]

    nulls = []
    for scores_by_run in ordered_map(null_scores, range(NULLS), clusterer.safe_threads):
        nulls.append(scores_by_run)
        clusterer.progress(f"random dataset {len(nulls)} of {NULLS}")
    clusterings = []
    for position, (run, (reruns, labels, scores)) in enumerate(zip(counts, consensus_runs(matrix), strict=True)):
        pac, explained = np.array([scores, *(null[position] for null in nulls)]).T
        stability, confidence = cluster_stability(labels, reruns)
        clusterings.append(
            SampleClustering(clusterer.name, run, labels, stability, confidence, DRAWS, reruns, pac, explained)
        )
    return clusterings


def components_of(matrix: Floats) -> Floats:
    """The principal axes of centred samples x genes, each times its singular value."""
    _, lengths, axes = np.linalg.svd(matrix, full_matrices=False)
    return (lengths[:, None] * axes)[: len(matrix) - 1]


def null_dataset(components: Floats, samples: int, random: np.random.Generator) -> Floats:
    """Samples from one Gaussian cloud, rotated so that the genes have exactly the data's means and covariance."""
    normal = random.normal(size=(samples, len(components)))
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
    """Among the significant candidates, prefer the finest that is unambiguous; or else that with the most evidence."""
    table = pd.DataFrame(map(_candidate_row, clusterings, adjusted_p(clusterings)))
    significant = table["p"] < SIGNIFICANT
    # The nulls' PAC falls as k rises, so that a fine level has less evidence even if it is perfect.
    unambiguous = significant & (table["pac"] <= UNAMBIGUOUS_PAC)
    table = rank_candidates(
        table, table["clusters"] > 1, significant, table["clusters"].where(unambiguous, 0), table["score"]
    )
    lowest_p = table["p"].min()
    if significant.any():
        best = table.iloc[0].to_dict()
        borderline = lowest_p > BORDERLINE_P[0] or (best["score"] < STRONG_EVIDENCE and best["pac"] > LOW_PAC)
        return Verdict(True, bool(borderline), _why(best, len(table)), _evidence(best, lowest_p, clusterings[0]), table)

    borderline = lowest_p <= BORDERLINE_P[1]
    nearest = table.sort_values("p", kind="stable").iloc[0].to_dict()
    if nearest["clusters"] < 2:
        why = "No candidate finds two clusters. Each only splits off outliers."
        return Verdict(False, bool(borderline), why, "", table)
    evidence = _evidence(nearest, lowest_p, clusterings[0])
    return Verdict(False, bool(borderline), _why_not(nearest, len(table)), evidence, table)


def adjusted_p(clusterings: Sequence[SampleClustering]) -> Floats:
    """Each candidate's p-value, corrected for multiple testing (Westfall & Young 1993).

    It is the share of datasets in which any candidate stands out as far as this one does in the real data. A candidate
    stands out by low ambiguity, or by the variance that it explains. The second is needed where one direction
    dominates, since even a Gaussian cloud is then cut in the same place every time.
    """
    # Candidates x 2 measures x datasets. For both measures, lower is better.
    shares = np.array([[clustering.pac, 1 - clustering.explained] for clustering in clusterings])
    unsplit = np.broadcast_to(np.isnan(shares[:, 1:]), shares.shape)
    logs = np.ma.masked_array(np.log(shares + LOG_OFFSET), unsplit)
    deviations = (logs.mean(axis=2, keepdims=True) - logs) / np.maximum(logs.std(axis=2, keepdims=True), 1e-9)
    extremeness = deviations.filled(-np.inf).max(axis=1).round(9)
    real, nulls = extremeness[:, 0], extremeness[:, 1:].max(axis=0)
    return (1 + np.sum(nulls >= real[:, None], axis=1)) / (1 + len(nulls))


def _candidate_row(clustering: SampleClustering, p: float) -> dict[str, Any]:
    logs, nulls = np.log(clustering.pac + LOG_OFFSET), pd.Series(clustering.explained[1:])
    evidence = logs[1:].mean() - logs[0]
    return {
        "algorithm": clustering.algorithm,
        "run": clustering.run,
        "clusters": len(clustering.sizes),
        "score": evidence,
        "p": p,
        "pac": clustering.pac[0],
        "null_pac": clustering.pac[1:].mean(),
        "explained": clustering.explained[0],
        "null_explained": nulls.mean(),
        "stability": clustering.stability.min() if len(clustering.sizes) > 1 else np.nan,
        "share": np.mean(clustering.labels >= 0),
        "candidate": clustering.name,
        "useful": len(clustering.sizes) > 1 and (evidence > 0 or p < SIGNIFICANT),
    }


def _why(best: Mapping[Any, Any], count: int) -> str:
    if best["pac"] <= UNAMBIGUOUS_PAC:
        rule = "has the most clusters among those that leave almost no pair of samples ambiguous"
    else:
        rule = "has the highest evidence score"
    return (
        f"With {best['candidate']}, the samples form {best['clusters']} clusters. They are better separated than in "
        f"random data with the same covariance ({_describe_p(best, count)}). Of the significant candidates "
        f"(p < {SIGNIFICANT}), this one {rule}."
    )


def _why_not(nearest: Mapping[Any, Any], count: int) -> str:
    return (
        "No candidate separates the samples significantly better than in random data with the same covariance "
        f"(p < {SIGNIFICANT}). {nearest['candidate']} comes closest ({_describe_p(nearest, count)})."
    )


def _describe_p(row: Mapping[Any, Any], count: int) -> str:
    if count == 1:
        return f"p = {row['p']:.2f}"
    return f"p = {row['p']:.2f}, corrected for testing {count} candidates"


def _evidence(row: Mapping[Any, Any], lowest_p: float, example: SampleClustering) -> str:
    """`example` gives the numbers of resamples and nulls, which are the same for all candidates."""
    text = (
        f"Over {example.resamples} resamples, {row['pac']:.0%} of the pairs of samples are ambiguous (sometimes "
        f"clustered together and sometimes not), against {row['null_pac']:.0%} in {len(example.pac) - 1} random "
        f"datasets. This gives an evidence score of {row['score']:.2f}, where 0 is no better than random. The variance "
        f"between the clusters is {row['explained']:.0%} of the maximum possible, against {row['null_explained']:.0%} "
        "in the random data."
    )
    if lowest_p < row["p"]:
        text += f" Another candidate has a lower p ({lowest_p:.2f}), but was not chosen."
    return text
