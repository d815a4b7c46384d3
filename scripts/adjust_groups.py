"""Gives each sample or cell its coordinates, without outliers and the effects of the named batches."""

from pathlib import Path
from typing import Any

from clustrobust.selection.steps import load_prepared
from clustrobust.study.worker import serve


def main(
    matrix: Path, prepared: Path, items: str, annotations: dict[str, Any], adjust: bool, seed: int, points: Path
) -> None:
    load_prepared(items, matrix, prepared, annotations, adjust, seed).points().save(points)


serve(main)
