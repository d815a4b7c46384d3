"""The steps in which the choice of samples differs from that of cells."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.data.expression import Expression
from clustrobust.io.notes import listing
from clustrobust.selection.cells import CellClustering, cell_clusterings, judge_cells, tree_of
from clustrobust.selection.clusters import Answer, Clustering, Verdict, clusters_of, load_clusterings
from clustrobust.selection.resampling import SubsetClusterer
from clustrobust.selection.samples import (
    SampleClustering,
    consensus_of,
    judge_samples,
    sample_clusterings,
    sample_points,
)
from clustrobust.selection.stored import Unscored, with_results
from clustrobust.store.layout import key


class Steps(NamedTuple):
    # From prepared data and their record, to a row for each item; and what its columns are, in words.
    points: Callable[[Expression, Mapping[str, Any]], tuple[Expression, str]]
    clusterings: Callable[[SubsetClusterer, Floats], Sequence[Clustering]]
    kind: type[Clustering]
    judge: Callable[[Any], Verdict]
    overview: Callable[[Answer, str], pd.DataFrame]  # the table behind a level's figure
    overview_name: str

    def load(self, folder: Path, algorithms: Sequence[str]) -> tuple[list[Clustering], Unscored]:
        """What each algorithm's job left in the folder."""
        finished, unscored = with_results(folder, algorithms)
        stored = (load_clusterings(folder / f"{key(name)}.npz", self.kind) for name in finished)
        return [clustering for clusterings in stored for clustering in clusterings], unscored


def _samples(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    return sample_points(prepared, keep_all=bool(record.get("top")))


def _cells(prepared: Expression, record: Mapping[str, Any]) -> tuple[Expression, str]:
    others = record["cells"]["other_embeddings"]
    hint = f". The file also has {listing(others)}, for --embedding" * bool(others)
    return prepared, f"{record['transform_reason']}{hint}. Neighbours are exact"


def _consensus(answer: Answer, level: str) -> pd.DataFrame:
    """The samples come by cluster, the most central first."""
    own = answer.shown(level)
    assert isinstance(own, SampleClustering)
    matrix = consensus_of(own.reruns)
    closeness = (matrix * (own.labels == own.labels[:, None])).sum(axis=1)
    order = np.lexsort((-closeness, own.labels, own.labels < 0))
    names = [answer.data.items[row] for row in answer.data.rows[order]]
    return pd.DataFrame(matrix[np.ix_(order, order)], pd.Index(names, name="item"), names).reset_index(
        allow_duplicates=True
    )


def _tree(answer: Answer, level: str) -> pd.DataFrame:
    runs = [own for own in answer.clusterings if own.algorithm == answer.shown(level).algorithm]
    levels = {own.name: name for name, own in answer.levels.items()}
    return tree_of(runs, list(map(clusters_of, runs)), [levels.get(own.name, "") for own in runs])


STEPS_BY_ITEMS = {
    "samples": Steps(_samples, sample_clusterings, SampleClustering, judge_samples, _consensus, "consensus"),
    "cells": Steps(_cells, cell_clusterings, CellClustering, judge_cells, _tree, "tree"),
}
