"""The steps from a matrix to gene modules, and the working files between them.

The workflow runs each step as a job, and `clustrobust.choose` runs them in turn. Once the samples are adjusted and
in folds, `score_algorithm` scores one algorithm's candidates. `Scores` gathers all algorithms, and gives the verdict
and the answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustrobust.algorithms.plan import Plan
from clustrobust.data.expression import Expression
from clustrobust.files import atomic
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.memberships import load_runs, save_runs
from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.adjustment import Adjustment, load_adjustment
from clustrobust.selection.genes.answer import Answer, build_answer, graded_answer
from clustrobust.selection.genes.candidates import Candidate, Clusterer, score_candidates, skip_if_slow
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.verdict import Evidence, weigh_evidence
from clustrobust.selection.resampling import Progress, no_progress
from clustrobust.selection.stored import Unscored, load_statuses
from clustrobust.store.layout import key
from clustrobust.store.status import Metadata, Status


class Scored(NamedTuple):
    """One algorithm's candidates, and the means to run it again."""

    clusterer: Clusterer
    candidates: list[Candidate]
    notes: list[str]


def score_algorithm(
    algorithm: str, clusterer: Clusterer, folds: Folds, most_work: float | None, progress: Progress = no_progress
) -> Scored:
    skip_if_slow(algorithm, clusterer.data, most_work)
    return Scored(clusterer, *score_candidates(algorithm, clusterer, folds, progress))


@dataclass(frozen=True, eq=False)
class Scores:
    """The scored candidates of all algorithms."""

    adjustment: Adjustment
    folds: Folds
    scored: Mapping[str, Scored]  # by algorithm
    unscored: Unscored

    @property
    def candidates(self) -> Sequence[Candidate]:
        return [candidate for scored in self.scored.values() for candidate in scored.candidates]

    @property
    def clusterers(self) -> dict[str, Clusterer]:
        return {name: scored.clusterer for name, scored in self.scored.items()}

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, scored in self.scored.items() for note in scored.notes]

    def evidence(self) -> Evidence:
        return weigh_evidence(self.candidates, self.clusterers, self.folds)

    def answer(self, evidence: Evidence, constraints: Constraints, progress: Progress = no_progress) -> Answer:
        batches = self.adjustment.batch_model
        return build_answer(self.candidates, self.clusterers, self.folds, batches, evidence, constraints, progress)

    def graded(self, given: GivenClusters, evidence: Evidence, progress: Progress = no_progress) -> Answer:
        batches = self.adjustment.batch_model
        return graded_answer(given, self.candidates, self.clusterers, self.folds, batches, evidence, progress)


def load_folds(status: Path) -> Folds:
    return Folds(**Status.load(status).metadata)


def save_scored(scored: Scored, runs: Path, gains: Path) -> Metadata:
    """Write the two files, and return the metadata that `load_scores` needs too."""
    clusterer, candidates, notes = scored
    save_runs(runs, [candidate.run for candidate in candidates])
    with atomic(gains) as scratch:
        np.savez(scratch, *(in_fold for candidate in candidates for in_fold in candidate.gains))
    options = {name: getattr(clusterer, name) for name in ("seed", "threshold", "signed")}
    return {"plan": vars(clusterer.plan), **options, "notes": notes}


def _load_candidates(algorithm: str, runs: Path, gains: Path) -> list[Candidate]:
    with np.load(gains) as stored:
        arrays = list(stored.values())
    by_run = [arrays[start : start + FOLDS] for start in range(0, len(arrays), FOLDS)]
    return [Candidate(algorithm, run, by_fold) for run, by_fold in zip(load_runs(runs), by_run, strict=True)]


def load_scores(
    matrix: Path,
    adjusted: Path,
    planned: Path,
    folder: Path,
    algorithms: Sequence[str],
    threads: int = 1,
    plugin_folder: Path = Path(),
) -> Scores:
    """`adjusted` and `planned` are statuses, and `folder` has the files of each algorithm's job."""
    data, adjustment = Expression.load(matrix), load_adjustment(adjusted)
    finished, unscored = load_statuses(folder, algorithms)
    scored = {}
    for name, status in finished.items():
        runs, gains = (folder / f"{key(name)}.{ending}.npz" for ending in ("runs", "gains"))
        plan, seed, threshold, signed = (status.metadata[field] for field in ("plan", "seed", "threshold", "signed"))
        options = seed, threads, threshold, signed, plugin_folder, adjustment.removed_batches
        clusterer = Clusterer(Plan(**plan), data, *options)
        scored[name] = Scored(clusterer, _load_candidates(name, runs, gains), status.metadata["notes"])
    return Scores(adjustment, load_folds(planned), scored, unscored)


def save_levels(path: Path, levels: Mapping[str, Run]) -> None:
    save_runs(path, [replace(modules, name=level) for level, modules in levels.items()])


def load_levels(path: Path) -> dict[str, Run]:
    return {modules.name: modules for modules in load_runs(path)}
