"""How well a clustering matches known gene sets, after Saelens et al. 2018, Nature Communications 9:1090."""

from collections.abc import Collection, Sequence
from statistics import harmonic_mean

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats

SMALLEST, LARGEST_SET = 5, 500
PERMUTATIONS = 100


def match(found: pd.Series | pd.DataFrame, gene_sets: Sequence[Collection[str]]) -> float:
    """The harmonic mean of recovery and relevance, less its mean over permutations of the genes.

    `found` has each gene's module, or -1 for none. For modules that overlap, it is a table of `members`.
    """
    if isinstance(found, pd.Series):
        labels = found.where(found >= 0).to_numpy()
        found = pd.DataFrame({"item": found.index, "cluster": labels, "row": range(len(found))})
    genes = found.drop_duplicates("row").set_index("row")["item"]
    modules = np.array([genes.index.isin(rows) for _, rows in found.groupby("cluster")["row"] if len(rows) >= SMALLEST])
    if not len(modules):
        return 0
    sets = np.array([genes.isin(list(members)) for members in gene_sets], float)
    sets = sets[(sets.sum(axis=1) >= SMALLEST) & (sets.sum(axis=1) <= LARGEST_SET)]
    rng = np.random.default_rng(0)
    by_chance = [_both_ways(modules[:, rng.permutation(len(genes))], sets) for _ in range(PERMUTATIONS)]
    return _both_ways(modules, sets) - float(np.mean(by_chance))


def _both_ways(modules: Floats, sets: Floats) -> float:
    shared = modules @ sets.T
    jaccard = shared / (modules.sum(axis=1)[:, None] + sets.sum(axis=1) - shared)
    return float(harmonic_mean([jaccard.max(axis=0).mean(), jaccard.max(axis=1).mean()]))
