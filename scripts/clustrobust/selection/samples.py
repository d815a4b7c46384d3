"""Choosing clusters of samples: consensus over resamples (Monti et al. 2003), tested against null data."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.hierarchical.sweep import distances_to_merge
from clustrobust.data.expression import Expression
from clustrobust.data.missing import fill_missing
from clustrobust.errors import InputError, TooLargeError
from clustrobust.graph.linkage import agglomerate, cut, row_offsets
from clustrobust.io.notes import listing
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import UNCLUSTERED, largest_first
from clustrobust.selection.clusters import Clustering, Verdict
from clustrobust.selection.resampling import ABSENT, SubsetClusterer, cluster_stability, draws_of, over_all_items
from clustrobust.selection.verdicts import SIGNIFICANT

VARIABLE_GENES = 2000
FEWEST_SAMPLES, MOST_SAMPLES = 10, 3000

AMBIGUOUS = (0.1, 0.9)
LEAST_SIZE = 3  # fewer samples are outliers

DRAWS, NULLS = 100, 99

SURE, SUGGESTIVE = 0.01, 0.1  # between these values of p, a verdict is borderline
FLOOR = 0.01  # added to a share before its logarithm, as it may be 0
UNAMBIGUOUS, CLEAN = 0.005, 0.1  # PAC
HALVED = math.log(2)  # the evidence of half the nulls' PAC


# From prepared genes x samples to the samples x genes that are clustered.


def sample_points(genes: Expression, keep_all: bool) -> tuple[Expression, str]:
    """The most variable genes, centred and turned; and that in words. `keep_all` is for genes that were picked."""
    if repeated := [name for name, count in Counter(genes.samples).items() if count > 1]:
        raise InputError(f"Samples share a name: {listing(repeated)}. Give each column a name of its own.")
    variances = np.nanvar(genes.matrix, axis=1, ddof=1)
    if keep_all or len(variances) <= VARIABLE_GENES:
        matrix, start = genes.matrix, f"all {len(variances):,} usable genes"
    elif np.allclose(variances, variances[0], rtol=0.01):
        matrix, start = genes.matrix, f"all {len(variances):,} usable genes, since they were scaled to one variance"
    else:
        matrix = genes.matrix[np.sort(np.argsort(-variances, kind="stable")[:VARIABLE_GENES])]
        start = f"the {VARIABLE_GENES:,} most variable of {len(variances):,} usable genes"
    is_measured = np.isnan(matrix).mean(axis=0) <= 0.5
    _check_count(int(is_measured.sum()), len(is_measured))
    matrix = matrix[:, is_measured]
    matrix = matrix[~np.isnan(matrix).all(axis=1)]
    if gaps := np.count_nonzero(np.isnan(matrix)):
        start += f", with their means in {gaps:,} gaps"
    matrix = fill_missing(matrix)
    points = np.ascontiguousarray((matrix - matrix.mean(axis=1, keepdims=True)).T)
    set_aside = {"most of its values are missing": np.flatnonzero(~is_measured).tolist()}
    blank = [""] * len(genes.samples)
    return Expression(genes.samples, blank, [], np.flatnonzero(is_measured), points, 3, set_aside), start


def _check_count(usable: int, total: int) -> None:
    if usable < FEWEST_SAMPLES:
        others = f" (the other {total - usable} have mostly gaps)" * (usable < total)
        raise InputError(
            f"Too few samples to resample: {usable}{others}, and at least {FEWEST_SAMPLES} are needed. If the file has "
            "samples in rows, give --transpose."
        )
    if usable > MOST_SAMPLES:
        raise TooLargeError(
            f"{usable:,} samples, and the limit is {MOST_SAMPLES:,}, as every pair is compared. Give --items cells, "
            "which has no such limit, or pick some with --samples."
        )


# How often two samples share a cluster (Monti et al. 2003), and the clusters that this gives.


def reruns_of(clusterer: SubsetClusterer, matrix: Floats, draws: Ints, runs: Sequence[str]) -> Ints:
    """Runs x draws x samples. A linkage takes all its resamples' distances from one matrix."""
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
    """From draws x samples: the times that each pair was together, over the times that both were drawn."""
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
    """Average linkage on 1 - consensus, cut into `count` clusters, less those that are outliers."""
    labels = cut(agglomerate(1 - squareform(consensus, checks=False), len(consensus), "average")[0], count)
    return largest_first(np.where(np.bincount(labels)[labels] >= LEAST_SIZE, labels, UNCLUSTERED))


