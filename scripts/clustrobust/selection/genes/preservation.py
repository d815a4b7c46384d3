"""Module preservation: whether a dataset's modules are also co-expressed in another dataset."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import unit_rows
from clustrobust.io.gene_names import match_genes, namings, simplest
from clustrobust.io.names import are_row_numbers
from clustrobust.io.notes import listing
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE
from clustrobust.selection.genes.modules import count_significant, patterns_of
from clustrobust.selection.stored import Output

PERMUTATIONS = 999
FEWEST_SHARED = 50  # genes, to draw random sets from


def preservation_output(
    levels: Mapping[str, Run], data: Expression, others: Iterable[tuple[str, Expression]], seed: int
) -> Output:
    """`others` gives each other dataset's name and genes."""
    tables: dict[str, list[pd.DataFrame]] = {}
    sentences, not_compared = [], []
    for name, other in others:
        for level, modules in levels.items():
            table = preservation(modules, data, other, seed)
            if table is None:
                not_compared.append(name)
                break
            table.insert(1, "dataset", name)
            tables.setdefault(level, []).append(table)
            if level == "chosen":
                sentences += count_significant(table, modules, f"also co-expressed in {name}")
                sentences += filter(None, [table.attrs["note"]])
    if not_compared:
        sentences.append(
            f"The modules were not tested in {listing(not_compared)}, because fewer than {FEWEST_SHARED} genes are "
            "shared."
        )
    joined = {level: pd.concat(parts, ignore_index=True) for level, parts in tables.items()}
    return Output({"preservation": joined}, {"lines": [("Preserved", " ".join(sentences))] if sentences else []})


def preservation(modules: Run, data: Expression, other: Expression, seed: int) -> pd.DataFrame | None:
    """Each module's mean correlation in `other`, against random sets of its size. None if too few genes are shared.

    A pair of genes with opposite signs counts with the sign of its correlation reversed, in the random sets too. The
    table's `attrs["note"]` says how the genes were matched, and is blank if their ids are equal.
    """
    rows, other_rows, note = shared_genes(data, other)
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
    table = pd.DataFrame({"cluster": np.arange(len(sizes)) + 1, **columns})
    table.attrs["note"] = note
    return table


def shared_genes(data: Expression, other: Expression) -> tuple[Ints, Ints, str]:
    """Rows of the two matrices that are the same gene, under the kind of name that matches best; and a note."""
    kinds = list(namings(*_names(other, data)))
    rows_by_kind = [_first_rows(kind.names) for kind in kinds]
    matches = [match_genes(*_names(data, other), rows) for rows in rows_by_kind]
    match = simplest(matches)
    kind, other_rows = kinds[matches.index(match)], rows_by_kind[matches.index(match)]
    partners = {name: other_rows[other_name] for other_name, name in reversed(match.pairs.items())}
    shared = {row: partners[name] for name, row in _first_rows(match.names).items() if name in partners}
    note = f"The genes were matched by {match.label}"
    note += "." if match.label.startswith(kind.label) else f", against the other dataset's {kind.label}."
    is_exact = match.label == kind.label == "id"
    return np.array(list(shared), int), np.array(list(shared.values()), int), "" if is_exact else note


def _names(data: Expression, other: Expression) -> tuple[list[str], list[str]]:
    """The usable genes' ids and symbols. Row numbers are no ids, unless two matrices of one size have nothing else."""
    by_position = len(data.items) == len(other.items) and not (any(data.symbols) and any(other.symbols))
    is_numbered = are_row_numbers(data.items) and not by_position
    return ["" if is_numbered else data.items[row] for row in data.rows], [data.symbols[row] for row in data.rows]


def _first_rows(names: list[list[str]]) -> dict[str, int]:
    """Each name's row. Of a gene's several probes, the first stands for it."""
    rows: dict[str, int] = {}
    for row, gene_names in enumerate(names):
        if gene_names:
            rows.setdefault(gene_names[0], row)
    return rows
