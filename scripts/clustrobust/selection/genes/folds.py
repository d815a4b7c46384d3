"""Dividing the samples into folds, and drawing resamples of them. Replicates of one condition stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust.parallel import generator

FOLDS = 3
FEWEST_TO_CLUSTER = 4  # samples
RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Folds:
    """For each sample, the unit that it goes with, and its fold. There are no folds if none can be held out."""

    units: list[int]
    folds: list[int]
    note: str

    def splits(self) -> list[tuple[Ints, Ints]]:
        """For each fold, the samples to cluster and those to predict."""
        folds = np.array(self.folds)
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in sorted(set(self.folds))]

    def resamples(self, count: int, seed: int) -> list[Ints]:
        """Up to `count` different draws, without replacement. Each leaves out a fifth of the units, or at least one."""
        units, rng = np.array(self.units), generator(seed, "resamples")
        total = units.max() + 1
        size = min(total - 1, round(RESAMPLED_SHARE * total))
        draws = dict.fromkeys(frozenset(rng.choice(total, size, replace=False).tolist()) for _ in range(10 * count))
        found: list[Ints] = [np.flatnonzero(np.isin(units, list(draw))) for draw in draws]
        return [samples for samples in found if len(samples) >= FEWEST_TO_CLUSTER - 1][:count]


def plan_folds(conditions: Sequence[str], seed: int, source: str = "as given") -> Folds:
    """`conditions` has each sample's, which is blank if it has no known replicates. `source` is for the note."""
    count = len(conditions)
    numbers: dict[str | int, int] = {}
    units = [numbers.setdefault(condition or at, len(numbers)) for at, condition in enumerate(conditions)]
    held_out = f"The {count} samples were held out in {FOLDS} folds"
    if len(numbers) < count and (folds := _balanced(units, seed)):
        note = f"{held_out}, each of whole conditions ({len(numbers)} in all, {source})."
        if len(numbers) < 2 * FOLDS:
            note += (
                " So few make a harsh test, which misses a module that responds to only one of them. For modules "
                "that need not hold in new conditions, give --condition none."
            )
        return Folds(units, folds, note)
    alone = list(range(count))
    if not (folds := _balanced(alone, seed)):
        note = (
            f"With only {count} samples, none could be held out. In its place, each candidate was scored on the "
            "samples that it clustered, less its score on shuffled data. That is much weaker evidence."
        )
    elif len(numbers) < count:
        note = (
            f"{held_out}, which split replicates: the conditions ({source}) are too few or too uneven to hold any "
            "out. The score therefore holds for these conditions, and not for new ones."
        )
    else:
        note = f"{held_out}, and taken as independent. If some are replicates, say so in a --sample-table."
    return Folds(alone, folds, note)


def _balanced(units: Sequence[int], seed: int) -> list[int]:
    """Each unit joins the smallest fold, the largest units first. Empty if that leaves too few samples to cluster."""
    sizes = np.bincount(units)
    shuffled = generator(seed, "folds").permutation(len(sizes))
    fold_of, filled = np.empty(len(sizes), int), np.zeros(FOLDS, int)
    for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[unit] = filled.argmin()
        filled[fold_of[unit]] += sizes[unit]
    return fold_of[units].tolist() if filled.all() and len(units) - filled.max() >= FEWEST_TO_CLUSTER else []
