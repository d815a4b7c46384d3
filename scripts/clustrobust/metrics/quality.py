"""The quality of a run's clusters, which robustness cannot show: their correlation, silhouette and level share."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import fill_missing, unit_rows
from clustrobust.parallel import generator
from clustrobust.runs import Run

SAMPLE_ITEMS = 1000
BLOCK_ITEMS = 32  # few enough that their correlations stay in the processor's cache
ROUNDING = 1e-5  # distances come from single-precision products; below this they are zero


@dataclass(frozen=True)
class Quality:
    """NaN where a value is undefined."""

    within_correlation: float = nan
    silhouette: float = nan
    silhouette_items: int | None = None  # how many items the first two are means over
    level_share: float = nan


def measure_quality(runs: Sequence[Run], expression: Expression, seed: int) -> list[Quality]:
    """Judge each run on its clustered items. Missing values take the row mean; an item counts in its first cluster.

    `within_correlation` is an item's mean |r| with the rest of its cluster, averaged over items. `silhouette`
    (Rousseeuw 1987) is computed on 1 - r and on 1 - |r|, and the better is kept, so that a method is marked down
    neither for joining mirror-image patterns nor for parting them. Both are means over a seeded sample of at most
    SAMPLE_ITEMS items, each compared with all the others: O(SAMPLE_ITEMS n m) a run.
    """
    filled = fill_missing(expression.matrix)
    units = unit_rows(filled).astype(np.float32)
    # One order for all runs, so that they are judged on the same items as far as they cluster the same ones.
    priority = generator(seed, "quality").permutation(len(filled))
    qualities = []
    for run in runs:
        labels = run.labels[expression.rows]
        members = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        if len(members) == 0:
            qualities.append(Quality())
            continue
        sizes = np.unique(labels[members], return_counts=True)[1]
        sample = np.argsort(priority[members])[:SAMPLE_ITEMS]
        within, silhouette = _cohesion(units[members], sizes, sample)
        qualities.append(Quality(within, silhouette, len(sample), _level_share(filled[members], sizes)))
    return qualities


def _cohesion(units: Floats, sizes: Ints, sample: Ints) -> tuple[float, float]:
    """Mean within-cluster |r| and silhouette of the `sample` of rows, which come cluster by cluster."""
    starts = np.cumsum(sizes) - sizes
    sample_clusters = np.repeat(np.arange(len(sizes)), sizes)[sample]
    totals = np.add.reduceat(units, starts, dtype=np.float64)
    within, signed, unsigned = [], [], []
    for first in range(0, len(sample), BLOCK_ITEMS):
        rows, clusters = units[sample[first : first + BLOCK_ITEMS]], sample_clusters[first : first + BLOCK_ITEMS]
        correlations = rows @ units.T
        absolute = np.add.reduceat(np.abs(correlations, out=correlations), starts, axis=1)
        inside, nearest = _distances(absolute, sizes, clusters)
        within.append(1 - inside[sizes[clusters] > 1])
        unsigned.append(_widths(inside, nearest))
        signed.append(_widths(*_distances(rows @ totals.T, sizes, clusters)))
    return _mean(within), max(_mean(signed), _mean(unsigned)) if len(sizes) > 1 else nan


def _distances(sums: Floats, sizes: Ints, clusters: Ints) -> tuple[Floats, Floats]:
    """From items' summed correlations with each cluster, their mean distance to their own and to the nearest other."""
    in_cluster = np.arange(len(clusters)), clusters
    inside = 1 - (sums[in_cluster] - 1) / np.where(sizes[clusters] > 1, sizes[clusters] - 1, nan)
    means = sums / sizes
    means[in_cluster] = -1
    return np.maximum(inside, 0), np.maximum(1 - means.max(axis=1), 0)


def _widths(inside: Floats, nearest: Floats) -> Floats:
    """Silhouette widths; by convention 0 for an item alone in its cluster."""
    larger = np.maximum(inside, nearest)
    return np.divide(nearest - inside, larger, out=np.zeros(len(inside)), where=larger > ROUNDING)


def _mean(blocks: Sequence[Floats]) -> float:
    values = np.concatenate(blocks)
    return float(values.mean()) if len(values) else nan


def _level_share(rows: Floats, sizes: Ints) -> float:
    """How far the clusters are bands of expression level (row mean); the rows come cluster by cluster.

    The smaller of two shares: of the variance between clusters, what is level; and of the variance in level, what
    the clusters explain beyond chance (adjusted R^2). Either alone is high in harmless cases: the first whenever
    levels vary widely, the second when levels differ little but go with the patterns.
    """
    count, samples = rows.shape
    if not 1 < len(sizes) < count:
        return nan
    centres = np.add.reduceat(rows, np.cumsum(sizes) - sizes) / sizes[:, None] - rows.mean(axis=0)
    between = sizes @ (centres**2).sum(axis=1) / samples
    level_between = sizes @ centres.mean(axis=1) ** 2
    level_total = count * rows.mean(axis=1).var()
    if between == 0 or level_total == 0:
        return 0.0
    explained = 1 - (1 - level_between / level_total) * (count - 1) / (count - len(sizes))
    return float(np.clip(min(level_between / between, explained), 0, 1))
