"""Which runs a sweep makes."""

from dataclasses import dataclass
from itertools import product
from typing import Any


@dataclass(frozen=True)
class Plan:
    """All that decides a sweep's runs, bar the data and the seed. From a config, it is plain JSON."""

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
        settings = ([f"{name}={value}" for value in self.values_of(name)] for name in self.varied)
        return [",".join(parts) for parts in product(*settings)]
