"""Module preservation: whether a dataset's modules are also co-expressed in another dataset."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.gene_names import Naming, first_near_best, namings
from clustrobust.data.missing import unit_rows
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE
from clustrobust.selection.genes.modules import patterns_of

PERMUTATIONS = 999
FEWEST_SHARED = 50  # genes, to draw random sets from


def preservation(modules: Run, data: Expression, other: Expression, seed: int) -> pd.DataFrame | None:
    """Each module's mean correlation in `other`, against random sets of its size. None if too few genes are shared.

    A pair of genes with opposite signs counts with the sign of its correlation reversed, in the random sets too.
    """
    rows, other_rows = _shared_genes(data, other)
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
        return np.where(sizes >= MIN_MODULE_SIZE, pair_sums / np.maximum(sizes * (sizes - 1), 1), np.nan)

    observed = mean_correlations(np.arange(len(rows)))
    random = np.array([mean_correlations(rng.permutation(len(rows))) for _ in range(PERMUTATIONS)])
    is_tested = sizes >= MIN_MODULE_SIZE
    p, q = np.full((2, len(sizes)), np.nan)
    p[is_tested] = (1 + np.sum(random >= observed - 1e-12, axis=0)[is_tested]) / (1 + PERMUTATIONS)
    q[is_tested] = false_discovery_control(p[is_tested])
    mean, spread = random.mean(axis=0), random.std(axis=0, ddof=1)
    z = (observed - mean) / np.where(spread > 1e-12, spread, np.nan)
    columns = {"genes": sizes, "correlation": observed, "random": mean, "z": z, "p": p, "q": q}
    return pd.DataFrame({"cluster": np.arange(len(sizes)) + 1, **columns})


def _shared_genes(data: Expression, other: Expression) -> tuple[Ints, Ints]:
    """Rows of the two matrices that are the same gene, under the kind of name (id or symbol) that matches best."""
    data_namings = [(naming.spell, _first_rows(naming)) for naming in namings(data)]
    other_namings = [(naming.spell, _first_rows(naming)) for naming in namings(other)]
    pairs = [
        (rows, other_rows)
        for (spell, rows), (other_spell, other_rows) in product(data_namings, other_namings)
        if spell is other_spell
    ]
    match_counts = [len(rows.keys() & other_rows.keys()) for rows, other_rows in pairs]
    rows, other_rows = pairs[first_near_best(match_counts)]
    shared = [name for name in rows if name in other_rows]
    return np.array([rows[name] for name in shared], int), np.array([other_rows[name] for name in shared], int)


def _first_rows(naming: Naming) -> dict[str, int]:
    """Each name's row. Of a gene's several probes, the first stands for it."""
    rows: dict[str, int] = {}
    for row, names in enumerate(naming.names):
        if names:
            rows.setdefault(names[0], row)
    return rows
