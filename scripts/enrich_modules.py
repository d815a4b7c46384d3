"""Tests a dataset's modules for enrichment in known gene sets."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.gene_sets import read_gene_sets
from clustrobust.selection.genes.enrichment import Enrichment
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import count_significant
from clustrobust.selection.stored import write_by_level
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, modules: Path, gene_sets: Path, folder: Path) -> Metadata:
    enrichment = Enrichment(Expression.load(matrix), read_gene_sets(gene_sets), str(gene_sets))
    levels = load_levels(modules)
    tables = {level: enrichment.test(run) for level, run in levels.items()}
    write_by_level(folder, "enrichment.tsv", tables)
    sentences = count_significant(tables["chosen"], levels["chosen"], "enriched for at least one gene set")
    return {"lines": [("Gene sets", " ".join([*sentences, enrichment.note]))]}


serve(main)
