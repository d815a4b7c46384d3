"""Tests a dataset's modules for enrichment in known gene sets."""

from functools import partial
from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.gene_sets import read_gene_sets
from clustrobust.io.notes import Notes
from clustrobust.selection.genes.enrichment import Enrichment, count_matches
from clustrobust.selection.genes.steps import load_levels
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, modules: Path, gene_sets: Path, folder: Path) -> Metadata:
    data, notes = Expression.load(matrix), Notes()
    enrichment = Enrichment(data, read_gene_sets(gene_sets, notes, partial(count_matches, data)), str(gene_sets))
    return enrichment.output(load_levels(modules), notes.warnings).write("enrich_modules", folder)


serve(main)
