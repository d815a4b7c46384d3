"""The clusters that `grade` is given: a column of a table or of `obs`, matched to the genes, samples or cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.gene_names import GeneMatch, match_genes
from clustrobust.io.labels.values import are_measurements, plain_label
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import (
    Named,
    SampleTable,
    Traits,
    columns_named,
    has_words,
    is_blank,
    mostly_differ,
    table_named,
)
from clustrobust.io.spreadsheet_cells import look_alike

_HEADING = re.compile("(seurat_)?clusters?|modules?", re.IGNORECASE)
_NO_CLUSTER = re.compile("-1")
_NO_MODULE = re.compile(r"-1|(ME)?gr[ae]y|not.correlated|unassigned", re.IGNORECASE)  # as WGCNA and CEMiTool write it


class GivenClusters(NamedTuple):
    name: str  # of their column
    labels: list[str]  # for each gene, sample or cell; blank if it is in no cluster
    notes: list[str]


def clusters_of_items(given: Named, items: Sequence[str], traits: Traits, tables: Sequence[Named]) -> GivenClusters:
    """Of samples or cells. `given` is a table; or the heading of a column in `tables` or among the data's `traits`."""
    found = columns_named("--clusters", given, items, traits, tables)
    notes = list(found[0].notes) if found else []
    if (table := table_named(given)) is None:
        return _checked(found[0].name, found[0].cells, notes, _NO_CLUSTER)
    empty = {name: cells for name, cells in table.columns.items() if not any(cells)}  # `found` lacks them
    columns = {label.name: label.cells for label in found} | empty
    remedy = "Head one `cluster`, or give the file with --labels and the column with --clusters."
    name = _cluster_column(table.place, columns, remedy)
    return _checked(name, columns[name], notes, _NO_CLUSTER)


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
            f"{listing(table.columns[genes], 3)}. Use the same kind of id in both, or give --symbols. For clusters "
            "of samples, give --items samples."
        )
    others = {name: cells for name, cells in table.columns.items() if name != genes}
    name = _cluster_column(table.place, others, "Head one `module`.")
    rows = list(zip(table.columns[genes], table.columns[name], strict=True))
    if genes in match.pairs:  # the table has no header
        rows, name = [(genes, name), *rows], "module"
    if [gene for gene, _ in rows] == list(ids):  # which settles repeated ids
        return _checked(name, [module for _, module in rows], [], _NO_MODULE)
    notes = [] if match.label == "id" else [f"The genes of your modules were matched by {match.label}."]
    if absent := sum(gene not in match.pairs for gene, _ in rows):
        notes.append(f"The data lack {absent:,} of the {len(rows):,} genes in your table of modules.")
    return _checked(name, _modules_by_gene(table, rows, match), notes, _NO_MODULE)


def _modules_by_gene(table: SampleTable, rows: Sequence[tuple[str, str]], match: GeneMatch) -> list[str]:
    module_of: dict[str, str] = {}
    for gene, module in rows:
        if gene in match.pairs and not is_blank(module) and module_of.setdefault(match.pairs[gene], module) != module:
            raise InputError(
                f"{table.place} puts {gene!r} in two modules, {module_of[match.pairs[gene]]!r} and {module!r}. Keep "
                "one row for each gene."
            )
    return [next((module_of[name] for name in names if name in module_of), "") for names in match.names]


def _cluster_column(place: str, columns: Traits, remedy: str) -> str:
    """The column that is headed as clusters, or else the only one that could hold them. Nothing is guessed.

    Of columns that divide the rows alike, as WGCNA's numbers and colours do, that with words is taken.
    """
    by_partition: dict[tuple[int, ...], str] = {}
    for name, cells in sorted(columns.items(), key=lambda column: not has_words(column[1])):
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        if len(numbers) > 1 and not _are_not_clusters(cells):
            by_partition.setdefault(tuple(map(numbers.__getitem__, cells)), name)
    likely = list(filter(_HEADING.fullmatch, columns)) or list(by_partition.values()) or list(columns)
    if len(likely) != 1:
        possible = f" It could be {listing(likely, 12)}." if likely else ""
        raise InputError(f"{place}: it is not clear which column has the clusters.{possible} {remedy}")
    return likely[0]


def _are_not_clusters(cells: Sequence[str]) -> bool:
    return mostly_differ(cells) or are_measurements(set(cells), len(cells))


def _checked(name: str, cells: Sequence[str], notes: list[str], unclustered: re.Pattern[str]) -> GivenClusters:
    spellings = {cell: plain_label(cell) for cell in set(cells) if not is_blank(cell)}
    spellings = {cell: label for cell, label in spellings.items() if not unclustered.fullmatch(label)}
    labels, distinct = [spellings.get(cell, "") for cell in cells], set(spellings.values())
    if not distinct:
        raise InputError(f"--clusters: the column {name!r} has no cluster for any row of the data. Give another.")
    if _are_not_clusters(labels):
        raise InputError(
            f"--clusters: the column {name!r} does not hold clusters, because most of its values are different, such "
            f"as {listing(sorted(distinct), 3)}. Give another."
        )
    if alike := look_alike(sorted(distinct)):
        notes = [*notes, f"In {name!r}, {listing(alike)} count as two clusters. If they are one, spell them alike."]
    return GivenClusters(name, labels, notes)
