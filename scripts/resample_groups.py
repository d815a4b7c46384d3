"""Clusters a dataset's samples or cells with one algorithm, at each of its settings and on each resample."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.data.expression import Expression
from clustrobust.selection.clusters import save_clusterings
from clustrobust.selection.constraints import require_cells_as_items
from clustrobust.selection.resampling import SubsetClusterer
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.store.status import Status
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
    clusterings: Path,
) -> None:
    record, steps = Status.load(prepared).metadata, STEPS_BY_ITEMS[items]
    if "cells" in record:
        require_cells_as_items(items)
    data, _ = steps.points(Expression.load(matrix), record)
    clusterer = SubsetClusterer(algorithm, Plan(**plan), seed, threads, plugin_folder, progress)
    save_clusterings(clusterings, steps.clusterings(clusterer, data.matrix))


serve(main)
