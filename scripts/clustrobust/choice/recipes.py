"""The steps in which the choice of samples differs from that of cells."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats
from clustrobust.choice.cells.candidates import CellGrouping, cell_groupings
from clustrobust.choice.cells.tree import tree_of
from clustrobust.choice.cells.verdict import judge_cells
from clustrobust.choice.groups.answer import Answer, clusters_of
from clustrobust.choice.groups.grouping import Grouping, Verdict, load_groupings
from clustrobust.choice.groups.resampling import Contender
from clustrobust.choice.results import Unscored, with_results
from clustrobust.choice.samples.candidates import SampleGrouping, sample_groupings
from clustrobust.choice.samples.consensus import consensus_of
from clustrobust.choice.samples.points import sample_points
from clustrobust.choice.samples.verdict import judge_samples
from clustrobust.data.expression import Expression
from clustrobust.data.notes import listing
from clustrobust.folder.layout import key


class Recipe(NamedTuple):
    # From prepared data and their record, to a row for each item; and what its columns are, in words.
    points: Callable[[Expression, Mapping[str, Any]], tuple[Expression, str]]
    groupings: Callable[[Contender, Floats], Sequence[Grouping]]
    kind: type[Grouping]
    judge: Callable[[Any], Verdict]
    overview: Callable[[Answer, str], pd.DataFrame]  # the table behind a level's figure
    overview_name: str

    def load(self, folder: Path, algorithms: Sequence[str]) -> tuple[list[Grouping], Unscored]:
        """What each algorithm's job left in the folder."""
        finished, unscored = with_results(folder, algorithms)
        stored = (load_groupings(folder / f"{key(name)}.npz", self.kind) for name in finished)
        return [grouping for groupings in stored for grouping in groupings], unscored


def _samples(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    return sample_points(prepared, keep_all=bool(record.get("top")))


def _cells(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    others = record["cells"]["other_embeddings"]
    hint = f". The file also has {listing(others)}, for --embedding" * bool(others)
    return prepared, f"{record['transform_reason']}{hint}. Neighbours are exact"


def _consensus(answer: Answer, level: str) -> pd.DataFrame:
    """The samples come by cluster, the most central first."""
    own = answer.shown(level)
    assert isinstance(own, SampleGrouping)
    matrix = consensus_of(own.reruns)
    closeness = (matrix * (own.labels == own.labels[:, None])).sum(axis=1)
    order = np.lexsort((-closeness, own.labels, own.labels < 0))
    names = [answer.data.items[row] for row in answer.data.rows[order]]
    return pd.DataFrame(matrix[np.ix_(order, order)], pd.Index(names, name="item"), names).reset_index(
        allow_duplicates=True
    )


def _tree(answer: Answer, level: str) -> pd.DataFrame:
    runs = [own for own in answer.groupings if own.algorithm == answer.shown(level).algorithm]
    levels = {own.name: name for name, own in answer.levels.items()}
    return tree_of(runs, list(map(clusters_of, runs)), [levels.get(own.name, "") for own in runs])


RECIPES = {
    "samples": Recipe(_samples, sample_groupings, SampleGrouping, judge_samples, _consensus, "consensus"),
    "cells": Recipe(_cells, cell_groupings, CellGrouping, judge_cells, _tree, "tree"),
}
