"""Tests whether a dataset's modules are preserved in the study's other datasets."""

from pathlib import Path

import pandas as pd

from clustrobust.data.expression import Expression
from clustrobust.io.notes import listing
from clustrobust.selection.genes.preservation import FEWEST_SHARED, preservation
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.genes.summary import count_significant
from clustrobust.selection.stored import write_by_level
from clustrobust.store.layout import GENE_LEVELS, Layout, key
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(matrix: Path, modules: Path, results: Path, others: list[str], seed: int, folder: Path) -> Metadata:
    data, levels, layout = Expression.load(matrix), load_levels(modules), Layout(results)
    tables: dict[str, list[pd.DataFrame]] = {}
    sentences, not_compared = [], []
    for name in others:
        if not Status.load(layout.status("prepare", key(name))).ok:
            continue
        progress(f"comparing with {name}")
        other = Expression.load(layout.expression(name))
        for level, run in levels.items():
            table = preservation(run, data, other, seed)
            if table is None:
                not_compared.append(name)
                break
            table.insert(1, "dataset", name)
            tables.setdefault(level, []).append(table)
            if level == "chosen":
                sentences += count_significant(table, run, f"also co-expressed in {name}")
                sentences += filter(None, [table.attrs["note"]])
    joined = {level: pd.concat(parts) for level, parts in tables.items()}
    write_by_level(folder, "preservation.tsv", joined, GENE_LEVELS)
    if not_compared:
        sentences.append(
            f"The modules were not tested in {listing(not_compared)}, because fewer than {FEWEST_SHARED} genes are "
            "shared."
        )
    return {"lines": [("Preserved", " ".join(sentences))] if sentences else []}


serve(main)
