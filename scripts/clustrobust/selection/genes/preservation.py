"""Whether a dataset's modules hold together in another dataset of the same genes."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.gene_names import Naming, namings, plainest
from clustrobust.data.missing import unit_rows
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.constraints import LEAST_SIZE
from clustrobust.selection.genes.modules import patterns_of

DRAWS = 999
FEWEST_SHARED = 50  # genes, to draw random sets from


def shared_genes(data: Expression, other: Expression) -> tuple[Ints, Ints]:
    """Rows of the two matrices that are the same gene. Of a gene's several probes, the first stands for it."""
    own, others = ([(naming.spell, _first_rows(naming)) for naming in namings(each)] for each in (data, other))
    pairs = [(one, two) for (spell, one), (other_spell, two) in product(own, others) if spell is other_spell]
    one, two = pairs[plainest([len(one.keys() & two.keys()) for one, two in pairs])]
    shared = [name for name in one if name in two]
    return np.array([one[name] for name in shared], int), np.array([two[name] for name in shared], int)


def _first_rows(naming: Naming) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, names in enumerate(naming.names):
        if names:
            rows.setdefault(names[0], row)
    return rows


def preservation(modules: Run, data: Expression, other: Expression, seed: int) -> pd.DataFrame | None:
    """Each module's mean correlation in `other`, against random sets of its size. None if too few genes are shared.

    A pair of genes with opposite signs counts with its correlation turned over, in the random sets too.
    """
    rows, other_rows = shared_genes(data, other)
    if len(rows) < FEWEST_SHARED:
        return None
    signs = patterns_of(modules, data.matrix).signs
    signed = sparse.csr_array((signs, (modules.clusters, modules.items)), (len(modules.sizes), modules.item_count))
    signed = signed[:, rows].astype(float)
    sizes = abs(signed).sum(axis=1).astype(int)
    profiles, rng = unit_rows(other.matrix[other_rows]), generator(seed, "preservation")

    def mean_correlations(order: Ints) -> Floats:
        moved = sparse.csr_array((signed.data, order[signed.indices], signed.indptr), signed.shape)
        pair_sums = np.sum((moved @ profiles) ** 2, axis=1) - sizes
        return np.where(sizes >= LEAST_SIZE, pair_sums / np.maximum(sizes * (sizes - 1), 1), np.nan)

    found = mean_correlations(np.arange(len(rows)))
    random = np.array([mean_correlations(rng.permutation(len(rows))) for _ in range(DRAWS)])
    is_tested = sizes >= LEAST_SIZE
    p, q = np.full((2, len(sizes)), np.nan)
    p[is_tested] = (1 + np.sum(random >= found - 1e-12, axis=0)[is_tested]) / (1 + DRAWS)
    q[is_tested] = false_discovery_control(p[is_tested])
    mean, spread = random.mean(axis=0), random.std(axis=0, ddof=1)
    z = (found - mean) / np.where(spread > 1e-12, spread, np.nan)
    columns = {"genes": sizes, "correlation": found, "random": mean, "z": z, "p": p, "q": q}
    return pd.DataFrame({"cluster": np.arange(len(sizes)) + 1, **columns})
