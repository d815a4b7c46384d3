"""What `clustrobust.sweep` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.algorithms.running import Swept
from clustrobust.api.display import Display
from clustrobust.api.runs import label_frame, membership_frame, settings_frame
from clustrobust.api.summary import headline, summarise
from clustrobust.folder.catalogue import COLUMNS, TEXT_COLUMNS
from clustrobust.metrics.assess import Assessment

MOST_NOTES = 5  # that are displayed
OVERLAP = "Some items are in two clusters of a run. `labels` has the first; `memberships` and the scores have both."


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """One algorithm's runs on one matrix, and their scores. docs/scores.md defines each score.

    Attributes
    ----------
    algorithm : str
    labels : DataFrame, items x runs
        Clusters from 0, and -1 for unclustered. An item in two clusters has the first.
    memberships : DataFrame, items x runs
        The same, but an item in two clusters has both, as "3|7".
    settings : DataFrame
        A row for each run: its main setting, all that was varied, and its seed.
    robustness, chance, adjusted : float
        R; what random runs of the same sizes give; and R corrected for that. NaN where undefined.
    runs, items, pairs_total, pairs_distinct, cores : int
        The counts of runs, of rows, of pairs that share a cluster (t and d), and of cores.
    recommended, stable_from, stable_to : str or None
        The run to use, and the ends of the longest range of runs that agree.
    basis : str
        Why that run is recommended, or why none is.
    cautions, notes : list of str
        Reasons to distrust a high R; and what was skipped, scaled or set aside.
    by_run : DataFrame
        Each run's cluster counts, quality and cautions.
    by_item : DataFrame
        Each item's `robustness` and its `core`, from 1. Missing where it has none.
    agreement : DataFrame
        The Jaccard agreement of every two runs.
    tables : dict of DataFrames
        "runs", "agreement", "cluster_sizes", "item_spread" and "core_profiles", as the workflow writes them.
    facts : dict
        What the method measured on the way, such as the graph's `threshold`.
    """

    algorithm: str
    labels: pd.DataFrame
    memberships: pd.DataFrame
    settings: pd.DataFrame
    robustness: float
    chance: float
    adjusted: float
    runs: int
    items: int
    pairs_total: int
    pairs_distinct: int
    cores: int
    recommended: str | None
    stable_from: str | None
    stable_to: str | None
    basis: str
    cautions: list[str]
    notes: list[str]
    by_run: pd.DataFrame
    by_item: pd.DataFrame
    agreement: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    facts: dict[str, Any]

    @classmethod
    def of(cls, algorithm: str, index: pd.Index, swept: Swept, assessment: Assessment) -> "SweepResult":
        rows = assessment.tables()
        names = ("runs", "agreement", "cluster_sizes", "item_spread", "core_profiles")
        tables = {name: _table(name, rows[name]) for name in names}
        summary = summarise(len(index), rows) | {"by_run": tables["runs"], "agreement": tables["agreement"]}
        summary |= {score: np.nan for score in ("robustness", "chance", "adjusted") if summary[score] is None}
        labels, memberships = label_frame(swept.runs, index), membership_frame(swept.runs, index)
        cores = assessment.cores.labels[: len(index)]
        by_item = {
            "robustness": assessment.item_robustness[: len(index)],
            "core": pd.arrays.IntegerArray(cores + 1, cores < 0),
        }
        return cls(
            algorithm,
            labels,
            memberships,
            settings_frame(swept.runs),
            notes=swept.notes if labels.equals(memberships) else [OVERLAP, *swept.notes],
            by_item=pd.DataFrame(by_item, index=labels.index),
            tables=tables,
            facts=swept.facts,
            **summary,
        )

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        notes = [("Note", note) for note in self.notes[:MOST_NOTES]]
        if len(self.notes) > MOST_NOTES:
            notes.append(("", f"and {len(self.notes) - MOST_NOTES} more, in .notes"))
        return Display(
            f"Sweep of {self.algorithm}",
            headline(vars(self)) + notes,
            self.by_run[["run", "clusters", "largest", "unclustered", "silhouette", "mean_agreement", "cautions"]],
            "R says how stable the clusters are, not how good. See .labels, .settings, .by_run and .by_item.",
        )


def _table(name: str, rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=COLUMNS[name].split()).drop(columns=["dataset", "algorithm"])
    return frame.assign(**{column: pd.to_numeric(frame[column]) for column in frame if column not in TEXT_COLUMNS})
