"""Gives the verdict on a dataset's samples or cells, picks their clusters, and writes the tables."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.selection.clusters import answer, clusters_of, explanation, headline
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.selection.stored import emptied, write_by_level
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
    recipe = STEPS_BY_ITEMS[items]
    clusterings, unscored = recipe.load(resampled, algorithms)
    data, start = recipe.points(Expression.load(matrix), Status.load(prepared).metadata)
    found = answer(items, data, clusterings, recipe.judge(clusterings), Constraints(**constraints))

    labels: dict[str, Any] = {level: found.labels(own) for level, own in found.levels.items()}
    np.savez(levels, **labels)
    for file in STEPS["pick_groups"].files(folder):
        emptied(file)
    write_by_level(folder, "members.tsv", {level: found.members(own) for level, own in found.levels.items()})
    write_by_level(folder, "clusters.tsv", {level: clusters_of(own) for level, own in found.levels.items()})
    write_frame(folder / "candidates.tsv", found.candidates)
    write_frame(folder / "memberships.tsv", found.memberships())
    write_frame(folder / "obs.tsv", found.obs())
    write_frame(folder / f"{recipe.overview_name}.tsv", recipe.overview(found, "chosen"))
    return {
        "row": found.summary(),
        "headline": headline(found),
        "lines": list(explanation(found, start)),
        "unscored": unscored,
    }


serve(main)
