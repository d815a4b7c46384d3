"""The clusters that `grade` is given: a column of a table or of `obs`, matched to the genes, samples or cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.gene_names import GeneMatch, match_genes
from clustrobust.io.labels.values import are_measurements, are_wgcna_colours, plain_label
from clustrobust.io.names import count_in_order
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import Named, SampleTable, Traits, columns_named, is_blank, table_named

_HEADING = re.compile("cluster|module|colou?r|subtype", re.IGNORECASE)


class GivenClusters(NamedTuple):
    name: str  # of their column
    labels: list[str]  # for each gene, sample or cell; blank if it is in no cluster
    notes: list[str]


def clusters_of_items(given: Named, items: Sequence[str], traits: Traits, tables: Sequence[Named]) -> GivenClusters:
    """Of samples or cells. `given` is a table; or the heading of a column in `tables` or among the data's `traits`."""
    found = columns_named("--clusters", given, items, traits, tables)
    table = table_named(given)
    name = _cluster_column(table.place, [label.name for label in found]) if table else found[0].name
    label = next(label for label in found if label.name == name)
    return _checked(name, label.cells, list(label.notes))


def clusters_of_genes(given: Named, ids: Sequence[str], symbols: Sequence[str]) -> GivenClusters:
    """From a table of genes and their modules. Genes are matched by id or by symbol."""
    if (table := table_named(given)) is None:
        raise InputError(f"--clusters {given} is not a file. Give a table with a column of genes and one of modules.")
    naming = table.naming_columns()
    matches = {name: match_genes(ids, symbols, [name, *table.columns[name]]) for name in naming}
    genes = max(naming, key=lambda name: matches[name].found)
    match = matches[genes]
    if not match.found:
        raise InputError(
            f"{table.place} has none of the data's genes, such as {listing(ids, 3)}. Its rows are named "
            f"{listing(table.columns[genes], 3)}. Use the same kind of id in both, or give --symbols."
        )
    others = [name for name, cells in table.columns.items() if name != genes and any(cells)]
    name = _cluster_column(table.place, [name for name in others if not count_in_order(table.columns[name])])
    rows = list(zip(table.columns[genes], table.columns[name], strict=True))
    if genes in match.pairs:  # the table has no header
        rows, name = [(genes, name), *rows], "module"
    if [gene for gene, _ in rows] == list(ids):  # which settles repeated ids
        return _checked(name, [module for _, module in rows], [])
    notes = [] if match.label == "id" else [f"The genes of your modules were matched by {match.label}."]
    if absent := sum(gene not in match.pairs for gene, _ in rows):
        notes.append(f"The data lack {absent:,} of the {len(rows):,} genes in your table of modules.")
    return _checked(name, _modules_by_gene(table, rows, match), notes)


def _modules_by_gene(table: SampleTable, rows: Sequence[tuple[str, str]], match: GeneMatch) -> list[str]:
    module_of: dict[str, str] = {}
    for gene, module in rows:
        if gene in match.pairs and not is_blank(module) and module_of.setdefault(match.pairs[gene], module) != module:
            raise InputError(
                f"{table.place} puts {gene!r} in two modules, {module_of[match.pairs[gene]]!r} and {module!r}. Keep "
                "one row for each gene."
            )
    return [next((module_of[name] for name in names if name in module_of), "") for names in match.names]


def _cluster_column(place: str, headings: Sequence[str]) -> str:
    exact = [name for name in headings if name.lower() in ("cluster", "module")]
    likely = exact or [name for name in headings if _HEADING.search(name)] or headings
    if len(likely) != 1:
        columns = f" Its columns are {listing(likely, 12)}." if likely else ""
        raise InputError(f"{place}: it is not clear which column has the clusters.{columns} Head one `cluster`.")
    return likely[0]


def _checked(name: str, cells: Sequence[str], notes: list[str]) -> GivenClusters:
    """As for `score`, -1 is no cluster. Nor is WGCNA's grey."""
    spellings = {cell: plain_label(cell) for cell in set(cells) if not is_blank(cell)}
    unclustered = {"-1", "grey", "gray"} if are_wgcna_colours(spellings.values()) else {"-1"}
    spellings = {cell: label for cell, label in spellings.items() if label not in unclustered}
    labels, distinct = [spellings.get(cell, "") for cell in cells], set(spellings.values())
    if not distinct:
        raise InputError(f"--clusters: the column {name!r} has no cluster for any row of the data. Give another.")
    if are_measurements(distinct, len(cells)) or 2 * len(distinct) > sum(map(bool, labels)):
        raise InputError(
            f"--clusters: the column {name!r} does not hold clusters, because most of its values are different, such "
            f"as {listing(sorted(distinct), 3)}. Give another."
        )
    return GivenClusters(name, labels, notes)
