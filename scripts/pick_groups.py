"""Gives the verdict on a dataset's samples or cells, picks or grades their clusters, and writes the tables."""

from pathlib import Path
from typing import Any

from clustrobust.data.annotations import Annotated
from clustrobust.selection.clusters import save_labels
from clustrobust.selection.compare_labels import batch_levels
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.points import Points
from clustrobust.selection.steps import STEPS_BY_ITEMS, answer_output, build_answer
from clustrobust.study.worker import Metadata, serve


def main(
    points: Path,
    prepared: Path,
    items: str,
    annotations: dict[str, Any],
    resampled: Path,
    algorithms: list[str],
    constraints: dict[str, Any],
    clustered: Path,
    levels: Path,
    folder: Path,
) -> Metadata:
    clusterings, unscored = STEPS_BY_ITEMS[items].load(resampled, algorithms)
    annotated, limits = Annotated.load(prepared, annotations), Constraints(**constraints)
    batches = batch_levels(annotated.compared().labels)
    answer = build_answer(Points.load(points), batches, clusterings, limits, annotated.clusters())
    answer.points.save(clustered)
    save_labels(levels, answer.labels_by_level)
    return answer_output(answer, limits, unscored).write("pick_groups", folder)


serve(main)
