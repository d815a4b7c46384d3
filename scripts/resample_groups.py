"""Clusters a dataset's samples or cells with one algorithm, at each of its settings and on each resample."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.choice.groups.grouping import save_groupings
from clustrobust.choice.groups.resampling import Contender
from clustrobust.choice.items import refuse_cells
from clustrobust.choice.recipes import RECIPES
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Status
from clustrobust.study.worker import progress, serve


def main(
    matrix: Path,
    prepared: Path,
    items: str,
    algorithm: str,
    plan: dict[str, Any],
    seed: int,
    threads: int,
    plugin_folder: Path,
    groupings: Path,
) -> None:
    record, recipe = Status.load(prepared).facts, RECIPES[items]
    if "cells" in record:
        refuse_cells(items)
    data, _ = recipe.points(Expression.load(matrix), record)
    contender = Contender(algorithm, Plan(**plan), seed, threads, plugin_folder, progress)
    save_groupings(groupings, recipe.groupings(contender, data.matrix))


serve(main)
