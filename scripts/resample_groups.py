"""Clusters a dataset's samples or cells with one algorithm, at each of its settings and on each resample."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.selection.clusterer import SubsetClusterer
from clustrobust.selection.clusters import save_clusterings
from clustrobust.selection.points import Points
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.study.worker import progress, serve


def main(
    points: Path,
    algorithm: str,
    plan: dict[str, Any],
    with_nulls: bool,
    seed: int,
    threads: int,
    plugin_folder: Path,
    clusterings: Path,
) -> None:
    clusterer = SubsetClusterer(algorithm, Plan(**plan), seed, threads, plugin_folder, progress, with_nulls)
    loaded = Points.load(points)
    save_clusterings(clusterings, STEPS_BY_ITEMS[loaded.items].clusterings(clusterer, loaded))


serve(main)
