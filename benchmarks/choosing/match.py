"""How well a clustering matches known gene sets, after Saelens et al. 2018, Nature Communications 9:1090."""

from collections.abc import Collection, Sequence
from statistics import harmonic_mean

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats

SMALLEST, LARGEST_SET = 5, 500
PERMUTATIONS = 100


def match(labels: pd.Series, gene_sets: Sequence[Collection[str]]) -> float:
    """The harmonic mean of recovery and relevance, less its mean over permutations of the genes. -1 is no module."""
    modules = np.array([labels == label for label in set(labels[in_modules(labels)])], float)
    if not len(modules):
        return 0
    sets = np.array([labels.index.isin(list(genes)) for genes in gene_sets], float)
    sets = sets[(sets.sum(axis=1) >= SMALLEST) & (sets.sum(axis=1) <= LARGEST_SET)]
    rng = np.random.default_rng(0)
    by_chance = [_both_ways(modules[:, rng.permutation(len(labels))], sets) for _ in range(PERMUTATIONS)]
    return _both_ways(modules, sets) - float(np.mean(by_chance))


def in_modules(labels: pd.Series) -> pd.Series:
    return (labels >= 0) & (labels.map(labels.value_counts()) >= SMALLEST)


def _both_ways(modules: Floats, sets: Floats) -> float:
    shared = modules @ sets.T
    jaccard = shared / (modules.sum(axis=1)[:, None] + sets.sum(axis=1) - shared)
    return float(harmonic_mean([jaccard.max(axis=0).mean(), jaccard.max(axis=1).mean()]))