# One algorithm's consensus clusters at each setting, on the samples and on null data.


@dataclass(frozen=True, eq=False)
class SampleClustering(Clustering):
    """In `pac` and `explained`, the first value is the data's and the others are the nulls'."""

    reruns: Ints  # draws x samples
    pac: Floats
    explained: Floats  # see `explained_share`; NaN if there are not two clusters

    def cluster_columns(self) -> dict[str, Any]:
        consensus = consensus_of(self.reruns)
        blocks = (consensus[np.ix_(*[self.labels == cluster] * 2)] for cluster in range(len(self.sizes)))
        return {"consensus": [block[np.triu_indices(len(block), 1)].mean() for block in blocks]}


def sample_clusterings(clusterer: SubsetClusterer, matrix: Floats) -> list[SampleClustering]:
    """`matrix` is samples x centred genes. The nulls get the same draws and the same treatment."""
    clusterer, draws = clusterer.fitted(len(matrix)), draws_of(len(matrix), DRAWS, clusterer.seed)
    counts = {run: max(1, labels.max() + 1) for run, labels in clusterer.cluster(matrix, clusterer.seed).items()}
    components = components_of(matrix)
    spectrum = (components**2).sum(axis=1)

    def results(points: Floats) -> Iterator[tuple[Ints, Ints, tuple[float, float]]]:
        for reruns, count in zip(reruns_of(clusterer, points, draws, list(counts)), counts.values(), strict=True):
            consensus = consensus_of(reruns)
            labels = consensus_labels(consensus, min(count, len(points)))
            yield reruns, labels, (ambiguity(consensus), explained_share(points, labels, spectrum))

    def null_scores(number: int) -> list[tuple[float, float]]:
        points = rotated(components, len(matrix), generator(clusterer.seed, "null", number))
        return [scores for _, _, scores in results(points)]

    nulls = []
    for scores in ordered_map(null_scores, range(NULLS), clusterer.safe_threads):
        nulls.append(scores)
        clusterer.progress(f"null {len(nulls)} of {NULLS}")
    clusterings = []
    for at, (run, (reruns, labels, own)) in enumerate(zip(counts, results(matrix), strict=True)):
        pac, explained = np.array([own, *(null[at] for null in nulls)]).T
        clusterings.append(
            SampleClustering(
                clusterer.name, run, labels, *cluster_stability(labels, reruns), DRAWS, reruns, pac, explained
            )
        )
    return clusterings


def components_of(matrix: Floats) -> Floats:
    """The principal axes of centred samples x genes, each times its singular value."""
    _, lengths, axes = np.linalg.svd(matrix, full_matrices=False)
    return (lengths[:, None] * axes)[: len(matrix) - 1]


def rotated(components: Floats, samples: int, random: np.random.Generator) -> Floats:
    """Samples from one Gaussian cloud, given that the genes have exactly the data's means and covariance."""
    normal = random.normal(size=(samples, len(components)))
    scores, triangle = np.linalg.qr(normal - normal.mean(axis=0))
    return (scores * np.sign(np.diag(triangle))) @ components


def explained_share(points: Floats, labels: Ints, spectrum: Floats) -> float:
    """The scatter between the clusters, as a share of the most that so many could have.

    That is the scatter along one principal axis fewer than there are clusters, which `spectrum` gives for each axis.
    """
    if labels.max() < 1:
        return np.nan
    members = labels == np.arange(labels.max() + 1)[:, None]
    sums, sizes = members @ points, members.sum(axis=1)
    between = (sums**2).sum(axis=1) @ (1 / sizes) - (sums.sum(axis=0) ** 2).sum() / sizes.sum()
    return float(between / spectrum[: labels.max()].sum())


# Whether any candidate does better than on null data, allowing for how many were tried; and which is best.


