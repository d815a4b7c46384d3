"""Gives the members of one cluster their coordinates afresh, so that it can be divided."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from clustrobust.selection.constraints import Constraints
from clustrobust.selection.points import Points
from clustrobust.selection.steps import STEPS_BY_ITEMS, build_answer, load_prepared
from clustrobust.study.worker import serve


def main(
    matrix: Path,
    prepared: Path,
    whole: Path,
    source: Path | None,
    options: dict[str, Any],
    items: str,
    annotations: dict[str, Any],
    adjust: bool,
    seed: int,
    resampled: Path,
    algorithms: list[str],
    within: dict[str, Any],
    points: Path,
) -> None:
    cluster, (clusterings, _) = within.pop("cluster"), STEPS_BY_ITEMS[items].load(resampled, algorithms)
    subset = build_answer(Points.load(whole), {}, clusterings, Constraints(**within)).subset(cluster)
    dataset = replace(load_prepared(items, matrix, prepared, annotations, adjust, seed), source=source, options=options)
    dataset.points(subset).save(points)


serve(main)
