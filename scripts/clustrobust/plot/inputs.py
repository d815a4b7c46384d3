"""Checks the tables that a plot is given, and finds the name to show for each algorithm."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.algorithms.hierarchical import HIERARCHICAL
from clustrobust.errors import InputError
from clustrobust.store.columns import TEXT_COLUMNS

Labels: TypeAlias = pd.DataFrame | Mapping[str, str] | None
_TEXT_COLUMNS = {*TEXT_COLUMNS, "single_run", "run_1"}


def checked(frame: pd.DataFrame, table: str, required: str, **optional: Any) -> pd.DataFrame:
    """A copy of the named columns, each as text or as floats. An absent `optional` one has the value given here."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a DataFrame like the {table} table; got {type(frame).__name__}.")
    if missing := [column for column in required.split() if column not in frame]:
        raise InputError(f"The table has no column {', '.join(map(repr, missing))}. Pass one like the {table} table.")
    if frame.empty:
        raise InputError(f"The {table} table has no rows, so there is nothing to draw.")
    columns: dict[str, list[Any]] = {}
    for name in [*required.split(), *optional]:
        cells = frame[name].array if name in frame else [optional[name]] * len(frame)
        if name in _TEXT_COLUMNS:
            columns[name] = [str(cell) if pd.notna(cell) else "" for cell in cells]
            continue
        try:
            columns[name] = [float(cell) if pd.notna(cell) else math.nan for cell in cells]
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {name!r} must hold numbers: {error}.") from None
    return pd.DataFrame(columns)


def labels_of(algorithms: pd.DataFrame) -> dict[str, str]:
    """The name to show for each algorithm, made distinct where two algorithms have the same label."""
    table = checked(algorithms, "algorithms", "algorithm label")
    distinct = table.label.mask(table.label.duplicated(keep=False), table.label + " (" + table.algorithm + ")")
    return {HIERARCHICAL: "Hierarchical", **dict(zip(table.algorithm, distinct, strict=True))}


def labeller(labels: Labels) -> Callable[[str], str]:
    """A function from an algorithm's name to the name to show."""
    if labels is None:
        return lambda name: name
    by_name = labels_of(labels) if isinstance(labels, pd.DataFrame) else labels
    return lambda name: by_name.get(name, name)


def numbers_of(frame: pd.DataFrame, layout: str) -> Floats:
    """The values of a table that must be all numbers. `layout` is for the message, such as "genes x samples"."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a DataFrame of {layout}; got {type(frame).__name__}.")
    if frame.empty:
        raise InputError("The table has no rows, so there is nothing to draw.")
    if not_numeric := frame.select_dtypes(exclude="number").columns.tolist():
        raise InputError(f"The column {not_numeric[0]!r} must hold numbers. Put the row names in the index.")
    return frame.to_numpy(float)
