"""A sweep's runs on disk: as arrays for the next job, and as the membership table that users read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.files import atomic, write_tsv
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


def write_memberships(path: Path, items: Sequence[str], runs: Sequence[Run]) -> None:
    """Write `item`, then a column per run: a cluster number from 1, empty if unclustered, `3|7` if in two."""
    columns = [_column_of(run) for run in runs]
    write_tsv(path, ["item", *(run.name for run in runs)], zip(items, *columns, strict=True), verbatim=True)


def _column_of(run: Run) -> list[str]:
    numbers = [str(cluster + 1) for cluster in range(len(run.sizes))]
    cells = [""] * run.item_count
    for item, cluster in zip(run.items.tolist(), run.clusters.tolist(), strict=True):
        cells[item] = f"{cells[item]}|{numbers[cluster]}" if cells[item] else numbers[cluster]
    return cells
