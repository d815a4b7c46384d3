"""Scores each run of one algorithm on samples that were held out."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.recipe import score
from clustrobust.choice.genes.stored import load_folds, save_candidates
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Facts, Status
from clustrobust.study.worker import progress, serve


def main(
    matrix: Path,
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
) -> Facts:
    threshold = Status.load(built).facts["threshold"] if built else None
    clusterer = Clusterer(Plan(**plan), Expression.load(matrix), seed, threads, threshold, signed, plugin_folder)
    _, candidates, notes = score(algorithm, clusterer, load_folds(planned), most_work, progress)
    save_candidates(candidates, runs, gains)
    return {"plan": plan, "seed": seed, "threshold": threshold, "signed": signed, "notes": notes}


serve(main)
