"""Results folders of the sizes that `benchmarks.page` is meant for: 20,000 genes, 100,000 cells and 24 datasets.

STUDY is a finished study of one real dataset, whose clusters are stretched to the sizes of the paper's 24.
"""

import shutil
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.choosing.planted import planted
from benchmarks.command import timed_choose
from benchmarks.grouping.scale import write_cells
from benchmarks.standin import ROWS
from clustrobust.data.expression import Expression
from clustrobust.io.memberships import load_runs, save_runs
from clustrobust.report.figures import paper
from clustrobust.report.page.build import render
from clustrobust.report.tables import ReportTables
from clustrobust.runs import Run
from clustrobust.store.dataframes import read_frame, write_frame
from clustrobust.store.layout import Layout
from clustrobust.store.publish import origin_of
from clustrobust.tables.published import published_rows
from validation.console import only_option


@click.command(help=__doc__)
@click.argument("study", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@only_option(["genes", "cells", "datasets"])
def main(study: Path, out: Path, only: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if "genes" in only:
        planted(20_000, 100, 200, 0)[0].round(4).to_csv(out / "genes.tsv", sep="\t", index_label="gene")
        timed_choose(out / "genes.tsv", out / "genes", "--transform=none", "--algorithms=kmeans")
    if "cells" in only:
        write_cells(out / "cells.h5ad", 100_000)
        timed_choose(out / "cells.h5ad", out / "cells", "--labels=type")
    if "datasets" in only:
        _stretch(Layout(study), Layout(out / "datasets"))


def _stretch(small: Layout, large: Layout) -> None:
    rows = {f"stand-in-{name}": ROWS[row["organism"].split()[0]] for name, row in published_rows().items()}
    for file in (small.root / "tables").glob("*.tsv"):
        table = read_frame(file)
        copies = [table.assign(dataset=name) for name in rows] if "dataset" in table else [table]
        write_frame(large.table(file.stem), pd.concat(copies))
    shutil.copy(small.provenance, large.provenance)
    results = ReportTables(small.root)
    (source,) = results.datasets
    data = Expression.load(small.expression(source))
    for seed, (name, count) in enumerate(rows.items()):
        # Each copy of the items has cores of its own, and all are shuffled, so that nothing packs too well.
        copy, item = np.divmod(np.random.default_rng(seed).permutation(count), len(data.items))
        ids = [f"{data.items[at]}{number or ''}" for at, number in zip(item, copy, strict=True)]
        symbols = [
            "".join(letters) for letters in np.random.default_rng(seed).choice(list("ABCDEFGHKLMNPRST123"), (count, 4))
        ]
        Expression(ids, symbols, [], np.arange(0), np.empty((0, 0)), 3).save(large.expression(name))
        for algorithm in results.algorithms:
            stretched, original = (
                [origin_of(layout, layout.published(kind, dataset, algorithm)) for kind in ("items", "memberships")]
                for layout, dataset in ((large, name), (small, source))
            )
            runs = load_runs(original[1][1].with_suffix(".npz"))
            runs = [Run.from_labels(run.name, run.labels[item]) for run in runs]
            save_runs(stretched[1][1].with_suffix(".npz"), runs)
            scores = pd.read_csv(original[0][0], sep="\t").iloc[item]
            write_frame(stretched[0][0], scores.assign(core=scores["core"] + copy * scores["core"].max()))
    paper.render(large.root)
    render(large.root)


if __name__ == "__main__":
    main()
