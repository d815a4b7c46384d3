"""Tests a dataset's eigengenes against the traits of its samples."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.files import write_json
from clustrobust.io.sample_table import read_sample_table
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.traits import traits_output
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, prepared: Path, modules: Path, table: Path | None, matched: Path, folder: Path) -> Metadata:
    data, groups = Expression.load(matrix), Status.load(prepared).metadata["sample_groups"]
    traits = read_sample_table(table).rows_for(data.samples).traits if table else groups
    write_json(matched, traits)
    return traits_output(load_levels(modules), data.matrix, traits).write("associate_traits", folder)


serve(main)
