"""Tests a dataset's modules against known gene sets."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.gene_sets import read_gene_sets
from clustrobust.selection.genes.enrichment import Enrichment
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import significant
from clustrobust.selection.stored import write_by_level
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, modules: Path, gene_sets: Path, folder: Path) -> Metadata:
    enrichment = Enrichment(Expression.load(matrix), read_gene_sets(gene_sets), str(gene_sets))
    levels = load_levels(modules)
    tables = {level: enrichment.of(own) for level, own in levels.items()}
    write_by_level(folder, "enrichment.tsv", tables)
    found = significant(tables["chosen"], levels["chosen"], "Enriched for a set")
    return {"lines": [("Gene sets", f"{found}{enrichment.note}")]}


serve(main)
