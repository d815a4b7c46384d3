"""Gives the verdict on a dataset's samples or cells, picks their clusters, and writes the tables."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.selection.clusters import build_answer, cluster_table, explanation, headline
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.selection.stored import write_by_level, write_empty
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import STEPS
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    matrix: Path,
    prepared: Path,
    items: str,
    resampled: Path,
    algorithms: list[str],
    constraints: dict[str, Any],
    levels: Path,
    folder: Path,
) -> Metadata:
    steps = STEPS_BY_ITEMS[items]
    clusterings, unscored = steps.load(resampled, algorithms)
    data, features = steps.points(Expression.load(matrix), Status.load(prepared).metadata)
    answer = build_answer(items, data, clusterings, steps.judge(clusterings), Constraints(**constraints))
    picked = answer.levels

    labels: dict[str, Any] = {level: answer.labels(clustering) for level, clustering in picked.items()}
    np.savez(levels, **labels)
    for file in STEPS["pick_groups"].files(folder):
        write_empty(file)
    write_by_level(folder, "members.tsv", {level: answer.members(clustering) for level, clustering in picked.items()})
    write_by_level(folder, "clusters.tsv", {level: cluster_table(clustering) for level, clustering in picked.items()})
    write_frame(folder / "candidates.tsv", answer.candidates)
    write_frame(folder / "memberships.tsv", answer.memberships())
    write_frame(folder / "obs.tsv", answer.obs())
    write_frame(folder / f"{steps.overview_name}.tsv", steps.overview(answer, "chosen"))
    return {
        "row": answer.verdict_row(),
        "headline": headline(answer),
        "lines": list(explanation(answer, features)),
        "unscored": unscored,
    }


serve(main)
