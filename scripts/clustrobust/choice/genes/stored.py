"""What one job of `choose` keeps for the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from clustrobust.algorithms.plan import Plan
from clustrobust.choice.genes.candidates import Candidate
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import FOLDS, Folds
from clustrobust.choice.genes.level import Level
from clustrobust.choice.genes.recipe import Scored, Scores
from clustrobust.choice.results import with_results
from clustrobust.data.expression import Expression
from clustrobust.files import atomic
from clustrobust.folder.layout import key
from clustrobust.folder.status import Status
from clustrobust.memberships.stored import load_runs, save_runs
from clustrobust.runs import Run


def load_folds(status: Path) -> Folds:
    return Folds(**Status.load(status).facts)


def save_candidates(candidates: Sequence[Candidate], runs: Path, gains: Path) -> None:
    save_runs(runs, [candidate.run for candidate in candidates])
    with atomic(gains) as scratch:
        np.savez(scratch, *(in_fold for candidate in candidates for in_fold in candidate.gains))


def load_candidates(algorithm: str, runs: Path, gains: Path) -> list[Candidate]:
    with np.load(gains) as stored:
        arrays = list(stored.values())
    return [Candidate(algorithm, run, arrays[FOLDS * at : FOLDS * (at + 1)]) for at, run in enumerate(load_runs(runs))]


def load_scores(
    matrix: Path, planned: Path, folder: Path, algorithms: Sequence[str], threads: int = 1, plugin_folder: Path = Path()
) -> Scores:
    """`folder` has the files of each algorithm's job."""
    data = Expression.load(matrix)
    finished, unscored = with_results(folder, algorithms)
    scored = {}
    for name, status in finished.items():
        runs, gains = (folder / f"{key(name)}.{ending}.npz" for ending in ("runs", "gains"))
        plan, seed, threshold, signed = (status.facts[field] for field in ("plan", "seed", "threshold", "signed"))
        clusterer = Clusterer(Plan(**plan), data, seed, threads, threshold, signed, plugin_folder)
        scored[name] = Scored(clusterer, load_candidates(name, runs, gains), status.facts["notes"])
    return Scores(load_folds(planned), scored, unscored)


def save_levels(path: Path, levels: Mapping[str, Level]) -> None:
    save_runs(path, [replace(level.modules, name=name) for name, level in levels.items()])


def load_levels(path: Path) -> dict[str, Run]:
    return {modules.name: modules for modules in load_runs(path)}
