"""Gives the verdict on a dataset's samples or cells, picks their clusters, and writes the tables."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.choice.groups.answer import answer, clusters_of
from clustrobust.choice.groups.wording import explanation, headline
from clustrobust.choice.recipes import RECIPES
from clustrobust.choice.wishes import Wishes
from clustrobust.choice.writing import emptied, write_by_level
from clustrobust.data.expression import Expression
from clustrobust.folder.frames import write_frame
from clustrobust.folder.status import Facts, Status
from clustrobust.folder.steps import STEPS
from clustrobust.study.worker import serve


def main(
    matrix: Path,
    prepared: Path,
    items: str,
    resampled: Path,
    algorithms: list[str],
    wishes: dict[str, Any],
    levels: Path,
    folder: Path,
) -> Facts:
    recipe = RECIPES[items]
    groupings, unscored = recipe.load(resampled, algorithms)
    data, start = recipe.points(Expression.load(matrix), Status.load(prepared).facts)
    found = answer(items, data, groupings, recipe.judge(groupings), Wishes(**wishes))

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
