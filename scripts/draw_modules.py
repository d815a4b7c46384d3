"""Draws a dataset's candidates and its chosen modules."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.report.figures.choice import draw_candidates, draw_modules
from clustrobust.selection.genes.answer import module_profiles
from clustrobust.selection.genes.steps import load_levels
from clustrobust.store.dataframes import read_frame
from clustrobust.study.worker import serve


def main(matrix: Path, modules: Path, dataset: str, folder: Path) -> None:
    profiles = module_profiles(load_levels(modules)["chosen"], Expression.load(matrix))
    draw_candidates(folder / "candidates.png", read_frame(folder / "candidates.tsv"), dataset)
    draw_modules(folder / "modules.pdf", read_frame(folder / "clusters.tsv"), profiles, dataset)


serve(main)