def judge_samples(clusterings: Sequence[SampleClustering]) -> Verdict:
    """Among the significant candidates, the finest that is unambiguous; or else that with the most evidence."""
    table = pd.DataFrame(map(_row, clusterings, adjusted_p(clusterings)))
    significant = table["p"] < SIGNIFICANT
    # The nulls' PAC falls as k rises, so that a fine level has less evidence even if it is perfect.
    unambiguous = significant & (table["pac"] <= UNAMBIGUOUS)
    preference = {
        "splits": table["clusters"] > 1,
        "significant": significant,
        "unambiguous": table["clusters"] * unambiguous,
        "score": table["score"],
    }
    table = table.loc[pd.DataFrame(preference).sort_values(list(preference), ascending=False, kind="stable").index]
    best, least_p = table.iloc[0].to_dict(), table["p"].min()
    if significant.any():
        borderline = least_p > SURE or (best["score"] < HALVED and best["pac"] > CLEAN)
        return Verdict(True, bool(borderline), _why(best, least_p, clusterings), table)
    return Verdict(False, bool(least_p <= SUGGESTIVE), _why_not(table, clusterings), table)


def adjusted_p(clusterings: Sequence[SampleClustering]) -> Floats:
    """How often a null's most extreme candidate stands out as far as each does in the data (Westfall & Young 1993).

    A candidate stands out by low ambiguity, or by the variance that it explains. The second is needed where one
    direction dominates, since even a Gaussian cloud is then cut in the same place every time.
    """
    shares = np.array([[own.pac, 1 - own.explained] for own in clusterings])  # candidates x 2 x datasets
    unsplit = np.broadcast_to(np.isnan(shares[:, 1:]), shares.shape)
    logs = np.ma.masked_array(np.log(shares + FLOOR), unsplit)
    deviations = (logs.mean(axis=2, keepdims=True) - logs) / np.maximum(logs.std(axis=2, keepdims=True), 1e-9)
    standing = deviations.filled(-np.inf).max(axis=1).round(9)
    real, nulls = standing[:, 0], standing[:, 1:].max(axis=0)
    return (1 + np.sum(nulls >= real[:, None], axis=1)) / (1 + len(nulls))


def _row(own: SampleClustering, p: float) -> dict[str, Any]:
    logs, nulls = np.log(own.pac + FLOOR), pd.Series(own.explained[1:])
    evidence = logs[1:].mean() - logs[0]
    return {
        "algorithm": own.algorithm,
        "run": own.run,
        "clusters": len(own.sizes),
        "score": evidence,
        "p": p,
        "pac": own.pac[0],
        "null_pac": own.pac[1:].mean(),
        "explained": own.explained[0],
        "null_explained": nulls.mean(),
        "stability": own.stability.min() if len(own.sizes) > 1 else np.nan,
        "share": np.mean(own.labels >= 0),
        "candidate": own.name,
        "useful": len(own.sizes) > 1 and (evidence > 0 or p < SIGNIFICANT),
    }


def _why(best: Mapping[Any, Any], least_p: float, clusterings: Sequence[SampleClustering]) -> str:
    rule = "is the finest with no ambiguity" if best["pac"] <= UNAMBIGUOUS else "has the most evidence"
    other = f" Another has p = {least_p:.2f}." * bool(least_p < best["p"])
    return f"{_against_nulls(best, clusterings)}{other} Of the candidates with p < {SIGNIFICANT}, this one {rule}."


def _why_not(table: pd.DataFrame, clusterings: Sequence[SampleClustering]) -> str:
    nearest = table.sort_values("p", kind="stable").iloc[0].to_dict()
    if nearest["clusters"] < 2:
        return "No candidate finds two clusters: each only splits off outliers."
    return f"No candidate reaches p < {SIGNIFICANT}. {_against_nulls(nearest, clusterings)}"


def _against_nulls(row: Mapping[Any, Any], clusterings: Sequence[SampleClustering]) -> str:
    return (
        f"Over {clusterings[0].resamples} resamples, {row['candidate']} leaves {row['pac']:.0%} of the pairs of samples "
        f"ambiguous, against {row['null_pac']:.0%} in {len(clusterings[0].pac) - 1} Gaussian datasets with the same "
        f"covariance (evidence {row['score']:.2f}). It explains {row['explained']:.0%} of the variance that so many "
        f"clusters could, against {row['null_explained']:.0%}. Allowing for {len(clusterings)} candidates, "
        f"p = {row['p']:.2f}."
    )
