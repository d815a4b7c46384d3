"""Showing a result in a terminal or a notebook, and converting its runs to DataFrames."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import isnan
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from clustrobust.runs import Run

MOST_ROWS = 30


class HasWarnings(Protocol):
    warnings: list[str]


Result = TypeVar("Result", bound=HasWarnings)


@dataclass(frozen=True, eq=False)
class Display:
    title: str
    lines: list[tuple[str, str]]  # each a heading and its text
    table: pd.DataFrame
    footer: str

    def text(self) -> str:
        lines = "\n".join(f"{name:<14}{value}" for name, value in self.lines)
        table = "" if self.table.empty else self.table.map(_cell).to_string(max_rows=MOST_ROWS, index=False)
        return "\n\n".join(filter(None, [self.title, lines, table, self.footer]))

    def html(self) -> str:
        left = 'style="text-align: left"'
        lines = "".join(f"<tr><th {left}>{name}</th><td {left}>{escape(value)}</td></tr>" for name, value in self.lines)
        table = "" if self.table.empty else self.table.map(_cell).to_html(max_rows=MOST_ROWS, index=False, border=0)
        # Jupyter would typeset text between two $ signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            f"<table>{lines}</table>{table}<p>{escape(self.footer)}</p></div>"
        )


def warned(choice: Result) -> Result:
    """The result of a public function, once its `warnings` have been issued to that function's caller."""
    for warning in choice.warnings:
        warnings.warn(warning, stacklevel=3)
    return choice


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.3f}"
    return str(value)


def label_frame(runs: Sequence[Run], index: pd.Index) -> pd.DataFrame:
    """Items x runs: each item's first cluster, from 0, or -1. The runs may cover further, unclustered items."""
    labels = np.column_stack([run.labels[: len(index)] for run in runs])
    return pd.DataFrame(labels, index=index.copy(), columns=[run.name for run in runs])


def membership_frame(runs: Sequence[Run], index: pd.Index) -> pd.DataFrame:
    """As `label_frame`, but an item in two clusters has both, as "3|7"."""
    frame = label_frame(runs, index)
    for position, run in enumerate(runs):
        further = np.flatnonzero(np.diff(run.items) == 0) + 1  # the memberships after an item's first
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
    # pandas would turn [None, 3] into [nan, 3.0], which can no longer be passed back.
    return pd.Series(values, index, dtype=None if len(set(map(type, values))) == 1 else object)
