"""The scorecard's tables, from its jobs' measurements."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clustrobust.folder.catalogue import SCORECARD_TABLES
from clustrobust.folder.frames import frame_of
from clustrobust.scorecard.points import perturbation_rows, score
from clustrobust.tables.statuses import Statuses, outcome, robustness_of


def scorecard_tables(
    statuses: Statuses,
    datasets: Sequence[str],
    complexity: Mapping[str, float | None],
    weights: Mapping[str, Any],
    metrics: Sequence[str],
) -> dict[str, pd.DataFrame]:
    """`complexity` has each algorithm's exponent, in the tables' order."""
    tables: dict[str, list[Any]] = {name: [] for name in SCORECARD_TABLES}
    for dataset in datasets:
        measured = {algorithm: _measured(statuses, dataset, algorithm) for algorithm in complexity}
        points, totals = score(dataset, measured, complexity, weights, metrics)
        tables["scorecard"] += points
        tables["scorecard_totals"] += totals
        tables["perturbation"] += perturbation_rows(dataset, measured)
    return {name: frame_of(name, rows) for name, rows in tables.items()}


def _measured(statuses: Statuses, dataset: str, algorithm: str) -> dict[str, Any]:
    measured = statuses("measure_scorecard", dataset, algorithm)
    robustness = robustness_of(statuses("assess", dataset, algorithm))
    return outcome(measured) | {"run": None, "robustness": robustness} | measured.facts
