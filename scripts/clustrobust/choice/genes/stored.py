"""What one job of `choose` keeps for the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustrobust.algorithms.plan import Plan
from clustrobust.choice.genes.candidates import Candidate
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import FOLDS, Folds
from clustrobust.choice.genes.level import Level
from clustrobust.choice.results import Unscored, with_results
from clustrobust.data.expression import Expression
from clustrobust.files import atomic
from clustrobust.folder.layout import key
from clustrobust.folder.status import Status
from clustrobust.memberships.stored import load_runs, save_runs
from clustrobust.runs import Run


class Scored(NamedTuple):
    candidates: list[Candidate]
    clusterers: dict[str, Clusterer]
    unscored: Unscored
    notes: list[str]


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


def load_scored(folder: Path, algorithms: Sequence[str], data: Expression, threads: int, plugin_folder: Path) -> Scored:
    """The candidates of all those algorithms that have a result, and the means to run each again."""
    finished, unscored = with_results(folder, algorithms)
    found = Scored([], {}, unscored, [])
    for name, status in finished.items():
        runs, gains = (folder / f"{key(name)}.{ending}.npz" for ending in ("runs", "gains"))
        plan, seed, threshold, signed = (status.facts[field] for field in ("plan", "seed", "threshold", "signed"))
        found.candidates.extend(load_candidates(name, runs, gains))
        found.clusterers[name] = Clusterer(Plan(**plan), data, seed, threads, threshold, signed, plugin_folder)
        found.notes.extend(f"{name}: {note}" for note in status.facts["notes"])
    return found


def save_levels(path: Path, levels: Mapping[str, Level]) -> None:
    save_runs(path, [replace(level.modules, name=name) for name, level in levels.items()])


def load_levels(path: Path) -> dict[str, Run]:
    return {modules.name: modules for modules in load_runs(path)}
