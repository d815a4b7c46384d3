"""An undirected, unweighted graph over a matrix's rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust.files import atomic


@dataclass(frozen=True, eq=False)
class Graph:
    """Row v's neighbours, ascending, are `neighbours[offsets[v]:offsets[v + 1]]` (int32; offsets are int64)."""

    offsets: Ints
    neighbours: Ints

    @property
    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def vertex_count(self) -> int:
        """Rows with at least one edge."""
        return int(np.count_nonzero(self.degrees))

    @property
    def edge_count(self) -> int:
        return len(self.neighbours) // 2

    def save(self, path: Path) -> None:
        with atomic(path) as scratch:
            np.savez(scratch, offsets=self.offsets, neighbours=self.neighbours)

    @classmethod
    def load(cls, path: Path) -> "Graph":
        with np.load(path) as stored:
            return cls(stored["offsets"], stored["neighbours"])
