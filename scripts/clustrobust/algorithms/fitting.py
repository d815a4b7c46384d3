"""Fitting numbers of clusters to a dataset that is too small for them."""

import math
import re
from collections.abc import Sequence
from typing import Any

from clustrobust.errors import NotApplicableError

SCALE_BELOW = 3  # items per cluster
SCALE_TO = 10
FITTED = ("Scaled", "Skipped")  # how the notes begin
GRID = re.compile(r"(\d+)x(\d+)(.*)")


def fit_values(setting: str, values: Sequence[Any], items: int, *, scalable: bool) -> tuple[list[Any], list[str]]:
    """The values to run, and notes on any change. Defaults are scaled; a user's own are only ever skipped."""
    notes = []
    most = max(map(cluster_count, values))
    if scalable and items < SCALE_BELOW * most:
        values = list(dict.fromkeys(rescale(value, items / SCALE_TO / most) for value in values))
        notes.append(f"Scaled the default values to {setting} = {_listed(values)}, as there are only {items} items.")
    if skipped := [value for value in values if cluster_count(value) > items]:
        notes.append(f"Skipped {setting} = {_listed(skipped)}: more clusters than the {items} items.")
    if len(skipped) == len(values):
        raise NotApplicableError(f"{notes[-1]} Give smaller `values` in the settings.")
    return [value for value in values if value not in skipped], notes


def cluster_count(value: Any) -> int:
    grid = GRID.fullmatch(str(value))
    return int(grid[1]) * int(grid[2]) if grid else value


def magnitude(value: Any) -> float | None:
    """Of a number or a grid. Other values of a setting have no order."""
    size = cluster_count(value)
    return size if isinstance(size, int | float) else None


def rescale(value: Any, factor: float) -> Any:
    """The value that asks for `factor` times as many clusters, and at least two. A grid keeps its proportions."""
    if grid := GRID.fullmatch(str(value)):
        width, height = (max(2, round(int(side) * math.sqrt(factor))) for side in grid.groups()[:2])
        return f"{width}x{height}{grid[3]}"
    return max(2, round(value * factor))


def _listed(values: Sequence[Any]) -> str:
    return ", ".join(map(str, values))
