"""The steps from a matrix to clusters of samples or cells, which the workflow and `clustrobust.choose` share.

`STEPS_BY_ITEMS` holds the parts that differ between samples and cells. `clusters.py` has what they have in common.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.data.expression import Expression
from clustrobust.io.notes import listing
from clustrobust.selection.cells import CellClustering, cell_clusterings, judge_cells, tree_of
from clustrobust.selection.clusters import Answer, Clustering, Verdict, load_clusterings
from clustrobust.selection.resampling import SubsetClusterer
from clustrobust.selection.samples import (
    SampleClustering,
    consensus_of,
    judge_samples,
    sample_clusterings,
    sample_points,
)
from clustrobust.selection.stored import Unscored, load_statuses
from clustrobust.store.layout import key


class Steps(NamedTuple):
    # From the prepared data and their record to a matrix with a row for each item; and what its columns are, in words.
    points: Callable[[Expression, Mapping[str, Any]], tuple[Expression, str]]
    clusterings: Callable[[SubsetClusterer, Floats], Sequence[Clustering]]  # one algorithm's candidates
    kind: type[Clustering]
    judge: Callable[[Any], Verdict]  # from all algorithms' candidates
    overview: Callable[[Answer, str], pd.DataFrame]  # the table behind a level's figure
    overview_name: str

    def load(self, folder: Path, algorithms: Sequence[str]) -> tuple[list[Clustering], Unscored]:
        """The candidates that each algorithm's job saved in the folder, and the algorithms that have none."""
        finished, unscored = load_statuses(folder, algorithms)
        stored = (load_clusterings(folder / f"{key(name)}.npz", self.kind) for name in finished)
        return [clustering for clusterings in stored for clustering in clusterings], unscored


def _sample_points(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    return sample_points(prepared, keep_all=bool(record.get("top")))


def _cell_points(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    features = f"{record['transform_reason']}. The search for nearest neighbours was exact"
    if others := record["cells"]["other_embeddings"]:
        features += f". The file also has {listing(others)}, which you can use with --embedding"
    return prepared, features


def _consensus_table(answer: Answer, level: str) -> pd.DataFrame:
    """The consensus matrix, with the samples sorted by cluster and the most central first."""
    clustering = answer.shown(level)
    assert isinstance(clustering, SampleClustering)
    matrix, labels = consensus_of(clustering.reruns), clustering.labels
    closeness = (matrix * (labels == labels[:, None])).sum(axis=1)
    order = np.lexsort((-closeness, labels, labels < 0))
    names = [answer.data.items[row] for row in answer.data.rows[order]]
    table = pd.DataFrame(matrix[np.ix_(order, order)], pd.Index(names, name="item"), names)
    return table.reset_index(allow_duplicates=True)


def _tree_table(answer: Answer, level: str) -> pd.DataFrame:
    algorithm = answer.shown(level).algorithm
    clusterings = [clustering for clustering in answer.clusterings if clustering.algorithm == algorithm]
    return tree_of(clusterings, {clustering.name: name for name, clustering in answer.levels.items()})


STEPS_BY_ITEMS = {
    "samples": Steps(
        _sample_points, sample_clusterings, SampleClustering, judge_samples, _consensus_table, "consensus"
    ),
    "cells": Steps(_cell_points, cell_clusterings, CellClustering, judge_cells, _tree_table, "tree"),
}
