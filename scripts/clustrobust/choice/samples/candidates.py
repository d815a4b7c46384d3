"""One algorithm's consensus clusters at each setting, on the samples and on null data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.choice.groups.grouping import Grouping
from clustrobust.choice.groups.resampling import Contender, draws_of, hold
from clustrobust.choice.samples.consensus import ambiguity, consensus_labels, consensus_of, reruns_of
from clustrobust.parallel import generator, ordered_map

DRAWS, NULLS = 100, 99


@dataclass(frozen=True, eq=False)
class SampleGrouping(Grouping):
    """In `pac` and `explained`, the first value is the data's and the others are the nulls'."""

    reruns: Ints  # draws x samples
    pac: Floats
    explained: Floats  # see `explained_share`; NaN if there are not two clusters

    def cluster_columns(self) -> dict[str, Any]:
        consensus = consensus_of(self.reruns)
        blocks = (consensus[np.ix_(*[self.labels == cluster] * 2)] for cluster in range(len(self.sizes)))
        return {"consensus": [block[np.triu_indices(len(block), 1)].mean() for block in blocks]}


def sample_groupings(contender: Contender, matrix: Floats) -> list[SampleGrouping]:
    """`matrix` is samples x centred genes. The nulls get the same draws and the same treatment."""
    contender, draws = contender.fitted(len(matrix)), draws_of(len(matrix), DRAWS, contender.seed)
    counts = {run: max(1, labels.max() + 1) for run, labels in contender.cluster(matrix, contender.seed).items()}
    components = components_of(matrix)
    spectrum = (components**2).sum(axis=1)

    def results(points: Floats) -> Iterator[tuple[Ints, Ints, tuple[float, float]]]:
        for reruns, count in zip(reruns_of(contender, points, draws, list(counts)), counts.values(), strict=True):
            consensus = consensus_of(reruns)
            labels = consensus_labels(consensus, min(count, len(points)))
            yield reruns, labels, (ambiguity(consensus), explained_share(points, labels, spectrum))

    def null_scores(number: int) -> list[tuple[float, float]]:
        points = rotated(components, len(matrix), generator(contender.seed, "null", number))
        return [scores for _, _, scores in results(points)]

    nulls = []
    for scores in ordered_map(null_scores, range(NULLS), contender.safe_threads):
        nulls.append(scores)
        contender.progress(f"null {len(nulls)} of {NULLS}")
    groupings = []
    for at, (run, (reruns, labels, own)) in enumerate(zip(counts, results(matrix), strict=True)):
        pac, explained = np.array([own, *(null[at] for null in nulls)]).T
        groupings.append(
            SampleGrouping(contender.name, run, labels, *hold(labels, reruns), DRAWS, reruns, pac, explained)
        )
    return groupings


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
