"""A prepared expression matrix, as every later step sees it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.files import atomic

FEWEST_SHARED_SAMPLES = 3  # for a correlation to mean anything


@dataclass(frozen=True, eq=False)
class Expression:
    """The ids of all input items (genes, samples or cells), and the transformed values of those that are clustered."""

    items: list[str]
    symbols: list[str]  # one per item; blank where the source has none
    samples: list[str]
    rows: Ints  # ascending positions in `items` of the rows of `matrix`
    matrix: Floats  # float64, C order, NaN for a missing value
    min_samples: int
    filtered_out: dict[str, list[int]] = field(default_factory=dict)  # positions of the filtered-out items, by reason

    def filter_reasons(self) -> NDArray[np.object_]:
        """Why each item was filtered out, as the `reason` column of members.tsv has it. Blank for a usable item."""
        reasons = np.full(len(self.items), "", object)
        for reason, items in self.filtered_out.items():
            reasons[items] = f"set aside: {reason}"
        return reasons

    def save(self, path: Path) -> None:
        text = json.dumps([self.items, self.symbols, self.samples, self.min_samples, self.filtered_out])
        with atomic(path) as scratch:
            np.savez(scratch, text=np.frombuffer(text.encode(), np.uint8), rows=self.rows, matrix=self.matrix)

    @classmethod
    def load(cls, path: Path) -> "Expression":
        with np.load(path) as stored:
            items, symbols, samples, min_samples, *optional = json.loads(stored["text"].tobytes())
            filtered_out = optional[0] if optional else {}  # format 1 does not record them
            return cls(items, symbols, samples, stored["rows"], stored["matrix"], min_samples, filtered_out)
