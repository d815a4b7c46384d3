"""Scores each run of one algorithm on samples that were held out."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.choice.genes.candidates import score_candidates, skip_if_slow
from clustrobust.choice.genes.clusterer import Clusterer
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
    data = Expression.load(matrix)
    skip_if_slow(algorithm, data, most_work)
    threshold = Status.load(built).facts["threshold"] if built else None
    clusterer = Clusterer(Plan(**plan), data, seed, threads, threshold, signed, plugin_folder)
    candidates, notes = score_candidates(algorithm, clusterer, load_folds(planned), progress)
    save_candidates(candidates, runs, gains)
    return {"plan": plan, "seed": seed, "threshold": threshold, "signed": signed, "notes": notes}


serve(main)
