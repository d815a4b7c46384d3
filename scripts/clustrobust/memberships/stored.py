"""Runs as arrays on disk, for passing from one job to the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.files import atomic
from clustrobust.runs import Run


def save_runs(path: Path, runs: Sequence[Run]) -> None:
    entries: dict[str, Any] = {
        f"run{number}": np.array([run.items, run.clusters], np.int32) for number, run in enumerate(runs)
    }
    with atomic(path) as scratch:
        np.savez(scratch, names=[run.name for run in runs], item_count=runs[0].item_count, **entries)


def load_runs(path: Path) -> list[Run]:
    with np.load(path) as stored:
        count = int(stored["item_count"])
        return [
            Run(str(name), count, *stored[f"run{number}"].astype(np.int64))
            for number, name in enumerate(stored["names"])
        ]
