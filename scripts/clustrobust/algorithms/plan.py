"""Which runs a sweep makes, and how its numbers of clusters are scaled to a small dataset."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from clustrobust.errors import NotApplicableError

# Default numbers of clusters that leave under SCALE_BELOW items per cluster are scaled to leave SCALE_TO.
SCALE_BELOW = 3
SCALE_TO = 10
FITTED = ("Scaled", "Skipped")  # how the notes of `fit_values` begin
GRID = re.compile(r"(\d+)x(\d+)(.*)")


@dataclass(frozen=True)
class Plan:
    """All that decides a sweep's runs, except the data and the seed. From a config, it is plain JSON."""

    sweep: str  # the algorithm's code, as "module:function"
    setting: str  # its main setting, whose values that code takes all at once
    values: list[Any]  # one, unless the main setting is among `varied`
    others: dict[str, list[Any]]  # the values of whatever else is varied: options, or `seed`
    varied: list[str]  # in the order of the runs' names; the last changes fastest
    options: dict[str, Any]
    plugin: bool = False  # `others` are then the plug-in's own parameters
    counts_clusters: bool = False  # values that ask for more clusters than there are items are skipped
    scalable: bool = False  # the values are defaults, which may be scaled to a small dataset

    def values_of(self, name: str) -> list[Any]:
        return self.values if name == self.setting else self.others[name]

    @property
    def run_names(self) -> list[str]:
        combinations = product(*map(self.values_of, self.varied))
        return [run_name(dict(zip(self.varied, values, strict=True))) for values in combinations]


def run_name(settings: Mapping[str, Any]) -> str:
    """Such as "k=20,seed=1"."""
    return ",".join(f"{name}={value}" for name, value in settings.items())


def fit_values(setting: str, values: Sequence[Any], items: int, *, scalable: bool) -> tuple[list[Any], list[str]]:
    """The values to run, and notes on any change. Defaults are scaled; a user's own are only ever skipped."""
    notes = []
    most = max(map(cluster_count, values))
    if scalable and items < SCALE_BELOW * most:
        values = list(dict.fromkeys(rescale(value, items / SCALE_TO / most) for value in values))
        notes.append(f"Scaled the default values to {setting} = {_joined(values)}, as there are only {items} genes.")
    if skipped := [value for value in values if cluster_count(value) > items]:
        notes.append(f"Skipped {setting} = {_joined(skipped)}, as the data can form at most {items} clusters.")
    if len(skipped) == len(values):
        raise NotApplicableError(f"{notes[-1]} Give smaller `values` in the settings.")
    return [value for value in values if value not in skipped], notes


def cluster_count(value: Any) -> int:
    grid = GRID.fullmatch(str(value))
    return int(grid[1]) * int(grid[2]) if grid else value


def magnitude(value: Any) -> float | None:
    """The size of a number or a grid; None for other values, which have no order."""
    size = cluster_count(value)
    return size if isinstance(size, int | float) else None


def rescale(value: Any, factor: float) -> Any:
    """The value that asks for `factor` times as many clusters, and at least two. A grid keeps its proportions."""
    if grid := GRID.fullmatch(str(value)):
        width, height = (max(2, round(int(side) * math.sqrt(factor))) for side in grid.groups()[:2])
        return f"{width}x{height}{grid[3]}"
    return max(2, round(value * factor))


def _joined(values: Sequence[Any]) -> str:
    return ", ".join(map(str, values))
