"""Draws the figures of a dataset's gene modules."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.files import read_json
from clustrobust.report.figures.choice import write_figures
from clustrobust.report.figures.modules import module_figures, write_module_pages
from clustrobust.selection.genes.adjustment import load_adjustment
from clustrobust.selection.genes.modules import module_profiles
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.stored import read_tables
from clustrobust.study.worker import serve


def main(matrix: Path, modules: Path, adjusted: Path, matched: Path, dataset: str, folder: Path) -> None:
    profiles = module_profiles(load_levels(modules)["chosen"], Expression.load(matrix))
    tables = read_tables(folder, ["candidates", "clusters", "eigengenes", "traits"])
    traits, conditions = read_json(matched) if "traits" in tables else {}, load_adjustment(adjusted).conditions
    write_figures("draw_modules", folder, module_figures(dataset, tables, profiles, conditions, traits))
    write_module_pages(folder / "modules.pdf", tables["clusters"], profiles, dataset)


serve(main)
