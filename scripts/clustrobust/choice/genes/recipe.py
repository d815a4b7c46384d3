"""The steps from a matrix to gene modules. The workflow runs each as a job, and `clustrobust.choose` runs them in turn.

Once the samples are in folds, `score` runs one algorithm, and `Scores` gives the verdict and the answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clustrobust.choice.genes.answer import Answer, answer
from clustrobust.choice.genes.candidates import Candidate, Progress, score_candidates, skip_if_slow
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import Folds
from clustrobust.choice.genes.structure import Evidence, weigh_evidence
from clustrobust.choice.results import Unscored
from clustrobust.choice.wishes import Wishes


class Scored(NamedTuple):
    """One algorithm's candidates, and the means to run it again."""

    clusterer: Clusterer
    candidates: list[Candidate]
    notes: list[str]


def score(
    algorithm: str, clusterer: Clusterer, folds: Folds, most_work: float | None, progress: Progress = lambda text: None
) -> Scored:
    skip_if_slow(algorithm, clusterer.data, most_work)
    return Scored(clusterer, *score_candidates(algorithm, clusterer, folds, progress))


@dataclass(frozen=True, eq=False)
class Scores:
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

    def answer(self, evidence: Evidence, wishes: Wishes, progress: Progress = lambda text: None) -> Answer:
        return answer(self.candidates, self.clusterers, self.folds, evidence, wishes, progress)
