"""Scores each run of one algorithm on samples that were held out."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.data.expression import Expression
from clustrobust.selection.genes.adjustment import load_adjustment
from clustrobust.selection.genes.candidates import Clusterer
from clustrobust.selection.genes.steps import load_folds, save_scored, score_algorithm
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(
    matrix: Path,
    adjusted: Path,
    planned: Path,
    built: Path | None,
    signed: bool,
    algorithm: str,
    plan: dict[str, Any],
    most_work: float | None,
    seed: int,
    threads: int,
    plugin_folder: Path,
    runs: Path,
    gains: Path,
) -> Metadata:
    threshold = Status.load(built).metadata["threshold"] if built else None
    options = seed, threads, threshold, signed, plugin_folder, load_adjustment(adjusted).removed_batches
    clusterer = Clusterer(Plan(**plan), Expression.load(matrix), *options)
    return save_scored(score_algorithm(algorithm, clusterer, load_folds(planned), most_work, progress), runs, gains)


serve(main)
