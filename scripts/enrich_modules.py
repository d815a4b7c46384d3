"""Tests a dataset's modules for enrichment in known gene sets."""

from functools import partial
from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.gene_sets import read_gene_sets
from clustrobust.io.notes import Notes
from clustrobust.selection.genes.enrichment import Enrichment, count_matches
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import count_significant
from clustrobust.selection.stored import write_by_level
from clustrobust.store.layout import GENE_LEVELS
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, modules: Path, gene_sets: Path, folder: Path) -> Metadata:
    data, notes = Expression.load(matrix), Notes()
    enrichment = Enrichment(data, read_gene_sets(gene_sets, notes, partial(count_matches, data)), str(gene_sets))
    levels = load_levels(modules)
    tables = {level: enrichment.test(run) for level, run in levels.items()}
    write_by_level(folder, "enrichment.tsv", tables, GENE_LEVELS)
    sentences = count_significant(tables["chosen"], levels["chosen"], "enriched for at least one gene set")
    return {"lines": [("Gene sets", " ".join([*sentences, enrichment.note, *notes.warnings]))]}


serve(main)
