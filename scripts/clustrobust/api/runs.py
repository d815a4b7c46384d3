"""Runs as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.runs import Run


def label_frame(runs: Sequence[Run], index: pd.Index) -> pd.DataFrame:
    """Items x runs: each item's first cluster, from 0, or -1. The runs may cover further, unclustered items."""
    labels = np.column_stack([run.labels[: len(index)] for run in runs])
    return pd.DataFrame(labels, index=index.copy(), columns=[run.name for run in runs])


def membership_frame(runs: Sequence[Run], index: pd.Index) -> pd.DataFrame:
    """The same, but an item in two clusters has both, as "3|7"."""
    frame = label_frame(runs, index)
    for position, run in enumerate(runs):
        further = np.flatnonzero(np.diff(run.items) == 0) + 1
        if len(further):
            cells = frame.iloc[:, position].to_numpy(object)
            for item, cluster in zip(run.items[further], run.clusters[further], strict=True):
                cells[item] = f"{cells[item]}|{cluster}"
            frame.isetitem(position, pd.Series(cells, index=frame.index, dtype=object))
    return frame


def settings_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each run: its main setting, all that was varied, and its seed."""
    rows = [{**run.settings, "seed": run.settings.get("seed", run.seed)} for run in runs]
    index = pd.Index([run.name for run in runs], name="run")
    return pd.DataFrame({name: _column([row[name] for row in rows], index) for name in rows[0]})


def _column(values: list[Any], index: pd.Index) -> pd.Series:
    # pandas would turn [None, 3] into [nan, 3.0], which no longer can be passed back.
    return pd.Series(values, index, dtype=None if len(set(map(type, values))) == 1 else object)
