"""Picks a dataset's correlation threshold by the spectral method."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.graph.spectral import pick, scan
from clustrobust.study.worker import Metadata, progress, serve


def main(matrix: Path, thresholds: list[float], options: dict[str, Any], threads: int) -> Metadata:
    data, rows = Expression.load(matrix), []
    for row in scan(data.matrix, data.min_samples, thresholds, threads=threads, **options):
        rows.append(row)
        progress(f"threshold {row.threshold:.2f} done, {len(rows)} of {len(thresholds)}")
    return {"rows": [asdict(row) for row in rows], "pick": pick(rows)}


serve(main)
