"""Gene set enrichment: which known gene sets overlap each module more than expected by chance."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom

from clustrobust._utils.text import counted
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.io.gene_names import GeneMatch, match_genes, split_joined
from clustrobust.io.gene_sets import GeneSet
from clustrobust.io.names import are_row_numbers
from clustrobust.io.notes import listing
from clustrobust.runs import Run
from clustrobust.selection.genes.modules import count_significant, members_of
from clustrobust.selection.stored import Output

MIN_MATCHED_SHARE = 0.05  # of the data's genes or of the sets' genes, whichever are fewer


class Enrichment:
    """The background is every gene that took part in clustering.

    Several probes of one gene count once. A probe or protein group of several genes counts once too, and is in every
    set that has any of them.
    """

    def __init__(self, data: Expression, sets: Sequence[GeneSet], place: str) -> None:
        """`place` names the gene sets' source in an error."""
        self._file = Path(place).name if Path(place).is_file() else ""
        entries = {entry: split_joined(entry) for entry in frozenset().union(*(gene_set.genes for gene_set in sets))}
        set_genes = {gene for genes in entries.values() for gene in genes}
        match = _match_rows(data, set_genes)
        known = set(match.pairs.values())
        self._row_genes = [
            next(filter(known.__contains__, names), names[0]) if names else data.items[row]
            for row, names in zip(data.rows, match.names, strict=True)
        ]
        self._genes = list(dict.fromkeys(self._row_genes))
        self._positions = {name: position for position, name in enumerate(self._genes)}
        genes_named = defaultdict(set)
        for gene, names in zip(self._row_genes, match.names, strict=True):
            for name in names:
                genes_named[name].add(gene)
        found = {
            entry: {gene for name in names if name in match.pairs for gene in genes_named[match.pairs[name]]}
            for entry, names in entries.items()
        }
        matched = len(set().union(*found.values()))
        self.note = f"{matched:,} of the {len(self._genes):,} genes are in the gene sets, matched by {match.label}."
        if matched < MIN_MATCHED_SHARE * min(len(self._genes), len(set_genes)):
            raise InputError(
                f"{place}: only {matched:,} of its {len(set_genes):,} genes are in the data. The gene sets have ids "
                f"such as {listing(sorted(set_genes)[:2])}, and the data have {listing(self._genes[:2])}. Give sets of "
                "the same organism and kind of id, or translate the ids with --symbols."
            )
        members = [set().union(*map(found.__getitem__, gene_set.genes)) for gene_set in sets]
        self._sets = list(compress(sets, members))
        self._in_set = _incidence(filter(None, members), self._positions)

    def test(self, modules: Run) -> pd.DataFrame:
        """A one-sided hypergeometric test of every module against every set, with Benjamini-Hochberg q-values.

        Pairs that share no gene have p = 1. They count as tests, and are not listed.
        """
        names = ([self._row_genes[row] for row in rows] for rows in members_of(modules))
        in_module = _incidence(names, self._positions)
        overlaps = (in_module @ self._in_set.T).toarray()
        module, gene_set = np.nonzero(overlaps)
        sizes, set_sizes = in_module.sum(axis=1)[module], self._in_set.sum(axis=1)[gene_set]
        shared = overlaps[module, gene_set]
        # The tail is slow to compute, and many pairs have the same three counts.
        counts, which = np.unique([shared, set_sizes, sizes], axis=1, return_inverse=True)
        p = np.ones(overlaps.shape)
        p[module, gene_set] = hypergeom.sf(counts[0] - 1, len(self._genes), *counts[1:])[which.ravel()]
        q = false_discovery_control(p.clip(0, 1), axis=None).reshape(p.shape)
        columns: dict[str, Any] = {
            "cluster": module + 1,
            "set": [self._sets[index].name for index in gene_set],
            "overlap": shared,
            "set_size": set_sizes,
            "cluster_size": sizes,
            "background": len(self._genes),
            "p": p[module, gene_set],
            "q": q[module, gene_set],
            "fold": shared * len(self._genes) / (sizes * set_sizes),
            "description": [self._sets[index].description for index in gene_set],
        }
        return pd.DataFrame(columns).sort_values(["cluster", "p"], kind="stable", ignore_index=True)

    def output(self, levels: Mapping[str, Run], warnings: Sequence[str] = ()) -> Output:
        """`warnings` are from reading the sets."""
        tables = {level: self.test(modules) for level, modules in levels.items()}
        sentences = count_significant(tables["chosen"], levels["chosen"], "enriched for at least one gene set")
        lines = [("Gene sets", " ".join([*sentences, self.note, *warnings]))]
        sets = counted(len(self._sets), "gene set") + (f" from {self._file}" if self._file else "")
        return Output({"enrichment": tables}, {"lines": lines, "sets": sets})


def count_matches(data: Expression, names: Collection[str]) -> int:
    """How many of the data's genes have one of these names."""
    return _match_rows(data, set(names)).found


def _match_rows(data: Expression, set_genes: set[str]) -> GeneMatch:
    """Row numbers are not used, as they would pass for Entrez ids, unless the sets only list rows of a bare matrix."""
    is_numbered = are_row_numbers(data.items) and (any(data.symbols) or not set_genes <= set(data.items))
    ids = ["" if is_numbered else data.items[row] for row in data.rows]
    return match_genes(ids, [data.symbols[row] for row in data.rows], set_genes)


def _incidence(groups: Iterable[Iterable[str]], positions: Mapping[str, int]) -> sparse.csr_array:
    """Groups x genes, with 1 where the group contains the gene."""
    members = [sorted({positions[name] for name in names if name in positions}) for names in groups]
    columns = [position for genes in members for position in genes]
    starts = np.cumsum([0, *map(len, members)])
    return sparse.csr_array((np.ones(len(columns), int), columns, starts), (len(members), len(positions)))
