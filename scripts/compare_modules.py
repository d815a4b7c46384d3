"""Tests whether a dataset's modules hold together in the study's other datasets."""

from pathlib import Path

import pandas as pd

from clustrobust.data.expression import Expression
from clustrobust.io.notes import listing
from clustrobust.selection.genes.preservation import FEWEST_SHARED, preservation
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import significant
from clustrobust.selection.stored import write_by_level
from clustrobust.store.layout import Layout, key
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(matrix: Path, modules: Path, results: Path, others: list[str], seed: int, folder: Path) -> Metadata:
    data, levels, layout = Expression.load(matrix), load_levels(modules), Layout(results)
    tables: dict[str, list[pd.DataFrame]] = {}
    found, apart = "", []
    for name in (name for name in others if Status.load(layout.status("prepare", key(name))).ok):
        progress(f"comparing with {name}")
        other = Expression.load(layout.expression(name))
        for level, own in levels.items():
            if (table := preservation(own, data, other, seed)) is None:
                apart.append(name)
                break
            table.insert(1, "dataset", name)
            tables.setdefault(level, []).append(table)
        else:
            found += significant(tables["chosen"][-1], levels["chosen"], f"Holding together in {name}")
    write_by_level(folder, "preservation.tsv", {level: pd.concat(own) for level, own in tables.items()})
    found += f"Fewer than {FEWEST_SHARED} genes are shared with {listing(apart)}." * bool(apart)
    return {"lines": [("Elsewhere", found)] if found else []}


serve(main)
