"""The stability of clusters of samples or cells: clustering resamples of them, and comparing the results.

A resample, or *draw*, leaves out a fifth of the items (samples or cells). For gene modules, see `genes/stability.py`.
"""

from collections.abc import Callable, Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.parallel import generator
from clustrobust.selection.verdicts import RESAMPLED_SHARE

ABSENT = -2  # the label of an item that was not drawn

Progress = Callable[[str], None]


def no_progress(text: str) -> None:
    """Discard a progress message."""


def rerun_seed(seed: int, resample: int) -> int:
    """Each resample has a different seed, so that an algorithm's randomness counts against its stability."""
    return int(generator(seed, "rerun", resample).integers(2**31))


def draws_of(item_count: int, draws: int, seed: int) -> Ints:
    """A row for each draw, with its items in ascending order and none twice. All algorithms get the same draws."""
    random, size = generator(seed, "draws"), int(RESAMPLED_SHARE * item_count)
    return np.sort([random.choice(item_count, size, replace=False) for _ in range(draws)], axis=1)


def over_all_items(labels: Sequence[Ints], draws: Ints, item_count: int) -> Ints:
    """Combine each draw's labels (runs x drawn items) into runs x draws x items, with `ABSENT` where not drawn."""
    reruns = np.full((len(labels[0]), len(draws), item_count), ABSENT, np.int32)
    for draw, (drawn, drawn_labels) in enumerate(zip(draws, labels, strict=True)):
        reruns[:, draw, drawn] = drawn_labels
    return reruns


def contingency(first: Ints, second: Ints) -> Floats:
    """How many items each cluster of `first` shares with each of `second`. There is always a column."""
    shape, both = (first.max() + 1, max(second.max(), 0) + 1), (first >= 0) & (second >= 0)
    pairs = first[both].astype(np.int64) * shape[1] + second[both]
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def cluster_stability(labels: Ints, reruns: Ints) -> tuple[Floats, Floats]:
    """Each cluster's stability and each item's confidence, over the reruns (draws x items) that have it.

    A cluster's match in a rerun is the cluster of highest Jaccard index, among the items that were drawn.
    Stability is the mean of that index (Hennig 2007), and confidence how often an item is in the match.
    """
    count = labels.max() + 1
    best_jaccard, stays = np.full((len(reruns), count), np.nan), np.full(reruns.shape, np.nan)
    for draw, rerun in enumerate(reruns):
        members, shared = np.flatnonzero((rerun != ABSENT) & (labels >= 0)), contingency(labels, rerun)
        sizes = np.bincount(labels[members], minlength=count)
        new_sizes = np.bincount(rerun[rerun >= 0], minlength=shared.shape[1])
        jaccard = shared / np.maximum(sizes[:, None] + new_sizes - shared, 1)
        best_jaccard[draw, sizes > 0] = jaccard.max(axis=1)[sizes > 0]
        stays[draw, members] = rerun[members] == jaccard.argmax(axis=1)[labels[members]]
    return _column_means(best_jaccard), _column_means(stays)


def _column_means(values: Floats) -> Floats:
    """As `np.nanmean`, but with no warning for a column that is all NaN."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
