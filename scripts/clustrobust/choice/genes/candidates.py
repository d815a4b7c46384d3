"""Scoring each run of an algorithm on samples that it has not seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from clustrobust.arrays import Floats, Ints
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import FOLDS, Folds
from clustrobust.choice.genes.modules import modules_of, standardised
from clustrobust.choice.genes.prediction import Prediction
from clustrobust.choice.wishes import LEAST_SIZE
from clustrobust.data.expression import Expression
from clustrobust.errors import NotApplicableError
from clustrobust.parallel import generator
from clustrobust.runs import Run

Progress = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A run on all samples, and what each module of the same setting gained in each fold.

    Gains are kept by module, so that a limit on size changes the score with no new clustering.
    """

    algorithm: str
    run: Run
    gains: list[Floats]  # for each fold, `Prediction.gains`

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run.name}"

    def scores(self, min_size: int = LEAST_SIZE, max_size: float = np.inf) -> Floats:
        """One for each fold."""
        return np.array([gain[(sizes >= min_size) & (sizes <= max_size)].sum() for sizes, gain, _ in self.gains])

    @property
    def standard_error(self) -> float:
        """Of the mean score, if genes were independent."""
        return float(np.sqrt(sum(variance.sum() for _, _, variance in self.gains)) / FOLDS)


def skip_if_slow(algorithm: str, data: Expression, most_work: float | None) -> None:
    """It goes by the data's shape and not by the clock, so that the choice is the same on any machine."""
    genes, samples = data.matrix.shape
    if most_work and genes**2 * samples > most_work:
        raise NotApplicableError(
            f"Left out for speed, as it is above {int((most_work / samples) ** 0.5):,} genes with {samples} samples. "
            f"To try it, list {algorithm} and its rivals in --algorithms, or keep fewer genes with --top."
        )


def score_candidates(
    algorithm: str, clusterer: Clusterer, folds: Folds, progress: Progress = lambda text: None
) -> tuple[list[Candidate], list[str]]:
    """The runs that can be made both on all samples and in every fold; and notes."""
    progress("clustering all samples")
    swept = clusterer.on(np.arange(len(folds.units)))
    by_fold = []
    for number, gains in enumerate(fold_gains(clusterer, folds), 1):
        by_fold.append(gains)
        progress(f"scored {number} of {FOLDS} folds")
    lost = [run.name for run in swept.runs if any(run.name not in gains for gains in by_fold)]
    notes = [f"Not scored, as a fold has too few samples for them: {', '.join(lost)}."] if lost else []
    if len(lost) == len(swept.runs):
        raise NotApplicableError(notes[0])
    scored = [run for run in swept.runs if run.name not in lost]
    return [Candidate(algorithm, run, [gains[run.name] for gains in by_fold]) for run in scored], swept.notes + notes


def fold_gains(clusterer: Clusterer, folds: Folds) -> Iterator[dict[str, Floats]]:
    """Each fold's gains, by run. With no folds, what runs gain where they were made, less a shuffled copy's gains."""
    if folds.folds:
        for seen, unseen in folds.splits():
            yield _gains(clusterer, seen, unseen)
        return
    everything = np.arange(len(folds.units))
    real = _gains(clusterer, everything, everything)
    for trial in range(FOLDS):
        by_chance = _gains(shuffled(clusterer, trial), everything, everything)
        yield {name: np.hstack([real[name], by_chance[name] * [[1], [-1], [1]]]) for name in real if name in by_chance}


def shuffled(clusterer: Clusterer, purpose: object) -> Clusterer:
    """Each gene keeps its values, and loses its correlations."""
    return clusterer.of_matrix(generator(clusterer.seed, "null", purpose).permuted(clusterer.data.matrix, axis=1))


def _gains(clusterer: Clusterer, seen: Ints, unseen: Ints) -> dict[str, Floats]:
    prediction = Prediction(standardised(clusterer.data.matrix), seen, unseen)
    return {run.name: prediction.gains(modules_of(run)) for run in clusterer.on(seen).runs}
