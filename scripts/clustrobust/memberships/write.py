"""Writing a sweep's runs as one table."""

from collections.abc import Sequence
from pathlib import Path

from clustrobust.files import write_tsv
from clustrobust.runs import Run


def write_memberships(path: Path, items: Sequence[str], runs: Sequence[Run]) -> None:
    """Write `item`, then a column per run: a cluster number from 1, empty if unclustered, `3|7` if in two."""
    columns = [_cells(run) for run in runs]
    write_tsv(path, ["item", *(run.name for run in runs)], zip(items, *columns, strict=True), verbatim=True)


def _cells(run: Run) -> list[str]:
    numbers = [str(cluster + 1) for cluster in range(len(run.sizes))]
    cells = [""] * run.item_count
    for item, cluster in zip(run.items.tolist(), run.clusters.tolist(), strict=True):
        cells[item] = f"{cells[item]}|{numbers[cluster]}" if cells[item] else numbers[cluster]
    return cells
