"""Whether the data have any modules at all."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from clustrobust.choice.genes.candidates import Candidate, fold_gains, shuffled
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import FOLDS, Folds
from clustrobust.choice.verdicts import CLUSTERS, NO_STRUCTURE
from clustrobust.errors import NotApplicableError

STANDARD_ERRORS = 3


class Evidence(NamedTuple):
    best: str  # the candidate with the highest score
    score: float
    shuffled: float  # its score once each gene's values are shuffled
    needed: float

    @property
    def verdict(self) -> str:
        return CLUSTERS if self.score > self.needed else NO_STRUCTURE


def weigh_evidence(candidates: Sequence[Candidate], clusterers: Mapping[str, Clusterer], folds: Folds) -> Evidence:
    """The best score must pass twice its score on shuffled data, by a margin that allows for being the best of many."""
    best = max(candidates, key=lambda candidate: candidate.scores().mean())
    by_chance = 0.0
    with suppress(NotApplicableError):  # shuffled data may leave it nothing to cluster, such as a graph with no edges
        for by_run in fold_gains(shuffled(clusterers[best.algorithm].only([best.run]), "verdict"), folds):
            by_chance += sum(float(gains.sum()) for _, gains, _ in by_run.values()) / FOLDS
    needed = 2 * max(0, by_chance) + STANDARD_ERRORS * best.standard_error
    return Evidence(best.name, float(best.scores().mean()), by_chance, needed)
