"""Tests a dataset's eigengenes against what is known of its samples."""

from pathlib import Path

from clustrobust.choice.genes.modules import patterns_of
from clustrobust.choice.genes.stored import load_levels
from clustrobust.choice.genes.traits import associate
from clustrobust.choice.genes.wording import significant
from clustrobust.choice.writing import write_by_level
from clustrobust.data.expression import Expression
from clustrobust.data.sample_table import read_sample_table
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import serve


def main(matrix: Path, prepared: Path, modules: Path, table: Path | None, folder: Path) -> Facts:
    data, levels = Expression.load(matrix), load_levels(modules)
    traits = read_sample_table(table).of(data.samples) if table else Status.load(prepared).facts["sample_groups"]
    tested = {level: associate(patterns_of(own, data.matrix).eigengenes, traits) for level, own in levels.items()}
    write_by_level(folder, "traits.tsv", {level: rows for level, (rows, _) in tested.items() if traits})
    rows, notes = tested["chosen"]
    found = significant(rows, levels["chosen"], "Associated with a trait") + " ".join(notes)
    return {"lines": [("Traits", found)] if traits and found else []}


serve(main)
