"""One candidate clustering of samples or cells, and the verdict on all of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats, Ints
from clustrobust.files import atomic


@dataclass(frozen=True, eq=False)
class Grouping:
    algorithm: str
    run: str
    labels: Ints  # of the usable items: from 0 for the largest cluster, or UNCLUSTERED
    stability: Floats  # of each cluster
    confidence: Floats  # of each item
    resamples: int

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run}"

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels >= 0])

    def cluster_columns(self) -> dict[str, Any]:
        """What else is known of each cluster."""
        return {}


class Verdict(NamedTuple):
    has_clusters: bool
    borderline: bool
    why: str
    # A row for each grouping, under its position, the most preferred first. A `useful` one may be offered as a level.
    candidates: pd.DataFrame


Kind = TypeVar("Kind", bound=Grouping)


def save_groupings(path: Path, groupings: Sequence[Grouping]) -> None:
    arrays = {f"{at}.{name}": value for at, own in enumerate(groupings) for name, value in vars(own).items()}
    with atomic(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def load_groupings(path: Path, kind: type[Kind]) -> list[Kind]:
    fields: dict[str, dict[str, Any]] = {}
    with np.load(path) as stored:
        for key, array in stored.items():
            at, name = key.split(".")
            fields.setdefault(at, {})[name] = array if array.ndim else array.item()
    return [kind(**own) for own in fields.values()]
