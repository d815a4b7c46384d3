"""The steps from a matrix to clusters of samples or cells, which the workflow and `clustrobust.choose` share.

`points.py` gives the coordinates. `STEPS_BY_ITEMS` holds the parts that then differ between samples and cells, and
`build_answer` gives the answer from the candidates of all algorithms.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust.data.annotations import Annotated
from clustrobust.data.expression import Expression
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.sample_table import Traits
from clustrobust.selection.cells import CellClustering, cell_clusterings, judge_cells, tree_of
from clustrobust.selection.clusterer import SubsetClusterer
from clustrobust.selection.clusters import Answer, Clustering, Verdict, explanation, headline, load_clusterings, pick
from clustrobust.selection.compare_labels import batch_levels
from clustrobust.selection.constraints import Constraints, require_cells_as_items
from clustrobust.selection.grading import graded
from clustrobust.selection.points import Points, Prepared
from clustrobust.selection.samples import SampleClustering, consensus_of, judge_samples, sample_clusterings
from clustrobust.selection.stored import Output, Unscored, load_statuses
from clustrobust.store.layout import key
from clustrobust.store.status import Status


class Steps(NamedTuple):
    clusterings: Callable[[SubsetClusterer, Points], Sequence[Clustering]]  # one algorithm's candidates
    kind: type[Clustering]
    judge: Callable[[Any], Verdict]  # from all algorithms' candidates
    overview: Callable[[Answer, str], pd.DataFrame]  # the table behind a level's figure
    overview_name: str

    def load(self, folder: Path, algorithms: Sequence[str]) -> tuple[list[Clustering], Unscored]:
        """The candidates that each algorithm's job saved in the folder, and the algorithms that have none."""
        finished, unscored = load_statuses(folder, algorithms)
        stored = (load_clusterings(folder / f"{key(name)}.npz", self.kind) for name in finished)
        return [clustering for clusterings in stored for clustering in clusterings], unscored


def load_prepared(
    items: str, matrix: Path, prepared: Path, annotations: Mapping[str, Any], adjust: bool, seed: int
) -> Prepared:
    """From the workflow's files. `prepared` is the status of the preparation, and `annotations` as in `Annotated`."""
    record = Status.load(prepared).metadata
    if "cells" in record:
        require_cells_as_items(items)
    batches = batch_levels(Annotated.load(prepared, annotations).compared().labels, named_only=True)
    return Prepared(items, Expression.load(matrix), record, batches, adjust, seed)


def build_answer(
    points: Points,
    batches: Traits,
    clusterings: Sequence[Clustering],
    constraints: Constraints,
    given: GivenClusters | None = None,
) -> Answer:
    """Pick the levels from the candidates; or else grade the `given` clusters by them."""
    verdict = STEPS_BY_ITEMS[points.items].judge(clusterings)
    if given:
        return Answer(points, batches, clusterings, verdict, {}, graded(given, points, clusterings, verdict))
    return Answer(points, batches, clusterings, verdict, pick(verdict, constraints))


def answer_output(answer: Answer, constraints: Constraints, unscored: Unscored) -> Output:
    steps, levels = STEPS_BY_ITEMS[answer.items], answer.levels
    once = {"candidates": answer.candidates, "memberships": answer.memberships(), "obs": answer.obs()}
    once[steps.overview_name] = steps.overview(answer, "chosen")
    tables = {
        "members": {level: answer.members(clustering) for level, clustering in levels.items()},
        "clusters": {level: answer.clusters(clustering) for level, clustering in levels.items()},
        **{name: {"chosen": table} for name, table in once.items()},
    }
    scored = dict.fromkeys(clustering.algorithm for clustering in answer.clusterings)
    metadata = {
        "row": answer.verdict_row(),
        "levels": {
            level: {"algorithm": found.algorithm, "run": found.run, "source": found.name, "clusters": len(found.sizes)}
            for level, found in levels.items()
            if found.algorithm
        },
        "resamples": answer.shown("chosen").resamples,
        "algorithms": [*scored, *(name for name, _, _ in unscored)],
        "constraints": constraints.given,
        "given_names": answer.given_names,
        "within": answer.points.within,
        "headline": headline(answer),
        "lines": list(explanation(answer)),
        "unscored": unscored,
    }
    return Output(tables, metadata)


def _consensus_table(answer: Answer, level: str) -> pd.DataFrame:
    """The consensus matrix, with the samples sorted by cluster and the most central first."""
    clustering = answer.shown(level)
    matrix, labels = consensus_of(clustering.reruns), clustering.labels
    closeness = (matrix * (labels == labels[:, None])).sum(axis=1)
    order = np.lexsort((-closeness, labels, labels < 0))
    names = [answer.data.items[row] for row in answer.data.rows[order]]
    table = pd.DataFrame(matrix[np.ix_(order, order)], pd.Index(names, name="item"), names)
    return table.reset_index(allow_duplicates=True)


def _tree_table(answer: Answer, level: str) -> pd.DataFrame:
    algorithm = answer.verdict.candidates["algorithm"].iloc[0] if answer.given else answer.shown(level).algorithm
    clusterings = [clustering for clustering in answer.clusterings if clustering.algorithm == algorithm]
    return tree_of(clusterings, {clustering.name: name for name, clustering in answer.levels.items()})


STEPS_BY_ITEMS = {
    "samples": Steps(sample_clusterings, SampleClustering, judge_samples, _consensus_table, "consensus"),
    "cells": Steps(cell_clusterings, CellClustering, judge_cells, _tree_table, "tree"),
}
