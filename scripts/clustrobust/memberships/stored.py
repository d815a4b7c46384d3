"""Runs as arrays on disk, for passing from one job to the next."""

import json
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
    fields = json.dumps([{"settings": dict(run.settings), "seed": run.seed} for run in runs])
    with atomic(path) as scratch:
        np.savez(scratch, names=[run.name for run in runs], item_count=runs[0].item_count, fields=fields, **entries)


def load_runs(path: Path) -> list[Run]:
    """An older file has no `fields`, so its runs have no settings and no seed."""
    with np.load(path) as stored:
        count, names = int(stored["item_count"]), stored["names"].tolist()
        fields = json.loads(stored["fields"].item()) if "fields" in stored else [{}] * len(names)
        return [
            Run(name, count, *stored[f"run{number}"].astype(np.int64), **fields[number])
            for number, name in enumerate(names)
        ]
