"""Which known gene sets each module holds more of than chance would give it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom

from clustrobust.data.expression import Expression
from clustrobust.data.gene_names import naming_for
from clustrobust.errors import InputError
from clustrobust.io.gene_sets import GeneSet
from clustrobust.io.notes import listing
from clustrobust.runs import Run
from clustrobust.selection.genes.modules import members_of

LEAST_MATCHED = 0.05  # of the data's genes or of the sets' genes, whichever are fewer


class Enrichment:
    """The background is every gene that took part in clustering. Several probes of one gene count once."""

    def __init__(self, data: Expression, sets: Sequence[GeneSet], place: str) -> None:
        known = {gene for own in sets for gene in own.genes}
        naming = naming_for(data, known)
        self._names = [own or [data.items[row]] for own, row in zip(naming.names, data.rows, strict=True)]
        self._genes = list(dict.fromkeys(name for own in self._names for name in own))
        positions = self._positions = {name: at for at, name in enumerate(self._genes)}
        matched = len(positions.keys() & map(naming.spell, known))
        self.note = f"{matched:,} of the {len(positions):,} genes are in the gene sets, matched by {naming.label}."
        if matched < LEAST_MATCHED * min(len(positions), len(known)):
            raise InputError(
                f"{place}: only {matched:,} of its {len(known):,} genes, such as {listing(sorted(known)[:2])}, are "
                f"among the data's, such as {listing(self._genes[:2])}. Give sets of the same organism and kind of id, "
                "or translate the ids with --symbols."
            )
        self._sets = [own for own in sets if not positions.keys().isdisjoint(map(naming.spell, own.genes))]
        self._in_set = _incidence((map(naming.spell, own.genes) for own in self._sets), positions)

    def of(self, modules: Run) -> pd.DataFrame:
        """The hypergeometric upper tail, and Benjamini and Hochberg's q over every pair of a module and a set.

        Pairs that share no gene have p = 1. They count as tests, and are not listed.
        """
        names = ([name for row in rows for name in self._names[row]] for rows in members_of(modules))
        in_module = _incidence(names, self._positions)
        overlaps = (in_module @ self._in_set.T).toarray()
        module, known = np.nonzero(overlaps)
        sizes, set_sizes, shared = (
            in_module.sum(axis=1)[module],
            self._in_set.sum(axis=1)[known],
            overlaps[module, known],
        )
        # The tail is slow to compute, and many pairs have the same three counts.
        counts, which = np.unique([shared, set_sizes, sizes], axis=1, return_inverse=True)
        p = np.ones(overlaps.shape)
        p[module, known] = hypergeom.sf(counts[0] - 1, len(self._genes), *counts[1:])[which.ravel()]
        q = false_discovery_control(p.clip(0, 1), axis=None).reshape(p.shape)
        columns: dict[str, Any] = {
            "cluster": module + 1,
            "set": [self._sets[at].name for at in known],
            "overlap": shared,
            "set_size": set_sizes,
            "cluster_size": sizes,
            "background": len(self._genes),
            "p": p[module, known],
            "q": q[module, known],
            "fold": shared * len(self._genes) / (sizes * set_sizes),
            "description": [self._sets[at].description for at in known],
        }
        return pd.DataFrame(columns).sort_values(["cluster", "p"], kind="stable", ignore_index=True)


def _incidence(groups: Iterable[Iterable[str]], positions: Mapping[str, int]) -> sparse.csr_array:
    """Groups x genes."""
    members = [sorted({positions[name] for name in names if name in positions}) for names in groups]
    columns, starts = [at for own in members for at in own], np.cumsum([0, *map(len, members)])
    return sparse.csr_array((np.ones(len(columns), int), columns, starts), (len(members), len(positions)))
