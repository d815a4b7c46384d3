"""Tests whether a dataset's modules hold together in the study's other datasets."""

from pathlib import Path

import pandas as pd

from clustrobust.choice.genes.preservation import FEWEST_SHARED, preservation
from clustrobust.choice.genes.stored import load_levels
from clustrobust.choice.genes.wording import significant
from clustrobust.choice.writing import write_by_level
from clustrobust.data.expression import Expression
from clustrobust.data.notes import listing
from clustrobust.folder.layout import Layout, key
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import progress, serve


def main(matrix: Path, modules: Path, results: Path, others: list[str], seed: int, folder: Path) -> Facts:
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
