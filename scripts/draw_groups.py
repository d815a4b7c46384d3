"""Draws the figures of a dataset's clusters of samples or cells."""

from pathlib import Path

from clustrobust.data.annotations import Compared
from clustrobust.report.figures.choice import write_figures
from clustrobust.report.figures.clusters import cluster_figures
from clustrobust.selection.stored import read_tables
from clustrobust.store.status import Status
from clustrobust.study.worker import serve


def main(names: list[str], compared: Path, embedded: Path, dataset: str, folder: Path) -> None:
    figures = cluster_figures(
        dataset, read_tables(folder, names), Compared.load(compared), Status.load(embedded).metadata
    )
    write_figures("draw_groups", folder, figures)


serve(main)
