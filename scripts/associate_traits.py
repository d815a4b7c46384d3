"""Tests a dataset's eigengenes against the traits of its samples."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import read_sample_table
from clustrobust.selection.genes.modules import patterns_of
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import count_significant
from clustrobust.selection.genes.traits import associate
from clustrobust.selection.stored import write_by_level
from clustrobust.store.layout import GENE_LEVELS
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, prepared: Path, modules: Path, table: Path | None, folder: Path) -> Metadata:
    data, levels = Expression.load(matrix), load_levels(modules)
    groups = Status.load(prepared).metadata["sample_groups"]
    traits = read_sample_table(table).rows_for(data.samples).traits if table else groups
    tested = {level: associate(patterns_of(run, data.matrix).eigengenes, traits) for level, run in levels.items()}
    write_by_level(folder, "traits.tsv", {level: rows for level, (rows, _) in tested.items() if traits}, GENE_LEVELS)
    rows, notes = tested["chosen"]
    sentences = count_significant(rows, levels["chosen"], "associated with at least one sample trait") + notes
    return {"lines": [("Traits", " ".join(sentences))] if traits and sentences else []}


serve(main)
