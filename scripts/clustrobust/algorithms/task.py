"""What an algorithm's `sweep(task)` is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clustrobust._utils.arrays import Floats
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES
from clustrobust.graph.adjacency import Graph


@dataclass(frozen=True, eq=False)
class Task:
    """One dataset and the settings to run on it. A sweep yields one Run per value, in order."""

    matrix: Floats  # items x samples; float64, C order, NaN if missing; no constant or nearly empty row
    values: Sequence[Any]
    options: Mapping[str, Any]  # every option of the method, defaults filled in
    seed: int = 0
    threads: int = 1
    min_samples: int = FEWEST_SHARED_SAMPLES  # a pair that shares fewer samples has no correlation
    set_aside: int = 0  # the number of input rows that were filtered out, and so are not in `matrix`
    graph: Graph | None = None  # over the rows of `matrix`, for methods that declare `needs_graph`
    plugin_folder: Path = Path()  # where a user's own code is
    # A sweep may add to these: sentences that the user should see, and metadata for the tables.
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
