"""Gives the verdict on a dataset's samples or cells, picks or grades their clusters, and writes the tables."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.annotations import Annotated
from clustrobust.selection.clusters import explanation, headline
from clustrobust.selection.compare_labels import batch_levels
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.points import Points
from clustrobust.selection.steps import STEPS_BY_ITEMS, build_answer
from clustrobust.selection.stored import write_by_level, write_empty
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import STEPS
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
    steps = STEPS_BY_ITEMS[items]
    clusterings, unscored = steps.load(resampled, algorithms)
    annotated = Annotated.load(prepared, annotations)
    batches = batch_levels(annotated.labels())
    answer = build_answer(Points.load(points), batches, clusterings, Constraints(**constraints), annotated.clusters())
    picked = answer.levels

    labels: dict[str, Any] = {level: answer.labels(clustering) for level, clustering in picked.items()}
    answer.points.save(clustered)
    np.savez(levels, **labels)
    for file in STEPS["pick_groups"].files(folder):
        write_empty(file)
    write_by_level(folder, "members.tsv", {level: answer.members(clustering) for level, clustering in picked.items()})
    write_by_level(folder, "clusters.tsv", {level: answer.clusters(clustering) for level, clustering in picked.items()})
    write_frame(folder / "candidates.tsv", answer.candidates)
    write_frame(folder / "memberships.tsv", answer.memberships())
    write_frame(folder / "obs.tsv", answer.obs())
    write_frame(folder / f"{steps.overview_name}.tsv", steps.overview(answer, "chosen"))
    return {
        "row": answer.verdict_row(),
        "levels": {
            level: {"source": clustering.name, "clusters": len(clustering.sizes)}
            for level, clustering in picked.items()
            if clustering.algorithm
        },
        "given_names": answer.given_names,
        "within": answer.points.within,
        "headline": headline(answer),
        "lines": list(explanation(answer)),
        "unscored": unscored,
    }


serve(main)
